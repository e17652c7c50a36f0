"""The `mem.folders*` settings."""

from __future__ import annotations

from dataclasses import dataclass

from git_mem.config import Settings
from git_mem.errors import InputError
from git_mem.folders.files import LOCAL_NAME, SHARED_NAMES

MODES = ("off", "on", "local", "shared")


@dataclass(frozen=True)
class FolderOptions:
    mode: str
    name: str  # of the file that holds a block
    excluded: tuple[str, ...]
    rows: int
    tokens: int

    @classmethod
    def of(cls, settings: Settings) -> FolderOptions:
        mode, chosen = settings.choice("folders", MODES), settings.text("foldersFile").strip()
        name = next((name for name in SHARED_NAMES if name.lower() == chosen.lower()), None)
        if name is None:
            raise InputError(
                f"mem.foldersFile is {chosen!r}; "
                f"set it to one of {', '.join(SHARED_NAMES)} with git config"
            )
        return cls(
            mode,
            LOCAL_NAME if mode == "local" else name,
            settings.items("foldersExclude"),
            settings.number("foldersRows"),
            settings.number("foldersTokens"),
        )
