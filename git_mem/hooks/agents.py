"""Agents' lifecycle hooks. Whatever happens here, the agent goes on: the status is always 0.

A tool event has the time of three bare interpreter starts, so nothing heavy is imported for one.
"""

import json
import os
import sys
from contextlib import suppress

from git_mem import clients, logbook
from git_mem.capture.in_hook import claims, intake, spool, step_places
from git_mem.capture.in_hook.payloads import Json, mapping, string
from git_mem.capture.in_hook.recorder import Recorder
from git_mem.capture.in_hook.tool_use import ToolUse
from git_mem.clients.contract import Client
from git_mem.config import is_disabled, store_home
from git_mem.errors import GitError
from git_mem.git.gitdir import GitDir

_STARTS = ("SessionStart", "SubagentStart")
_COMPACTION = "PreCompact"
_FOLLOWED = (*_STARTS, _COMPACTION, "SessionEnd")


def run(hook: str) -> int:
    try:
        text = sys.stdin.buffer.read().decode(errors="replace").removeprefix("\ufeff")
        payload = mapping(json.loads(text))
        reply = handle(hook, payload)
    except Exception as error:  # noqa: BLE001 - status 2 would block the user's prompt
        logbook.write(store_home(), f"{hook}: an event was unreadable: {type(error).__name__}")
        return 0
    if reply:
        with suppress(OSError):
            sys.stdout.write(json.dumps(reply) + "\n")
            sys.stdout.flush()
    return 0


def handle(hook: str, payload: Json) -> Json:
    """Record an event. Returns what the client should be told."""
    if is_disabled():
        return {}
    return _Event(clients.sender(hook, payload), payload).answer()


class _Event:
    """One event, and what the user and the model are to hear of it."""

    def __init__(self, client: Client, sent: Json) -> None:
        self._client = client
        self._sent_as = client.event_name(sent)
        payload = client.translate(sent)
        self._payload = {**payload, "cwd": os.path.abspath(string(payload, "cwd"))}
        self._name = string(payload, "hook_event_name")
        self._kind = intake.kind_of(payload)
        if self._name == "SessionStart" and not client.start_ends_turn:
            self._kind = None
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

                record_outside(self._client.name, self._kind, self._payload)
        context = "\n".join(text for text in self._for_the_model if text)
        notice = self._for_the_user and f"git mem: {self._for_the_user}"
        return self._client.reply(self._sent_as, context, notice)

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
        return Recorder(self._client.name, worktree, settings) if settings else None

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

        client = self._client
        agent = AgentRecall(recorder.settings, payload)
        is_start = self._name in _STARTS and (
            client.briefs_at_start or self._kind == spool.SUBAGENT
        )
        # The context comes first, since noting anything may fail, or wait for a lock.
        told = self._brief(recorder, payload) if is_start else None
        if self._name == _COMPACTION or payload.get("source") in ("compact", "clear"):
            agent.note_compaction()
        if is_start:
            agent.note_briefing(told)
        if self._name == "SessionEnd":
            agent.note_end()
        for prompt in recorder.carried:
            agent.note_prompt(string(prompt, "text"))
        if event is None or self._kind not in (spool.PROMPT, spool.STEP):
            return
        if self._sent_as in client.deaf_at:
            if self._kind == spool.PROMPT:
                agent.note_prompt(string(event, "text"))
            return
        may_lack_briefing = (
            recorder.carried
            or (self._kind == spool.PROMPT and not client.briefs_at_start)
            or (not client.starts_after_compaction and agent.has_lost_briefing())
        )
        if may_lack_briefing and agent.claim_briefing():
            agent.note_briefing(self._brief(recorder, payload))
        if _may_recall(event):
            room = client.most_bytes - len("\n".join(self._for_the_model).encode())
            self._for_the_model.append(agent.recall(event, room))

    def _brief(self, recorder: Recorder, payload: Json) -> list[str] | None:
        """Add the start-up context. Returns the memories that it tells in full, or None."""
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
            heading = agent_start_stop.heading(recorder.worktree)
            if len(f"{heading}\n{briefing.text}".encode()) <= self._client.most_bytes:
                self._for_the_model.append(heading)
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
