"""Exact FAISS indexes of half-precision vectors, labelled with their memories' keys."""

import sys
from collections.abc import Iterable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from git_mem.store.embeddings import Packed
from git_mem.vectors import libraries

faiss = libraries.load(libraries.FAISS)

Index = Any

# On Windows it gives its UTF-8 to a function that expects the local code page.
_OPENS_ONLY_ASCII = sys.platform == "win32"
_BELOW_ANY_COSINE = -2.0


def build(packed: Packed) -> Index:
    codes = np.frombuffer(packed.vectors, np.uint8).reshape(len(packed.refs), -1)
    index = faiss.index_factory(codes.shape[1] // 2, "IDMap,SQfp16", faiss.METRIC_INNER_PRODUCT)
    # Older FAISS drops its own reference before it reads them, so they need a name here.
    keys = np.array(packed.refs, np.int64)
    index.add_sa_codes(codes, keys)
    return index


def serialise(index: Index) -> bytes:
    return bytes(faiss.serialize_index(index))


def mapped(path: str) -> Index | None:
    """The index in a file, paged in as it is read. None if it cannot be."""
    try:
        if _OPENS_ONLY_ASCII and not path.isascii():
            return faiss.deserialize_index(np.fromfile(path, np.uint8))
        return faiss.read_index(path, faiss.IO_FLAG_MMAP_IFC | faiss.IO_FLAG_READ_ONLY)
    except (RuntimeError, MemoryError, OSError, TypeError):  # TypeError: a path that is not UTF-8
        return None


class Scan:
    """One query, run over any number of indexes, that passes over all but the given keys."""

    def __init__(self, query: NDArray[np.float32], keys: NDArray[np.int64]) -> None:
        self._query = query[None, :]
        chosen = np.zeros(keys.max() + 1, bool)
        chosen[keys] = True
        # FAISS borrows the bitmap and the selector, so both must outlive the parameters.
        self._bitmap = np.packbits(chosen, bitorder="little")
        self._selector = faiss.IDSelectorBitmap(len(self._bitmap), faiss.swig_ptr(self._bitmap))
        self._parameters = faiss.SearchParameters(sel=self._selector)
        faiss.omp_set_num_threads(1)  # for one query, more threads only spin

    def nearest(self, indexes: Iterable[Index], wanted: int) -> list[int]:
        """The memories whose best chunks are nearest, in order."""
        best: dict[int, float] = {}
        for index in indexes:
            floor = min(best.values()) if len(best) == wanted else _BELOW_ANY_COSINE
            best |= self._above(floor, index, wanted)
            worst_first = sorted(best, key=best.__getitem__)
            best = {key: best[key] for key in worst_first[-wanted:]}
        return list(reversed(best))

    def _above(self, floor: float, index: Index, wanted: int) -> dict[int, float]:
        chunks = wanted
        while True:  # a long memory's chunks can fill the list, so it is widened until they do not
            chunks = min(chunks * 2, index.ntotal)
            (scores,), (keys,) = index.search(self._query, chunks, params=self._parameters)
            kept = scores > floor
            # Worst first, so that each memory is left with the score of its best chunk.
            found = dict(zip(keys[kept][::-1].tolist(), scores[kept][::-1].tolist(), strict=True))
            if len(found) >= wanted or not kept[-1] or chunks == index.ntotal:
                return found
