import click

from git_mem.api.folder_blocks import write_blocks
from git_mem.cli import file_edits, options
from git_mem.model import Ref
from git_mem.workspace import Workspace


@click.command("folders")
@click.option("--allow", multiple=True, metavar="ID", help="Share a title that was left out.")
@options.dry_run
@options.as_json
def command(allow: tuple[str, ...], dry_run: bool, as_json: bool) -> int:
    """Write each folder's block of recent memories.

    A block is a short timeline in the folder's CLAUDE.md, which an agent loads when it opens a file
    there. In modes on and local, hooks keep blocks fresh; in mode shared, only this command does.
    It lists each file that it changes, and each that it passes over with the reason. Exits 1 if a
    file has broken tags. A shared block leaves out a title that may hold a credential.

    \b
    Example:
      git mem init --folders && git mem folders --dry-run
    """
    done = write_blocks(Workspace.open(), dry_run=dry_run, allowed=list(map(Ref.parse, allow)))
    return file_edits.present(done, "No folder has memories yet.", planned=dry_run, as_json=as_json)
