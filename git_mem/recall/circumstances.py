"""What was going on when an agent was told something, from the events that capture still has."""

import json
import os
from collections.abc import Iterator
from itertools import chain

from git_mem import files
from git_mem.capture.in_hook import spool
from git_mem.capture.in_hook.payloads import Json, mapping, string
from git_mem.frozen import Frozen
from git_mem.store import causes
from git_mem.text import shorten

_MOST_PROMPT = 600
_MOST_COMMAND = 300


class Circumstance(Frozen):
    prompt: str = ""  # the latest message of the turn
    command: str = ""  # if one failed
    error: str = ""


class PastEvents:
    def __init__(self, home: str) -> None:
        self._paths: dict[str, list[str]] = {}
        every = chain(spool.processed_files(home), spool.queued_files(home))
        for path in sorted(every, key=os.path.basename):
            tag = os.path.basename(path).partition(".")[2].partition(".")[0]
            self._paths.setdefault(tag, []).append(path)

    def first_prompt(self, tag: str) -> str:
        prompts = (event for event in self._events(tag) if event.get("kind") == spool.PROMPT)
        said = next(filter(None, (string(event, "text") for event in prompts)), "")
        return shorten(said, _MOST_PROMPT)

    def by_time(self, tag: str) -> dict[float, Circumstance]:
        """That of each event of the conversation with this tag."""
        found = {}
        prompts: dict[str, str] = {}  # a subagent has its own
        for event in self._events(tag):
            kind, agent, at = event.get("kind"), string(event, "agent"), event.get("at")
            if kind in spool.MESSAGES:
                prompts[agent] = shorten(string(event, "text"), _MOST_PROMPT)
            if isinstance(at, float):
                found[at] = Circumstance(prompts.get(agent, prompts.get("", "")), *_failure(event))
            if kind in (spool.STOP, spool.END):
                prompts.clear()
        return found

    def _events(self, tag: str) -> Iterator[Json]:
        for path in self._paths.get(tag, ()):
            for line in files.content(path).splitlines():
                try:
                    yield mapping(json.loads(line))
                except (ValueError, RecursionError):
                    continue


def _failure(event: Json) -> tuple[str, str]:
    if event.get("kind") != spool.STEP or not event.get("failed"):
        return "", ""
    output = string(event, "output")
    error = next(iter(causes.of(output)), output)
    return shorten(string(event, "text"), _MOST_COMMAND), shorten(error, _MOST_COMMAND)
