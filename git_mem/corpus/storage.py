"""A corpus, and the store's folder of corpus files."""

import json
import re
from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any

from git_mem import files
from git_mem.errors import InputError, NotFoundError, StoreError
from git_mem.locks import Lock
from git_mem.model import Filters, Memory, Ref
from git_mem.store.database import Store
from git_mem.text import decode

FORMAT = 1
SUFFIX = ".corpus.json"
_NAME = re.compile(r"\w[\w.-]{0,49}")


@dataclass(frozen=True, kw_only=True)
class Recipe:
    """How the memories were chosen, so that they can be chosen again."""

    query: str
    mode: str
    limit: int
    filters: Filters
    project: str | None  # `shop` or `shop/<branch>`; None for the whole store
    unmerged: bool
    folder: str | None  # the worktree whose branch was in view


@dataclass(frozen=True)
class Member:
    """The text is always read from the database; the title is for people who open the file."""

    ref: str
    uid: str
    title: str


@dataclass(frozen=True)
class Turn:
    question: str
    answer: str
    cited: tuple[str, ...]


@dataclass(frozen=True, kw_only=True)
class Corpus:
    name: str
    description: str
    built_at: str
    recipe: Recipe
    members: tuple[Member, ...]
    tokens: int  # when it was built
    briefing: str = ""  # the model's overview, once it is primed
    turns: tuple[Turn, ...] = ()

    def afresh(self) -> "Corpus":
        """With no conversation."""
        return replace(self, briefing="", turns=())

    def as_json(self) -> dict[str, object]:
        return {
            "name": self.name,
            "description": self.description,
            "built_at": self.built_at,
            "project": self.recipe.project,
            "query": self.recipe.query,
            "filters": {
                name: value
                for name, value in asdict(self.recipe.filters).items()
                if name in ("types", "concepts", "files", "since", "until")
            },
            "memories": len(self.members),
            "tokens": self.tokens,
            "primed": bool(self.briefing),
            "questions": len(self.turns),
        }


@dataclass(frozen=True, kw_only=True)
class CorpusAnswer:
    text: str  # with no model, the passages
    memories: tuple[Memory, ...]  # those cited; with no model, the best passages
    model: str | None = None  # None if no model wrote it
    tokens: int = 0
    notes: tuple[str, ...] = ()  # what the reader should know of how it was made

    @property
    def cited(self) -> list[Ref]:
        return [memory.ref for memory in self.memories]

    def as_json(self) -> dict[str, object]:
        return {
            "answer": self.text,
            "model": self.model,
            "tokens": self.tokens,
            "notes": list(self.notes),
            "memories": [memory.as_json() for memory in self.memories],
        }


class CorpusFiles:
    def __init__(self, home: str) -> None:
        self.folder = Path(home, "corpora")

    def path(self, name: str) -> Path:
        if not _NAME.fullmatch(name):
            raise InputError(
                f"{name[:80]!r} is not a corpus name; use up to 50 letters, digits, dots, hyphens "
                "and underscores, starting with a letter or digit"
            )
        return self.folder / f"{name}{SUFFIX}"

    def names(self) -> list[str]:
        found = (path.name.removesuffix(SUFFIX) for path in self.folder.glob(f"*{SUFFIX}"))
        return sorted(filter(_NAME.fullmatch, found))

    def load(self, name: str) -> Corpus:
        path = self.path(name)
        try:
            saved = json.loads(decode(path.read_bytes(), str(path)))
            if saved.pop("format") > FORMAT:
                raise StoreError(f"{path} was written by a newer git mem; upgrade git mem")
            return _corpus(saved | {"name": name})
        except FileNotFoundError:
            raise self._missing(name) from None
        except (ValueError, LookupError, TypeError, AttributeError, RecursionError, InputError):
            raise StoreError(f"{path} is damaged; build it again, or delete it") from None

    def save(self, corpus: Corpus) -> None:
        """Call it, like `remove`, while `locked`."""
        text = json.dumps({"format": FORMAT} | asdict(corpus), indent=1, ensure_ascii=False)
        files.replace(str(self.path(corpus.name)), text.encode(errors="backslashreplace"), 0o600)

    def remove(self, name: str) -> None:
        try:
            self.path(name).unlink()
        except FileNotFoundError:
            raise self._missing(name) from None

    def locked(self) -> Lock:
        """Held only to read and write a file, never while a model is thinking."""
        self.folder.mkdir(mode=0o700, exist_ok=True)
        return Lock(str(self.folder.with_suffix(".lock")), "writing a corpus")

    def _missing(self, name: str) -> NotFoundError:
        known = ", ".join(self.names()[:20])
        remedy = f"the store has: {known}" if known else "make one with `git mem corpus build`"
        return NotFoundError(f"there is no corpus {name!r}; {remedy}")


def _corpus(saved: dict[str, Any]) -> Corpus:
    recipe = saved["recipe"]
    chosen: dict[str, Any] = {
        name: tuple(value) if isinstance(value, list) else value
        for name, value in recipe["filters"].items()
    }
    parts: dict[str, Any] = {
        "recipe": Recipe(**recipe | {"filters": Filters(**chosen)}),
        "members": tuple(Member(**member) for member in saved["members"]),
        "turns": tuple(Turn(t["question"], t["answer"], tuple(t["cited"])) for t in saved["turns"]),
    }
    return Corpus(**saved | parts)


def erase(store: Store, forgotten: Sequence[Memory]) -> None:
    """Called after the memories' rows are gone, and before the journal is scrubbed."""
    corpus_files = CorpusFiles(store.home)
    if not corpus_files.folder.is_dir():
        return
    with corpus_files.locked():
        for draft in corpus_files.folder.glob(
            f"*{SUFFIX}.*{files.DRAFT_SUFFIX}"
        ):  # left by a killed process
            draft.unlink()
        for name in corpus_files.names():
            _erase_from(corpus_files, name, {memory.uid: memory.tokens for memory in forgotten})


def _erase_from(corpus_files: CorpusFiles, name: str, costs: dict[str, int]) -> None:
    try:
        corpus = corpus_files.load(name)
    except StoreError:
        content = corpus_files.path(name).read_bytes()
        if any(uid.encode() in content for uid in costs):
            corpus_files.remove(name)
        return
    kept = tuple(member for member in corpus.members if member.uid not in costs)
    if kept != corpus.members:
        tokens = max(corpus.tokens - sum(costs.get(member.uid, 0) for member in corpus.members), 0)
        # Any answer may have drawn on the memory without citing it, so the conversation goes too.
        corpus_files.save(replace(corpus.afresh(), members=kept, tokens=tokens))
