"""Turning text into unit vectors, with the default model or any of sentence-transformers'."""

import functools
import os
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray

from git_mem.errors import ModelError
from git_mem.vectors import libraries, models
from git_mem.vectors.models import EmbeddingModel

Vectors = NDArray[np.float32]

_DIMENSIONS = 384
_MOST_TOKENS = 256
_BATCH_TOKENS = 1024
_START = 101  # [CLS]
_END = 102  # [SEP]


class Encoder(Protocol):
    def query(self, text: str) -> Vectors: ...

    def documents(self, texts: Sequence[str]) -> Vectors: ...


@functools.lru_cache(maxsize=2)
def load(model: EmbeddingModel, *, bulk: bool = False) -> Encoder:
    """The model, kept warm. For `bulk` work it is tuned for speed, and downloaded if need be."""
    problem = model.missing_library
    if problem:
        raise ModelError(problem)
    if bulk and not model.chosen:
        models.download_default(model)
    try:
        if model.chosen:
            return _ChosenEncoder(model, may_download=bulk)
        return _DefaultEncoder(model, bulk=bulk)
    except ModelError:
        raise
    except Exception as error:  # these libraries' errors share no base
        if model.chosen:
            remedy = "check mem.model and the network"
        else:
            remedy = f"delete {os.path.dirname(model.default_file(models.TOKENIZER))}"
        cause = libraries.first_line(error)
        raise ModelError(
            f"the embedding model {model.name} could not be loaded ({cause}); "
            f"{remedy}, then run `git mem index`"
        ) from error


class _DefaultEncoder:
    """all-MiniLM-L6-v2 in int8, pooled and normalised as sentence-transformers does it."""

    def __init__(self, model: EmbeddingModel, *, bulk: bool) -> None:
        with ThreadPoolExecutor(1) as pool:  # both let go of the interpreter while they load
            tokenizer = pool.submit(default_tokenizer, model)
            self._session = default_session(model, bulk=bulk)
            self._tokenizer = tokenizer.result()

    def query(self, text: str) -> Vectors:
        return self.documents([text]).ravel()

    def documents(self, texts: Sequence[str]) -> Vectors:
        encodings = (self._tokenizer.encode(text, add_special_tokens=False) for text in texts)
        rows = [[_START, *encoding.ids[: _MOST_TOKENS - 2], _END] for encoding in encodings]
        vectors = np.empty((len(rows), _DIMENSIONS), np.float32)
        for batch in _batches([len(row) for row in rows]):
            vectors[batch] = self._run([rows[position] for position in batch])
        return vectors

    def _run(self, rows: list[list[int]]) -> Vectors:
        lengths = np.array([len(row) for row in rows])
        mask = np.arange(lengths.max()) < lengths[:, None]
        ids = np.zeros(mask.shape, np.int64)
        ids[mask] = np.concatenate(rows)
        inputs = {
            "input_ids": ids,
            "attention_mask": mask.astype(np.int64),
            "token_type_ids": np.zeros_like(ids),
        }
        sums = self._session.run(None, inputs)[0].sum(axis=1, where=mask[:, :, None])
        return np.asarray(sums / np.linalg.norm(sums, axis=1, keepdims=True), np.float32)


def _batches(lengths: Sequence[int]) -> Iterator[list[int]]:
    """Positions of texts that are alike in length, so that little time goes on padding."""
    order = sorted(range(len(lengths)), key=lengths.__getitem__, reverse=True)
    start = 0
    while start < len(order):
        size = _BATCH_TOKENS // lengths[order[start]]
        yield order[start : start + size]
        start += size


def default_tokenizer(model: EmbeddingModel) -> Any:
    """One that neither pads nor truncates, which tokenizers 1.0 and 0.2x are told differently."""
    from tokenizers import Tokenizer

    tokenizer = Tokenizer.from_file(model.default_file(models.TOKENIZER))
    if hasattr(tokenizer, "compile"):
        tokenizer.padding = tokenizer.truncation = None
        return tokenizer.compile()
    tokenizer.no_padding()
    tokenizer.no_truncation()
    return tokenizer


def default_session(model: EmbeddingModel, *, bulk: bool) -> Any:
    onnxruntime = libraries.load(libraries.ONNX_RUNTIME)
    onnxruntime.disable_telemetry_events()
    options = onnxruntime.SessionOptions()
    options.log_severity_level = 4
    # Idle threads that spin take the cores from the user's own work.
    options.add_session_config_entry("session.intra_op.allow_spinning", "0")
    if not bulk:  # optimising the graph takes longer than thirty queries
        options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
        options.intra_op_num_threads = 1
    weights = model.default_file(models.WEIGHTS)
    return onnxruntime.InferenceSession(weights, options, providers=["CPUExecutionProvider"])


class _ChosenEncoder:
    """Any model that sentence-transformers can load, on the best device that it finds."""

    def __init__(self, model: EmbeddingModel, *, may_download: bool) -> None:
        models.quieten_hub()
        libraries.prepare_for_torch()
        from sentence_transformers import SentenceTransformer

        load = functools.partial(SentenceTransformer, model.chosen, cache_folder=model.cache)
        try:
            self._model = load(local_files_only=True)
        except (OSError, ValueError):
            if not may_download:
                raise
            self._model = load()

    def query(self, text: str) -> Vectors:
        return self._encoded(self._model.encode_query, text)

    def documents(self, texts: Sequence[str]) -> Vectors:
        return self._encoded(self._model.encode_document, list(texts))

    @staticmethod
    def _encoded(encode: Any, texts: str | list[str]) -> Vectors:
        vectors = encode(texts, normalize_embeddings=True, show_progress_bar=False)
        return np.asarray(vectors, np.float32)
