import os

import pytest

from git_mem.config import Settings
from git_mem.llm import client
from git_mem.store.database import Store
from tests.sandbox import empty_store


@pytest.fixture
def store():
    empty_store()
    store = Store(os.environ["GIT_MEM_HOME"])
    yield store
    store.close()


@pytest.fixture
def settings():
    def made_of(**values):
        return Settings("".join(f"mem.{k.lower()}\n{value}\0" for k, value in values.items()))

    return made_of


@pytest.fixture(autouse=True)
def pauses(monkeypatch):
    """The seconds that retries would have waited."""
    waited = []
    monkeypatch.setattr(client, "sleep", waited.append)
    return waited
