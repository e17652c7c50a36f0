"""Checks of the store, and of the two indexes that are derived from it."""

import os
import stat
from collections.abc import Iterator
from functools import partial

from git_mem import worker
from git_mem.doctor.findings import FAILURE, FIX, OK, WARNING, Finding, explained
from git_mem.doctor.subject import Subject
from git_mem.llm import credentials
from git_mem.store import integrity
from git_mem.text import count
from git_mem.vectors import indexing


def store(subject: Subject) -> Iterator[Finding]:
    if not subject.has_store:
        remedy = "restore it from a backup, or run `git mem init` to start afresh"
        missing = Finding(FAILURE, f"{subject.home} holds no memory.db", remedy)
        yield missing if subject.is_set_up else Finding(OK, f"none yet in {subject.home}")
    elif subject.store_fault:
        yield explained(FAILURE, subject.store_fault)
    else:
        held = f"{count(integrity.memories(subject.store), 'memory')} in {subject.store.path}"
        yield from list(_exposed(subject.home)) or [Finding(OK, held)]


def text_index(subject: Subject) -> Iterator[Finding]:
    with subject.store.impatient():
        is_sound = integrity.is_text_index_sound(subject.store)
    if is_sound:
        yield Finding(OK, "it matches the memories")
    else:
        repair = partial(integrity.rebuild_text_index, subject.store)
        yield Finding(FAILURE, "it is damaged, or does not match the memories", FIX, repair)


def vectors(subject: Subject) -> Iterator[Finding]:
    if not subject.settings.flag("semantic"):
        yield Finding(OK, "turned off by mem.semantic")
        return
    health, repair = indexing.health(subject.store, subject.settings), partial(_embed, subject)
    if health.problem:
        yield explained(FAILURE, health.problem, repair)
    elif health.waiting:
        message = f"{count(health.waiting, 'memory')} can be found only by keyword so far"
        yield Finding(WARNING, message, "run `git mem index`", repair)
    else:
        yield Finding(OK, f"{count(health.embedded, 'memory')} embedded")


def embedding_model(subject: Subject) -> Iterator[Finding]:
    if not subject.settings.flag("semantic"):
        yield Finding(OK, "none is needed")
        return
    health = indexing.health(subject.store, subject.settings)
    if health.downloaded:
        yield Finding(OK, health.model)
    else:
        message = f"{health.model} is not downloaded, so search is by keyword"
        yield Finding(WARNING, message, "run `git mem index`")


def _embed(subject: Subject) -> None:
    with worker.taking_over(subject.home):
        indexing.catch_up(subject.store, subject.settings)


def _exposed(home: str) -> Iterator[Finding]:
    if os.name != "posix":  # modes do not say who may read
        return
    for path, mode in ((home, 0o700), (os.path.join(home, credentials.NAME), 0o600)):
        if os.path.exists(path) and stat.S_IMODE(os.stat(path).st_mode) & 0o077:
            yield Finding(
                FAILURE, f"other users can read {path}", FIX, partial(os.chmod, path, mode)
            )
