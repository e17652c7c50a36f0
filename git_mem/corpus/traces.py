"""Erasing what is left of forgotten memories in corpus files."""

from collections.abc import Sequence
from dataclasses import replace

from git_mem.corpus.shelf import SUFFIX, Shelf
from git_mem.errors import StoreError
from git_mem.model import Memory
from git_mem.store.database import Store


def erase(store: Store, forgotten: Sequence[Memory]) -> None:
    """Called after the memories' rows are gone, and before the journal is scrubbed."""
    shelf = Shelf(store.home)
    if not shelf.folder.is_dir():
        return
    with shelf.locked():
        for draft in shelf.folder.glob(f"*{SUFFIX}.*.git-mem"):  # left by a killed process
            draft.unlink()
        for name in shelf.names():
            _erase_from(shelf, name, {memory.uid: memory.tokens for memory in forgotten})


def _erase_from(shelf: Shelf, name: str, costs: dict[str, int]) -> None:
    try:
        corpus = shelf.load(name)
    except StoreError:
        content = shelf.path(name).read_bytes()
        if any(uid.encode() in content for uid in costs):
            shelf.remove(name)
        return
    kept = tuple(member for member in corpus.members if member.uid not in costs)
    if kept != corpus.members:
        tokens = max(corpus.tokens - sum(costs.get(member.uid, 0) for member in corpus.members), 0)
        # Any answer may have drawn on the memory without citing it, so the conversation goes too.
        shelf.save(replace(corpus.afresh(), members=kept, tokens=tokens))
