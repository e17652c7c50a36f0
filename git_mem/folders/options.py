"""The `mem.folders*` settings."""

from __future__ import annotations

from git_mem.config import Settings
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
        names = {name.lower(): name for name in SHARED_NAMES}
        name = names[
            settings.choice("foldersFile", tuple(names), f"one of {', '.join(SHARED_NAMES)}")
        ]
        if mode == "local":
            name = LOCAL_NAME
        return cls(
            mode=mode,
            name=name,
            excluded=settings.items("foldersExclude"),
            rows=settings.number("foldersRows"),
            tokens=settings.number("foldersTokens"),
        )
