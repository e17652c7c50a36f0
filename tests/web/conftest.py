import subprocess
import threading
from contextlib import ExitStack, chdir

import pytest
from starlette.testclient import TestClient

from git_mem.web import app
from git_mem.web.viewer_session import ViewerSession
from tests.web.serving import ORIGIN, TOKEN, Server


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

        def start(folder, *options):
            process = subprocess.Popen(
                ["git-mem", "serve", "--port", "0", *options],
                cwd=folder,
                stdout=subprocess.PIPE,
                stderr=subprocess.PIPE,
                text=True,
            )
            started.enter_context(process)
            started.callback(process.kill)
            url = process.stdout.readline().strip()
            assert url, process.stderr.read()
            return Server(process, url)

        yield start
