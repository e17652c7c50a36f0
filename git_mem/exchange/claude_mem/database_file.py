"""Finding claude-mem's database, as claude-mem itself does."""

import json
import os

from git_mem import files, text
from git_mem.errors import InputError, NotFoundError

_NAME = "claude-mem.db"
_USUAL_FOLDER = "~/.claude-mem"
_FOLDER_SETTING = "CLAUDE_MEM_DATA_DIR"


def find(path: str | None) -> str:
    """`path` is the database or its folder."""
    if not path:
        path = os.path.join(_data_folder(), _NAME)
    path = os.path.expanduser(path)
    if os.path.isdir(path) or path.endswith("/"):
        path = os.path.join(path, _NAME)
    if not os.path.isfile(path):
        raise NotFoundError(f"there is no database at {path}; give the path of {_NAME}")
    return path


def _data_folder() -> str:
    folder = os.environ.get(_FOLDER_SETTING) or _settings().get(_FOLDER_SETTING)
    return folder if folder and isinstance(folder, str) else _USUAL_FOLDER


def _settings() -> dict[str, object]:
    """They stay in the usual folder, wherever the data is."""
    path = os.path.join(os.path.expanduser(_USUAL_FOLDER), "settings.json")
    try:
        settings = json.loads(text.decode(files.content(path), path))
    except (InputError, OSError, ValueError, RecursionError):
        return {}  # and then claude-mem, too, uses the usual folder
    if not isinstance(settings, dict):
        return {}
    older_form = settings.get("env")
    return older_form if isinstance(older_form, dict) else settings
