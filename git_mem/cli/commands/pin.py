import click

from git_mem import logbook, rendering, text
from git_mem.api.pin import pin, pinned, run_by_agent, warn_of_overflow
from git_mem.cli import options, terminal
from git_mem.view import View


@click.command("pin")
@click.argument("ids", nargs=-1, metavar="[ID...]")
@click.option("--undo", is_flag=True, help="Unpin them.")
@options.as_json
def command(ids: tuple[str, ...], undo: bool, as_json: bool) -> None:
    """Make memories your standing rules, or list the pins.

    Every agent starts with the whole text of a pin, on every branch, and is told that it is your
    rule. A pin that an agent made, or that came by sync or import, is given with its author as
    reference data, until you pin it yourself.

    \b
    Examples:
      git mem pin 12
      git mem pin --undo 12
      git mem pin
    """
    if undo and not ids:
        raise click.UsageError("name the memories to unpin by ID; `git mem pin` lists them")
    view = View.open()
    if ids:
        memories = pin(view, ids, by_agent=run_by_agent(), undo=undo)
    else:
        memories = pinned(view)
        warn_of_overflow(view)
    if as_json or not ids:
        terminal.print_memories(view, memories, as_json=as_json)
    else:
        for memory in memories:
            click.echo(text.one_line(f"{rendering.pin_outcome(memory)}: {memory.title}", 200))
    if not memories:
        logbook.say("nothing is pinned; `git mem pin ID` makes a memory your standing rule")
