"""Which embedding model is chosen, and getting its files. Nothing here loads one."""

import os
from dataclasses import dataclass

from git_mem.config import Settings
from git_mem.errors import MemError
from git_mem.text import one_line

# Pinned, so that vectors made on any day are comparable.
_REPOSITORY = "Xenova/all-MiniLM-L6-v2"
_REVISION = "751bff37182d3f1213fa05d7196b954e230abad9"
TOKENIZER = "tokenizer.json"
WEIGHTS = "onnx/model_quantized.onnx"
_BYTES = {TOKENIZER: 711_661, WEIGHTS: 22_972_370}


class ModelError(MemError):
    """The embedding model cannot be downloaded or loaded."""


@dataclass(frozen=True)
class EmbeddingModel:
    """The default model, or with `chosen`, a sentence-transformers name or folder."""

    chosen: str = ""

    @classmethod
    def of(cls, settings: Settings) -> "EmbeddingModel":
        return cls(os.path.expanduser(settings.text("model").strip()))

    @property
    def name(self) -> str:
        return self.chosen or "all-MiniLM-L6-v2"

    @property
    def key(self) -> str:
        """What the store knows it by. Vectors under one key are comparable."""
        return self.chosen or f"{_REPOSITORY}@{_REVISION}"

    @property
    def downloaded(self) -> bool:
        if not self.chosen:
            return all(map(_is_whole, _BYTES))
        if os.path.isabs(self.chosen):  # a folder has nothing to download
            return True
        repositories = (self.chosen, f"sentence-transformers/{self.chosen}")
        folders = [self.chosen, *map(_snapshots, repositories)]
        return any(os.path.isdir(folder) for folder in folders)

    @property
    def missing_extra(self) -> str | None:
        """What to do, if this model needs a library that is not installed."""
        if not self.chosen:
            return None
        from importlib.util import find_spec

        if find_spec("sentence_transformers"):
            return None
        return (
            f"mem.model is {self.chosen}, which needs sentence-transformers; install git mem with "
            "its `models` extra, or run `git config --unset mem.model`"
        )

    @property
    def announcement(self) -> str:
        size = "" if self.chosen else f" ({sum(_BYTES.values()) / 1e6:.0f} MB)"
        return (
            f"downloading the embedding model {self.name}{size} from Hugging Face, once; "
            "`git config mem.semantic false` does without it"
        )

    def prepare_to_query(self) -> None:
        """Call it before numpy is imported, whose idle threads would spin while the model loads."""
        if not self.chosen:
            os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")


def default_file(name: str) -> str:
    return os.path.join(_snapshots(_REPOSITORY), _REVISION, *name.split("/"))


def download_default() -> None:
    for name in _BYTES:
        if not _is_whole(name):
            _download(name)


def quieten_hub() -> None:
    """Call it before Hugging Face's client is imported, which is when that reads its settings."""
    os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
    os.environ.setdefault("HF_HUB_DISABLE_PROGRESS_BARS", "1")
    os.environ.setdefault("HF_HUB_VERBOSITY", "error")


def first_line(error: BaseException) -> str:
    """The gist of a library's error."""
    line = str(error).strip().partition("\n")[0]
    return one_line(line or type(error).__name__, 200).rstrip(".")


def _download(name: str) -> None:
    quieten_hub()
    try:
        from huggingface_hub import hf_hub_download

        hf_hub_download(
            _REPOSITORY,
            name,
            revision=_REVISION,
            cache_dir=_cache(),
            token=False,
            force_download=os.path.exists(default_file(name)),
        )
    except Exception as error:  # the hub lets its HTTP client's errors through
        raise ModelError(
            f"the embedding model could not be downloaded ({first_line(error.__cause__ or error)})"
            "; check the network, then run `git mem index`"
        ) from error


def _is_whole(name: str) -> bool:
    path = default_file(name)
    return os.path.isfile(path) and os.path.getsize(path) == _BYTES[name]


def _snapshots(repository: str) -> str:
    return os.path.join(_cache(), "--".join(["models", *repository.split("/")]), "snapshots")


def _cache() -> str:
    """Hugging Face's documented cache. Importing its client to ask would slow every search."""
    caches = os.environ.get("XDG_CACHE_HOME") or os.path.join("~", ".cache")
    home = os.environ.get("HF_HOME") or os.path.join(caches, "huggingface")
    return os.path.expanduser(os.environ.get("HF_HUB_CACHE") or os.path.join(home, "hub"))
