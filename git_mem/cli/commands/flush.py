import click

from git_mem.api.maintain import flush
from git_mem.workspace import Workspace


@click.command("flush")
def command() -> None:
    """Do the queued work now, and wait for it.

    Turns agents' queued events into memories, and finishes any search for landed branches that a
    hook had no time for. It also embeds a few seconds' worth of new memories. The background
    worker does all this by itself.

    \b
    Example:
      git mem flush && git mem log
    """
    flush(Workspace.open())
