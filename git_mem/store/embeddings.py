"""Memories' vectors, which are kept here so that a lost index never costs a second embedding.

A memory's vectors are deleted with it, and when its text changes, by the schema's triggers.
"""

from collections.abc import Iterable

from git_mem import dates
from git_mem.frozen import Frozen
from git_mem.model import Ref
from git_mem.store.database import EACH, Store, each
from git_mem.store.selection import TABLES, by_table, key_sql, ref_in, table_of

# Differs whenever a memory's text does. An edit keeps the fingerprint, and lengthens the history.
_FINGERPRINT = "fingerprint || length(history)"


class ModelRecord(Frozen):
    id: int
    problem: str | None  # why it could not be loaded, the last time that was tried
    failed_at: str | None


class Packed(Frozen):
    """The vectors of several memories' chunks."""

    refs: list[int]  # one for each chunk
    vectors: bytes


def model(store: Store, name: str) -> ModelRecord | None:
    row = store.row("SELECT id, problem, failed_at FROM models WHERE name = ?", [name])
    if row is None:
        return None
    return ModelRecord(id=row["id"], problem=row["problem"], failed_at=row["failed_at"])


def enrol(store: Store, name: str) -> bool:
    """Make a model known to the store. True for the one caller that did so."""
    return bool(store.run("INSERT OR IGNORE INTO models (name) VALUES (?)", [name]))


def set_problem(store: Store, model_id: int, problem: str | None) -> None:
    failed_at = dates.now() if problem else None
    store.update("models", model_id, problem=problem, failed_at=failed_at)


def tally(store: Store, model_id: int | None) -> tuple[int, int]:
    """How many memories are embedded, and how many are waiting."""
    memories = " + ".join(f"(SELECT count(*) FROM {table})" for table in TABLES)
    # Every search asks. Counting a whole table is quick, and other models seldom have any rows.
    others = "SELECT count(*) FROM embeddings WHERE model_id < ? OR model_id > ?"
    sql = f"SELECT (SELECT count(*) FROM embeddings) - ({others}), {memories}"
    embedded, stored = store.rows(sql, [model_id or 0] * 2)[0]
    return embedded, stored - embedded


def dimensions(store: Store, model_id: int) -> int:
    """The length of a model's stored vectors, or 0 if it has none."""
    sql = "SELECT length(vectors) / chunks / 2 FROM embeddings WHERE model_id = ? LIMIT 1"
    return store.number(sql, [model_id])


def waiting(store: Store, model_id: int) -> list[Ref]:
    """The memories that have no vectors yet, the last stored first."""
    _, expected = tally(store, model_id)
    found: list[Ref] = []
    for table in reversed(TABLES):
        done = f"SELECT 1 FROM embeddings WHERE ref = {key_sql(table)} AND model_id = ?"
        sql = f"SELECT m.id FROM {table} m WHERE NOT EXISTS ({done}) ORDER BY m.id DESC LIMIT ?"
        rows = store.rows(sql, [model_id, expected - len(found)])
        found += [ref_in(table, row["id"]) for row in rows]
    return found


def fingerprints(store: Store, refs: Iterable[Ref]) -> dict[Ref, str]:
    """Read these before the memories' text, and give them to `save`."""
    found = {}
    for table, ids in by_table(refs):
        sql = f"SELECT id, {_FINGERPRINT} FROM {table} WHERE id IN {EACH}"
        for number, fingerprint in store.rows(sql, [each(ids)]):
            found[ref_in(table, number)] = fingerprint
    return found


def save(
    store: Store, model_id: int, ref: Ref, fingerprint: str, chunks: int, vectors: bytes
) -> None:
    """Keep a memory's vectors, unless it was forgotten or rewritten while they were being made."""
    store.run(
        f"""INSERT OR IGNORE INTO embeddings (ref, model_id, chunks, vectors)
        SELECT ?, ?, ?, ? FROM {table_of(ref)} WHERE id = ? AND {_FINGERPRINT} = ?""",
        [ref.key, model_id, chunks, vectors, ref.id, fingerprint],
    )


def discard(store: Store, model_id: int) -> None:
    store.run("DELETE FROM embeddings WHERE model_id = ?", [model_id])


def of_memories(store: Store, model_id: int, refs: Iterable[int]) -> Packed:
    return _packed(store, f"+model_id = ? AND ref IN {EACH}", [model_id, each(refs)])


def stop_mapping(store: Store) -> None:
    """Reading scattered vectors through a memory map would make most of the database resident."""
    store.run("PRAGMA mmap_size = 0")


def of_segment(store: Store, model_id: int, segment_id: int | None) -> Packed:
    """With no segment, the loose vectors: those that are in no file yet."""
    return _packed(store, "model_id = ? AND segment_id IS ?", [model_id, segment_id])


def _packed(store: Store, condition: str, values: list[object]) -> Packed:
    rows = store.rows(f"SELECT ref, chunks, vectors FROM embeddings WHERE {condition}", values)
    refs = []
    for ref, chunks, _ in rows:
        refs += [ref] * chunks
    return Packed(refs, b"".join(row["vectors"] for row in rows))
