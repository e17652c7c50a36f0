"""The record of forgotten memories whose traces have yet to be removed.

It is written in the transaction that deletes a memory, and has all that is needed to find the
traces, but none of the text. So whichever process comes next can finish the work.
"""

from collections.abc import Iterable, Sequence

from git_mem.frozen import Frozen
from git_mem.model import COMMIT_SOURCE, PERSONAL_ID, Memory, Ref
from git_mem.store import phrases
from git_mem.store.database import EACH, Row, Store, each
from git_mem.store.phrases import Phrases
from git_mem.store.validation import digest


class Erased(Frozen, kw_only=True):
    """What is known of a forgotten memory."""

    uid: str
    project_id: int
    words_erased: bool  # from the queue and the like, where what is written since may stay
    ref: Ref | None  # None if a store of an earlier format forgot it
    session: str | None
    tokens: int
    created_at: str
    text_digest: str
    phrases: bytes


def add(store: Store, memories: Iterable[Memory]) -> None:
    rows = []
    for memory in memories:
        known = (memory.uid, memory.project_id, memory.ref.key, memory.session, memory.tokens)
        text = text_digest(memory.source, memory.commit, memory.title, memory.narrative)
        rows.append((*known, memory.created_at, text, Phrases(phrases.lines_of(memory)).packed()))
    store.run_many(
        """REPLACE INTO unfinished_erasures
        (uid, project_id, ref, session, tokens, created_at, text_digest, phrases)
        VALUES (?, ?, ?, ?, ?, ?, ?, ?)""",
        rows,
    )


def text_digest(source: str, commit: str | None, title: str, narrative: str) -> str:
    """Equal for the same memory in two stores. Two commits are two, however alike."""
    return digest(f"{source == COMMIT_SOURCE and commit}\0{title}\0{narrative}")


def exist(store: Store) -> bool:
    return store.row("SELECT 1 FROM unfinished_erasures LIMIT 1") is not None


def are_urgent(store: Store) -> bool:
    """Those of an earlier format were nearly all finished, and can wait for the usual upkeep."""
    return store.row("SELECT 1 FROM unfinished_erasures WHERE ref IS NOT NULL LIMIT 1") is not None


def every(store: Store) -> list[Erased]:
    """One whose project a salvage has lost is sought everywhere, as a personal note is."""
    sql = f"""SELECT e.*, coalesce(p.alias_of, p.id, {PERSONAL_ID}) AS current_id
        FROM unfinished_erasures e LEFT JOIN projects p ON p.id = e.project_id"""
    return [_erased(row) for row in store.rows(sql)]


def phrases_of(erased: Iterable[Erased]) -> Phrases:
    return Phrases.unpacked(memory.phrases for memory in erased)


def note_words_erased(store: Store, erased: Sequence[Erased]) -> None:
    sql = f"UPDATE unfinished_erasures SET words_erased = 1 WHERE uid IN {EACH}"
    store.run(sql, [each(memory.uid for memory in erased)])


def remove(store: Store, erased: Sequence[Erased]) -> None:
    sql = f"DELETE FROM unfinished_erasures WHERE uid IN {EACH}"
    store.run(sql, [each(memory.uid for memory in erased)])


def _erased(row: Row) -> Erased:
    return Erased(
        uid=row["uid"],
        project_id=row["current_id"],
        words_erased=bool(row["words_erased"]),
        ref=Ref.from_key(row["ref"]) if row["ref"] else None,
        session=row["session"],
        tokens=row["tokens"],
        created_at=row["created_at"],
        text_digest=row["text_digest"],
        phrases=row["phrases"],
    )
