import click

from git_mem import rendering, text
from git_mem.api import find
from git_mem.api.forget import forget
from git_mem.cli import options, terminal
from git_mem.view import View


@click.command("forget")
@click.argument("ids", nargs=-1, required=True, metavar="ID...")
@options.yes
@options.as_json
def command(ids: tuple[str, ...], yes: bool, as_json: bool) -> None:
    """Erase memories for good.

    Their text leaves the database, its journal and backups, the text index and the vectors. A
    tombstone keeps any import or sync from bringing them back.

    \b
    Example:
      git mem forget --yes 12 13
    """
    view = View.open(all_projects=True)
    memories = find.get(view, ids)
    amount = text.count(len(memories), "memory")
    if not yes:
        click.echo("\n".join(rendering.index(memories)), err=True)
        terminal.confirm(f"Erase {amount}? This cannot be undone.")
    forget(view, [memory.ref for memory in memories])
    if as_json:
        terminal.print_json([{"id": m.id, "ref": m.ref, "uid": m.uid} for m in memories])
    else:
        click.echo(f"Forgot {amount}.")
