import click

from git_mem.api.context import start_up_context
from git_mem.cli import options, terminal
from git_mem.view import View


@click.command("context")
@click.option("--project", metavar="NAME", help="Another project, or one line (NAME/BRANCH).")
@options.as_json
def command(project: str | None, as_json: bool) -> None:
    """Print what an agent starts with here.

    An index of memories by day and file, and the latest conversations. Decisions and what was just
    adopted come before routine commits. The settings mem.contextCount, contextTokens,
    contextSummaries, contextTypes and contextConcepts shape it. It warns if capture is failing.

    \b
    Example:
      git -c mem.contextTypes=decision,bugfix mem context
    """
    view = View.open(project=project)
    composed = start_up_context(view)
    if as_json:
        terminal.print_json(composed.as_json())
    else:
        terminal.page(view.settings, [composed.text])
