"""Memories' vectors, which are kept here so that a lost index never costs a second embedding.

A memory's vectors are deleted with it, and when its text changes, by the schema's triggers.
"""

from collections.abc import Iterable
from dataclasses import dataclass

from git_mem import dates
from git_mem.model import Ref
from git_mem.store.database import EACH, Store, each
from git_mem.store.selection import TABLES, by_table, table_of


@dataclass(frozen=True)
class ModelRecord:
    id: int
    problem: str | None  # why it could not be loaded, the last time that was tried
    failed_at: str | None


@dataclass(frozen=True)
class Packed:
    """The vectors of several memories' chunks."""

    refs: list[int]  # one for each chunk
    vectors: bytes


def model(store: Store, name: str) -> ModelRecord | None:
    row = store.row("SELECT id, problem, failed_at FROM models WHERE name = ?", [name])
    return ModelRecord(*row) if row else None


def enrol(store: Store, name: str) -> bool:
    """Make a model known to the store. True for the one caller that did so."""
    return bool(store.run("INSERT OR IGNORE INTO models (name) VALUES (?)", [name]))


def set_problem(store: Store, model_id: int, problem: str | None) -> None:
    store.update("models", model_id, problem=problem, failed_at=problem and dates.now())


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
    expected, found = tally(store, model_id)[1], list[Ref]()
    for parity, table in reversed(list(enumerate(TABLES))):
        ref = f"m.id * 2 + {parity}"
        done = f"SELECT 1 FROM embeddings WHERE ref = {ref} AND model_id = ?"
        sql = f"SELECT {ref} FROM {table} m WHERE NOT EXISTS ({done}) ORDER BY m.id DESC LIMIT ?"
        found += (
            Ref.from_key(row[0]) for row in store.rows(sql, [model_id, expected - len(found)])
        )
    return found


def fingerprints(store: Store, refs: Iterable[Ref]) -> dict[Ref, str]:
    """Read these before the memories' text, and give them to `save`."""
    return {
        Ref.of(row[0], summary=table == TABLES[1]): row[1]
        for table, ids in by_table(refs)
        for row in store.rows(
            f"SELECT id, fingerprint FROM {table} WHERE id IN {EACH}", [each(ids)]
        )
    }


def save(
    store: Store, model_id: int, ref: Ref, fingerprint: str, chunks: int, vectors: bytes
) -> None:
    """Keep a memory's vectors, unless it was forgotten or rewritten while they were being made."""
    store.run(
        f"""INSERT OR IGNORE INTO embeddings (ref, model_id, chunks, vectors)
        SELECT ?, ?, ?, ? FROM {table_of(ref)} WHERE id = ? AND fingerprint = ?""",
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
    refs = [ref for ref, chunks, _ in rows for _ in range(chunks)]
    return Packed(refs, b"".join(row[2] for row in rows))
