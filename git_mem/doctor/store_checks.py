"""Checks of the store, and of the two indexes that are derived from it."""

import os
import stat
from collections.abc import Iterator
from functools import partial

from git_mem import worker
from git_mem.doctor.environment import Environment
from git_mem.doctor.findings import FAILURE, FIX, OK, WARNING, Finding, explained
from git_mem.llm import credentials
from git_mem.store import maintenance
from git_mem.text import count
from git_mem.vectors import indexing


def store(environment: Environment) -> Iterator[Finding]:
    if not environment.has_store:
        if environment.is_set_up:
            remedy = "restore it from a backup, or run `git mem init` to start afresh"
            yield Finding(FAILURE, f"{environment.home} holds no memory.db", remedy)
        else:
            yield Finding(OK, f"none yet in {environment.home}")
        return
    if environment.store_fault:
        yield explained(FAILURE, environment.store_fault)
        return
    memories = count(maintenance.count_memories(environment.store), "memory")
    exposed = list(_exposed(environment.home))
    yield from exposed
    if not exposed:
        yield Finding(OK, f"{memories} in {environment.store.path}")


def text_index(environment: Environment) -> Iterator[Finding]:
    with environment.store.short_timeout():
        is_sound = maintenance.is_text_index_sound(environment.store)
    if is_sound:
        yield Finding(OK, "it matches the memories")
    else:
        repair = partial(maintenance.rebuild_text_index, environment.store)
        yield Finding(FAILURE, "it is damaged, or does not match the memories", FIX, repair)


def vectors(environment: Environment) -> Iterator[Finding]:
    if not environment.settings.flag("semantic"):
        yield Finding(OK, "turned off by mem.semantic")
        return
    health = indexing.health(environment.store, environment.settings)
    repair = partial(_embed, environment)
    if health.problem:
        yield explained(FAILURE, health.problem, repair)
    elif health.waiting:
        message = f"{count(health.waiting, 'memory')} can be found only by keyword so far"
        yield Finding(WARNING, message, "run `git mem index`", repair)
    else:
        yield Finding(OK, f"{count(health.embedded, 'memory')} embedded")


def embedding_model(environment: Environment) -> Iterator[Finding]:
    if not environment.settings.flag("semantic"):
        yield Finding(OK, "none is needed")
        return
    health = indexing.health(environment.store, environment.settings)
    if health.downloaded:
        yield Finding(OK, health.model)
    else:
        message = f"{health.model} is not downloaded, so search is by keyword"
        yield Finding(WARNING, message, "run `git mem index`")


def _embed(environment: Environment) -> None:
    with worker.holding_worker_lock(environment.home):
        indexing.catch_up(environment.store, environment.settings)


def _exposed(home: str) -> Iterator[Finding]:
    if os.name != "posix":  # modes do not say who may read
        return
    for path, mode in ((home, 0o700), (os.path.join(home, credentials.NAME), 0o600)):
        if os.path.exists(path) and stat.S_IMODE(os.stat(path).st_mode) & 0o077:
            yield Finding(
                FAILURE, f"other users can read {path}", FIX, partial(os.chmod, path, mode)
            )
