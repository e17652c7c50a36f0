"""What the rows of claude-mem's tables mean, in any of its versions. Pure.

An odd value is kept as text or left out: one bad row must not hold back years of memories.
"""

from contextlib import suppress
from typing import Any

from git_mem import dates
from git_mem.errors import InputError
from git_mem.exchange.claude_mem import foreign_paths
from git_mem.exchange.claude_mem.read_tables import Tables
from git_mem.exchange.fields import Fields
from git_mem.exchange.records import Record, label
from git_mem.frozen import Frozen, replace
from git_mem.model import FOREIGN, SUMMARY, SUMMARY_FIELDS, Draft
from git_mem.redact import redact
from git_mem.store.validation import MOST_CHARACTERS, MOST_ITEMS, MOST_TITLE_CHARACTERS, digest
from git_mem.text import one_line, shorten

SOURCE = "claude-mem"
_NO_PROJECT = "unknown"
_TITLE_WIDTH = 200
_ROOM = MOST_CHARACTERS - 10_000  # for a row's fields, beside a title and what we add
_FILE_LISTS = ("files_read", "files_modified", "files_edited")
_TEXT_COLUMNS = (
    *("title", "subtitle", "narrative", "text", "facts", "concepts", *_FILE_LISTS),
    *(*SUMMARY_FIELDS, "notes"),
)
# Its own id for a conversation, and the agent's; each was renamed once.
_ITS_SESSION = ("memory_session_id", "sdk_session_id")
_AGENTS_SESSION = ("content_session_id", "claude_session_id")


class Prompt(Frozen):
    project: str
    session: str | None
    text: str
    created_at: str
    key: str


class Translator:
    def __init__(self, tables: Tables) -> None:
        self._observations = list(map(Fields, tables.observations))
        self._summaries = list(map(Fields, tables.session_summaries))
        self._prompts = list(map(Fields, tables.user_prompts))
        self._sessions: dict[str, Fields] = {}
        for session in map(Fields, tables.sdk_sessions):
            for name in ("id", *_ITS_SESSION, *_AGENTS_SESSION):
                if session.text(name):
                    self._sessions[session.text(name)] = session
        self._top_levels: dict[str, set[str]] = {}
        for row in self._observations:
            known = self._top_levels.setdefault(self._label(row).partition("/")[0], set())
            for name in _FILE_LISTS:
                known |= foreign_paths.top_level_of(_list(row, name))

    def records(self) -> list[Record]:
        observations = [self._record(row, _observation(row)) for row in self._observations]
        return observations + [self._record(row, _summary(row)) for row in self._summaries]

    def too_large(self) -> int:
        """How many rows are cut to fit a memory."""
        return sum(_width(row) < _ROOM for row in (*self._observations, *self._summaries))

    def prompts(self) -> list[Prompt]:
        return [
            Prompt(
                project=self._label(row),
                session=_first(row, *_AGENTS_SESSION) or None,
                text=row.text("prompt_text"),
                created_at=_time(row) or dates.now(),
                key=_identity(row, "prompt", row.text("prompt_text")),
            )
            for row in self._prompts
        ]

    def _record(self, row: Fields, draft: Draft) -> Record:
        project = self._label(row)
        kind = SUMMARY if draft.type == SUMMARY else "observation"
        top_level = self._top_levels.get(project.partition("/")[0], ())

        def paths(name: str) -> tuple[str, ...]:
            listed = _list(row, name)
            return tuple(foreign_paths.relative(path, project, top_level) for path in listed)

        uid = _identity(row, kind, _first(row, "title", "request", "text"))
        session = _first(self._session(row), *_AGENTS_SESSION) or _first(row, *_ITS_SESSION)
        return Record(
            draft=replace(
                draft,
                files_read=paths("files_read"),
                files_modified=paths("files_modified") or paths("files_edited"),
                created_at=_time(row),
                uid=uid,
                key=f"{SOURCE}:{row.text('id')}:{uid[:8]}",
                kind=FOREIGN,
                source=SOURCE,
                session=session or None,
            ),
            where=f"{kind} {row.text('id')}",
            project=project,
            merged_into_project=label(row, "merged_into_project"),
        )

    def _session(self, row: Fields) -> Fields:
        key = _first(row, "session_db_id", *_ITS_SESSION, *_AGENTS_SESSION)
        return self._sessions.get(key) or Fields({})

    def _label(self, row: Fields) -> str:
        name = label(row, "project") or label(self._session(row), "project") or _NO_PROJECT
        parent = label(row, "merged_into_project")
        # Older versions named a worktree's project for its folder alone.
        if parent and name.partition("/")[0] != parent:
            return f"{parent}/{name.rpartition('/')[2]}"
        return name


def _observation(row: Fields) -> Draft:
    kind = _prose(row, "type")[:_TITLE_WIDTH]
    title = _prose(row, "title")
    subtitle = _prose(row, "subtitle")
    facts = _list(row, "facts")
    narrative = _prose(row, "narrative") or _prose(row, "text")
    if len(title) > MOST_TITLE_CHARACTERS:
        narrative = f"{title}\n\n{narrative}"
        title = ""
    return Draft(
        title=title or _title(subtitle, narrative, *facts) or "(untitled)",
        prompt_free_title=True,
        type="discovery" if kind.lower() == SUMMARY else kind,
        subtitle=subtitle,
        narrative=narrative,
        facts=facts,
        concepts=_list(row, "concepts"),
    )


def _summary(row: Fields) -> Draft:
    said: dict[str, Any] = {name: _prose(row, name) for name in SUMMARY_FIELDS}
    notes = _prose(row, "notes")
    title = _title(*said.values(), notes) or "(untitled)"
    is_prompt_free = not said["request"]
    return Draft(
        title=title, prompt_free_title=is_prompt_free, type=SUMMARY, narrative=notes, **said
    )


def _title(*texts: str) -> str:
    """The first line of the first text. It is redacted whole, for a cut secret would slip by."""
    for text in texts:
        redacted = redact(text).strip()
        if redacted:
            return one_line(redacted.partition("\n")[0], _TITLE_WIDTH)
    return ""


def _width(row: Fields) -> int:
    """How long each field may be. Only the longest are cut, and only if all do not fit."""
    lengths = [len(str(row.values.get(name) or "")) for name in _TEXT_COLUMNS]
    room = _ROOM
    for left, length in zip(range(len(lengths), 0, -1), sorted(lengths), strict=True):
        if length * left > room:
            return room // left
        room -= length
    return _ROOM


def _prose(row: Fields, name: str) -> str:
    text = row.text(name).strip()
    width = _width(row)
    return text if len(text) <= width else shorten(redact(text), width)


def _list(row: Fields, name: str) -> tuple[str, ...]:
    try:
        items = row.texts(name)
    except InputError:
        items = (row.text(name),)
    kept = []
    room = _width(row)
    for item in items[:MOST_ITEMS]:
        if len(item) <= room and item != "null":
            kept.append(item)
            room -= len(item)
    return tuple(kept)


def _time(row: Fields) -> str:
    for name in ("created_at_epoch", "created_at"):
        with suppress(InputError):
            time = row.time(name)
            if time:
                return time
    return ""


def _identity(row: Fields, kind: str, opening: str) -> str:
    """The same at every import, and different for another database's row with the same id."""
    return digest("\0".join((SOURCE, kind, row.text("id"), _time(row), opening)))


def _first(row: Fields, *names: str) -> str:
    """The first of these columns that is not empty."""
    for name in names:
        if row.text(name):
            return row.text(name)
    return ""
