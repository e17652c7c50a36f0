import pytest

from tests.capture.agent import enrolled, no_worker  # noqa: F401


@pytest.fixture
def repo(tmp_path):
    """On a branch of its own."""
    repo = enrolled(tmp_path / "shop")
    repo.git("switch", "-qc", "export")
    return repo
