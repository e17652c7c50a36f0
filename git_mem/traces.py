"""Removing what forgotten memories have left outside their own rows."""

from collections.abc import Sequence

from git_mem.capture import erase as capture_traces
from git_mem.corpus import storage
from git_mem.model import Memory
from git_mem.recall import conversation
from git_mem.store import editor_files, erasure
from git_mem.store.database import Store
from git_mem.vectors import indexing


def scrub(store: Store, erased: Sequence[Memory]) -> None:
    """After `erasure.erase` has been committed, remove every trace outside the tables."""
    erase_words(store, erased)
    indexing.erase(store, [memory.ref for memory in erased])
    erasure.scrub(store)


def erase_words(store: Store, erased: Sequence[Memory]) -> None:
    capture_traces.erase(store, erased)
    conversation.erase_prompts(store.home)
    editor_files.erase(store.home, [memory.ref for memory in erased])
    storage.erase(store, erased)
