"""Keeping a model's vector index in step with the store.

Importing this loads neither numpy nor a model, and nor does a call that finds nothing to do.
"""

from __future__ import annotations

import time
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING

from git_mem import dates, logbook
from git_mem.config import Settings
from git_mem.errors import ModelError
from git_mem.frozen import Frozen
from git_mem.model import Ref
from git_mem.redact import redact
from git_mem.store import embeddings, reading, segments
from git_mem.store.database import Store
from git_mem.store.embeddings import ModelRecord
from git_mem.vectors import chunks, hub_cache, segment_files
from git_mem.vectors.models import EmbeddingModel

if TYPE_CHECKING:
    from git_mem.vectors.encoders import Encoder

Advance = Callable[[int, int], None]

_PAGE = 256
_RETRY_DAYS = 1 / 24


class Health(Frozen):
    model: str
    downloaded: bool
    embedded: int  # memories, in the whole store
    waiting: int
    problem: str | None  # a sentence with its remedy

    def as_json(self) -> dict[str, object]:
        return {
            "model": self.model,
            "downloaded": self.downloaded,
            "embedded": self.embedded,
            "waiting": self.waiting,
            "problem": self.problem,
        }


def health(store: Store, settings: Settings) -> Health:
    """Where the index stands. It loads no model."""
    model = EmbeddingModel.of(settings)
    record = embeddings.model(store, model.key)
    problem = model.missing_library
    if record and not problem:
        problem = record.problem or _damage(store, record)
    embedded, waiting = embeddings.tally(store, record.id if record else None)
    return Health(model.name, model.downloaded, embedded, waiting, problem)


def announce(store: Store, settings: Settings) -> None:
    """Tell the user, once, of a download to come. The worker begins none before this."""
    model = EmbeddingModel.of(settings)
    if embeddings.model(store, model.key) or model.missing_library:
        return
    if embeddings.enrol(store, model.key) and not model.downloaded:
        logbook.say(model.announcement)


def may_proceed(store: Store, settings: Settings) -> bool:
    """Whether work that nobody asked for may use the model. After a failure, it waits an hour."""
    model = EmbeddingModel.of(settings)
    if not settings.flag("semantic") or model.missing_library:
        return False
    record = embeddings.model(store, model.key)
    if record is None:
        return model.downloaded
    return record.failed_at is None or record.failed_at < dates.days_ago(_RETRY_DAYS)


def catch_up(
    store: Store,
    settings: Settings,
    *,
    seconds: float | None = None,
    advance: Advance | None = None,
) -> bool:
    """Embed what is new. False if time ran out first. Called with the worker's lock held.

    With no limit of `seconds`, a person is waiting: every file is verified, and a model that
    failed is tried again at once.
    """
    attended = seconds is None
    segment_files.repair(store, thorough=attended)
    is_allowed = settings.flag("semantic") if attended else may_proceed(store, settings)
    if not is_allowed:
        return True
    model, record = _enrolled(store, settings)
    if model.downloaded:
        hub_cache.note(store.home, model.cache)
    waiting = embeddings.waiting(store, record.id)
    if waiting or record.problem or not model.downloaded:
        encoder = _load(store, model, record)
        started = time.monotonic()
        for done in range(0, len(waiting), _PAGE):
            if seconds is not None and done and time.monotonic() - started > seconds:
                return False
            if advance:
                advance(done, len(waiting))
            _embed(store, record.id, encoder, waiting[done : done + _PAGE])
            if segments.loose(store, record.id) >= segment_files.SEGMENT_MEMORIES:
                segment_files.seal(store, record.id)
    segment_files.seal(store, record.id)
    return True


def rebuild(store: Store, settings: Settings, *, advance: Advance | None = None) -> None:
    """Embed everything afresh. Called with the worker's lock held."""
    if settings.flag("semantic"):
        model, record = _enrolled(store, settings)
        _load(store, model, record)  # what there is stays, if it cannot be replaced
        embeddings.discard(store, record.id)
    catch_up(store, settings, advance=advance)


def check_fit(store: Store, model_id: int, dimensions: int) -> None:
    """A name can come to mean another model, as when a folder's content is replaced."""
    if embeddings.dimensions(store, model_id) not in (0, dimensions):
        raise ModelError("the embedding model has changed; run `git mem index --rebuild`")


def _damage(store: Store, record: ModelRecord) -> str | None:
    if all(segment_files.is_whole(store, segment) for segment in segments.every(store, record.id)):
        return None
    return "a file of the vector index is damaged or missing; run `git mem index`"


def _enrolled(store: Store, settings: Settings) -> tuple[EmbeddingModel, ModelRecord]:
    model = EmbeddingModel.of(settings)
    announce(store, settings)
    record = embeddings.model(store, model.key)
    if record is None or model.missing_library:
        raise ModelError(model.missing_library)
    return model, record


def _load(store: Store, model: EmbeddingModel, record: ModelRecord) -> Encoder:
    from git_mem.vectors import encoders

    try:
        encoder = encoders.load(model, bulk=True)
    except ModelError as error:
        embeddings.set_problem(store, record.id, redact(str(error)))
        raise
    hub_cache.note(store.home, model.cache)
    if record.problem:
        embeddings.set_problem(store, record.id, None)
    return encoder


def _embed(store: Store, model_id: int, encoder: Encoder, refs: Sequence[Ref]) -> None:
    fingerprints = embeddings.fingerprints(store, refs)
    chunks_by_ref = {memory.ref: chunks.of(memory) for memory in reading.get(store, fingerprints)}
    if not chunks_by_ref:
        return
    every_chunk = []
    for texts in chunks_by_ref.values():
        every_chunk += texts
    vectors = encoder.documents(every_chunk).astype("<f2")
    check_fit(store, model_id, vectors.shape[-1])
    start = 0
    with store.transaction():
        for ref, texts in chunks_by_ref.items():
            data = vectors[start : start + len(texts)].tobytes()
            embeddings.save(store, model_id, ref, fingerprints[ref], len(texts), data)
            start += len(texts)
