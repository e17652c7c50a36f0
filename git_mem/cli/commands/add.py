import os
from collections.abc import Sequence
from functools import partial

import click

from git_mem import logbook, rendering, text
from git_mem.api import values
from git_mem.api.remember import (
    build_draft,
    missing_files,
    near_duplicates,
    remember,
    remember_personal,
)
from git_mem.cli import options, terminal
from git_mem.model import TYPES, Memory, Ref
from git_mem.view import View
from git_mem.workspace import Workspace


@click.command("add")
@click.argument("title")
@options.paragraphs("detail")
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
@click.option(
    "--supersedes",
    multiple=True,
    metavar="ID",
    help="Replace this older memory, and inherit its files and concepts.",
)
@click.option("--local", is_flag=True, help="Never send it with sync.")
@click.option(
    "--all-branches",
    is_flag=True,
    help="It holds on every branch now, without waiting for a merge.",
)
@click.option(
    "--global",
    "personal",
    is_flag=True,
    help="Make it a personal note, for every project and never synced.",
)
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
    all_branches: bool,
    personal: bool,
    pin: bool,
    as_json: bool,
) -> None:
    """Remember something.

    It is filed on the current branch, and joins the project when that branch is merged. Secrets
    and <private> text are removed first.

    \b
    Examples:
      git mem add "Tokens expire in milliseconds" -t bugfix -f src/auth/session.py
      git mem add "Start Redis before the tests" --all-branches
      git mem add "I prefer small commits" --global
    """
    draft_in = partial(
        build_draft,
        title=title,
        narrative=terminal.paragraphs(paragraphs),
        kind=kind,
        concepts=concepts,
        files=files,
        local=local,
        folder=os.getcwd(),
    )
    if personal:
        view = View.unreconciled()
        workspace = view.workspace
        memory = remember_personal(view, draft_in(workspace), supersedes=supersedes, pin=pin)
    else:
        workspace = Workspace.open()
        memory = remember(
            workspace,
            draft_in(workspace),
            supersedes=supersedes,
            pin=pin,
            all_branches=all_branches,
        )
    if as_json:
        terminal.print_json(memory.as_json())
    else:
        click.echo("\n".join(_outcome(memory, values.refs(supersedes), all_branches)))
    if workspace:
        _advise(workspace, memory)


def _outcome(memory: Memory, superseded: Sequence[Ref], all_branches: bool) -> list[str]:
    if memory.personal:
        rows = [f"Added {memory.ref} as a personal note, for every project."]
    elif all_branches:
        rows = [text.one_line(f"Added {memory.ref} to {memory.project}, for every branch.")]
    else:
        adopted = ", and adopted at once" if memory.merged_into_project else ""
        rows = [text.one_line(f"Added {memory.ref} to {memory.project}{adopted}.")]
    if superseded:
        rows.append(rendering.superseding(memory, superseded))
    if memory.pinned:
        rows.append(f"{rendering.pin_outcome(memory)}.")
    return rows


def _advise(workspace: Workspace, memory: Memory) -> None:
    for warning in missing_files(workspace, memory):
        logbook.say(warning)
    alike = near_duplicates(workspace, memory)
    for other in alike:
        logbook.say(f"{other.ref} may say the same: {text.one_line(other.title, 120)}")
    if alike:
        both = f"{alike[0].id},{memory.id}"
        option = "--global --supersedes" if alike[0].personal else "--supersedes"
        logbook.say(f"if so, leave one by adding it again with {option} {both}")
