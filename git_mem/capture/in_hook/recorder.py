"""Queueing an event as it happens, with the line and commit of that moment."""

from __future__ import annotations

import os
import time
from contextlib import suppress

from git_mem.adoption import markers
from git_mem.capture.in_hook import intake, spool
from git_mem.capture.in_hook.intake import Fields
from git_mem.capture.in_hook.payloads import Json, sanitise, string
from git_mem.capture.in_hook.spool import Spool
from git_mem.capture.in_hook.tool_use import ToolUse
from git_mem.config import Settings, store_home
from git_mem.errors import GitError
from git_mem.git.gitdir import GitDir
from git_mem.text import storable

_MOST_UNCOMMITTED = 2000
_MOST_PATH = 1000


class Recorder:
    """Takes one client's events in a worktree of a repository that is set up."""

    def __init__(self, client: str, worktree: GitDir, settings: Settings) -> None:
        self.client = client
        self.worktree = worktree
        self.settings = settings
        self.spool = Spool(store_home(settings), settings.get("mem.cloneid") or "")
        self.has_folder_blocks = settings.word("folders") in ("on", "local")
        self.carried: list[Json] = []  # the prompts that it has brought from where a turn began

    def take(self, kind: str, payload: Json) -> Fields | None:
        """Queue an event that is no step. Returns what of it is kept, if any."""
        event = intake.common_fields(self.client, kind, payload)
        session = str(event["session"])
        if kind in (spool.PROMPT, spool.STOP, spool.END):
            self.unmark_files(session)
        else:
            self._join(session)
        if kind == spool.PROMPT:
            self._mark_files(session, [])
        if kind == spool.END and spool.tag(session) not in self.spool.conversations():
            return None
        if kind in (spool.STOP, spool.RESPONSE, spool.REPORT):
            with suppress(GitError):  # the turn matters more than what a slow git could add
                event["uncommitted"] = self._uncommitted()
        event |= self._place() | {"at": time.time()}
        self.spool.put(event)
        return event

    def take_step(self, step: ToolUse, payload: Json) -> Fields | None:
        """Queue a step, unless its tool is skipped. Returns what of it may be kept, if any."""
        event = intake.common_fields(self.client, spool.STEP, payload)
        session = str(event["session"])
        root = self.worktree.root
        if self.has_folder_blocks:
            self._mark_files(session, intake.files_of(step, string(payload, "cwd"), root))
        details = intake.step_fields(
            payload, step, root, skipped=(), ignores_any=self.worktree.ignores_any
        )
        if details is None:
            return None
        self._join(session)
        event |= details | self._place() | {"at": time.time()}
        if not intake.is_skipped(string(payload, "tool_name"), self.settings.items("skipTools")):
            self.spool.put(event)
        return event

    def unmark_files(self, session: str) -> None:
        from git_mem.capture.in_hook import turn_marks

        turn_marks.remove(self.worktree, session)

    def _mark_files(self, session: str, paths: list[str]) -> None:
        if self.has_folder_blocks:
            from git_mem.capture.in_hook import turn_marks

            turn_marks.extend(self.worktree, session, paths)

    def _join(self, session: str) -> None:
        """If the turn began somewhere else, its first event here brings its prompt along."""
        if self.spool.since_last_ending(session):
            return
        from git_mem.capture.in_hook import open_turns

        prompts: dict[str, Json] = {}
        for turn in open_turns.of(self.spool.home, session):
            prompts |= turn.prompts()
        # Under their own names they come first, and only once if two hooks do this side by side.
        for name, prompt in sorted(prompts.items()):
            carried = {**prompt, **self._place(), open_turns.CARRIED: True}
            self.spool.put_as(spool.identity(name), carried)
            self.carried.append(prompt)

    def _place(self) -> Fields:
        branch, commit = self.worktree.head()
        if branch:
            branch = storable(branch)
            line = markers.of_branches(self.settings).get(branch)
        else:
            line = markers.of_worktree(self.worktree.git_dir)
        return {"root": self.worktree.root, "branch": branch, "commit": commit, "line": line}

    def _uncommitted(self) -> dict[str, float]:
        """When each such file was last touched: an edit made through a shell names no file."""
        generated = self.settings.text("foldersFile")
        touched = {}
        for path in self.worktree.uncommitted()[:_MOST_UNCOMMITTED]:
            may_be_generated = self.has_folder_blocks and os.path.basename(path) == generated
            if not (path.endswith("/") or may_be_generated):
                touched[sanitise(path, _MOST_PATH)] = _touched(
                    os.path.join(self.worktree.root, path)
                )
        return touched


def _touched(path: str) -> float:
    """For a deleted file, when its folder last changed."""
    while not os.path.lexists(path):
        path = os.path.dirname(path)
    return os.lstat(path).st_mtime
