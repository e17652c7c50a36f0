"""Removing what forgotten memories have left outside their own rows."""

from collections.abc import Sequence

from git_mem.after_change import only_a_warning
from git_mem.capture import erase as capture_traces
from git_mem.corpus import storage
from git_mem.model import Memory
from git_mem.recall import conversation
from git_mem.store import backups, editor_files, erasure
from git_mem.store.database import Store
from git_mem.vectors import indexing

_UNFINISHED = "forgotten, but traces may stay in"


def scrub(store: Store, erased: Sequence[Memory]) -> None:
    """After `erasure.erase` has been committed, remove every trace outside the tables.

    The memories are gone by now, so a step that fails is named, and the others are still taken.
    """
    with only_a_warning(store.home, f"{_UNFINISHED} queued events, prompts or corpora"):
        erase_words(store, erased)
    with only_a_warning(store.home, f"{_UNFINISHED} the vector index until `git mem index` runs"):
        indexing.erase(store, [memory.ref for memory in erased])
    with only_a_warning(store.home, f"{_UNFINISHED} the backups"):
        backups.renew(store)
    with only_a_warning(store.home, f"{_UNFINISHED} the store's journal"):
        erasure.empty_journal(store)


def erase_words(store: Store, erased: Sequence[Memory]) -> None:
    capture_traces.erase(store, erased)
    conversation.erase_prompts(store.home)
    editor_files.erase(store.home, [memory.ref for memory in erased])
    storage.erase(store, erased)
