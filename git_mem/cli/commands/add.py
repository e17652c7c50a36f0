import os

import click

from git_mem import logbook, rendering, text
from git_mem.api.remember import build_draft, missing_files, remember
from git_mem.cli import options, terminal
from git_mem.model import TYPES
from git_mem.workspace import Workspace


@click.command("add")
@click.argument("title")
@click.option(
    "-m",
    "--message",
    "paragraphs",
    multiple=True,
    metavar="TEXT",
    help="A paragraph of detail; - reads standard input.",
)
@click.option(
    "-t",
    "--type",
    "kind",
    default="discovery",
    metavar="TYPE",
    help=f"One of {', '.join(TYPES)}. Default: discovery.",
)
@click.option(
    "-f", "--file", "files", multiple=True, metavar="PATH", help="A file that it is about."
)
@click.option(
    "--concept",
    "concepts",
    multiple=True,
    metavar="WORD",
    help="A word to filter by, such as gotcha.",
)
@click.option("--supersedes", multiple=True, metavar="ID", help="Retire this older memory.")
@click.option("--local", is_flag=True, help="Never send it with sync.")
@click.option("--pin", is_flag=True, help="Make it a standing rule, as `git mem pin` does.")
@options.as_json
def command(
    title: str,
    paragraphs: tuple[str, ...],
    kind: str,
    files: tuple[str, ...],
    concepts: tuple[str, ...],
    supersedes: tuple[str, ...],
    local: bool,
    pin: bool,
    as_json: bool,
) -> None:
    """Remember something.

    It is filed on the current branch, and joins the project when that branch is merged. Secrets
    and <private> text are removed first.

    \b
    Example:
      git mem add "Tokens expire in milliseconds" -t bugfix -f src/auth/session.py
    """
    workspace = Workspace.open()
    draft = build_draft(
        workspace,
        title,
        terminal.paragraphs(paragraphs),
        kind=kind,
        concepts=concepts,
        files=files,
        local=local,
        folder=os.getcwd(),
    )
    memory = remember(workspace, draft, supersedes=supersedes, pin=pin)
    for warning in missing_files(workspace, memory):
        logbook.say(warning)
    if as_json:
        terminal.print_json(memory.as_json())
    else:
        adopted = ", and adopted at once" if memory.merged_into_project else ""
        click.echo(text.one_line(f"Added {memory.ref} to {memory.project}{adopted}."))
        if memory.pinned:
            click.echo(f"{rendering.pin_outcome(memory)}.")
