"""Writing every folder's block, on request."""

from git_mem import logbook
from git_mem.errors import InputError
from git_mem.folders.edits import Edit
from git_mem.folders.options import FolderOptions
from git_mem.folders.refresh import refresh
from git_mem.setup.hooks import install
from git_mem.workspace import Workspace


def write_blocks(workspace: Workspace, *, dry_run: bool) -> list[Edit]:
    if FolderOptions.of(workspace.settings).mode == "off":
        raise InputError("folder context is off; turn it on with `git mem init --folders`")
    if dry_run:
        # Catching up with git may adopt memories, which a dry run must not do for good.
        with workspace.store.transaction(dry_run=True):
            return refresh(workspace, everywhere=True, dry_run=True)
    for line in install.follow_mode(workspace.repo, workspace.settings):
        logbook.say(line)
    return refresh(workspace, everywhere=True)
