import click

from git_mem import text
from git_mem.api.archive import archive, retired
from git_mem.cli import options, terminal
from git_mem.view import View


@click.command("archive")
@click.argument("ids", nargs=-1, metavar="ID...")
@click.option("--undo", is_flag=True, help="Restore archived or superseded memories.")
@click.option("--list", "listing", is_flag=True, help="List the archived and superseded ones.")
@options.as_json
def command(ids: tuple[str, ...], undo: bool, listing: bool, as_json: bool) -> None:
    """Hide memories, or restore them.

    An archived memory leaves listings, searches, agents' context and folder blocks. `git mem show`
    still shows it. To erase one, use `git mem forget`.

    \b
    Examples:
      git mem archive 12 S3
      git mem archive --undo 12
      git mem archive --list
    """
    if listing == bool(ids) or (listing and undo):
        raise click.UsageError("name the memories by ID, or pass --list alone")
    view = View.open(all_projects=not listing)
    if listing:
        terminal.print_memories(view, retired(view), as_json=as_json)
        return
    memories = archive(view, ids, undo=undo)
    if as_json:
        terminal.print_json([memory.as_json() for memory in memories])
    else:
        click.echo(f"{'Restored' if undo else 'Archived'} {text.count(len(memories), 'memory')}.")
