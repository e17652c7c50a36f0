"""`git mem uninstall`: undoing init, and keeping only what leads back to the memories."""

import shutil
from collections.abc import Iterator
from pathlib import Path

from git_mem.capture.in_hook import last_failure, turn_marks
from git_mem.config import Settings, store_home
from git_mem.errors import StoreError
from git_mem.folders import switch_mode
from git_mem.git.repository import Repository
from git_mem.setup.agents import receipts, registration
from git_mem.setup.hooks import install
from git_mem.workspace import Workspace

_SCRATCH = ("git-mem-*.lock", "git-mem-sync", last_failure.NAME, turn_marks.FOLDER)


def uninstall(repo: Repository) -> Iterator[str]:
    """Yields a line as each step is done. The hooks go first, since they need no store."""
    settings = repo.settings()
    yield from install.remove(repo)
    if not (settings.get("mem.cloneid") and settings.text("store")):
        yield "git mem is not set up in this repository."
        return
    try:
        workspace = Workspace.open()
    except StoreError as error:
        if _needs_the_store(settings):
            raise StoreError(f"{error}. Then run `git mem uninstall` again to finish") from error
    else:
        yield from switch_mode.disable(workspace)
        yield from registration.unregister(workspace)
    _remove_scratch_files(repo)
    repo.configure("mem.store", None)
    yield f"The memories are still in {store_home(settings)}."
    yield (
        "mem.cloneId, mem.projectId and the branches' marks stay in git's configuration, "
        "so that `git mem init` finds them again."
    )


def _needs_the_store(settings: Settings) -> bool:
    has_agents = settings.get("mem.cloneid") in receipts.read(store_home(settings)).wanted
    return has_agents or settings.word("folders") != "off"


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
