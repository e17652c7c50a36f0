"""Removing what forgotten memories have left outside their own rows.

`erasure.erase` records the work, and every step can be repeated. So a `forget` or a sync that is
killed, or that meets a full disk, is finished by the next call from any process.
"""

import os
import shlex
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager

from git_mem import logbook
from git_mem.capture import erase as capture_traces
from git_mem.corpus import storage
from git_mem.errors import MemError
from git_mem.folders import erase as block_traces
from git_mem.git import siblings
from git_mem.git.repository import Repository
from git_mem.locks import Lock
from git_mem.recall import conversation, entries
from git_mem.store import (
    copies,
    editor_files,
    erasure,
    phrases,
    projects,
    reconcile_state,
    relatives,
    turns,
    unfinished,
)
from git_mem.store.database import Store
from git_mem.store.unfinished import Erased
from git_mem.vectors import segment_files


def scrub(store: Store, tell: Callable[[str], None] = logbook.say) -> bool:
    """Finish every erasure that has been committed. False if text may stay, which is then told."""
    if not unfinished.exist(store):
        return True
    work = _Scrubbing(store, tell)
    lock = Lock(os.path.join(store.home, "forgetting.lock"), "removing forgotten text")
    with work.step("the store's files"), lock:
        work.run()
    return work.is_clean


def scrub_unattended(store: Store) -> None:
    """For the worker, which has no terminal. Each clone's next hook passes on what it says."""

    def leave_news(message: str) -> None:
        logbook.write(store.home, message)
        if logbook.is_news(store.home, message):
            for clone in projects.clones(store):
                reconcile_state.leave_news(store, clone.id, message)

    scrub(store, leave_news)


class _Scrubbing:
    def __init__(self, store: Store, tell: Callable[[str], None]) -> None:
        self._store = store
        self._tell = tell
        self._has_failed = False
        self._uncleanable: list[str] = []

    @property
    def is_clean(self) -> bool:
        return not (self._has_failed or self._uncleanable)

    def run(self) -> None:
        store = self._store
        # Summaries come first: the later steps remove their old text, and those that are erased.
        with store.transaction():
            capture_traces.rewrite_summaries(store, _with_words(unfinished.every(store)))
            erased = unfinished.every(store)
        if not erased:  # another process had the lock, and has done it
            return
        with self.step("queued events, prompts or the log"):
            self._erase_words(_with_words(erased))
        with self.step("corpora"):
            storage.erase(store, erased)
        self._erase_from_blocks(erased)
        with self.step("the vector index"):
            # Deleting a memory marked the files that held its vectors as outdated.
            segment_files.repair(store)
        with self.step("the backups"):
            self._uncleanable = copies.clean(store, erased)
            for path in self._uncleanable:
                self._tell(
                    f"forgotten text may stay in {path}, which cannot be cleaned without losing "
                    f"what else it holds; once you do not need it, run `rm {shlex.quote(path)}`"
                )
        with self.step("the store's journal"):
            erasure.empty_journal(store)
        if not self._has_failed:
            unfinished.remove(store, erased)
            store.empty_journal()  # of the digests, if it is free

    @contextmanager
    def step(self, place: str) -> Iterator[None]:
        """The memories are gone by now, so a step that fails is named, and the others are taken."""
        try:
            yield
        except (MemError, OSError) as error:
            self._has_failed = True
            cause = logbook.explain(self._store.home, error)
            self._tell(f"forgotten text may stay in {place} until `git mem flush` runs: {cause}")

    def _erase_words(self, erased: Sequence[Erased]) -> None:
        if erased:
            capture_traces.erase(self._store, erased)
            conversation.erase_prompts(self._store.home)
            self._erase_told_words(erased)
            editor_files.erase(self._store.home, [memory.ref for memory in erased if memory.ref])
            unfinished.note_words_erased(self._store, erased)

    def _erase_told_words(self, erased: Sequence[Erased]) -> None:
        """A conversation's summaries were told too, as they read before they were rewritten."""
        refs = {memory.ref for memory in erased if memory.ref}
        conversations = {(memory.project_id, memory.session) for memory in erased if memory.session}
        for project_id, session in conversations:
            summaries = turns.memories_of(self._store, project_id, session, summaries=True)
            refs.update(summary.ref for summary in summaries)
        sessions = {session for _, session in conversations}
        entries.erase(self._store.home, refs, sessions, unfinished.phrases_of(erased))

    def _erase_from_blocks(self, erased: Sequence[Erased]) -> None:
        is_forgotten = _row_test(self._store, erased)
        project_ids = {memory.project_id for memory in erased}
        for clone in projects.clones(self._store):
            is_concerned = projects.get(self._store, clone.project_id).id in project_ids
            if is_concerned and os.path.isdir(clone.path or ""):
                with self.step(f"the folder blocks of {clone.folder}"):
                    self._erase_from_clone(Repository.discover(clone.folder), is_forgotten)

    def _erase_from_clone(self, main: Repository, is_forgotten: block_traces.IsForgotten) -> None:
        for repo in siblings.of(main):
            with self.step(f"the folder blocks of {repo.root}"):
                for path in block_traces.erase(repo, is_forgotten):
                    self._tell(
                        f"{os.path.join(repo.root, path)} no longer lists what was forgotten, but "
                        "its committed version does; commit the change, and git's history alone "
                        "will have it"
                    )


def _with_words(erased: Sequence[Erased]) -> list[Erased]:
    return [memory for memory in erased if not memory.words_erased]


def _row_test(store: Store, erased: Sequence[Erased]) -> block_traces.IsForgotten:
    ids = {memory.ref.id for memory in erased if memory.ref and not memory.ref.is_summary}
    forgotten = unfinished.phrases_of(erased)

    def is_forgotten(number: int, title: str, is_own: bool) -> bool:
        if is_own:
            return not relatives.has_observation(store, number)
        if number in ids and forgotten.are_in(title):
            return True
        # A teammate's committed block numbers its rows as their store does.
        is_same = forgotten.blanked(title).strip("`'.!?") == phrases.MARK
        return is_same and not relatives.has_title(store, title)

    return is_forgotten
