"""Which folders' blocks may be out of date. It compares states, so no event can be missed."""

import os
import posixpath
import zlib
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass

from git_mem import __version__
from git_mem.folders import edits, files
from git_mem.folders.edits import Edit
from git_mem.folders.options import FolderOptions
from git_mem.folders.state import FolderState, stamp
from git_mem.git import index
from git_mem.model import Scope
from git_mem.store import folder_queries as queries
from git_mem.workspace import Workspace

_MOST_OUT_OF_VIEW = 1000  # memories that left a block, and are watched in case they come back
_WHOLE_LINE = -1


@dataclass(frozen=True)
class FolderChanges:
    """One comparison of a worktree's saved state with the present."""

    workspace: Workspace
    options: FolderOptions
    scope: Scope
    saved: FolderState
    newest: tuple[int, int]  # read first, so that what is stored meanwhile is seen next time

    def folders(self, *, everywhere: bool) -> set[str]:
        store, repo, saved = self.workspace.store, self.workspace.repo, self.saved
        if everywhere or saved.basis != self._basis() or saved.observation > self.newest[0]:
            present = index.named(repo, files.NAMES, in_ignored_folders=False)
            return self._holding([*queries.every_path(store, self.scope), *present]) | {
                *saved.shown
            }
        now = self._fingerprints(map(int, saved.fingerprints))
        altered = {int(n) for n, was in saved.fingerprints.items() if was != now[n]}
        name = self.options.name
        touched = {
            folder for folder, was in saved.stamps.items() if was != stamp(repo, folder, name)
        }
        lines = {int(line) for line, _ in saved.lines.items() ^ self._lines().items()}
        lines |= queries.lines_ruled_on(store, saved.ledger)
        paths = queries.paths_of(store, self.scope, altered, lines=lines, after=saved.observation)
        # A memory follows a renamed file, perhaps into a folder that has no stamp yet.
        movable = {each for folder in touched for each in saved.shown.get(folder, ())}
        new = self._holding(queries.paths_of(store, self.scope, movable)) - saved.stamps.keys()
        return self._holding(paths).union(
            touched, new, saved.folders_showing(altered), saved.waiting
        )

    def is_untouched(self, folder: str) -> bool:
        """Whether the folder's context file is as the last refresh left it."""
        now = stamp(self.workspace.repo, folder, self.options.name)
        return now.split()[1:] == self.saved.stamps.get(folder, "").split()[1:]

    def state_after(self, folders: Collection[str], done: Sequence[Edit]) -> FolderState:
        saved, repo = self.saved, self.workspace.repo
        waiting = {edit.folder for edit in done if edit.action == edits.WAIT}
        unwritten = (e for e in done if e.action == edits.REFUSE or (e.reason and e.shown))
        as_before = waiting | {edit.folder for edit in unwritten}
        shown = {f: ids for f, ids in saved.shown.items() if f not in folders or f in as_before}
        shown |= {e.folder: list(e.shown) for e in done if e.shown and not e.reason}
        ids = {each for listed in shown.values() for each in listed}
        now = self._fingerprints(ids.union(map(int, saved.fingerprints)))
        out_of_view = sorted(int(n) for n, mark in now.items() if not mark)[-_MOST_OUT_OF_VIEW:]
        return FolderState(
            self._basis(),
            *self.newest,
            lines=self._lines(),
            stamps=saved.stamps | {f: stamp(repo, f, self.options.name) for f in folders},
            shown=shown,
            fingerprints={str(n): now[str(n)] for n in sorted(ids.union(out_of_view))},
            waiting=sorted(waiting),
        )

    def _basis(self) -> str:
        workspace = self.workspace
        names = (".gitignore", ".gitattributes")
        rules = [zlib.crc32(files.read(f"{workspace.repo.root}/{name}") or b"") for name in names]
        return repr((__version__, workspace.store.home, self.scope.projects, self.options, rules))

    def _lines(self) -> dict[str, int]:
        own = [(self.scope.own_line, _WHOLE_LINE)] if self.scope.own_line else []
        return {str(line): reach for line, reach in (*self.scope.contained, *own)}

    def _fingerprints(self, ids: Iterable[int]) -> dict[str, str]:
        asked = list(ids)
        found = queries.fingerprints(self.workspace.store, self.scope, asked)
        return {str(each): found.get(each, "") for each in asked}

    def _holding(self, paths: Collection[str]) -> set[str]:
        """The folders of `paths`, and those of `paths` that are folders themselves."""
        root = self.workspace.repo.root
        bare = (path for path in paths if "." not in posixpath.basename(path))
        folders = {path for path in bare if os.path.isdir(f"{root}/{path}")}
        return (folders | {path.rpartition("/")[0] for path in paths}) - {""}
