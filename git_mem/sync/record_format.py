"""Format 1 of the records that travel: one JSON object on each line. Pure.

Released formats never change. A later release may add fields, which this one ignores, and kinds
of record, which it skips.
"""

import codecs
import json
import re
from collections.abc import Iterable, Iterator
from functools import lru_cache

from git_mem.errors import InputError
from git_mem.exchange.fields import Fields
from git_mem.exchange.records import (
    label,
    parse_adoption,
    parse_commits,
    parse_correction,
    parse_draft,
)
from git_mem.frozen import Frozen, replace
from git_mem.model import EDITABLE_FIELDS, SUMMARY, TURN, Adoption, Correction, Draft
from git_mem.store import format_1_redaction
from git_mem.store.registers import Key, State
from git_mem.store.tombstones import Tombstone
from git_mem.store.validation import MOST_ITEMS, clean_id, fingerprint, validate
from git_mem.sync import checkpoint_format
from git_mem.sync.checkpoint_format import CHECKPOINT, CheckpointRecord
from git_mem.text import one_line
from git_mem.turn import AGENT, Part, Turn, commits_as_json

MEMORY = "memory"
FORGOTTEN = "forgotten"
ADOPTED = "adopted"
ARCHIVED = "archived"
SUPERSEDED = "superseded"
DROPPED = "dropped"
PINNED = "pinned"
WITHHELD = "withheld"  # its writer took the text off, and nobody is to put it back
POINTERS = (ADOPTED, ARCHIVED, SUPERSEDED, DROPPED, PINNED)

# The only fields of a draft that are sent, and that a received one is made from.
_DRAFT_FIELDS = (
    *("uid", "type", "kind", "title", "subtitle", "narrative", "facts", "concepts"),
    *("files_read", "files_modified", "investigated", "learned", "completed", "next_steps"),
    *("lesson", "created_at", "author", "source", "commit", "key"),
)
# Release 0.2.0 pushed a pin as this field of a record with this uid.
_ENCLOSED, _ENVELOPE = "enclosed", "envelope"
_UID = re.compile(r"[^\x00-\x1f\x7f-\x9f]{1,500}")
_TIME = re.compile(r"\d{4}-\d\d-\d\dT\d\d:\d\d:\d\dZ", re.ASCII)
_DIGEST = re.compile(r"[0-9a-f]{32}")
COMMIT = re.compile(r"[0-9a-f]{4,64}")
_FIRST_VERSION = re.compile(rb'\{"record":"(?!forgotten)[a-z]+","uid":"([^"\\]+)","version":1,')
_ROOTED = re.compile(r"[/\\]|[A-Za-z]:|~[^/]*/|~$")
_dump = json.JSONEncoder(ensure_ascii=False, separators=(",", ":")).encode


class LineOrigin(Frozen, kw_only=True):
    """The line that a memory was made on."""

    uid: str
    name: str


class MemoryRecord(Frozen, kw_only=True):
    """What a memory says, and where it was made."""

    draft: Draft
    edition: str  # the draft's
    version: int = 1
    branch: str | None = None
    line: LineOrigin | None = None
    edits: tuple[Correction, ...] = ()  # those that gave the draft's fields their values
    # Only for one that is sent before its branch has landed:
    awaits: int = 0  # the `seq` of its line's first checkpoint to have its work
    supersedes: tuple[str, ...] = ()  # on that branch, until then

    @property
    def uid(self) -> str:
        return self.draft.uid

    @property
    def fingerprint(self) -> str:
        return self.edition.removesuffix(self.draft.commit or "")


class Pointer(Frozen):
    uid: str
    kind: str
    state: State


WireRecord = MemoryRecord | Pointer | Tombstone | CheckpointRecord


def state_of(record: WireRecord) -> tuple[Key, State]:
    """Which register a record competes for, and with what."""
    if isinstance(record, MemoryRecord):
        return (record.uid, MEMORY), State(record.version, record.edition)
    if isinstance(record, Pointer):
        return (record.uid, record.kind), record.state
    if isinstance(record, CheckpointRecord):
        kind = checkpoint_format.kind_of(record.checkpoint.tip)
        return (record.uid, kind), State(1, " ".join(record.holds))
    return (record.uid, FORGOTTEN), State(1, "")


def holdings(records: Iterable[WireRecord]) -> Iterator[tuple[Key, State]]:
    """What a ref holds by having these records: their states, and the edits in them."""
    for record in records:
        yield state_of(record)
        if isinstance(record, MemoryRecord):
            for edit in record.edits:
                yield (record.uid, kind_of(edit)), State(edit.version, "")


def versions(records: Iterable[WireRecord]) -> Iterator[tuple[str, int]]:
    """The uid and version of each memory's text, and of each edit."""
    for record in records:
        if isinstance(record, MemoryRecord):
            yield record.uid, record.version
            for edit in record.edits:
                yield edit.uid, edit.version


def kind_of(edit: Correction) -> str:
    return f"edit {edit.uid}"


def edition(draft: Draft) -> str:
    """Differs whenever a memory's text does, or its commit."""
    return fingerprint(draft) + (draft.commit or "")


def adoption_value(why: Adoption | None) -> str:
    if why is None:
        return ""
    commit = why.commit if COMMIT.fullmatch(why.commit or "") else None
    # Writers compare these as text, so the keys stay sorted.
    return _dump(
        {"at": why.at, "commit": commit, "evidence": why.evidence, "how": why.how, "via": why.via}
    )


def adoption_of(value: str) -> Adoption:
    saved = json.loads(value)
    return Adoption(
        how=saved["how"],
        evidence=saved["evidence"],
        commit=saved["commit"],
        via=saved["via"],
        at=saved["at"],
    )


@lru_cache(maxsize=8192)
def is_inside(path: str) -> bool:
    """Whether `path` stays among the repository's files, on any system."""
    parts = re.split(r"[/\\]", path.strip().lower())
    escapes = any(part.rstrip(". ") == ".git" or part.strip() == ".." for part in parts)
    return not escapes and not _ROOTED.match(path.strip())


def encode(record: WireRecord) -> bytes:
    return _dump(fields_of(record)).encode() + b"\n"


def fields_of(record: WireRecord) -> dict[str, object]:
    """All that travels."""
    if isinstance(record, MemoryRecord):
        return _memory_fields(record)
    if isinstance(record, Pointer):
        return _pointer_fields(record)
    if isinstance(record, CheckpointRecord):
        return checkpoint_format.fields(record)
    return _tombstone_fields(record)


def _memory_fields(record: MemoryRecord) -> dict[str, object]:
    draft = record.draft
    values = vars(draft)
    optional = {name: values[name] for name in _DRAFT_FIELDS if values[name]} | {
        "commits": commits_as_json(draft.made_commits),
        "lesson": {"when": draft.lesson.when} if draft.lesson else None,
        "branch": record.branch,
        "edits": [_edit_fields(edit) for edit in record.edits],
        "awaits": record.awaits,
        "supersedes": record.supersedes,
    }
    if record.line:
        optional["line"] = {"uid": record.line.uid, "name": record.line.name}
    return {"record": MEMORY, "uid": draft.uid, "version": record.version, **_non_empty(optional)}


def _edit_fields(edit: Correction) -> dict[str, object]:
    """Never the earlier text, which may be a secret that the edit took out."""
    return {
        "uid": edit.uid,
        "version": edit.version,
        "at": edit.at,
        "author": edit.author,
        "fields": edit.fields,
    }


def _pointer_fields(pointer: Pointer) -> dict[str, object]:
    state = pointer.state
    value = state.value or None
    if value and pointer.kind in (ADOPTED, DROPPED, WITHHELD):
        value = json.loads(value)
    return {"record": pointer.kind, "uid": pointer.uid, "version": state.version, "value": value}


def _tombstone_fields(tombstone: Tombstone) -> dict[str, object]:
    optional: dict[str, object] = {
        "fingerprint": tombstone.fingerprint,
        "key_digest": tombstone.key_digest,
        "commit": tombstone.commit,
    }
    return {"record": FORGOTTEN, "uid": tombstone.uid, **_non_empty(optional)}


def _non_empty(fields: dict[str, object]) -> dict[str, object]:
    return {name: value for name, value in fields.items() if value}


def uid_of_a_first_version(line: bytes) -> str | None:
    """Without decoding it. Nearly every line that `encode` writes is one, and no tombstone."""
    found = _FIRST_VERSION.match(line)
    return found[1].decode(errors="replace") if found else None


def opened(given: Fields) -> Fields:
    """The record in an envelope, or else the record itself."""
    enclosed = given.child(_ENCLOSED) if given.text("uid") == _ENVELOPE else None
    return enclosed if enclosed and enclosed.text("record") == PINNED else given


def decode(line: bytes) -> WireRecord:
    """The record, redacted and within every limit. Raises InputError for anything else."""
    try:
        given = Fields(json.loads(line.removeprefix(codecs.BOM_UTF8).decode()))
    except (ValueError, RecursionError):
        raise InputError("not valid JSON in UTF-8") from None
    given = opened(given)
    kind = given.text("record")
    if kind not in (MEMORY, FORGOTTEN, WITHHELD, CHECKPOINT, *POINTERS):
        raise InputError(f"unknown kind of record {kind[:40]!r}; a newer git mem may read it")
    uid = _uid(given, "uid")
    if kind == FORGOTTEN:
        return Tombstone(
            uid=uid,
            fingerprint=_matching(given, "fingerprint", _DIGEST),
            key_digest=_matching(given, "key_digest", _DIGEST),
            commit=_matching(given, "commit", COMMIT),
        )
    version = int(given.number("version") or 0)
    if version < 1:
        raise InputError("`version` must be 1 or more")
    if kind == MEMORY:
        return _memory_record(given, version)
    if kind == CHECKPOINT:
        record = checkpoint_format.parse(given, uid)
        _check_paths(record.changes)
        return record
    return Pointer(uid, kind, State(version, _pointer_value(given, kind, uid)))


def _memory_record(given: Fields, version: int) -> MemoryRecord:
    if not _matching(given, "created_at", _TIME):
        raise InputError("the record has no `created_at`")
    _matching(given, "commit", COMMIT)
    allowed = Fields({name: given.values[name] for name in given.values.keys() & _DRAFT_FIELDS})
    draft = replace(parse_draft(allowed), author=label(given, "author"))
    if draft.kind == TURN and draft.type != SUMMARY and not draft.turns:
        closing = (Part(AGENT, draft.narrative),) if draft.narrative else ()
        turn = Turn(parts=closing, changed=draft.files_modified, commits=parse_commits(given))
        draft = replace(draft, turns=(turn,))
    draft = validate(draft)
    _check_paths(draft.files)
    line = given.child("line")
    origin = None
    if line:
        origin = LineOrigin(uid=_uid(line, "uid"), name=label(line, "name") or "unnamed")
    return MemoryRecord(
        draft=draft,
        edition=edition(draft),
        version=version,
        branch=label(given, "branch"),
        line=origin,
        edits=_edits(given),
        awaits=max(given.number("awaits") or 0, 0),
        supersedes=given.texts("supersedes")[:MOST_ITEMS],
    )


def _check_paths(paths: Iterable[str]) -> None:
    for path in paths:
        if not (path and is_inside(path)):
            raise InputError(f"the path {one_line(path, 80)} is outside the repository")


def _edits(given: Fields) -> tuple[Correction, ...]:
    edits = given.children("edits")
    if len(edits) > len(EDITABLE_FIELDS):
        raise InputError("the record has more `edits` than a memory has fields")
    for edit in edits:
        _matching(edit, "at", _TIME)
    return tuple(map(parse_correction, edits))


def _pointer_value(given: Fields, kind: str, uid: str) -> str:
    if "value" not in given.values:
        raise InputError("the record has no `value`")
    if given.values["value"] is None:
        return ""
    if kind == ADOPTED:
        details = Fields(given.values["value"], "`value`")
        _matching(details, "commit", COMMIT)
        _matching(details, "at", _TIME)
        return adoption_value(parse_adoption(details))
    if kind == ARCHIVED:
        _matching(given, "value", _TIME)
        return given.time("value") or ""
    if kind in (DROPPED, WITHHELD):
        return "true" if given.flag("value") else ""
    if kind == PINNED:
        return label(given, "value") or ""
    successor = _uid(given, "value")
    if successor == uid:
        raise InputError("a memory cannot supersede itself")
    return successor


def _uid(given: Fields, name: str) -> str:
    uid = _matching(given, name, _UID)
    if uid and _DIGEST.fullmatch(uid):
        return uid
    if not uid or format_1_redaction.redact(uid) != uid:
        raise InputError(f"`{name}` is not a uid")
    return clean_id(uid)


def _matching(given: Fields, name: str, pattern: re.Pattern[str]) -> str | None:
    text = given.optional(name)
    if text and not pattern.fullmatch(text):
        raise InputError(f"`{name}` cannot be {text[:40]!r}")
    return text
