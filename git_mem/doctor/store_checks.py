"""Checks of the store, and of the two indexes that are derived from it."""

import os
import stat
from collections.abc import Iterator
from functools import partial

from git_mem import logbook, worker
from git_mem.doctor.environment import Environment, UnreachableError
from git_mem.doctor.findings import FAILURE, FIX, OK, WARNING, Finding, explained
from git_mem.errors import StoreDamagedError
from git_mem.llm import credentials
from git_mem.setup import prerequisites
from git_mem.store import database, maintenance, mounts
from git_mem.store.salvage import Salvaged
from git_mem.text import count, one_line
from git_mem.vectors import indexing, libraries
from git_mem.vectors.models import EmbeddingModel

_MOST_NAMED = 50


def store(environment: Environment) -> Iterator[Finding]:
    prerequisites.check_sqlite()
    home = environment.home
    if not environment.has_store:
        if database.restorable_files(home):
            yield explained(FAILURE, str(database.vanished(home)), environment.salvage)
        elif environment.is_set_up:
            yield explained(FAILURE, str(database.vanished(home)))
        else:
            yield Finding(OK, f"none yet in {home}")
        return
    fault = environment.store_fault
    if fault:
        repair = environment.salvage if isinstance(fault, StoreDamagedError) else None
        yield explained(FAILURE, logbook.explain(home, fault), repair)
        return
    memories = count(maintenance.count_memories(environment.store), "memory")
    exposed = [*_exposed(home), *_shared(home)]
    yield from exposed
    if environment.salvaged:
        yield from _after_salvage(environment.salvaged)
    elif not exposed:
        yield Finding(OK, f"{memories} in {environment.store.path}")


def _after_salvage(salvaged: Salvaged) -> Iterator[Finding]:
    if salvaged.kept_as:
        saved = f"salvaged {count(salvaged.read, 'memory')}"
        if salvaged.restored:
            saved += f", and restored {salvaged.restored:,} from a backup"
        yield Finding(OK, f"{saved}; the damaged file is kept as {salvaged.kept_as}")
    else:
        yield Finding(OK, f"restored {count(salvaged.restored, 'memory')} from a backup")
    if salvaged.lost:
        named = [f"{ref} {one_line(title, 80)}" for ref, title in salvaged.lost.items()]
        if len(named) > _MOST_NAMED:
            named[_MOST_NAMED:] = [f"and {len(named) - _MOST_NAMED:,} more"]
        remedy = "\n".join(["add or import them again:", *named])
        yield Finding(WARNING, f"lost {count(len(salvaged.lost), 'memory')}", remedy)
    since = "there was no backup, so some"
    if salvaged.backup_at:
        since = f"the last backup is from {salvaged.backup_at}, so later"
    if salvaged.may_lack_more:
        remedy = "`git mem import` brings back those from git, transcripts or an export"
        yield Finding(WARNING, f"{since} memories may be missing", remedy)
    elif salvaged.incomplete:
        message = f"{since} records may be missing from {', '.join(salvaged.incomplete)}"
        yield Finding(WARNING, message, "run `git mem status` to check on your branches")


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
    if EmbeddingModel.of(environment.settings).platform_limit:
        raise UnreachableError("needs the embedding model")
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
    model = EmbeddingModel.of(environment.settings)
    if model.platform_limit:
        yield explained(WARNING, f"search is by keyword only: {model.platform_limit}")
        return
    for module in model.compiled_libraries:
        libraries.load(module)
    if model.downloaded:
        yield Finding(OK, model.name)
    else:
        message = f"{model.name} is not downloaded, so search is by keyword"
        yield Finding(WARNING, message, "run `git mem index`")


def _embed(environment: Environment) -> None:
    with worker.holding_worker_lock(environment.home):
        indexing.catch_up(environment.store, environment.settings)


def _shared(home: str) -> Iterator[Finding]:
    kind = mounts.shared_file_system(home)
    if kind:
        message = f"{home} is on a shared file system ({kind}), where SQLite can corrupt it"
        remedy = (
            "move it to a local disk or a named volume, and run `GIT_MEM_HOME=FOLDER git mem init`"
        )
        yield Finding(WARNING, message, remedy)


def _exposed(home: str) -> Iterator[Finding]:
    if os.name != "posix":  # modes do not say who may read
        return
    for path, mode in ((home, 0o700), (os.path.join(home, credentials.NAME), 0o600)):
        if os.path.exists(path) and stat.S_IMODE(os.stat(path).st_mode) & 0o077:
            yield Finding(
                FAILURE, f"other users can read {path}", FIX, partial(os.chmod, path, mode)
            )
