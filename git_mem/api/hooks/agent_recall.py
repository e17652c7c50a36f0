"""Following a conversation from its events, and deciding at each whether to look for memories.

Opening the store costs more than all the rest of a hook, so every reason not to comes first.
"""

import os
import time
from collections.abc import Iterator
from contextlib import contextmanager

from git_mem import bulletin
from git_mem.capture.in_hook import intake, shell, spool, step_places, tool_use
from git_mem.capture.in_hook.payloads import Json, mapping, sanitise, string, strings
from git_mem.clients.contract import Client, Told
from git_mem.config import Settings, store_home
from git_mem.git.gitdir import GitDir
from git_mem.recall import conversation
from git_mem.recall.conversation import Conversation
from git_mem.recall.occasion import EDIT, FAILURE, PROMPT, READ, Occasion, enabled_moments

TYPE_CHECKING = False
if TYPE_CHECKING:
    from git_mem.instructions.loading import LoadedFiles

_LEAST_USEFUL_TOKENS = 35  # a frame and a short title
_MOST_FILES = 8
_MOST_LABEL = 200
_BYTES_PER_TOKEN = 4


class AgentRecall:
    """Recall for the agent, or subagent, that sent one event."""

    def __init__(self, settings: Settings, payload: Json, client: Client, started_in: str) -> None:
        """`started_in` is the folder whose instruction files the agent has, if it is starting."""
        self._client = client
        self._start = (started_in, time.time_ns() // 1_000_000)
        self._settings = settings
        self._payload = payload
        self._home = store_home(settings)
        clone = settings.get("mem.cloneid") or ""
        session = string(payload, "session_id")
        self._path = conversation.path_of(self._home, clone, session, string(payload, "agent_id"))
        self._main_path = conversation.path_of(self._home, clone, session)
        self._loaded: Conversation | None = None
        self._bulletin = bulletin.read(self._home)  # as it was before anything is told

    @property
    def _talk(self) -> Conversation:
        """Its file is read once. Only a change, which takes the lock, reads it afresh."""
        if self._loaded is None:
            self._loaded = conversation.load(self._path)
        return self._loaded

    @contextmanager
    def _editing(self) -> Iterator[Conversation]:
        with conversation.editing(self._path) as self._loaded:
            if self._loaded.bulletin is None:
                self._loaded.bulletin = self._bulletin
            yield self._loaded

    def loaded_files(self) -> "LoadedFiles":
        from git_mem.instructions.loading import LoadedFiles

        talk = self._talk
        folder, at = (talk.started_in, talk.started_at) if talk.started_at else self._start
        return LoadedFiles(self._client, folder, (at + 1) / 1000)

    def was_compacted(self) -> bool:
        return bool(self._talk.compacted_at)

    def has_lost_briefing(self) -> bool:
        return self.was_compacted() and not self._talk.is_briefed

    def claim_briefing(self) -> bool:
        """Whether it lacks the start-up context. Of hooks that run side by side, one hears yes."""
        with self._editing() as talk:
            was_briefed = talk.is_briefed
            talk.is_briefed = True
        return not was_briefed

    def note_briefing(self, told: list[str] | None) -> None:
        """Takes the memories that it told in full, or None if it could not be made."""
        with self._editing() as talk:
            talk.is_briefed = told is not None
            talk.told.update(told or ())
            if talk.is_briefed and not talk.files:  # or else a landing may be news to it
                talk.bulletin = self._bulletin
            if not talk.started_at:
                talk.started_in, talk.started_at = self._start

    @property
    def told(self) -> set[str]:
        return self._talk.told

    def note_hand_overs(self, keys: list[str]) -> None:
        with self._editing() as talk:
            talk.told.update(keys)

    def note_prompt(self, prompt: str) -> bool:
        """Begin a turn. Returns whether its prompt names a task."""
        from git_mem.recall import task_words

        is_task = task_words.names_a_task(prompt)
        with self._editing() as talk:
            talk.begin_turn()
            if is_task:
                talk.add_prompt(prompt)
        return is_task

    def note_compaction(self) -> None:
        with self._editing() as talk:
            talk.compact()

    def note_end(self) -> None:
        with self._editing() as talk:
            talk.prompts = []
        conversation.expire(self._home)
        from git_mem.neighbours import comparisons

        comparisons.expire(self._home)

    def recall(self, worktree: GitDir, event: Json | None, room: int) -> list[Told]:
        """Takes the event, if capture kept it, and the bytes that the client will still take."""
        moments = enabled_moments(self._settings)
        occasions = self._occasions(event) if event and moments else []
        occasions = [occasion for occasion in occasions if occasion.moment in moments]
        shared = [occasion for occasion in occasions if occasion.moment in (EDIT, FAILURE)]
        written = self._written(event) if event else []
        if EDIT in moments:
            known = {occasion.path for occasion in shared}
            command = tool_use.command_of(mapping(self._payload.get("tool_input")))
            is_run = event and event.get("action") == tool_use.RUN
            shared += [
                Occasion(EDIT, path=path, command=command if is_run else "")
                for path in written[:_MOST_FILES]
                if path not in known
            ]
        spent = self._talk.tokens
        budget = min(self._settings.number("recallTokens"), spent + room // _BYTES_PER_TOKEN)
        if spent + _LEAST_USEFUL_TOKENS > budget:
            occasions = []
        try:
            if not (occasions or shared or self._talk.has_missed(self._bulletin)):
                return []
            return self._tell(worktree, occasions, shared, budget, room)
        finally:
            # Afterwards, so that a landing which this very hook discovers is from before the file.
            if event and moments:
                self._note_files(event, written)

    def _tell(
        self,
        worktree: GitDir,
        occasions: list[Occasion],
        shared: list[Occasion],
        budget: int,
        room: int,
    ) -> list[Told]:
        """Recall is for the `occasions`. The neighbours may have a share in the `shared` ones."""
        from git_mem.recall.lateness import Pace

        pace = Pace()  # of the imports, which wait for nothing
        from git_mem.api.hooks.recall import tell
        from git_mem.api.hooks.tidings import Tidings

        is_main = self._path == self._main_path
        main = self._talk if is_main else conversation.load(self._main_path)
        session = sanitise(string(self._payload, "session_id"), _MOST_LABEL)
        is_loaded = self.loaded_files().hold
        tidings = Tidings(
            self._talk,
            shared,
            room=room,
            session=session,
            own_call=self._own_call(),
            is_loaded=is_loaded,
            has_recall=bool(enabled_moments(self._settings)),
        )
        reasons: dict[str, str] = {}
        text = tell(
            worktree,
            self._settings,
            occasions,
            path=self._path,
            before=self._talk,
            budget=budget,
            reasons=reasons,
            tidings=tidings,
            prompts=main.prompts,
            is_loaded=is_loaded,
            own_session=session if is_main else None,
            pace=pace,
        )
        return [*tidings.given, Told(text, "recall", reasons)]

    def _own_call(self) -> str:
        """The event's command. A call of one of our tools is put as one."""
        given = mapping(self._payload.get("tool_input"))
        if intake.is_skipped(string(self._payload, "tool_name"), ()):
            return "git mem " + string(given, "title", "narrative", "text")
        return tool_use.command_of(given)

    def _note_files(self, event: Json, written: list[str]) -> None:
        paths = [] if event.get("failed") else [*strings(event.get("paths")), *written]
        branch = string(event, "branch")
        before = self._talk
        is_known = before.files_in_hand >= set(paths) and before.files_edited >= set(written)
        if paths and not (is_known and branch in before.branches):
            with self._editing() as talk:
                talk.use_files(paths, written, branch)

    def _occasions(self, event: Json) -> list[Occasion]:
        if event["kind"] not in spool.MESSAGES:
            return self._at_tool_use(event)
        occasions = [Occasion(PROMPT)] if self.note_prompt(string(event, "text")) else []
        return occasions + self._at_read(self._attached(event))

    def _at_tool_use(self, event: Json) -> list[Occasion]:
        paths = strings(event["paths"])
        if event["failed"] and event["action"] != tool_use.RUN:
            return []
        if event["failed"] and event["output"]:
            return [
                Occasion(FAILURE, command=string(event, "text"), output=string(event, "output"))
            ]
        if event["action"] == tool_use.EDIT:
            return self._at_edit(string(event, "root"), paths[:_MOST_FILES])
        return self._at_read(paths)

    def _attached(self, event: Json) -> list[str]:
        """A client reads the file of `@path` in a prompt by itself, with no tool event."""
        words = [word for word in string(event, "text").split() if word.startswith("@")]
        names = [word[1:].partition("#")[0].rstrip(".,;:?!)") for word in words]
        root = string(event, "root")
        paths = intake.relative(names, string(self._payload, "cwd"), root)
        return [path for path in paths if os.path.isfile(os.path.join(root, path))]

    def _at_read(self, paths: list[str]) -> list[Occasion]:
        answered = self._talk.files_read
        return [Occasion(READ, path=path) for path in paths if path not in answered][:_MOST_FILES]

    def _at_edit(self, root: str, paths: list[str]) -> list[Occasion]:
        from git_mem.capture.in_hook import replacements

        occasions = []
        for typed, changes in replacements.of(self._payload).items():
            for path in intake.relative([typed], string(self._payload, "cwd"), root):
                if path in paths:
                    occasions.append(Occasion(EDIT, path=path, replacements=changes))
        return occasions

    def _written(self, event: Json) -> list[str]:
        """The files of an edit, or those that a command such as `sed -i` may have changed."""
        if event["kind"] != spool.STEP or event["failed"]:
            return []
        if event["action"] == tool_use.EDIT:
            return strings(event["paths"])
        command, root = string(event, "text"), string(event, "root")
        if event["action"] != tool_use.RUN or not shell.may_edit(command):
            return []
        folder = step_places.folder_of_command(command, self._payload)
        paths = intake.relative([*shell.arguments(command), *shell.quoted(command)], folder, root)
        return [path for path in paths if os.path.isfile(os.path.join(root, path))]
