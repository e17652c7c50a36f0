"""The files in which memories are being edited. They are in the store, so `forget` finds them."""

import glob
import os
from collections.abc import Iterable

from git_mem import files
from git_mem.model import Ref
from git_mem.text import new_uid

_FOLDER = "editing"


def new_path(home: str, ref: Ref) -> str:
    os.makedirs(os.path.join(home, _FOLDER), 0o700, exist_ok=True)
    return os.path.join(home, _FOLDER, f"{ref.removeprefix('#')}-{new_uid()[:8]}.txt")


def erase(home: str, refs: Iterable[Ref]) -> None:
    """With the backup and swap files that editors leave beside them."""
    names = {ref.removeprefix("#") for ref in refs}
    for path in glob.glob(os.path.join(glob.escape(home), _FOLDER, "*"), include_hidden=True):
        if os.path.basename(path).lstrip(".#").partition("-")[0] in names:
            files.discard(path)
