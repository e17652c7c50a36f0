"""The store's folder of corpus files."""

import json
import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict
from pathlib import Path
from typing import Any

from git_mem import files
from git_mem.corpus.model import Corpus, Member, Recipe, Turn
from git_mem.errors import InputError, NotFoundError, StoreError
from git_mem.model import Filters
from git_mem.text import decode

FORMAT = 1
SUFFIX = ".corpus.json"
_NAME = re.compile(r"\w[\w.-]{0,49}")


class Shelf:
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

    @contextmanager
    def locked(self) -> Iterator[None]:
        """Held only to read and write a file, never while a model is thinking."""
        from filelock import FileLock

        self.folder.mkdir(mode=0o700, exist_ok=True)
        with FileLock(self.folder.with_suffix(".lock")):
            yield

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
