import click

from git_mem import rendering
from git_mem.cli import options, terminal
from git_mem.view import View


@click.command("show")
@click.argument("ids", nargs=-1, required=True, metavar="ID...")
@options.as_json
def command(ids: tuple[str, ...], as_json: bool) -> None:
    """Show memories in full, with where they came from.

    An id is 12 or '#12' for an observation, and S12 for a summary.

    \b
    Example:
      git mem show 12 S3
    """
    view = View.open(all_projects=True)
    memories = view.get(options.refs(ids))
    if as_json:
        terminal.print_json([memory.as_json() for memory in memories])
    else:
        paint = terminal.painter(view.settings)
        rows = [row for memory in memories for row in ("", *rendering.detail(memory, paint))]
        terminal.page(view.settings, rows[1:])
