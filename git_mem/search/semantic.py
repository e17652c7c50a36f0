"""Searching by meaning, when the model and its vectors are there to do it."""

from __future__ import annotations

from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress
from typing import TYPE_CHECKING

from git_mem import background
from git_mem.errors import ModelError, StoreError
from git_mem.store import embeddings, matching
from git_mem.store.database import Store
from git_mem.store.embeddings import ModelRecord
from git_mem.store.matching import Eligible
from git_mem.text import count
from git_mem.vectors import indexing
from git_mem.vectors.models import EmbeddingModel
from git_mem.view import View

if TYPE_CHECKING:
    from git_mem.vectors.encoders import Vectors


class SemanticSearch:
    """A search by meaning, which runs in threads while the caller searches by keyword.

    Starting it or asking for its result raises ModelError, saying why, if it cannot be done.
    """

    def __init__(self, view: View, text: str, eligible: Eligible, wanted: int) -> None:
        self._store = view.store
        model = EmbeddingModel.of(view.settings)
        record = embeddings.model(view.store, model.key)
        embedded, waiting = embeddings.tally(view.store, record.id if record else None)
        if waiting:
            _request_embedding(view)
        missing_library = model.missing_library
        if missing_library:
            raise ModelError(missing_library)
        if not (record and embedded and model.downloaded):
            raise ModelError(_why_not_ready(model, record))
        self.note = _left_out(waiting) if waiting else None
        self._model_id = record.id
        model.prepare_to_query()
        pool = ThreadPoolExecutor(2)
        self._vector = pool.submit(_embed, model, text)
        self._nearest = pool.submit(self._scan, eligible, wanted)
        pool.shutdown(wait=False)

    def cosines(self, also: Iterable[int]) -> dict[int, float]:
        """By key: of the nearest eligible memories, and of those in `also`."""
        keys = {*self._nearest.result(), *also}
        from git_mem.vectors import nearest

        embeddings.stop_mapping(self._store)
        return nearest.similarities(self._store, self._model_id, self._vector.result(), keys)

    def _scan(self, eligible: Eligible, wanted: int) -> list[int]:
        from git_mem.vectors import nearest

        with closing(Store(self._store.home)) as store:  # a connection serves one thread
            embeddings.stop_mapping(store)
            among = matching.every_ref(store, eligible)
            return nearest.search(store, self._model_id, self._vector.result(), among, wanted)


def _embed(model: EmbeddingModel, text: str) -> Vectors:
    from git_mem.vectors import encoders

    return encoders.load(model).query(text)


def _request_embedding(view: View) -> None:
    """For memories that no worker was asked to embed, as after a change of model."""
    # A store that is read-only or busy can still be searched.
    with suppress(StoreError, OSError), view.store.short_timeout(0):
        indexing.announce(view.store, view.settings)
        if view.workspace and indexing.may_proceed(view.store, view.settings):
            background.wake(view.store.home, view.workspace.clone.folder)


def _why_not_ready(model: EmbeddingModel, record: ModelRecord | None) -> str:
    if record and record.problem:
        return record.problem
    state = "nothing is embedded" if model.downloaded else "the embedding model is not downloaded"
    return f"{state} yet; `git mem index` does that now"


def _left_out(waiting: int) -> str:
    return f"left out {count(waiting, 'memory')} not yet embedded; `git mem index` does that now"
