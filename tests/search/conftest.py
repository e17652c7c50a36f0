import pytest

from tests.search.library import Library


@pytest.fixture
def library():
    """Searched by keyword alone."""
    return Library()


@pytest.fixture
def semantic():
    return Library(semantic=True)
