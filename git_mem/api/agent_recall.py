"""Following a conversation from its events, and deciding at each whether to look for memories.

Opening the store costs more than all the rest of a hook, so every reason not to comes first.
"""

from git_mem.capture.in_hook import spool, tool_use
from git_mem.capture.in_hook.payloads import Json, string, strings
from git_mem.config import Settings, store_home
from git_mem.git.gitdir import GitDir
from git_mem.recall import conversation
from git_mem.recall.occasion import EDIT, FAILURE, PROMPT, READ, Occasion, enabled_moments

_LEAST_USEFUL_TOKENS = 35  # a frame and a short title
_MOST_FILES = 3


class AgentRecall:
    """Recall for the agent, or subagent, that sent one event."""

    def __init__(self, settings: Settings, payload: Json) -> None:
        self._settings = settings
        self._payload = payload
        self._home = store_home(settings)
        clone = settings.get("mem.cloneid") or ""
        session = string(payload, "session_id")
        self._path = conversation.path_of(self._home, clone, session, string(payload, "agent_id"))
        self._main_path = conversation.path_of(self._home, clone, session)

    def is_briefed(self) -> bool:
        return conversation.load(self._path).is_briefed

    def note_briefing(self, told: list[str]) -> None:
        with conversation.editing(self._path) as talk:
            talk.is_briefed = True
            talk.told.update(told)

    def note_compaction(self) -> None:
        with conversation.editing(self._path) as talk:
            talk.compact()

    def note_end(self) -> None:
        with conversation.editing(self._path) as talk:
            talk.prompts = []
        conversation.expire(self._home)

    def recall(self, event: Json) -> str:
        """Takes the event as capture kept it."""
        moments = enabled_moments(self._settings)
        if not moments:
            return ""
        if event["kind"] == spool.PROMPT:
            occasions = self._at_prompt(string(event, "text"))
        else:
            occasions = self._at_tool_use(event)
        occasions = [occasion for occasion in occasions if occasion.moment in moments]
        worktree = GitDir.around(string(event, "root"))
        if not occasions or worktree is None or not self._has_room():
            return ""
        from git_mem.api.recall import tell

        return tell(
            worktree,
            self._settings,
            occasions,
            path=self._path,
            prompts=conversation.load(self._main_path).prompts,
            own_session=None if event["agent"] else string(event, "session"),
        )

    def _at_prompt(self, prompt: str) -> list[Occasion]:
        from git_mem.recall import task_words

        is_task = task_words.names_a_task(prompt)
        with conversation.editing(self._path) as talk:
            talk.begin_turn()
            if is_task:
                talk.add_prompt(prompt)
        return [Occasion(PROMPT)] if is_task else []

    def _at_tool_use(self, event: Json) -> list[Occasion]:
        paths = strings(event["paths"])[:_MOST_FILES]
        if event["failed"]:
            if event["action"] != tool_use.RUN or not event["output"]:
                return []
            return [
                Occasion(FAILURE, command=string(event, "text"), output=string(event, "output"))
            ]
        if event["action"] == tool_use.EDIT:
            return self._at_edit(string(event, "root"), paths)
        with conversation.editing(self._path) as talk:
            unread = [path for path in paths if path not in talk.files_read]
            talk.files_read.update(unread)
        return [Occasion(READ, path=path) for path in unread]

    def _at_edit(self, root: str, paths: list[str]) -> list[Occasion]:
        from git_mem.capture.in_hook import intake, replacements

        occasions = []
        for typed, changes in replacements.of(self._payload).items():
            for path in intake.relative([typed], string(self._payload, "cwd"), root):
                if path in paths:
                    occasions.append(Occasion(EDIT, path=path, replacements=changes))
        return occasions

    def _has_room(self) -> bool:
        spent = conversation.load(self._path).tokens
        return spent + _LEAST_USEFUL_TOKENS <= self._settings.number("recallTokens")
