"""Agents' lifecycle hooks. Whatever happens here, the agent goes on: the status is always 0.

A tool event has the time of four bare interpreter starts, so nothing heavy is imported for one.
"""

import json
import os
import sys
from contextlib import suppress

from git_mem import logbook
from git_mem.api.agent_events import STARTS, record
from git_mem.capture.in_hook import intake, last_failure, spool
from git_mem.capture.in_hook.payloads import Json, mapping, string
from git_mem.config import Settings, is_disabled, store_home
from git_mem.errors import GitError
from git_mem.git.gitdir import GitDir

_COMPACTION = "PreCompact"
_FOLLOWED = (*STARTS, _COMPACTION, "SessionEnd")


def run(client: str) -> int:
    try:
        text = sys.stdin.buffer.read().decode(errors="replace").removeprefix("\ufeff")
        payload = mapping(json.loads(text))
        reply = handle(client, payload)
    except Exception as error:  # noqa: BLE001 - status 2 would block the user's prompt
        logbook.write(store_home(), f"{client}: an event was unreadable: {type(error).__name__}")
        return 0
    if reply:
        with suppress(OSError):
            sys.stdout.write(json.dumps(reply) + "\n")
            sys.stdout.flush()
    return 0


def handle(client: str, payload: Json) -> Json:
    """Record an event. Returns what the client should be told."""
    if is_disabled():
        return {}
    name = string(payload, "hook_event_name")
    if not intake.kind_of(payload) and name not in (*STARTS, _COMPACTION):
        return {}
    cwd = os.path.abspath(string(payload, "cwd"))
    worktree = GitDir.around(cwd)
    if worktree is None:
        return {}
    try:
        settings = worktree.settings()
    except GitError as error:
        return _report(worktree, store_home(), error) if worktree.mentions_setup() else {}
    if settings is None:
        return {}
    return _Event(client, worktree, settings, {**payload, "cwd": cwd}).answer()


class _Event:
    """One event, in a repository that is set up."""

    def __init__(self, client: str, worktree: GitDir, settings: Settings, payload: Json) -> None:
        self._client = client
        self._worktree = worktree
        self._settings = settings
        self._payload = payload
        self._name = string(payload, "hook_event_name")
        self._home = store_home(settings)
        self._for_the_user: Json = {}
        self._for_the_model: list[str] = []

    def answer(self) -> Json:
        event = None
        try:
            event = record(self._client, self._worktree, self._settings, self._payload)
        except Exception as error:  # noqa: BLE001
            self._for_the_user = _report(self._worktree, self._home, error)
        try:
            self._remind(event)
        except Exception as error:  # noqa: BLE001 - recall is never worth a word to the user
            logbook.write(self._home, f"nothing was recalled: {logbook.explain(self._home, error)}")
        context = "\n".join(text for text in self._for_the_model if text)
        if not context:
            return self._for_the_user
        added = {"hookEventName": self._name, "additionalContext": context}
        return {**self._for_the_user, "hookSpecificOutput": added}

    def _remind(self, event: Json | None) -> None:
        # Gemini CLI drops a message that begins with a hook's text when it resumes, prompt and all.
        briefs_at_a_prompt = self._client == "gemini"
        told = None
        if self._name in STARTS and not briefs_at_a_prompt:
            told = self._brief()
        elif self._name not in _FOLLOWED and not (event and _may_recall(event)):
            return
        from git_mem.api.agent_recall import AgentRecall

        agent = AgentRecall(self._settings, self._payload)
        if self._name == _COMPACTION or self._payload.get("source") in ("compact", "clear"):
            agent.note_compaction()
        if self._name == "SessionEnd":
            agent.note_end()
        if briefs_at_a_prompt and self._name == "BeforeAgent" and not agent.is_briefed():
            told = self._brief()
        if told is not None:
            agent.note_briefing(told)
        if event and _may_recall(event):
            self._for_the_model.append(agent.recall(event))

    def _brief(self) -> list[str] | None:
        """Add the start-up context. Returns the memories that it tells in full."""
        from git_mem.api import agent_start_stop

        try:
            briefing = agent_start_stop.start(
                self._worktree,
                self._settings,
                string(self._payload, "cwd"),
                is_subagent=self._name == "SubagentStart",
            )
        except Exception as error:  # noqa: BLE001 - the agent starts all the same
            message = f"no memories were loaded: {logbook.explain(self._home, error)}"
            logbook.write(self._home, f"{self._name}: {message}")
            self._for_the_user = {"systemMessage": f"git mem: {message}"}
            return None
        self._for_the_model.append(briefing.text)
        if briefing.notice:
            self._for_the_user = {"systemMessage": f"git mem: {briefing.notice}"}
        return [*briefing.told_in_full, *(m.ref for m in briefing.memories if not m.body)]


def _may_recall(event: Json) -> bool:
    """Most tool events name no file, and are done without even a look at the conversation."""
    return event["kind"] == spool.PROMPT or bool(event.get("paths") or event.get("failed"))


def _report(worktree: GitDir, home: str, error: Exception) -> Json:
    """The user hears of a failure when it begins, and at each start for as long as it stands."""
    message = logbook.explain(home, error)
    is_news = last_failure.last(worktree.common_dir) is None
    last_failure.note(home, worktree.common_dir, message)
    return {"systemMessage": f"git mem: capture failed: {message}"} if is_news else {}
