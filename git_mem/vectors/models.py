"""Which embedding model is chosen, and getting its files. Nothing here loads one."""

import os
from dataclasses import dataclass, field

from git_mem.config import Settings, store_home
from git_mem.errors import ModelError
from git_mem.vectors import hub_cache, libraries

# Pinned, so that vectors made on any day are comparable.
_REPOSITORY = "Xenova/all-MiniLM-L6-v2"
_REVISION = "751bff37182d3f1213fa05d7196b954e230abad9"
TOKENIZER = "tokenizer.json"
WEIGHTS = "onnx/model_quantized.onnx"
_BYTES = {TOKENIZER: 711_661, WEIGHTS: 22_972_370}


@dataclass(frozen=True)
class EmbeddingModel:
    """The default model, or with `chosen`, a sentence-transformers name or folder."""

    chosen: str = ""
    cache: str = field(default_factory=hub_cache.by_variables)

    @classmethod
    def of(cls, settings: Settings) -> "EmbeddingModel":
        chosen = os.path.expanduser(settings.text("model").strip())
        return cls(chosen, hub_cache.of_store(store_home(settings)))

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
            return all(_is_whole(self, name) for name in _BYTES)
        if os.path.isabs(self.chosen):  # a folder has nothing to download
            return True
        repositories = (self.chosen, f"sentence-transformers/{self.chosen}")
        folders = [self.chosen, *map(self._snapshots, repositories)]
        return any(os.path.isdir(folder) for folder in folders)

    @property
    def compiled_libraries(self) -> tuple[str, ...]:
        """Those that it needs, of the ones that come with git mem where they can."""
        return (libraries.FAISS,) if self.chosen else (libraries.ONNX_RUNTIME, libraries.FAISS)

    @property
    def platform_limit(self) -> str | None:
        """Why this installation cannot run the model, through no fault in its settings."""
        for module in self.compiled_libraries:
            if not libraries.is_installed(module):
                return libraries.why_absent(module)
        return None

    @property
    def missing_library(self) -> str | None:
        """What to do, if this model needs a library that is not installed."""
        if self.chosen and not libraries.is_installed(libraries.SENTENCE_TRANSFORMERS):
            return (
                f"mem.model is {self.chosen}, which needs sentence-transformers; install git mem "
                "with its `models` extra, or run `git config --unset mem.model`"
            )
        return self.platform_limit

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

    def default_file(self, name: str) -> str:
        return os.path.join(self._snapshots(_REPOSITORY), _REVISION, *name.split("/"))

    def _snapshots(self, repository: str) -> str:
        return os.path.join(self.cache, "--".join(["models", *repository.split("/")]), "snapshots")


def download_default(model: EmbeddingModel) -> None:
    for name in _BYTES:
        if not _is_whole(model, name):
            _download(model, name)


def quieten_hub() -> None:
    """Call it before Hugging Face's client is imported, which is when that reads its settings."""
    os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
    os.environ.setdefault("HF_HUB_DISABLE_PROGRESS_BARS", "1")
    os.environ.setdefault("HF_HUB_VERBOSITY", "error")


def _download(model: EmbeddingModel, name: str) -> None:
    quieten_hub()
    try:
        from huggingface_hub import hf_hub_download

        hf_hub_download(
            _REPOSITORY,
            name,
            revision=_REVISION,
            cache_dir=model.cache,
            token=False,
            force_download=os.path.exists(model.default_file(name)),
        )
    except Exception as error:  # the hub lets its HTTP client's errors through
        cause = libraries.first_line(error.__cause__ or error)
        raise ModelError(
            f"the embedding model could not be downloaded ({cause}); "
            "check the network, then run `git mem index`"
        ) from error


def _is_whole(model: EmbeddingModel, name: str) -> bool:
    path = model.default_file(name)
    return os.path.isfile(path) and os.path.getsize(path) == _BYTES[name]
