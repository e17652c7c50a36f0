"""Agents' lifecycle hooks. Whatever happens here, the agent goes on: the status is always 0.

A tool event has the time of three bare interpreter starts, so nothing heavy is imported for one.
"""

import json
import os
import sys
import time
from contextlib import suppress

from git_mem import bulletin, clients, logbook, streams
from git_mem.capture.in_hook import (
    claims,
    hosted,
    intake,
    misfits,
    shell,
    spool,
    step_places,
    tool_use,
)
from git_mem.capture.in_hook.payloads import Json, holds_private_text, mapping, string
from git_mem.capture.in_hook.recorder import Recorder
from git_mem.capture.in_hook.tool_use import ToolUse
from git_mem.clients.contract import Client, HookReply
from git_mem.config import is_disabled, store_home
from git_mem.errors import GitError
from git_mem.git.gitdir import GitDir
from git_mem.hooks import following, nudges
from git_mem.paths import native

_FOLLOWED = ("SessionStart", "SubagentStart", "PreCompact", "SessionEnd")
_MAY_CARRY_TEXT = (*spool.MESSAGES, spool.STEP, spool.OUTCOME)
_LAST_MESSAGES_BYTES = 500_000


def run(hook: str) -> int:
    try:
        text = _event_bytes().decode(errors="replace").removeprefix("\ufeff")
        payload = mapping(json.loads(text))
        reply = handle(hook, payload)
    except streams.TooLongError as error:
        logbook.write(store_home(), f"{hook}: {error}")
        return 0
    except Exception as error:  # noqa: BLE001 - status 2 would block the user's prompt
        logbook.write(store_home(), f"{hook}: an event was unreadable: {type(error).__name__}")
        _note_unreadable(hook)
        return 0
    if reply:
        with suppress(OSError):
            sys.stdout.write(json.dumps(reply) + "\n")
            sys.stdout.flush()
    return 0


def _note_unreadable(hook: str) -> None:
    with suppress(OSError):
        if not is_disabled():
            misfits.note(_home_for(os.getcwd()), hook, {misfits.FORM: misfits.MISSHAPEN})


def _event_bytes() -> bytes:
    try:
        return streams.whole(sys.stdin.buffer, "an event")
    finally:
        while sys.stdin.buffer.read(streams.CHUNK):  # or the client would meet a broken pipe
            pass


def handle(hook: str, payload: Json) -> Json:
    """Record an event. Returns what the client should be told."""
    event = _Event(clients.sender(hook, payload), payload)
    return event.keep_out() if is_disabled() else event.answer()


class _Event:
    """One event, on its way to the repositories that it concerns."""

    def __init__(self, client: Client, sent: Json) -> None:
        self._client = client
        self._reply = HookReply(client, client.event_name(sent))
        payload = client.translate(sent)
        self._is_meant_for_us = bool(payload)
        self._payload = {**payload, "cwd": os.path.abspath(native(string(payload, "cwd")))}
        self._name = string(payload, "hook_event_name")
        self._kind = intake.kind_of(payload)
        if self._kind == spool.PROMPT:
            self._payload["nested"] = clients.is_under_another(client)
        if self._name == "SessionStart" and not client.start_ends_turn:
            self._kind = None

    def answer(self) -> Json:
        if self._kind == spool.STEP:
            self._take_step()
        elif self._kind or self._name in _FOLLOWED or following.is_announcement(self._payload):
            recorder = self._recorder(GitDir.around(string(self._payload, "cwd")))
            if recorder:
                claims.expire(recorder.spool.home)
                self._follow(recorder, self._payload, None)
            elif self._kind:
                from git_mem.api.hooks.agent_events import record_outside

                record_outside(self._client.name, self._kind, self._payload)
        elif self._is_meant_for_us and any(self._verdicts(None).values()):
            recorder = self._recorder(GitDir.around(string(self._payload, "cwd")))
            if recorder:
                misfits.note(recorder.spool.home, self._client.name, self._verdicts(None))
        return self._reply.as_json()

    def keep_out(self) -> Json:
        """Note that the conversation is never to be imported, and nothing of what it says."""
        from git_mem.capture.in_hook import kept_out

        session = string(self._payload, "session_id")
        if not session:
            return {}
        home = _home_for(string(self._payload, "cwd"))
        try:
            since = kept_out.note(home, session)
            kept_out.add_messages(home, session, self._message_ids(since))
        except OSError as error:
            if self._kind == spool.PROMPT:
                self._reply.notice = f"a later import could take this conversation: {error}"
        return self._reply.as_json() if self._reply.notice else {}

    def _message_ids(self, since: float) -> list[str]:
        """The turn's id; and between turns, the ids of the latest messages."""
        turn = string(self._payload, "prompt_id", "turn_id")
        ids = [turn] if turn else []
        path = string(self._payload, "transcript_path")
        if self._kind != spool.STEP and os.path.isfile(path):
            from git_mem.capture.transcripts import end_of
            from git_mem.capture.transcripts.lineage import Lineage

            ids += Lineage(end_of(path, _LAST_MESSAGES_BYTES)).messages_since(since)
        return ids

    def _take_step(self) -> None:
        payload = self._payload
        step = intake.step_of(payload)
        reached = step_places.repositories_of(step_places.paths_named(step, payload))
        recorders = []
        for placed in step_places.place(step, payload):
            recorder = self._recorder(placed.worktree)
            if recorder:
                recorders.append(recorder)
                self._follow(recorder, {**payload, "cwd": placed.folder}, placed.step)
        private = holds_private_text(payload)
        elsewhere = len(reached) > 1 or bool(reached and not recorders)
        if recorders and hosted.has_another(hosted.names(payload), recorders[0].settings):
            elsewhere = True
        if private or elsewhere:
            from git_mem.capture.in_hook import open_turns

            home = recorders[0].spool.home if recorders else _home_for(string(payload, "cwd"))
            for turn in open_turns.of(home, string(payload, "session_id")):
                turn.caution(private=private, elsewhere=elsewhere)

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
        try:
            misfits.note(home, self._client.name, self._verdicts(step))
            following.follow(self._client, recorder, self._payload, step)
        except Exception as error:  # noqa: BLE001 - the event itself is still to be kept
            logbook.write(home, f"an agent was not followed: {logbook.explain(home, error)}")
        event = None
        began, told_before = time.time_ns(), len(self._reply.told)
        try:
            if step:
                event = recorder.take_step(step, payload)
            elif self._kind:
                from git_mem.api.hooks.agent_events import record

                event = record(recorder, self._kind, payload)
        except Exception as error:  # noqa: BLE001
            self._report(recorder.worktree, home, error)
        try:
            self._remind(recorder, payload, event)
            if event and self._reply.is_heard:
                self._reply.add(nudges.at(home, recorder.settings, event), "nudge")
        except Exception as error:  # noqa: BLE001 - recall is never worth a word to the user
            logbook.write(home, f"nothing was recalled: {logbook.explain(home, error)}")
        told = self._reply.told[told_before:]
        if told and self._reply.is_heard:
            from git_mem.api.hooks.agent_account import note_told

            note_told(recorder, payload, event, told, began=began)

    def _verdicts(self, step: ToolUse | None) -> misfits.Verdicts:
        return misfits.judge(self._payload, step, stop_has_words=self._client.stop_has_words)

    def _remind(self, recorder: Recorder, payload: Json, event: Json | None) -> None:
        may_recall = event is not None and _may_recall(event, recorder)
        if not (self._name in _FOLLOWED or may_recall or self._has_news(recorder)):
            return
        from git_mem.hooks.reminders import Reminder

        reminder = Reminder(recorder, payload, self._reply)
        if self._name in _FOLLOWED:
            reminder.follow_conversation()
        elif event and may_recall:
            reminder.recall(event)
        else:
            reminder.tell(None)

    def _has_news(self, recorder: Recorder) -> bool:
        """Whether the store has posted any since this agent last heard, and it can be told now."""
        if self._kind not in _MAY_CARRY_TEXT or not self._reply.is_heard:
            return False
        home = recorder.spool.home
        posted = bulletin.read(home)
        if not posted:
            return False
        from git_mem.recall import conversation

        session, agent = string(self._payload, "session_id"), string(self._payload, "agent_id")
        clone = recorder.settings.get("mem.cloneid") or ""
        talk = conversation.load(conversation.path_of(home, clone, session, agent))
        return talk.has_missed(posted)

    def _report(self, worktree: GitDir, home: str, error: Exception) -> None:
        """The user hears of a failure when it begins, and at each start while it stands."""
        from git_mem.capture.in_hook import last_failure

        message = logbook.explain(home, error)
        if last_failure.last(worktree.common_dir) is None:
            self._reply.notice = f"capture failed: {message}"
        last_failure.note(home, worktree.common_dir, message)


def _home_for(folder: str) -> str:
    """The store of the repository there, or else the usual one, which an import also reads."""
    worktree = GitDir.around(folder)
    with suppress(GitError):
        return store_home(worktree.settings() if worktree else None)
    return store_home()


def _may_recall(event: Json, recorder: Recorder) -> bool:
    """Most tool events name no file, and so are no occasion for recall."""
    if event["kind"] == spool.STEP:
        writes = event["action"] == tool_use.RUN and shell.may_edit(string(event, "text"))
        return bool(event["paths"] or event["failed"] or recorder.carried or writes)
    return event["kind"] in spool.MESSAGES
