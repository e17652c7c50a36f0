"""Which worktree each agent is in, noted by hooks for the MCP server, which never moves.

Each clone has a folder of small files, which hold paths and no words.
"""

import json
import os
import time
from contextlib import suppress

from git_mem import files
from git_mem.capture.in_hook.payloads import Json, mapping, string
from git_mem.capture.in_hook.spool import Spool, tag
from git_mem.git.gitdir import GitDir

_FOLDER = "whereabouts"
_AGENT, _CALL = "agent", "call"
# An agent may wait all night for a permission, and one that was killed sends no last event.
_KEPT_SECONDS = 86_400
_LEAVINGS = ("SessionEnd", "SubagentStop")
_RESTS = ("Stop", "StopFailure", "AfterAgent")
_AT_ANY_TIME = ("SessionStart", "PreCompact")  # between turns, or in the middle of one
_PROMPTS = ("UserPromptSubmit", "BeforeAgent")


class Position:
    """Where one agent is: a conversation's own, or a subagent."""

    def __init__(self, saved: Json) -> None:
        self.client = string(saved, "client")
        self.session = string(saved, "session")  # its tag
        self.began = string(saved, "began")  # and so where its server is; empty if unknown
        self.stands = string(saved, "stands")  # the worktree of its working folder
        self.reached = string(saved, "reached")  # one that this turn is changing from the main one
        self.is_busy = saved.get("busy") is True

    @property
    def root(self) -> str:
        return self.reached or self.stands

    def as_json(self) -> Json:
        return {
            "client": self.client,
            "session": self.session,
            "began": self.began,
            "stands": self.stands,
            "reached": self.reached,
            "busy": self.is_busy,
        }

    def follow(self, event: Json, here: GitDir | None, changed: GitDir | None) -> None:
        name = string(event, "hook_event_name")
        if here and here.root != self.stands:
            self.stands, self.reached = here.root, ""
        if name in _AT_ANY_TIME:
            return
        self.is_busy = name not in _RESTS
        if not self.is_busy:
            self.reached = ""
        # An agent with a worktree of its own stays there, whatever it touches elsewhere.
        if changed and self.stands == changed.main_folder:
            self.reached = "" if changed.root == self.stands else changed.root


class Whereabouts:
    """Those of one clone's agents."""

    def __init__(self, queue: Spool) -> None:
        self._home = queue.home
        self._folder = os.path.join(queue.home, _FOLDER, queue.clone_tag)

    def follow(
        self, client: str, event: Json, here: GitDir | None, changed: GitDir | None = None
    ) -> str:
        """Take an event, and return the root of its agent's worktree.

        It may tell that the agent is `here`, and that it `changed` something in a worktree.
        """
        name = string(event, "hook_event_name")
        session = tag(string(event, "session_id"))
        own = f"{_AGENT}.{session}."
        file = own + tag(string(event, "agent_id"))
        if name in _LEAVINGS:
            self._remove(own if name == "SessionEnd" else file)
            self.expire()
            return ""
        saved = self._read(file)
        if not (saved or here):
            return ""
        position = Position(saved or {"client": client, "session": session})
        if event.get("agent_id"):
            position.began = position.began or string(self._read(own + tag("")), "began")
        elif name == "SessionStart" and event.get("source") != "compact":
            # One that is resumed or cleared may be far from where its client was started.
            is_new = event.get("source") in ("startup", "new", None)
            position.began = here.root if here and is_new else ""
            self.expire()
        elif here and name in _PROMPTS and not saved:
            position.began = here.root
        position.follow(event, here, changed)
        if position.as_json() == saved:
            os.utime(os.path.join(self._folder, file))
        else:
            self._write(file, position.as_json())
        return position.root

    def positions(self) -> list[Position]:
        self.expire()
        return [Position(self._read(name)) for name in self._names(_AGENT)]

    def announce(self, call_id: str, root: str) -> None:
        """A tool of ours is about to be called from this worktree."""
        self._write(f"{_CALL}.{tag(call_id)}", {"root": root})

    def take_announcement(self, call_id: str) -> str:
        name = f"{_CALL}.{tag(call_id)}"
        root = string(self._read(name), "root")
        self._remove(name)
        return root

    def expire(self) -> None:
        for name in self._names(""):
            path = os.path.join(self._folder, name)
            with suppress(OSError):
                if time.time() - os.path.getmtime(path) > _KEPT_SECONDS:
                    os.remove(path)

    def _names(self, start: str) -> list[str]:
        with suppress(OSError):
            names = [name for name in os.listdir(self._folder) if name.startswith(start)]
            return sorted(name for name in names if not name.endswith(files.DRAFT_SUFFIX))
        return []

    def _read(self, name: str) -> Json:
        with suppress(OSError, ValueError):
            return mapping(json.loads(files.content(os.path.join(self._folder, name))))
        return {}

    def _write(self, name: str, content: Json) -> None:
        os.makedirs(self._home, 0o700, exist_ok=True)
        os.makedirs(self._folder, 0o700, exist_ok=True)
        files.replace(os.path.join(self._folder, name), json.dumps(content).encode(), 0o600)

    def _remove(self, start: str) -> None:
        for name in self._names(start):
            with suppress(OSError):
                os.remove(os.path.join(self._folder, name))
