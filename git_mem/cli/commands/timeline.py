import click

from git_mem import logbook, rendering
from git_mem.api import find
from git_mem.cli import options, terminal
from git_mem.view import View


@click.command("timeline")
@click.argument("words", nargs=-1, required=True, metavar="ID|QUERY")
@click.option(
    "-B", "--before", type=options.COUNT, default=5, metavar="N", help="Show N before it (5)."
)
@click.option(
    "-A", "--after", type=options.COUNT, default=5, metavar="N", help="Show N after it (5)."
)
@options.project
@options.unmerged
@options.as_json
def command(
    words: tuple[str, ...],
    before: int,
    after: int,
    project: str | None,
    unmerged: bool,
    as_json: bool,
) -> None:
    """Show what happened around a memory, oldest first.

    Give its id, its date, or words to find it by. Summaries are among its neighbours.

    \b
    Example:
      git mem timeline 12
      git mem timeline "token expiry" --before 10 --after 0
    """
    view = View.open(project=project, unmerged=unmerged)
    found = find.anchor(view, " ".join(words))
    if found.note:
        logbook.say(found.note)
    anchor = found.memory
    memories = find.timeline(view, anchor, before, after)
    if as_json:
        terminal.print_json([m.as_json() | {"anchor": m is anchor} for m in memories])
    else:
        paint = terminal.painter(view.settings)
        terminal.page(view.settings, rendering.timeline(memories, anchor, paint))
