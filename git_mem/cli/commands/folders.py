from contextlib import nullcontext

import click

from git_mem import logbook
from git_mem.cli import file_edits, options
from git_mem.errors import InputError
from git_mem.folders.options import FolderOptions
from git_mem.folders.refresh import refresh
from git_mem.setup.hooks import install
from git_mem.workspace import Workspace


@click.command("folders")
@options.dry_run
@options.as_json
def command(dry_run: bool, as_json: bool) -> int:
    """Write each folder's block of recent memories.

    A block is a short timeline in the folder's CLAUDE.md, which an agent loads when it opens a file
    there. In modes on and local, hooks keep blocks fresh; in mode shared, only this command does.
    It lists each file that it changes, and each that it passes over with the reason. Exits 1 if a
    file has broken tags.

    \b
    Example:
      git mem init --folders && git mem folders --dry-run
    """
    workspace = Workspace.open()
    if FolderOptions.of(workspace.settings).mode == "off":
        raise InputError("folder context is off; turn it on with `git mem init --folders`")
    if not dry_run:
        for line in install.follow_mode(workspace.repo, workspace.settings):
            logbook.say(line)
    # Catching up with git may adopt memories, which a dry run must not do for good.
    with workspace.store.transaction(dry_run=True) if dry_run else nullcontext():
        done = refresh(workspace, everywhere=True, dry_run=dry_run)
    return file_edits.present(done, "No folder has memories yet.", planned=dry_run, as_json=as_json)
