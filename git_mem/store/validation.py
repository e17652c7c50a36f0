"""What every memory passes through on its way in: limits, redaction and one spelling."""

from dataclasses import replace
from hashlib import blake2b

from git_mem import dates
from git_mem.errors import InputError
from git_mem.model import LIST_FIELDS, SUMMARY, SUMMARY_FIELDS, Draft
from git_mem.redact import redact
from git_mem.text import new_uid, storable

MOST_TITLE_CHARACTERS = 2_000
MOST_CHARACTERS = 1_000_000
MOST_ITEMS = 10_000
_PROSE = ("subtitle", "narrative", *SUMMARY_FIELDS)


def validate(draft: Draft) -> Draft:
    """`draft` as it may be written. Raises InputError for one that is empty or too large."""
    _check_size(draft)
    title = " ".join(_clean(draft.title).split())
    if not title and not draft.title.strip():
        raise InputError("a memory needs a title")
    kind = " ".join(_clean(draft.type).lower().split()) or "discovery"
    prose = {name: _clean(getattr(draft, name)) for name in _PROSE}
    if kind != SUMMARY:
        prose |= dict.fromkeys(SUMMARY_FIELDS, "")
    return replace(
        draft,
        title=title or "[private]",
        type=kind,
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
        **prose,  # type: ignore[arg-type]
    )


def fingerprint(admitted: Draft, *, dated: bool = True) -> str:
    """Equal for identical records, and for a commit and its rebased copy.

    A record that came with no time is known by its text alone, so that importing it again
    tomorrow adds nothing.
    """
    made = admitted.created_at if dated else ""
    parts = (
        admitted.type,
        admitted.title,
        admitted.body,
        made,
        *admitted.concepts,
        *admitted.files,
    )
    return digest("\0".join(parts))


def digest(text: str) -> str:
    return blake2b(text.encode(), digest_size=16).hexdigest()


def _check_size(draft: Draft) -> None:
    if len(draft.title) > MOST_TITLE_CHARACTERS:
        raise InputError(
            f"a title may have {MOST_TITLE_CHARACTERS:,} characters, and this has "
            f"{len(draft.title):,}; put the rest in the narrative"
        )
    lists = [getattr(draft, name) for name in LIST_FIELDS]
    if max(map(len, lists)) > MOST_ITEMS:
        raise InputError(f"a memory may list {MOST_ITEMS:,} facts, concepts or files; split it")
    size = sum(len(value) for value in vars(draft).values() if isinstance(value, str))
    if size + sum(len(item) for items in lists for item in items) > MOST_CHARACTERS:
        raise InputError(f"a memory may have {MOST_CHARACTERS:,} characters; split this one")


def _clean(text: str) -> str:
    return text and redact(storable(text)).replace("\r\n", "\n").strip()


def _clean_key(key: str) -> str:
    """Two keys that hold secrets must stay different."""
    text = storable(key)
    return text if redact(text) == text else digest(text)


def _items(items: tuple[str, ...]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(filter(None, map(_clean, items))))
