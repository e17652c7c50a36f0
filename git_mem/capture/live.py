"""Queueing an event as it happens, with the line and commit of that moment."""

from __future__ import annotations

import os
import time
from contextlib import suppress

from git_mem.adoption import markers
from git_mem.capture import intake, marks, spool, steps
from git_mem.capture.intake import Fields
from git_mem.capture.sifting import Json, sift, string
from git_mem.capture.spool import Spool
from git_mem.config import Settings, store_home
from git_mem.errors import GitError
from git_mem.git.glance import Worktree
from git_mem.text import storable

_MOST_UNCOMMITTED = 2000
_MOST_PATH = 1000


class Recorder:
    """Takes one client's events in a worktree of a repository that is set up."""

    def __init__(self, client: str, worktree: Worktree, settings: Settings) -> None:
        self._client, self._worktree, self.settings = client, worktree, settings
        self.spool = Spool(store_home(settings), settings.get("mem.cloneid") or "")
        self.has_folder_blocks = settings.word("folders") in ("on", "local")

    def take(self, kind: str, payload: Json) -> None:
        event = intake.common_fields(self._client, kind, payload)
        session, worktree = str(event["session"]), self._worktree
        if kind in (spool.PROMPT, spool.STOP, spool.END):
            marks.remove(worktree, session)
        if kind == spool.PROMPT and self.has_folder_blocks:
            marks.extend(worktree, session, [])
        if kind == spool.END and spool.tag(session) not in self.spool.conversations():
            return
        if kind == spool.STEP:
            worktree, details = self._step(payload, session)
            if details is None:
                return
            event |= details
        elif kind in (spool.STOP, spool.REPORT):
            with suppress(GitError):  # the turn matters more than what a slow git could add
                event["uncommitted"] = self._uncommitted()
        self.spool.put(event | self._whereabouts(worktree))

    def _step(self, payload: Json, session: str) -> tuple[Worktree, Fields | None]:
        step, cwd = intake.step_of(payload), string(payload, "cwd")
        worktree = self._worktree
        if step.paths and step.action != steps.RUN:
            # An agent may reach into another worktree without going there.
            holder = Worktree.around(os.path.join(cwd, step.paths[0]))
            if holder is None or holder.common_dir != worktree.common_dir:
                return worktree, None
            worktree = holder
        if self.has_folder_blocks:
            marks.extend(worktree, session, intake.files_of(step, cwd, worktree.root))
        skipped = self.settings.items("skipTools")
        return worktree, intake.step_fields(
            payload, step, worktree.root, skipped=skipped, ignores_any=worktree.ignores_any
        )

    def _whereabouts(self, worktree: Worktree) -> Fields:
        branch, commit = worktree.head()
        branch = branch and storable(branch)
        if branch:
            line = markers.of_branches(self.settings).get(branch)
        else:
            line = markers.of_worktree(worktree.git_dir)
        place = {"root": worktree.root, "branch": branch, "commit": commit, "line": line}
        return {"at": time.time(), **place}

    def _uncommitted(self) -> dict[str, float]:
        """When each such file was last touched: an edit made through a shell names no file."""
        root, generated = self._worktree.root, self.settings.text("foldersFile")
        paths = self._worktree.uncommitted()[:_MOST_UNCOMMITTED]
        return {
            sift(path, _MOST_PATH): _touched(os.path.join(root, path))
            for path in paths
            if not path.endswith("/")
            and not (self.has_folder_blocks and os.path.basename(path) == generated)
        }


def _touched(path: str) -> float:
    """For a deleted file, when its folder last changed."""
    while not os.path.lexists(path):
        path = os.path.dirname(path)
    return os.lstat(path).st_mtime
