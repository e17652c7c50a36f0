"""Erasing memories for good."""

from collections.abc import Sequence

from git_mem.after_change import after_change
from git_mem.api import values
from git_mem.api.pin import protect_rules, run_by_agent
from git_mem.api.values import Ids
from git_mem.capture import erase as capture_traces
from git_mem.corpus import storage
from git_mem.model import Memory
from git_mem.recall import conversation
from git_mem.store import editor_files, erasure
from git_mem.store.database import Store
from git_mem.vectors import indexing
from git_mem.view import View


def forget(view: View, ids: Ids) -> list[Memory]:
    """Erase memories from every file of the store. Returns what they were."""
    with view.store.transaction():
        memories = view.get(values.refs(ids))
        if run_by_agent():
            protect_rules(memories)
        erasure.erase(view.store, memories)
        # Once the memories are gone, nothing tells what their words were. So these go first, and
        # a forget that fails or is killed can be repeated.
        _erase_words(view.store, memories)
    scrub(view.store, memories)
    if view.workspace:
        after_change(view.workspace)
    return memories


def scrub(store: Store, erased: Sequence[Memory]) -> None:
    """After `erasure.erase` has been committed, remove every trace outside the tables."""
    _erase_words(store, erased)
    indexing.erase(store, [memory.ref for memory in erased])
    erasure.scrub(store)


def _erase_words(store: Store, erased: Sequence[Memory]) -> None:
    capture_traces.erase(store, erased)
    conversation.erase_prompts(store.home)
    editor_files.erase(store.home, [memory.ref for memory in erased])
    storage.erase(store, erased)
