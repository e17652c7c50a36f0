"""Writing every folder's block, on request."""

from collections.abc import Collection

from git_mem import logbook, screening
from git_mem.errors import InputError
from git_mem.folders.edits import Edit
from git_mem.folders.options import FolderOptions
from git_mem.folders.refresh import refresh
from git_mem.model import Ref
from git_mem.setup.hooks import install
from git_mem.store.folder_queries import Headline
from git_mem.workspace import Workspace


def write_blocks(
    workspace: Workspace, *, dry_run: bool, allowed: Collection[Ref] = ()
) -> list[Edit]:
    """Nothing else writes shared blocks, so no hook pays for screening their titles."""
    mode = FolderOptions.of(workspace.settings).mode
    if mode == "off":
        raise InputError("folder context is off; turn it on with `git mem init --folders`")
    screen = screening.Screen(workspace.repo, allowed)

    def may_show(row: Headline) -> bool:
        return mode != "shared" or screen.passes(Ref.of(row.id), row.title)

    if dry_run:
        # Catching up with git may adopt memories, which a dry run must not do for good.
        with workspace.store.transaction(dry_run=True):
            done = refresh(workspace, everywhere=True, dry_run=True, may_show=may_show)
    else:
        for line in install.follow_mode(workspace.repo, workspace.settings):
            logbook.say(line)
        done = refresh(workspace, everywhere=True, may_show=may_show)
    if screen.held_back:
        logbook.say(screening.notice(screen.held_back))
    return done
