"""What every memory passes through on its way in: limits, redaction and one spelling."""

from _blake2 import blake2b  # hashlib has the same, but first loads OpenSSL, which slows hooks
from dataclasses import replace

from git_mem import dates
from git_mem.errors import InputError
from git_mem.model import SUMMARY, Draft
from git_mem.redact import redact
from git_mem.text import new_uid, storable

MOST_TITLE_CHARACTERS = 2_000
MOST_CHARACTERS = 1_000_000
MOST_ITEMS = 10_000


def validate(draft: Draft) -> Draft:
    """`draft` as it may be written. Raises InputError for one that is empty or too large."""
    _check_size(draft)
    title = " ".join(_clean(draft.title).split())
    if not title and not draft.title.strip():
        raise InputError("a memory needs a title")
    kind = " ".join(_clean(draft.type).lower().split()) or "discovery"
    if kind != SUMMARY:
        draft = replace(draft, request="", investigated="", learned="", completed="", next_steps="")
    return replace(
        draft,
        title=title or "[private]",
        type=kind,
        subtitle=_clean(draft.subtitle),
        narrative=_clean(draft.narrative),
        request=_clean(draft.request),
        investigated=_clean(draft.investigated),
        learned=_clean(draft.learned),
        completed=_clean(draft.completed),
        next_steps=_clean(draft.next_steps),
        facts=_items(draft.facts),
        concepts=_items(tuple(concept.lower() for concept in _items(draft.concepts))),
        files_read=_items(draft.files_read),
        files_modified=_items(draft.files_modified),
        key=draft.key and _clean_key(draft.key),
        source=_clean(draft.source),
        author=draft.author and _clean(draft.author),
        session=draft.session and _clean_key(draft.session),
        commit=draft.commit and _clean(draft.commit),
        uid=_clean_key(draft.uid) or new_uid(),
        created_at=draft.created_at or dates.now(),
    )


def fingerprint(valid: Draft, *, dated: bool = True) -> str:
    """Equal for identical records, and for a commit and its rebased copy.

    A record that came with no time is known by its text alone, so that importing it again
    tomorrow adds nothing.
    """
    made = valid.created_at if dated else ""
    parts = (
        valid.type,
        valid.title,
        valid.body,
        made,
        *valid.concepts,
        *valid.files,
    )
    return digest("\0".join(parts))


def digest(text: str) -> str:
    return blake2b(text.encode(), digest_size=16).hexdigest()


def key_digest(key: str | None) -> str | None:
    """What a tombstone keeps of a memory's key."""
    return key and digest(key)


def _check_size(draft: Draft) -> None:
    if len(draft.title) > MOST_TITLE_CHARACTERS:
        raise InputError(
            f"a title may have {MOST_TITLE_CHARACTERS:,} characters, and this has "
            f"{len(draft.title):,}; put the rest in the narrative"
        )
    lists = [draft.facts, draft.concepts, draft.files_read, draft.files_modified]
    if max(map(len, lists)) > MOST_ITEMS:
        raise InputError(f"a memory may list {MOST_ITEMS:,} facts, concepts or files; split it")
    size = sum(len(value) for value in vars(draft).values() if isinstance(value, str))
    for items in lists:
        size += sum(map(len, items))
    if size > MOST_CHARACTERS:
        raise InputError(f"a memory may have {MOST_CHARACTERS:,} characters; split this one")


def _clean(text: str) -> str:
    if not text:
        return ""
    return redact(storable(text)).replace("\r\n", "\n").strip()


def _clean_key(key: str) -> str:
    """Two keys that hold secrets must stay different."""
    text = storable(key)
    return text if redact(text) == text else digest(text)


def _items(items: tuple[str, ...]) -> tuple[str, ...]:
    cleaned = dict.fromkeys(map(_clean, items))
    return tuple(item for item in cleaned if item)
