import os

import click

from git_mem import logbook, text
from git_mem.api.recall_preview import preview
from git_mem.cli import options, terminal
from git_mem.recall.occasion import enabled_moments
from git_mem.view import View


@click.command("recall")
@click.argument("words", nargs=-1, metavar="[PROMPT]")
@click.option(
    "-f",
    "--file",
    "places",
    multiple=True,
    metavar="PATH[:LINE]",
    help="A file that the agent reads or, with lines, edits there.",
)
@options.as_json
def command(words: tuple[str, ...], places: tuple[str, ...], as_json: bool) -> None:
    """Print what an agent would be reminded of, and why.

    Agents' hooks recall memories at a prompt, when a file is read, when lines are edited and when a
    command fails. This shows the first three, for a new conversation. The settings mem.recall and
    mem.recallTokens control it.

    \b
    Examples:
      git mem recall "Add a column to the orders table"
      git mem recall "Retry failed payments" -f src/gateway.py:88
    """
    view = View.open()
    shown = preview(view, " ".join(words), places, os.getcwd())
    moments = enabled_moments(view.settings)
    unsent = sorted({each.moment for each in shown.recalled} - set(moments))
    if unsent:
        logbook.say(
            f"mem.recall leaves out {', '.join(unsent)}, so agents are not given all of this"
        )
    if as_json:
        terminal.print_json(shown.as_json())
        return
    if not shown.recalled:
        click.echo("Nothing would be recalled.")
        return
    paint = terminal.painter(view.settings)
    rows = [shown.text, "", f"That is about {text.count(text.tokens(shown.text), 'token')}."]
    for each in shown.recalled:
        rows.append(
            f"{paint(each.memory.ref, 'id')} was chosen because {text.one_line(each.reason)}."
        )
    terminal.page(view.settings, rows)
