"""The `mem.folders*` settings."""

from __future__ import annotations

from git_mem.config import Settings
from git_mem.errors import InputError
from git_mem.folders.files import LOCAL_NAME, SHARED_NAMES
from git_mem.frozen import Frozen

MODES = ("off", "on", "local", "shared")


class FolderOptions(Frozen):
    mode: str
    name: str  # of the file that holds a block
    excluded: tuple[str, ...]
    rows: int
    tokens: int

    @classmethod
    def of(cls, settings: Settings) -> FolderOptions:
        mode = settings.choice("folders", MODES)
        name = _shared_name(settings.text("foldersFile").strip())
        if mode == "local":
            name = LOCAL_NAME
        return cls(
            mode=mode,
            name=name,
            excluded=settings.items("foldersExclude"),
            rows=settings.number("foldersRows"),
            tokens=settings.number("foldersTokens"),
        )


def _shared_name(chosen: str) -> str:
    for name in SHARED_NAMES:
        if name.lower() == chosen.lower():
            return name
    raise InputError(
        f"mem.foldersFile is {chosen!r}; set it to one of {', '.join(SHARED_NAMES)} with git config"
    )
