"""A memory on its way in, with whatever is known of where it belongs."""

from functools import lru_cache
from typing import Any

from git_mem.errors import InputError
from git_mem.exchange.fields import Fields
from git_mem.frozen import Frozen, replace
from git_mem.lesson import OCCASIONS, Citation, Lesson
from git_mem.model import (
    COMMIT,
    EDITABLE_FIELDS,
    IMPORT,
    KINDS,
    LIST_FIELDS,
    SUMMARY,
    Adoption,
    Correction,
    Draft,
    FieldValue,
)
from git_mem.redact import redact
from git_mem.store import format_2_text
from git_mem.store.validation import clean_id
from git_mem.text import one_line
from git_mem.turn import OUTCOMES, SPEAKERS, LineEdit, MadeCommit, Part, Run, Turn

# An import warns of any other field.
KNOWN_FIELDS = {
    # What the memory says.
    *EDITABLE_FIELDS,
    *("kind", "turns", "lesson", "prompt_free_title"),
    # Where it comes from.
    *("uid", "key", "created_at", "commit", "source", "author", "session", "local"),
    *("received_from", "project", "home", "branch", "line", "awaits"),
    # What has become of it.
    *("merged_into_project", "adoption", "vetoed", "dropped", "stale_reason", "archived_at"),
    *("superseded_by_uid", "successor_uids", "pinned", "pinned_by", "pinned_here", "history"),
    # What each store works out for itself.
    *("id", "ref", "project_id", "line_id", "superseded_by", "stale", "tokens"),
    *("edited_at", "personal"),
}


class Record(Frozen, kw_only=True):
    draft: Draft
    where: str = ""  # its place in the source, for messages
    project: str | None = None  # `shop` or `shop/<line>`; None for the current trunk or line
    branch: str | None = None
    merged_into_project: str | None = None
    adoption: Adoption | None = None
    archived_at: str | None = None
    stale_reason: str | None = None
    superseded_by_uid: str | None = None
    successor_uids: tuple[str, ...] = ()  # with those that wait for their line to land
    pinned_by: str | None = None
    history: tuple[Correction, ...] = ()
    # What only an export has: the project's identity, and the line's.
    home: Fields | None = None
    line: Fields | None = None
    awaits: int = 0
    vetoed: bool = False
    dropped: int | None = None


def parse(given: Fields, where: str = "") -> Record:
    return Record(
        draft=replace(parse_draft(given), prompt_free_title=_has_prompt_free_title(given)),
        where=where,
        project=label(given, "project"),
        branch=label(given, "branch"),
        merged_into_project=label(given, "merged_into_project"),
        adoption=parse_adoption(given.child("adoption")),
        archived_at=given.time("archived_at"),
        stale_reason=label(given, "stale_reason"),
        superseded_by_uid=clean_id(given.text("superseded_by_uid")) or None,
        successor_uids=tuple(map(clean_id, given.texts("successor_uids"))),
        pinned_by=_pinned_by(given),
        history=tuple(map(parse_correction, given.children("history"))),
        home=given.child("home"),
        line=given.child("line"),
        awaits=given.number("awaits") or 0,
        vetoed=given.flag("vetoed"),
        dropped=given.number("dropped"),
    )


def _pinned_by(given: Fields) -> str | None:
    """`pinned_here` is never read: a file cannot make itself the user's standing rule."""
    name = label(given, "pinned_by")
    if name is None and given.flag("pinned"):
        return "an import"
    return name


def _has_prompt_free_title(given: Fields) -> bool:
    """An export says so. Otherwise it is known only of a record that has no prompt."""
    if "prompt_free_title" in given.values:
        return given.flag("prompt_free_title")
    # A captured turn has its prompt as the subtitle.
    return not given.text("request") and not given.text("subtitle")


def parse_draft(given: Fields) -> Draft:
    draft = _text_and_origin(given)
    kind = given.text("kind")
    # Another program's records may have a `kind` of their own.
    if kind not in KINDS or kind == COMMIT:
        return format_2_text.upgraded(draft)
    turns = tuple(map(_turn, given.children("turns")))
    return replace(draft, kind=kind, turns=turns, lesson=_lesson(given.child("lesson")))


def _lesson(given: Fields | None) -> Lesson | None:
    if given is None:
        return None
    citations = []
    for cited in given.children("citations"):
        citations.append(Citation(clean_id(cited.text("uid")), clean_id(cited.text("session"))))
    when = _one_of(given, "when", OCCASIONS)
    return Lesson(when=when, citations=tuple(citations), is_accepted=given.flag("accepted"))


def _turn(given: Fields) -> Turn:
    parts = []
    for part in given.children("parts"):
        parts.append(Part(_one_of(part, "speaker", SPEAKERS), part.text("text")))
    runs = []
    for run in given.children("runs"):
        runs.append(Run(run.text("command"), _one_of(run, "outcome", OUTCOMES), run.text("cause")))
    edits = []
    for edit in given.children("edits"):
        edits.append(LineEdit(edit.text("path"), edit.text("before"), edit.text("after")))
    return Turn(
        parts=tuple(parts),
        is_ordered=given.flag("ordered"),
        changed=given.texts("changed"),
        undone=given.texts("undone"),
        runs=tuple(runs),
        edits=tuple(edits),
        commits=parse_commits(given),
        edited_after_committing=given.flag("edited_after_committing"),
        was_cut_off=given.flag("cut_off"),
        is_running=given.flag("running"),
        tells_of_more=given.flag("tells_of_more"),
        had_private_text=given.flag("private"),
        may_have_had_private_text=given.flag("maybe_private"),
        touched_another_repository=given.flag("another_repository"),
    )


def parse_commits(given: Fields) -> tuple[MadeCommit, ...]:
    listed = given.children("commits")
    return tuple(MadeCommit(made.text("subject"), made.time("written_at") or "") for made in listed)


def _one_of(given: Fields, name: str, choices: tuple[str, ...]) -> str:
    if given.text(name) not in choices:
        raise InputError(f"`{name}` must be one of {', '.join(choices)}")
    return given.text(name)


def _text_and_origin(given: Fields) -> Draft:
    kind = given.text("type").strip().lower() or "discovery"
    title = given.text("title")
    if kind == SUMMARY and not title.strip():
        title = one_line(redact(given.text("request")), 200)
    if not title.strip():
        raise InputError("the record has no `title`")
    said: dict[str, Any] = {}
    for name in EDITABLE_FIELDS:
        if name in given.values:
            said[name] = given.texts(name) if name in LIST_FIELDS else given.text(name)
    said.update(title=title, type=kind)
    return Draft(
        **said,
        created_at=given.time("created_at") or "",
        uid=given.text("uid"),
        key=given.optional("key"),
        commit=given.optional("commit"),
        source=given.text("source") or "import",
        author=given.optional("author"),
        session=given.optional("session"),
        local=given.flag("local"),
        received_from=label(given, "received_from"),
    )


def parse_adoption(given: Fields | None) -> Adoption | None:
    if given is None:
        return None
    return Adoption(
        how=label(given, "how") or "import",
        evidence=label(given, "evidence") or IMPORT,
        commit=label(given, "commit"),
        via=label(given, "via"),
        at=given.time("at") or "",
    )


def parse_correction(given: Fields) -> Correction:
    """Fields that this release cannot edit are passed over."""
    uid, version, at = label(given, "uid"), given.number("version") or 0, given.time("at")
    if not (uid and at and version > 0):
        raise InputError("an edit needs a `uid`, a `version` from 1 and a time `at`")
    fields = tuple(name for name in dict.fromkeys(given.texts("fields")) if name in EDITABLE_FIELDS)
    before = given.child("earlier") or Fields({})
    earlier: list[tuple[str, FieldValue]] = []
    for name in before.values:
        if name in fields and name in LIST_FIELDS:
            earlier.append((name, tuple(map(redact, before.texts(name)))))
        elif name in fields:
            earlier.append((name, redact(before.text(name))))
    return Correction(
        uid=uid,
        version=version,
        at=at,
        author=label(given, "author"),
        fields=fields,
        earlier=tuple(earlier),
        received_from=label(given, "received_from"),
    )


def label(given: Fields, name: str) -> str | None:
    """A short text that is stored beside a memory, and so is redacted like one."""
    text = given.text(name)
    return _as_label(text) if text else None


@lru_cache(maxsize=256)  # an author or a branch recurs in most records
def _as_label(text: str) -> str | None:
    return one_line(redact(text), 500) or None
