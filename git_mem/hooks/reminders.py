"""What an agent is told at one event, of one repository: the start-up context, and recall."""

from git_mem import logbook
from git_mem.api.hooks.agent_recall import AgentRecall
from git_mem.capture.in_hook import spool
from git_mem.capture.in_hook.payloads import Json, string
from git_mem.capture.in_hook.recorder import Recorder
from git_mem.clients.contract import HAND_OVER, HookReply
from git_mem.english import resuming
from git_mem.hooks import nudges

_HAND_OVER_BYTES = 2400


class Reminder:
    def __init__(self, recorder: Recorder, payload: Json, reply: HookReply) -> None:
        self._client = reply.client
        self._recorder = recorder
        self._payload = payload
        self._name = string(payload, "hook_event_name")
        self._reply = reply
        # Not every subagent gets the instruction files, nor an agent that started elsewhere.
        self._is_subagent = self._name == "SubagentStart" or bool(payload.get("agent_id"))
        started_in = "" if self._is_subagent or recorder.carried else string(payload, "cwd")
        self._agent = AgentRecall(recorder.settings, payload, self._client, started_in)

    def follow_conversation(self) -> None:
        """At its start, its compaction or its end."""
        is_start = self._name == "SessionStart" and self._client.briefs_at_start
        is_due = is_start or self._name == "SubagentStart"
        # The context comes first, since noting anything may fail, or wait for a lock.
        told = self._brief() if is_due else None
        if self._name == "PreCompact" or self._payload.get("source") in ("compact", "clear"):
            self._agent.note_compaction()
        if is_due:
            self._agent.note_briefing(told)
        if self._name == "SessionEnd":
            self._agent.note_end()
        if is_start or self._name == "SessionEnd":
            nudges.expire(self._recorder.spool.home)

    def recall(self, event: Json) -> None:
        """At a prompt or a step, which it takes as capture kept it."""
        for prompt in self._recorder.carried:
            self._agent.note_prompt(string(prompt, "text"))
        is_prompt = event["kind"] in spool.MESSAGES
        if not self._reply.is_heard:
            if is_prompt:
                self._agent.note_prompt(string(event, "text"))
            return
        may_lack_briefing = (
            self._recorder.carried
            or (is_prompt and not self._client.briefs_at_start)
            or (not self._client.starts_after_compaction and self._agent.has_lost_briefing())
        )
        if may_lack_briefing and self._agent.claim_briefing():
            self._agent.note_briefing(self._brief())
        if event["kind"] == spool.PROMPT and resuming.asks_to_go_on(string(event, "text")):
            self._hand_over(event)
        self.tell(event)

    def tell(self, event: Json | None) -> None:
        """Without an event there is only the store's news."""
        for told in self._agent.recall(self._recorder.worktree, event, self._reply.room):
            self._reply.add(told.text, told.kind, told.reasons)

    def _hand_over(self, prompt: Json) -> None:
        from git_mem.api.hooks import agent_start_stop

        handing = agent_start_stop.hand_over(
            self._recorder.worktree,
            self._recorder.settings,
            string(prompt, "session"),
            string(prompt, "text"),
            min(self._reply.room, _HAND_OVER_BYTES),
            self._agent.told,
        )
        if handing.text:
            self._reply.add(handing.text, HAND_OVER)
            self._agent.note_hand_overs(handing.keys)

    def _was_compacted(self) -> bool:
        if self._name == "SessionStart":
            return self._payload.get("source") == "compact"
        return not self._client.starts_after_compaction and self._agent.was_compacted()

    def _brief(self) -> list[str] | None:
        """Add the start-up context. Returns the memories that it tells in full, or None."""
        from git_mem.api.hooks import agent_start_stop
        from git_mem.context import pins
        from git_mem.context.handing_over import Reader
        from git_mem.model import REQUEST

        recorder = self._recorder
        home = recorder.spool.home
        try:
            briefing = agent_start_stop.start(
                recorder.worktree,
                recorder.settings,
                string(self._payload, "cwd"),
                is_loaded=self._agent.loaded_files().hold,
                reader=Reader(
                    session=string(self._payload, "session_id"),
                    is_subagent=self._is_subagent,
                    was_compacted=self._was_compacted(),
                ),
            )
        except Exception as error:  # noqa: BLE001 - the agent starts all the same
            self._reply.notice = f"no memories were loaded: {logbook.explain(home, error)}"
            logbook.write(home, f"{self._name}: {self._reply.notice}")
            return None
        if recorder.carried:
            heading = agent_start_stop.heading(recorder.worktree)
            if len(f"{heading}\n{briefing.whole}".encode()) <= self._reply.room:
                self._reply.add(heading, "start-up")
        self._reply.add(briefing.text, "start-up", {m.ref: "" for m in briefing.memories})
        self._reply.add(briefing.handing.text, HAND_OVER)
        self._reply.notice = briefing.notice or self._reply.notice
        whole = (m.ref for m in briefing.memories if not m.body or m.kind == REQUEST)
        pinned = [memory for memory in briefing.memories if memory.pinned]
        return [*briefing.told_in_full, *whole, *map(pins.key, pinned), *briefing.handing.keys]
