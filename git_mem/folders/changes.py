"""Which folders' blocks may be out of date. It compares states, so no event can be missed."""

import json
import os
import zlib
from collections.abc import Collection, Sequence

from git_mem import __version__
from git_mem.folders import edits, files, shipping
from git_mem.folders.edits import Edit
from git_mem.folders.options import FolderOptions
from git_mem.folders.state import FolderState, stamp
from git_mem.frozen import Frozen
from git_mem.git import index
from git_mem.model import Scope
from git_mem.staleness import checkout
from git_mem.store import folder_queries as queries
from git_mem.workspace import Workspace

_MOST_OUT_OF_VIEW = 1000  # memories that left a block, and are watched in case they come back
_WHOLE_LINE = -1


class FolderChanges(Frozen):
    """One comparison of a worktree's saved state with the present."""

    workspace: Workspace
    options: FolderOptions
    scope: Scope
    saved: FolderState
    newest: tuple[int, int]  # read first, so that what is stored meanwhile is seen next time

    def folders(self, *, everywhere: bool) -> set[str]:
        saved = self.saved
        if everywhere or self.is_fresh_start():
            return self._every_folder()
        edited = self._edited_memories()
        touched = self._touched_folders()
        paths = queries.paths_of(
            self.workspace.store,
            self.scope,
            edited,
            lines=self._changed_lines(),
            after=saved.observation,
        )
        return self._folders_of(paths).union(
            touched, self._destinations(touched), saved.folders_showing(edited), saved.waiting
        )

    def is_fresh_start(self) -> bool:
        """Whether the settings have changed, or the store has gone back to an older copy."""
        observation, ledger = self.newest
        went_back = self.saved.observation > observation or self.saved.ledger > ledger
        return went_back or self.saved.basis != self._basis()

    def is_untouched(self, folder: str) -> bool:
        """Whether the folder's context file is as the last refresh left it."""
        now = stamp(self.workspace.repo, folder, self.options.name)
        return now.split()[1:] == self.saved.stamps.get(folder, "").split()[1:]

    def state_after(self, folders: Collection[str], done: Sequence[Edit]) -> FolderState:
        waiting = {edit.folder for edit in done if edit.action == edits.WAIT}
        stamps = dict(self.saved.stamps)
        for folder in folders:
            stamps[folder] = stamp(self.workspace.repo, folder, self.options.name)
        shown = self._shown_after(folders, done)
        observation, ledger = self.newest
        return FolderState(
            basis=self._basis(),
            observation=observation,
            ledger=ledger,
            lines=self._lines(),
            stamps=stamps,
            shown=shown,
            fingerprints=self._watched_fingerprints(set().union(*shown.values())),
            waiting=sorted(waiting),
        )

    def _every_folder(self) -> set[str]:
        remembered = queries.every_path(self.workspace.store, self.scope)
        present = index.named(self.workspace.repo, files.NAMES, in_ignored_folders=False)
        return self._folders_of([*remembered, *present]).union(self.saved.shown)

    def _edited_memories(self) -> set[int]:
        """Those whose text or files have changed, or that have left the view or come back."""
        before = self.saved.fingerprints
        now = self._fingerprints(before)
        return {memory_id for memory_id in before if before[memory_id] != now.get(memory_id, "")}

    def _touched_folders(self) -> set[str]:
        touched = set()
        for folder, before in self.saved.stamps.items():
            if before != stamp(self.workspace.repo, folder, self.options.name):
                touched.add(folder)
        return touched

    def _changed_lines(self) -> set[int]:
        lines = queries.lines_ruled_on(self.workspace.store, self.saved.ledger)
        for line, _ in self.saved.lines.items() ^ self._lines().items():
            lines.add(line)
        return lines

    def _destinations(self, touched: set[str]) -> set[str]:
        """A memory follows a renamed file, perhaps into a folder that has no stamp yet."""
        ids: set[int] = set()
        for folder in touched:
            ids.update(self.saved.shown.get(folder, ()))
        paths = queries.paths_of(self.workspace.store, self.scope, ids)
        return self._folders_of(paths) - self.saved.stamps.keys()

    def _shown_after(self, folders: Collection[str], done: Sequence[Edit]) -> dict[str, list[int]]:
        rewritten = set(folders)
        for edit in done:
            if edit.action in (edits.WAIT, edits.REFUSE) or (edit.is_held_back and edit.shown):
                rewritten.discard(edit.folder)
        shown = {folder: ids for folder, ids in self.saved.shown.items() if folder not in rewritten}
        for edit in done:
            if edit.shown and not edit.is_held_back:
                shown[edit.folder] = list(edit.shown)
        return shown

    def _watched_fingerprints(self, shown: set[int]) -> dict[int, str]:
        known = shown.union(self.saved.fingerprints)
        now = self._fingerprints(known)
        out_of_view = sorted(known - now.keys())[-_MOST_OUT_OF_VIEW:]
        return {memory_id: now.get(memory_id, "") for memory_id in sorted(shown.union(out_of_view))}

    def _fingerprints(self, ids: Collection[int]) -> dict[int, str]:
        """Each also changes with the memory's files, which decide whether it still holds."""
        store, root = self.workspace.store, self.workspace.repo.root
        found = queries.fingerprints(store, self.scope, ids)
        stamps: dict[int, list[tuple[int, int]]] = {}
        for memory_id, path in queries.files_of(store, found):
            stamps.setdefault(memory_id, []).append(checkout.stamp(root, path))
        return {
            memory_id: f"{text} {zlib.crc32(repr(stamps.get(memory_id)).encode()):x}"
            for memory_id, text in found.items()
        }

    def _basis(self) -> str:
        root = self.workspace.repo.root
        manifests = [files.read(f"{root}/{name}") or b"" for name in shipping.MANIFESTS]
        return json.dumps(
            {
                "version": __version__,
                "store": self.workspace.store.home,
                "projects": self.scope.projects,
                "pins": queries.pinned(self.workspace.store),
                "edits": queries.edits(self.workspace.store),
                "mode": self.options.mode,
                "file": self.options.name,
                "excluded": self.options.excluded,
                "rows": self.options.rows,
                "tokens": self.options.tokens,
                "gitignore": zlib.crc32(files.read(f"{root}/.gitignore") or b""),
                "manifests": zlib.crc32(b"".join(manifests)),
                "jj": os.path.isdir(f"{root}/.jj"),
                "gitattributes": zlib.crc32(files.read(f"{root}/.gitattributes") or b""),
            }
        )

    def _lines(self) -> dict[int, int]:
        lines = dict(self.scope.contained)
        if self.scope.own_line:
            lines[self.scope.own_line] = _WHOLE_LINE
        return lines

    def _folders_of(self, paths: Collection[str]) -> set[str]:
        """The folders of `paths`, and those of `paths` that are folders themselves."""
        root = self.workspace.repo.root
        folders = set()
        for path in paths:
            folder, _, name = path.rpartition("/")
            folders.add(folder)
            if "." not in name and os.path.isdir(f"{root}/{path}"):
                folders.add(path)
        return folders - {""}
