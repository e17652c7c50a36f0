import click

from git_mem.api.find import find
from git_mem.cli import options, terminal


@click.command("log")
@options.paging
@options.choosing
@options.as_json
def command(choice: options.Choice, limit: int, reverse: bool, as_json: bool) -> None:
    """List memories, newest first.

    Shows the trunk's memories, adopted ones, this branch's, and those of branches whose work HEAD
    contains. Each row ends with the tokens that it costs to read with `git mem show`.

    \b
    Example:
      git mem log --type decision --since "2 weeks ago" --file src/auth
    """
    memories = find(choice.view, None, choice.filters, limit=limit).memories
    if reverse:
        memories.reverse()
    terminal.print_memories(choice.view, memories, as_json=as_json)
