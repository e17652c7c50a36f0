"""`git mem uninstall`: undoing init, and keeping only what leads back to the memories."""

import os
import shutil
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from git_mem.capture.in_hook import last_failure, turn_marks
from git_mem.config import Settings, store_home
from git_mem.errors import StoreError, StoreVanishedError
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


def uninstall(repo: Repository) -> Iterator[str]:
    """Yields a line as each step is done. The hooks go first, since they need no store."""
    settings = repo.settings()
    registration.check_unregistering(store_home(settings), settings.get("mem.cloneid") or "")
    yield from install.remove(repo)
    if not (settings.get("mem.cloneid") and settings.text("store")):
        _remove_exclusions(repo)
        yield "git mem is not set up in this repository."
        return
    try:
        workspace = Workspace.open()
    except StoreVanishedError:
        with _stand_in_workspace(repo, settings) as stand_in:
            yield from _undo_blocks_and_agents(stand_in)
    except StoreError as error:
        if _needs_the_store(settings):
            raise StoreError(f"{error}. Then run `git mem uninstall` again to finish") from error
    else:
        yield from _undo_blocks_and_agents(workspace)
    _remove_exclusions(repo)
    _remove_scratch_files(repo)
    location.forget(repo, settings)
    home = store_home(settings)
    if database.exists(home):
        yield f"The memories are still in {home}."
    else:
        yield f"The store in {home} had vanished."
    yield (
        "mem.cloneId, mem.projectId and the branches' marks stay in git's configuration, "
        "so that `git mem init` finds them again."
    )


def _undo_blocks_and_agents(workspace: Workspace) -> Iterator[str]:
    yield from switch_mode.disable(workspace)
    yield from registration.unregister(workspace)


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
    paths: list[Path] = []
    for git_dir in (common_dir, *common_dir.glob("worktrees/*")):
        for pattern in _SCRATCH:
            paths += git_dir.glob(pattern)
    for path in paths:
        if path.is_dir():
            shutil.rmtree(path)
        else:
            path.unlink()
