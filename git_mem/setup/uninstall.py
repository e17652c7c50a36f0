"""`git mem uninstall`: undoing init, and keeping only what leads back to the memories."""

import os
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

from git_mem import files, logbook
from git_mem.capture.in_hook import last_failure, turn_marks
from git_mem.config import Settings, store_home
from git_mem.errors import MemError, StoreError, StoreVanishedError
from git_mem.folders import switch_mode
from git_mem.git import info_files
from git_mem.git.repository import Repository
from git_mem.setup.agents import receipts, registration
from git_mem.setup.hooks import install
from git_mem.store import database, location, opening, projects
from git_mem.store.database import Store
from git_mem.sync import automatic
from git_mem.workspace import Workspace

_SCRATCH = (
    "git-mem-*.lock",
    "git-mem-sync",
    last_failure.NAME,
    turn_marks.FOLDER,
    opening.NOTE,
    automatic.NOTE,
    automatic.PUSHING,
)
_HOOKS = "the git hooks"

_Step = Callable[[], list[str]]


def uninstall(repo: Repository) -> Iterator[str]:
    """Yields a line as each step is done. A failure says which are done, and which are left."""
    settings = repo.settings()
    registration.check_unregistering(store_home(settings), settings.get("mem.cloneid") or "")
    if not (settings.get("mem.cloneid") and settings.text("store")):
        yield from _in_turn(settings, {_HOOKS: partial(install.remove, repo)})
        _remove_exclusions(repo)
        yield "git mem is not set up in this repository."
        return
    # The hooks go first, since they need no store, and mem.store last, so that a rerun goes on.
    steps: dict[str, _Step] = {
        _HOOKS: partial(install.remove, repo),
        "the folder blocks": partial(_with_store, switch_mode.disable, repo, settings),
        "the agents' settings": partial(_with_store, registration.unregister, repo, settings),
        "its files and settings in .git": partial(_remove_traces, repo, settings),
    }
    yield from _in_turn(settings, steps)
    home = store_home(settings)
    if database.exists(home):
        yield f"The memories are still in {home}."
    else:
        yield f"The store in {home} had vanished."
    yield (
        "mem.cloneId, mem.projectId and the branches' marks stay in git's configuration, "
        "so that `git mem init` finds them again."
    )


def _in_turn(settings: Settings, steps: dict[str, _Step]) -> Iterator[str]:
    """Takes each step under the name of what it removes."""
    names = list(steps)
    for done, name in enumerate(names):
        try:
            lines = steps[name]()
        except Exception as error:  # noqa: BLE001 - whatever it was, say what is left
            account = [logbook.explain(store_home(settings), error)]
            if done:
                account.append(f"Already removed: {', '.join(names[:done])}")
            account.append(f"Left, in whole or in part: {', '.join(names[done:])}")
            account.append("Remove the cause, then run `git mem uninstall` again to finish")
            raise MemError(". ".join(account)) from None
        yield from lines


def _with_store(
    undo: Callable[[Workspace], list[str]], repo: Repository, settings: Settings
) -> list[str]:
    try:
        workspace = Workspace.open()
    except StoreVanishedError:
        with _stand_in_workspace(repo, settings) as stand_in:
            return undo(stand_in)
    except StoreError:
        if _needs_the_store(settings):
            raise
        return []
    return undo(workspace)


def _remove_traces(repo: Repository, settings: Settings) -> list[str]:
    _remove_exclusions(repo)
    _remove_scratch_files(repo)
    location.forget(repo, settings)
    return []


@contextmanager
def _stand_in_workspace(repo: Repository, settings: Settings) -> Iterator[Workspace]:
    """With a temporary database: a new one in the store's folder would hide the loss."""
    with TemporaryDirectory() as folder, closing(Store(folder)) as store:
        project = projects.create(store, "project")
        clone_uid = settings.get("mem.cloneid") or ""
        clone = projects.save_clone(store, clone_uid, project, repo.common_dir)
        if os.path.isdir(store_home(settings)):
            store.home = store_home(settings)  # where the note of agents' settings is
        yield Workspace(repo, settings, store, project, clone)


def _needs_the_store(settings: Settings) -> bool:
    has_agents = settings.get("mem.cloneid") in receipts.read(store_home(settings)).wanted
    return has_agents or settings.word("folders") != "off"


def _remove_exclusions(repo: Repository) -> None:
    """Agents' worktrees that remain are hidden from `git add -A` by a file of their own."""
    lines = info_files.added(repo, "exclude")
    for name in [line.strip("/") for line in lines if line.endswith("/")]:
        folder = Path(repo.main_worktree().root, name)
        if any(folder.glob("*")) and not (folder / ".gitignore").exists():
            (folder / ".gitignore").write_text("*\n")
    info_files.remove(repo, "exclude", lines)


def _remove_scratch_files(repo: Repository) -> None:
    """Remove the locks and notes that git mem keeps in git's directories."""
    common_dir = Path(repo.common_dir)
    for git_dir in (common_dir, *common_dir.glob("worktrees/*")):
        for pattern in _SCRATCH:
            files.discard(*map(str, git_dir.glob(pattern)))
