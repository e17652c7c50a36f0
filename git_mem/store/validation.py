"""What every memory passes through on its way in: limits, redaction and one spelling."""

from __future__ import annotations

from _blake2 import blake2b  # hashlib has the same, but first loads OpenSSL, which slows hooks
from collections.abc import Callable, Iterable
from functools import lru_cache

from git_mem import dates
from git_mem.errors import InputError
from git_mem.frozen import replace
from git_mem.model import COMMIT, COMMIT_SOURCE, SUMMARY, SUMMARY_FIELDS, Draft
from git_mem.redact import redact
from git_mem.store import format_1_redaction
from git_mem.text import new_uid, storable

TYPE_CHECKING = False  # importing `typing` for this would slow every hook
if TYPE_CHECKING:
    from typing import Any

MOST_TITLE_CHARACTERS = 2_000
MOST_CHARACTERS = 1_000_000
MOST_ITEMS = 10_000
_HIDDEN = "redacted-"
_DIGEST_LENGTH = 32
_LONGEST_LABEL = 200


def validate(draft: Draft) -> Draft:
    """`draft` as it may be written. Raises InputError for one that is empty or too large."""
    _check_size(draft)
    if not draft.title.strip():
        raise InputError("a memory needs a title")
    draft = replace(
        draft,
        key=draft.key and clean_id(draft.key),
        kind=COMMIT if draft.source == COMMIT_SOURCE else draft.kind,
        turns=tuple(turn.with_text(lambda text: _clean(text, redact)) for turn in draft.turns),
        source=_clean_label(draft.source, redact),
        author=draft.author and _clean_label(draft.author, redact),
        session=draft.session and clean_id(draft.session),
        commit=draft.commit and _clean(draft.commit, redact),
        uid=clean_id(draft.uid) or new_uid(),
        created_at=draft.created_at or dates.now(),
    )
    cleaned = _clean_text(draft, redact)
    valid = replace(draft, **cleaned)
    if valid.former_fingerprints or cleaned == _clean_text(draft, format_1_redaction.redact):
        return valid
    return with_former_fingerprints(valid, draft)


def with_former_fingerprints(valid: Draft, given: Draft) -> Draft:
    """`valid`, knowing how store format 1 would have known it if it was handed `given`."""
    former = replace(given, **_clean_text(given, format_1_redaction.redact))
    if _text_of(former) == _text_of(valid):
        return valid
    found = (fingerprint(former), fingerprint(former, dated=False))
    return replace(valid, former_fingerprints=found)


def fingerprints(valid: Draft) -> list[str]:
    """Every fingerprint that a store of any release may have for this record."""
    before, after = _around_its_time(valid)
    dated, undated = digest(before + valid.created_at + after), digest(before + after)
    return [dated, undated, *valid.former_fingerprints]


def fingerprint(valid: Draft, *, dated: bool = True) -> str:
    """Equal for identical records, and for a commit and its rebased copy.

    A record that came with no time is known by its text alone, so that importing it again
    tomorrow adds nothing.
    """
    before, after = _around_its_time(valid)
    return digest(before + (valid.created_at if dated else "") + after)


def _around_its_time(valid: Draft) -> tuple[str, str]:
    before = f"{valid.type}\0{valid.title}\0{valid.body}\0"
    return before, "\0".join(("", *valid.concepts, *valid.files))


def digest(text: str) -> str:
    return blake2b(text.encode(), digest_size=16).hexdigest()


def key_digest(key: str | None) -> str | None:
    """What a tombstone keeps of a memory's key. It is the same once `clean_id` has hidden that."""
    if key and key.startswith(_HIDDEN) and len(key) == len(_HIDDEN) + _DIGEST_LENGTH:
        hidden = key.removeprefix(_HIDDEN)
        if _is_hex(hidden):
            return hidden
    return key and digest(key)


def clean_id(given: str) -> str:
    """A key, uid or session as it is stored. Two that hold secrets must stay different."""
    text = storable(given)
    if _is_hex(text):
        return text
    if format_1_redaction.redact(text) != text:
        return digest(text)  # as every release has stored it
    return text if redact(text) == text else _HIDDEN + digest(text)


def _text_of(valid: Draft) -> tuple[object, ...]:
    return valid.type, valid.title, valid.body, valid.concepts, valid.files


def _check_size(draft: Draft) -> None:
    if len(draft.title) > MOST_TITLE_CHARACTERS:
        raise InputError(
            f"a title may have {MOST_TITLE_CHARACTERS:,} characters, and this has "
            f"{len(draft.title):,}; put the rest in the narrative"
        )
    lists = [draft.facts, draft.concepts, draft.files_read, draft.files_modified]
    if max(map(len, lists)) > MOST_ITEMS:
        raise InputError(f"a memory may list {MOST_ITEMS:,} facts, concepts or files; split it")
    size = sum([len(value) for value in vars(draft).values() if value and isinstance(value, str)])
    for items in filter(None, lists):
        size += sum(map(len, items))
    if size > MOST_CHARACTERS:
        raise InputError(f"a memory may have {MOST_CHARACTERS:,} characters; split this one")


def _clean_text(draft: Draft, redactor: Callable[[str], str]) -> dict[str, Any]:
    """The fields that a fingerprint is made from, by name. Most are empty, and so left out."""
    kind = " ".join(_clean_label(draft.type, redactor).lower().split()) or "discovery"
    title = " ".join(_clean(draft.title, redactor).split()) or "[private]"
    cleaned: dict[str, Any] = {"type": kind, "title": title}
    given = vars(draft)
    for name in ("subtitle", "narrative", *SUMMARY_FIELDS):
        if given[name]:
            is_kept = kind == SUMMARY or name not in SUMMARY_FIELDS
            cleaned[name] = _clean(given[name], redactor) if is_kept else ""
    if draft.facts:
        cleaned["facts"] = _distinct([_clean(fact, redactor) for fact in draft.facts])
    for name in ("concepts", "files_read", "files_modified"):
        if given[name]:
            cleaned[name] = _distinct([_clean_label(item, redactor) for item in given[name]])
    if draft.concepts:
        lowered = [_clean_label(concept.lower(), redactor) for concept in cleaned["concepts"]]
        cleaned["concepts"] = _distinct(lowered)
    return cleaned


def _distinct(texts: Iterable[str]) -> tuple[str, ...]:
    return tuple(filter(None, dict.fromkeys(texts)))


def _clean_label(text: str, redactor: Callable[[str], str]) -> str:
    """Types, authors, concepts and paths recur in most records."""
    return _clean(text, redactor) if len(text) > _LONGEST_LABEL else _remembered(text, redactor)


def _clean(text: str, redactor: Callable[[str], str]) -> str:
    if not text:
        return ""
    return redactor(storable(text)).replace("\r\n", "\n").strip()


_remembered = lru_cache(maxsize=8192)(_clean)


def _is_hex(text: str) -> bool:
    return not text.strip("0123456789abcdef")
