"""Finding the memories that are closest in meaning to a query."""

from collections.abc import Iterable, Iterator

import numpy as np

from git_mem.errors import ModelError
from git_mem.store import embeddings, segments
from git_mem.store.database import Store
from git_mem.store.embeddings import Packed
from git_mem.vectors import flat, indexing, segment_files
from git_mem.vectors.encoders import Vectors


def search(store: Store, model_id: int, query: Vectors, among: str, wanted: int) -> list[int]:
    """The nearest of the keys `among`, which are as `matching.every_ref` gives them."""
    indexing.check_fit(store, model_id, len(query))
    if not among:
        return []
    scan = flat.Scan(query, np.fromstring(among, np.int64, sep=","))
    return scan.nearest(_indexes(store, model_id, len(query)), wanted)


def similarities(
    store: Store, model_id: int, query: Vectors, keys: Iterable[int]
) -> dict[int, float]:
    """The cosine of each embedded memory's closest chunk.

    These come from the database, so an outdated file cannot give a wrong answer.
    """
    packed = embeddings.of_memories(store, model_id, keys)
    _check_size(packed, len(query))
    cosines = np.frombuffer(packed.vectors, "<f2").reshape(-1, len(query)) @ query
    # Worst first, so that each memory is left with the cosine of its closest chunk.
    worst_first = sorted(zip(cosines.tolist(), packed.refs, strict=True))
    return {key: cosine for cosine, key in worst_first}


def _indexes(store: Store, model_id: int, dimensions: int) -> Iterator[flat.Index]:
    """Each segment's file, and from the database whatever is loose or in a damaged file."""
    unread: list[int | None] = []
    for segment in segments.every(store, model_id):
        index = None
        if segment_files.is_whole(store, segment):
            index = flat.mapped(segment_files.path(store, segment))
        if index is not None:
            yield index
        else:
            unread.append(segment.id)
    for segment_id in (*unread, None):
        packed = embeddings.of_segment(store, model_id, segment_id)
        if packed.refs:
            _check_size(packed, dimensions)
            yield flat.build(packed)


def _check_size(packed: Packed, dimensions: int) -> None:
    if len(packed.vectors) != len(packed.refs) * dimensions * np.dtype("<f2").itemsize:
        raise ModelError("a stored vector is damaged; run `git mem index --rebuild`")
