"""A model's index on disk: segment files that are written once, and never appended to.

New vectors stay loose in the database, where search reads them too, until there are enough for a
segment. Files change only under the database's write lock. So once a deletion is committed, no
other process can still be writing the deleted vector into one.
"""

import glob
import os
import zlib
from contextlib import suppress

from git_mem import files
from git_mem.errors import ModelError
from git_mem.store import embeddings, segments
from git_mem.store.database import Store
from git_mem.store.segments import Segment
from git_mem.text import new_uid

SEGMENT_MEMORIES = 2048


def path(store: Store, segment: Segment) -> str:
    return os.path.join(store.home, segment.file)


def is_whole(store: Store, segment: Segment, *, thorough: bool = False) -> bool:
    """Whether the file has the size that it was written with; if `thorough`, the content too."""
    try:
        with open(path(store, segment), "rb") as file:
            if os.fstat(file.fileno()).st_size != segment.bytes:
                return False
            return not thorough or zlib.crc32(file.read()) == segment.checksum
    except OSError:
        return False


def seal(store: Store, model_id: int) -> None:
    """Move loose vectors into new files, if they fill one or the model has none."""
    while _should_seal(store, model_id):
        with store.transaction():
            _write(store, segments.gather(store, model_id, SEGMENT_MEMORIES))


def repair(store: Store, *, thorough: bool = False) -> None:
    """Rewrite every model's outdated and damaged files, and delete those of no segment."""
    for segment in segments.every(store):
        if segment.outdated or not is_whole(store, segment, thorough=thorough):
            with store.transaction():
                _write(store, segment)
    if _strays(store):
        with store.transaction():
            for stray in _strays(store):
                files.remove(stray)


def _should_seal(store: Store, model_id: int) -> bool:
    least = SEGMENT_MEMORIES if segments.every(store, model_id) else 1
    return segments.loose(store, model_id) >= least


def _strays(store: Store) -> set[str]:
    """What a killed writer, or a database restored from a backup, left behind."""
    present = glob.glob(os.path.join(glob.escape(store.home), "vectors-*.faiss"))
    return set(present) - {path(store, segment) for segment in segments.every(store)}


def _write(store: Store, segment: Segment) -> None:
    # The old file goes first: on a full disk, a forgotten vector must still be erased.
    if segment.file:
        with suppress(FileNotFoundError):
            files.remove(path(store, segment))
    packed = embeddings.of_segment(store, segment.model_id, segment.id)
    if not packed.refs:
        segments.remove(store, segment)
        return
    try:
        from git_mem.vectors import flat
    except ModelError:
        if not segment.file:
            raise
        # Forgetting must work without FAISS. An installation that has it seals these again.
        segments.remove(store, segment)
        return
    data = flat.serialise(flat.build(packed))
    # Under a new name, nobody reads the file until the transaction is committed.
    name = f"vectors-{segment.model_id}-{new_uid()[:12]}.faiss"
    with open(os.path.join(store.home, name), "wb") as file:
        file.write(data)
        file.flush()
        os.fsync(file.fileno())
    segments.set_file(store, segment, name, len(data), zlib.crc32(data))
