"""Queueing an event as it happens, with the line and commit of that moment."""

from __future__ import annotations

import os
import time
from contextlib import suppress

from git_mem.adoption import markers
from git_mem.capture.in_hook import intake, shell, spool, tool_use, turn_marks
from git_mem.capture.in_hook.intake import Fields
from git_mem.capture.in_hook.payloads import Json, sanitise, string
from git_mem.capture.in_hook.spool import Spool
from git_mem.config import Settings, store_home
from git_mem.errors import GitError
from git_mem.git.gitdir import GitDir
from git_mem.text import storable

_MOST_UNCOMMITTED = 2000
_MOST_PATH = 1000


class Recorder:
    """Takes one client's events in a worktree of a repository that is set up."""

    def __init__(self, client: str, worktree: GitDir, settings: Settings) -> None:
        self._client = client
        self._worktree = worktree
        self.settings = settings
        self.spool = Spool(store_home(settings), settings.get("mem.cloneid") or "")
        self.has_folder_blocks = settings.word("folders") in ("on", "local")

    def take(self, kind: str, payload: Json) -> Fields | None:
        """Queue the event, unless its tool is skipped. Returns what of it may be kept, if any."""
        event = intake.common_fields(self._client, kind, payload)
        session = str(event["session"])
        worktree = self._worktree
        if kind in (spool.PROMPT, spool.STOP, spool.END):
            turn_marks.remove(worktree, session)
        if kind == spool.PROMPT and self.has_folder_blocks:
            turn_marks.extend(worktree, session, [])
        if kind == spool.END and spool.tag(session) not in self.spool.conversations():
            return None
        if kind == spool.STEP:
            worktree, details = self._step(payload, session)
            if details is None:
                return None
            event |= details
        elif kind in (spool.STOP, spool.REPORT):
            with suppress(GitError):  # the turn matters more than what a slow git could add
                event["uncommitted"] = self._uncommitted()
        event |= self._time_and_place(worktree)
        tool = string(payload, "tool_name")
        if kind != spool.STEP or not intake.is_skipped(tool, self.settings.items("skipTools")):
            self.spool.put(event)
        return event

    def _step(self, payload: Json, session: str) -> tuple[GitDir, Fields | None]:
        step = intake.step_of(payload)
        cwd = string(payload, "cwd")
        worktree = self._worktree
        if step.paths and step.action != tool_use.RUN:
            # An agent may reach into another worktree without going there.
            holder = GitDir.around(os.path.join(cwd, step.paths[0]))
            if holder is None or holder.common_dir != worktree.common_dir:
                return worktree, None
            worktree = holder
        elif step.paths:
            worktree = self._worktree_viewed(step, cwd)
        if self.has_folder_blocks:
            turn_marks.extend(worktree, session, intake.files_of(step, cwd, worktree.root))
        return worktree, intake.step_fields(
            payload, step, worktree.root, skipped=(), ignores_any=worktree.ignores_any
        )

    def _worktree_viewed(self, step: tool_use.ToolUse, cwd: str) -> GitDir:
        """A command that only shows another worktree's file is a read there."""
        paths = [os.path.realpath(os.path.join(cwd, path)) for path in step.paths]
        file = next(filter(os.path.isfile, paths), None)
        holder = GitDir.around(file) if file else None
        if holder is None or holder.common_dir != self._worktree.common_dir:
            return self._worktree
        is_elsewhere = holder.root != self._worktree.root and shell.only_looks(step.text)
        return holder if is_elsewhere else self._worktree

    def _time_and_place(self, worktree: GitDir) -> Fields:
        branch, commit = worktree.head()
        if branch:
            branch = storable(branch)
            line = markers.of_branches(self.settings).get(branch)
        else:
            line = markers.of_worktree(worktree.git_dir)
        return {
            "at": time.time(),
            "root": worktree.root,
            "branch": branch,
            "commit": commit,
            "line": line,
        }

    def _uncommitted(self) -> dict[str, float]:
        """When each such file was last touched: an edit made through a shell names no file."""
        generated = self.settings.text("foldersFile")
        touched = {}
        for path in self._worktree.uncommitted()[:_MOST_UNCOMMITTED]:
            may_be_generated = self.has_folder_blocks and os.path.basename(path) == generated
            if not (path.endswith("/") or may_be_generated):
                touched[sanitise(path, _MOST_PATH)] = _touched(
                    os.path.join(self._worktree.root, path)
                )
        return touched


def _touched(path: str) -> float:
    """For a deleted file, when its folder last changed."""
    while not os.path.lexists(path):
        path = os.path.dirname(path)
    return os.lstat(path).st_mtime
