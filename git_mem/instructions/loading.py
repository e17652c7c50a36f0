"""Reading the instruction files that one client loaded when its conversation began."""

import os
import re
from collections.abc import Iterator
from contextlib import suppress
from functools import cached_property

from git_mem.clients.contract import Client
from git_mem.git.gitdir import GitDir
from git_mem.model import LESSON, NOTE, REQUEST, RULE, Memory
from git_mem.text import decode

TYPE_CHECKING = False
if TYPE_CHECKING:
    from git_mem.instructions.holding import Instructions

_IMPORT_DEPTH = 4  # the least that a client follows
_MOST_FILES = 50
_MOST_BYTES = 200_000  # of them all, for a hook's sake; what lies beyond is told again
_NOT_AN_IMPORT = r"(?ms)^ *```.*?(?:^ *```|\Z)|`[^`\n]+`|<!--.*?-->"
# A rule with this in its front matter is loaded only when certain files are opened.
_CONDITIONAL = r"(?s)---\r?\n(?:(?!\n---).)*?(?<=\n)(?:paths|globs|applyTo):"


class LoadedFiles:
    """No file is read until there is a memory that it might hold."""

    def __init__(self, client: Client, folder: str, at: float) -> None:
        """The client started in `folder`, `at` that time, and has not seen a later change.

        With no folder, it loaded nothing.
        """
        self._client = client
        self._folder = folder and os.path.realpath(folder)
        self._at = at
        self._seen: set[str] = set()
        self._room = _MOST_BYTES

    def hold(self, memory: Memory) -> bool:
        if memory.is_loaded_by(self._client.name):
            return True
        if not (memory.pinned or memory.kind in (NOTE, RULE, LESSON, REQUEST)):
            return False
        return self._instructions is not None and self._instructions.hold(memory)

    @cached_property
    def _instructions(self) -> "Instructions | None":
        documents = list(self._documents()) if self._folder else []
        if not documents:
            return None
        from git_mem.instructions.holding import Instructions

        return Instructions(documents)

    def _documents(self) -> Iterator[str]:
        client = self._client
        for path in client.user_instructions():
            yield from self._with_imports(path, client.folder(), _IMPORT_DEPTH)
        worktree = GitDir.around(self._folder)
        if worktree is None:
            return
        self._room = min(self._room, client.most_instruction_bytes or _MOST_BYTES)
        folders = [self._folder]
        while len(folders[0]) > len(worktree.root):
            folders.insert(0, os.path.dirname(folders[0]))
        for path in client.project_instructions(folders):
            yield from self._with_imports(path, worktree.root, _IMPORT_DEPTH)

    def _with_imports(self, path: str, top: str, depth: int) -> Iterator[str]:
        """Clients import a file from outside `top` only if the user allows it, or not at all."""
        text = self._read(path)
        if not text or (text.startswith("---") and re.match(_CONDITIONAL, text)):
            return
        yield text
        if not (depth and "@" in text):
            return
        for name in re.findall(r"(?<!\S)@([^\s#]+)", re.sub(_NOT_AN_IMPORT, " ", text)):
            target = os.path.join(os.path.dirname(os.path.realpath(path)), os.path.expanduser(name))
            is_inside = os.path.realpath(target).startswith(os.path.join(os.path.realpath(top), ""))
            if is_inside and self._client.imports(name, path):
                yield from self._with_imports(target, top, depth - 1)

    def _read(self, path: str) -> str:
        """Nothing for a file that has been read already, by any name."""
        if not os.path.isfile(path) or len(self._seen) == _MOST_FILES:
            return ""
        real = os.path.realpath(path)
        if real in self._seen:
            return ""
        self._seen.add(real)
        with suppress(OSError), open(real, "rb") as file:
            data = file.read(self._room)
            self._room -= len(data)
            # A client reads it as UTF-8, whatever it is.
            if os.path.getmtime(real) <= self._at and b"\0" not in data:
                return decode(data, path, "replace")
        return ""
