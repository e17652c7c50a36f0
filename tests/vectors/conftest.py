import pytest

from git_mem.vectors import files
from tests.search.library import Library


@pytest.fixture
def library(monkeypatch):
    """With segments of four memories, so that a small store has several."""
    monkeypatch.setattr(files, "SEGMENT_MEMORIES", 4)
    return Library(semantic=True)
