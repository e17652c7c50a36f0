import pytest

from tests.capture.agent import no_worker  # noqa: F401
from tests.review.teaching import Teacher


@pytest.fixture
def teacher(repo):
    with Teacher(repo) as teacher:
        yield teacher
