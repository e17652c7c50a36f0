import threading
from contextlib import ExitStack, chdir

import pytest
from starlette.testclient import TestClient

from git_mem.web import app
from git_mem.web.viewer_session import ViewerSession
from tests.web.serving import ORIGIN, TOKEN, serving


@pytest.fixture
def client_in():
    """Makes an in-process client, with the token, of a server started in some folder."""

    def connect(folder):
        with chdir(folder):
            site = ViewerSession.here()
        return TestClient(
            app.create(site, TOKEN, threading.Event()),
            base_url=ORIGIN,
            headers={"Authorization": f"Bearer {TOKEN}"},
            raise_server_exceptions=False,
        )

    return connect


@pytest.fixture
def client(repo, client_in):
    return client_in(repo.path)


@pytest.fixture
def serve():
    """Starts the real `git mem serve` in a folder, and ends it with the test."""
    with ExitStack() as started:
        yield lambda folder, *options: started.enter_context(serving(folder, *options))
