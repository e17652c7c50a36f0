import os

import click

from git_mem.api.context import folder_in, start_up_context
from git_mem.cli import options, terminal
from git_mem.view import View


@click.command("context")
@options.project
@options.as_json
def command(project: str | None, as_json: bool) -> None:
    """Print what an agent starts with here.

    The pins with their text, then an index: lessons, failures that keep coming back, notes and
    decisions, this branch's work, what was just merged, and recent work. Last comes whatever an
    earlier conversation left unfinished on this branch. Memories of the current folder are
    favoured. The settings mem.contextCount, contextTokens, contextSummaries, contextTypes and
    contextConcepts shape the index. It warns if capture is failing.

    \b
    Example:
      git -c mem.contextTypes=decision,bugfix mem context
    """
    view = View.open(project=project)
    composed = start_up_context(view, folder=folder_in(view, os.getcwd()))
    if as_json:
        terminal.print_json(composed.as_json())
    else:
        terminal.page(view.settings, [composed.whole])
