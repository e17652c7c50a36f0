"""Exact FAISS indexes of half-precision vectors, labelled with their memories' Refs."""

from typing import Any

import faiss
import numpy as np
from numpy.typing import NDArray

from git_mem.store.embeddings import Packed

Index = Any


def build(packed: Packed) -> Index:
    codes = np.frombuffer(packed.vectors, np.uint8).reshape(len(packed.refs), -1)
    index = faiss.index_factory(codes.shape[1] // 2, "IDMap,SQfp16", faiss.METRIC_INNER_PRODUCT)
    index.add_sa_codes(codes, np.array(packed.refs, np.int64))
    return index


def serialise(index: Index) -> bytes:
    return bytes(faiss.serialize_index(index))


def mapped(path: str) -> Index | None:
    """The index in a file, paged in as it is read. None if it cannot be."""
    try:
        return faiss.read_index(path, faiss.IO_FLAG_MMAP_IFC | faiss.IO_FLAG_READ_ONLY)
    except (RuntimeError, MemoryError, TypeError):  # TypeError: a path that is not UTF-8
        return None


class Scan:
    """One query, run over any number of indexes, that passes over all but the given Refs."""

    def __init__(self, query: NDArray[np.float32], refs: NDArray[np.int64]) -> None:
        self._query = query[None, :]
        chosen = np.zeros(refs.max() + 1, bool)
        chosen[refs] = True
        # FAISS borrows the bitmap and the selector, so both must outlive the parameters.
        self._bitmap = np.packbits(chosen, bitorder="little")
        self._selector = faiss.IDSelectorBitmap(len(self._bitmap), faiss.swig_ptr(self._bitmap))
        self._parameters = faiss.SearchParameters(sel=self._selector)
        faiss.omp_set_num_threads(1)  # for one query, more threads only spin

    def nearest(self, index: Index, wanted: int) -> dict[int, float]:
        """At least `wanted` memories, if there are so many, each with its best chunk's score."""
        chunks = wanted * 2
        while True:
            chunks = min(chunks, index.ntotal)
            scores, refs = index.search(self._query, chunks, params=self._parameters)
            best = dict(zip(refs[0, ::-1].tolist(), scores[0, ::-1].tolist(), strict=True))
            ran_out = best.pop(-1, None) is not None or chunks == index.ntotal
            if ran_out or len(best) >= wanted:
                return best
            chunks *= 4
