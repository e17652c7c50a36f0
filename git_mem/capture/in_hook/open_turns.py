"""One turn, as the queues of the repositories that it has touched hold it.

The queues are the only record of where a conversation has been, so nothing can fall out of step.
"""

import json
import time
from contextlib import suppress

from git_mem.capture.in_hook import shell, spool, tool_use
from git_mem.capture.in_hook.payloads import Json, mapping, string
from git_mem.capture.in_hook.spool import Spool

CARRIED = "carried"  # marks a prompt that was copied from the queue where its turn began
_UNPLACED_SECONDS = 86_400


class OpenTurn:
    """The part of a running turn that one queue holds."""

    def __init__(self, queue: Spool, names: list[str]) -> None:
        self.queue = queue
        self._names = names

    @property
    def is_placed(self) -> bool:
        return self.queue.clone_tag != spool.UNPLACED

    def root(self) -> str:
        """The worktree where it was last."""
        return string(self._read(self._names[-1]), "root")

    def prompts(self) -> dict[str, Json]:
        """By name. There are several if the user steered the turn."""
        found: dict[str, Json] = {}
        turn = ""
        for name in self._names:
            if spool.kind(name) == spool.PROMPT:
                prompt = self._read(name)
                if not turn or string(prompt, "turn") != turn:  # the one before was interrupted
                    found.clear()
                turn = string(prompt, "turn")
                found[name] = prompt
        return {name: prompt for name, prompt in found.items() if prompt}

    def is_steered_by(self, turn_id: str) -> bool:
        return bool(turn_id) and any(p.get("turn") == turn_id for p in self.prompts().values())

    def began_here(self) -> bool:
        return any(CARRIED not in prompt for prompt in self.prompts().values())

    def has_work(self) -> bool:
        """Whether it did more than look."""
        for event in map(self._read, self._own_names()):
            if event.get("action") == tool_use.EDIT and not event.get("failed"):
                return True
            if event.get("action") == tool_use.RUN and not shell.only_looks(string(event, "text")):
                return True
        return False

    def caution(self, *, private: bool, elsewhere: bool) -> None:
        """Note what keeps the turn from being shared. It names neither the text nor the place."""
        last = self._read(self._names[-1])
        if last:
            event = {name: last.get(name) for name in ("client", "session", "at")}
            flags = {"private": private, "elsewhere": elsewhere}
            self.queue.put(event | flags | {"kind": spool.CAUTION, "root": self.root()})

    def is_cautioned(self, flag: str) -> bool:
        names = [name for name in self._own_names() if spool.kind(name) != spool.STEP]
        return any(self._read(name).get(flag) for name in names)

    def withdraw(self) -> None:
        self.queue.discard(self._own_names() if self.is_placed else self._names)

    def _own_names(self) -> list[str]:
        first = min(self.prompts(), default="")
        return [name for name in self._names if name >= first]

    def _read(self, name: str) -> Json:
        with suppress(FileNotFoundError, ValueError):  # a flush has renamed it, or it is damaged
            return mapping(json.loads(self.queue.read(name)))
        return {}


def of(home: str, session: str) -> list[OpenTurn]:
    turns = []
    for queue in spool.of_every_clone(home):
        names = queue.since_last_ending(session)
        if names:
            turns.append(OpenTurn(queue, names))
    return turns


def worth_filing(turns: list[OpenTurn]) -> list[OpenTurn]:
    """Where it worked, else where it began, else where it looked.

    Its closing words tell of that work, and are no business of the other repositories.
    """
    placed = [turn for turn in turns if turn.is_placed]
    worked = [turn for turn in placed if turn.has_work()]
    began = [turn for turn in placed if turn.began_here()]
    # One with no prompt began in a folder that is not set up, and only glanced this way.
    return worked or began or [turn for turn in placed if turn.prompts()]


def keep_unplaced(home: str, event: Json) -> None:
    """Keep an event until its turn ends, or for a day if the client is killed before that."""
    queue = Spool(home, clone_tag=spool.UNPLACED)
    for names in queue.conversations().values():
        if time.time() - spool.seconds(names[-1]) > _UNPLACED_SECONDS:
            queue.discard(names)
    queue.put(event)
