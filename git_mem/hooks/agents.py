"""Agents' lifecycle hooks. Whatever happens here, the agent goes on: the status is always 0.

A tool event has the time of three bare interpreter starts, so nothing heavy is imported for one.
"""

import json
import os
import sys
from contextlib import suppress

from git_mem import logbook
from git_mem.capture.in_hook import claims, intake, spool, step_places
from git_mem.capture.in_hook.payloads import Json, mapping, string
from git_mem.capture.in_hook.recorder import Recorder
from git_mem.capture.in_hook.tool_use import ToolUse
from git_mem.config import is_disabled, store_home
from git_mem.errors import GitError
from git_mem.git.gitdir import GitDir

_STARTS = ("SessionStart", "SubagentStart")
_COMPACTION = "PreCompact"
_FOLLOWED = (*_STARTS, _COMPACTION, "SessionEnd")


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
    return _Event(client, {**payload, "cwd": os.path.abspath(string(payload, "cwd"))}).answer()


class _Event:
    """One event, and what the user and the model are to hear of it."""

    def __init__(self, client: str, payload: Json) -> None:
        self._client = client
        self._payload = payload
        self._name = string(payload, "hook_event_name")
        self._kind = intake.kind_of(payload)
        self._for_the_user = ""
        self._for_the_model: list[str] = []

    def answer(self) -> Json:
        if self._kind == spool.STEP:
            for placed in step_places.place(intake.step_of(self._payload), self._payload):
                recorder = self._recorder(placed.worktree)
                if recorder:
                    self._follow(recorder, {**self._payload, "cwd": placed.folder}, placed.step)
        elif self._kind or self._name in _FOLLOWED:
            recorder = self._recorder(GitDir.around(string(self._payload, "cwd")))
            if recorder:
                claims.expire(recorder.spool.home)
                self._follow(recorder, self._payload, None)
            elif self._kind:
                from git_mem.api.agent_events import record_outside

                record_outside(self._client, self._kind, self._payload)
        reply: dict[str, object] = {}
        if self._for_the_user:
            reply["systemMessage"] = f"git mem: {self._for_the_user}"
        context = "\n".join(text for text in self._for_the_model if text)
        if context:
            reply["hookSpecificOutput"] = {
                "hookEventName": self._name,
                "additionalContext": context,
            }
        return reply

    def _recorder(self, worktree: GitDir | None) -> Recorder | None:
        """None unless the worktree's repository is set up."""
        if worktree is None:
            return None
        try:
            settings = worktree.settings()
        except GitError as error:
            if worktree.mentions_setup():
                self._report(worktree, store_home(), error)
            return None
        return Recorder(self._client, worktree, settings) if settings else None

    def _follow(self, recorder: Recorder, payload: Json, step: ToolUse | None) -> None:
        home = recorder.spool.home
        if not claims.claim(home, self._payload):
            return
        event = None
        try:
            if step:
                event = recorder.take_step(step, payload)
            elif self._kind:
                from git_mem.api.agent_events import record

                event = record(recorder, self._kind, payload)
        except Exception as error:  # noqa: BLE001
            self._report(recorder.worktree, home, error)
        try:
            if self._name in _FOLLOWED or recorder.carried or (event and _may_recall(event)):
                self._remind(recorder, payload, event)
        except Exception as error:  # noqa: BLE001 - recall is never worth a word to the user
            logbook.write(home, f"nothing was recalled: {logbook.explain(home, error)}")

    def _remind(self, recorder: Recorder, payload: Json, event: Json | None) -> None:
        from git_mem.api.agent_recall import AgentRecall

        # Gemini CLI drops a message that begins with a hook's text when it resumes, prompt and all.
        briefs_at_a_prompt = self._client == "gemini"
        told = None
        if self._name in _STARTS and not briefs_at_a_prompt:
            told = self._brief(recorder, payload)
        agent = AgentRecall(recorder.settings, payload)
        if self._name == _COMPACTION or payload.get("source") in ("compact", "clear"):
            agent.note_compaction()
        if self._name == "SessionEnd":
            agent.note_end()
        for prompt in recorder.carried:
            agent.note_prompt(string(prompt, "text"))
        has_arrived = recorder.carried and self._kind == spool.STEP
        is_due = has_arrived or (briefs_at_a_prompt and self._kind == spool.PROMPT)
        if is_due and agent.claim_briefing():
            told = self._brief(recorder, payload)
        if told is not None:
            agent.note_briefing(told)
        if event and _may_recall(event):
            self._for_the_model.append(agent.recall(event))

    def _brief(self, recorder: Recorder, payload: Json) -> list[str] | None:
        """Add the start-up context. Returns the memories that it tells in full."""
        from git_mem.api import agent_start_stop

        home = recorder.spool.home
        try:
            briefing = agent_start_stop.start(
                recorder.worktree,
                recorder.settings,
                string(payload, "cwd"),
                is_subagent=self._name == "SubagentStart",
            )
        except Exception as error:  # noqa: BLE001 - the agent starts all the same
            self._for_the_user = f"no memories were loaded: {logbook.explain(home, error)}"
            logbook.write(home, f"{self._name}: {self._for_the_user}")
            return None
        if recorder.carried:
            self._for_the_model.append(agent_start_stop.heading(recorder.worktree))
        self._for_the_model.append(briefing.text)
        self._for_the_user = briefing.notice or self._for_the_user
        return [*briefing.told_in_full, *(m.ref for m in briefing.memories if not m.body)]

    def _report(self, worktree: GitDir, home: str, error: Exception) -> None:
        """The user hears of a failure when it begins, and at each start while it stands."""
        from git_mem.capture.in_hook import last_failure

        message = logbook.explain(home, error)
        if last_failure.last(worktree.common_dir) is None:
            self._for_the_user = f"capture failed: {message}"
        last_failure.note(home, worktree.common_dir, message)


def _may_recall(event: Json) -> bool:
    """Most tool events name no file, and are done without even a look at the conversation."""
    return event["kind"] == spool.PROMPT or bool(event.get("paths") or event.get("failed"))
