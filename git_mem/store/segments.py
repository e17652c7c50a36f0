"""The store's record of the files that make up each model's vector index."""

from git_mem.frozen import Frozen
from git_mem.store.database import Row, Store

_LOOSE = "FROM embeddings WHERE model_id = ? AND segment_id IS NULL"


class Segment(Frozen):
    id: int
    model_id: int
    file: str
    bytes: int
    checksum: int
    outdated: int  # 1 if its file holds a vector that the store no longer does


def every(store: Store, model_id: int | None = None) -> list[Segment]:
    rows = store.rows("SELECT * FROM segments WHERE model_id = coalesce(?, model_id)", [model_id])
    return [_segment(row) for row in rows]


def _segment(row: Row) -> Segment:
    return Segment(
        id=row["id"],
        model_id=row["model_id"],
        file=row["file"],
        bytes=row["bytes"],
        checksum=row["checksum"],
        outdated=row["outdated"],
    )


def loose(store: Store, model_id: int) -> int:
    """How many memories' vectors are in no segment."""
    return store.number(f"SELECT count(*) {_LOOSE}", [model_id])


def gather(store: Store, model_id: int, most: int) -> Segment:
    """A new segment of loose vectors. Write its file before the transaction ends."""
    number = store.insert("segments", model_id=model_id, file="", bytes=0, checksum=0)
    store.run(
        f"UPDATE embeddings SET segment_id = ? WHERE rowid IN (SELECT rowid {_LOOSE} LIMIT ?)",
        [number, model_id, most],
    )
    return Segment(id=number, model_id=model_id, file="", bytes=0, checksum=0, outdated=1)


def set_file(store: Store, segment: Segment, file: str, size: int, checksum: int) -> None:
    store.update("segments", segment.id, file=file, bytes=size, checksum=checksum, outdated=0)


def remove(store: Store, segment: Segment) -> None:
    """Any vectors that it has become loose."""
    store.run(
        "UPDATE embeddings SET segment_id = NULL WHERE model_id = ? AND segment_id = ?",
        [segment.model_id, segment.id],
    )
    store.run("DELETE FROM segments WHERE id = ?", [segment.id])
