import os

import pytest

from git_mem import paths


@pytest.fixture
def case_is_ignored(monkeypatch):
    """As on macOS, a file exists under any spelling, and `realpath` leaves the spelling alone."""

    def on_disk(path):
        if os.path.exists(path):
            return path
        folder, name = os.path.split(path)
        folder = on_disk(folder)
        for other in os.listdir(folder) if folder and os.path.isdir(folder) else []:
            if other.lower() == name.lower():
                return os.path.join(folder, other)
        return None

    monkeypatch.setattr(paths, "_IGNORES_CASE", True)
    monkeypatch.setattr(os.path, "lexists", lambda path: on_disk(os.path.abspath(path)) is not None)
