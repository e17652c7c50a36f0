import pytest

from git_mem.vectors import segment_files
from tests.search.library import Library


@pytest.fixture
def library(monkeypatch):
    """With segments of four memories, so that a small store has several."""
    monkeypatch.setattr(segment_files, "SEGMENT_MEMORIES", 4)
    return Library(semantic=True)
