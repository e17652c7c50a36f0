"""The store's folder of corpus files, and erasing forgotten memories from them."""

import json
import re
from collections.abc import Sequence
from pathlib import Path

from git_mem import files
from git_mem.corpus import file_format
from git_mem.corpus.values import Corpus
from git_mem.errors import InputError, NotFoundError, StoreError
from git_mem.frozen import replace
from git_mem.locks import Lock
from git_mem.store import relatives
from git_mem.store.database import Store
from git_mem.store.unfinished import Erased
from git_mem.text import decode

SUFFIX = ".corpus.json"
_NAME = re.compile(r"\w[\w.-]{0,49}")


def check_name(name: str) -> None:
    if not _NAME.fullmatch(name):
        raise InputError(
            f"{name[:80]!r} is not a corpus name; use up to 50 letters, digits, dots, hyphens "
            "and underscores, starting with a letter or digit"
        )


class CorpusFiles:
    def __init__(self, home: str) -> None:
        self.folder = Path(home, "corpora")

    def path(self, name: str) -> Path:
        check_name(name)
        return self.folder / f"{name}{SUFFIX}"

    def names(self) -> list[str]:
        found = (path.name.removesuffix(SUFFIX) for path in self.folder.glob(f"*{SUFFIX}"))
        return sorted(filter(_NAME.fullmatch, found))

    def load(self, name: str) -> Corpus:
        path = self.path(name)
        try:
            record = json.loads(decode(path.read_bytes(), str(path)))
            if file_format.is_from_newer_release(record):
                raise StoreError(f"{path} was written by a newer git mem; upgrade git mem")
            return file_format.read(record, name)
        except FileNotFoundError:
            raise self._missing(name) from None
        except (ValueError, LookupError, TypeError, RecursionError, InputError):
            raise StoreError(f"{path} is damaged; build it again, or delete it") from None

    def save(self, corpus: Corpus) -> None:
        """Call it, like `remove`, while `locked`."""
        text = json.dumps(file_format.write(corpus), indent=1, ensure_ascii=False)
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


def erase(store: Store, forgotten: Sequence[Erased]) -> None:
    """Called once their conversations' summaries have been written again."""
    corpus_files = CorpusFiles(store.home)
    if not corpus_files.folder.is_dir():
        return
    tokens_by_uid = {memory.uid: memory.tokens for memory in forgotten}
    sessions = {memory.session for memory in forgotten if memory.session is not None}
    titles = {summary.uid: summary.title for summary in relatives.summaries(store, sessions)}
    with corpus_files.locked():
        # A process that was killed while saving leaves its draft behind.
        for draft in corpus_files.folder.glob(f"*{SUFFIX}.*{files.DRAFT_SUFFIX}"):
            draft.unlink()
        for name in corpus_files.names():
            _erase_from(corpus_files, name, tokens_by_uid, titles)


def _erase_from(
    corpus_files: CorpusFiles, name: str, tokens_by_uid: dict[str, int], titles: dict[str, str]
) -> None:
    """`titles` has the rewritten summaries' new ones, by uid."""
    try:
        corpus = corpus_files.load(name)
    except StoreError:
        content = corpus_files.path(name).read_bytes()
        if any(uid.encode() in content for uid in (*tokens_by_uid, *titles)):
            corpus_files.remove(name)
        return
    if not any(member.uid in tokens_by_uid or member.uid in titles for member in corpus.members):
        return
    kept = []
    for member in corpus.members:
        if member.uid not in tokens_by_uid:
            kept.append(replace(member, title=titles.get(member.uid, member.title)))
    erased_tokens = sum(tokens_by_uid.get(member.uid, 0) for member in corpus.members)
    tokens = max(corpus.tokens - erased_tokens, 0)
    # Any answer may have drawn on the memory without citing it, so the conversation goes too.
    corpus_files.save(replace(corpus.without_conversation(), members=tuple(kept), tokens=tokens))
