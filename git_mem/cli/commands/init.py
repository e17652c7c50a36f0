import sys

import click

from git_mem import clients, text
from git_mem.cli import offering, terminal
from git_mem.folders.options import MODES
from git_mem.git import remotes
from git_mem.setup import first_search
from git_mem.setup.agents import registration
from git_mem.setup.init import InitOptions, begin, set_up
from git_mem.view import View
from git_mem.workspace import Workspace

_FOLDERS_SUGGESTION = {"git mem init --folders=local": "only for an agent that has no hooks"}
_AGENT_NAMES = ", ".join(registration.CLIENTS)


@click.command("init")
@click.option("--no-history", is_flag=True, help="Do not read past commits into memories.")
@click.option(
    "--folders",
    is_flag=False,
    flag_value="on",
    type=click.Choice(MODES, case_sensitive=False),
    metavar="[=MODE]",
    help="Write memories into folders' CLAUDE.md: on (if no MODE is given), local, shared or off.",
)
@click.option(
    "--agent",
    "agents",
    multiple=True,
    type=click.Choice(registration.CLIENTS, case_sensitive=False),
    metavar="NAME",
    help=f"Register with an agent: {_AGENT_NAMES}. May be repeated.",
)
@click.option(
    "--global/--no-global",
    "user_wide",
    default=None,
    help="Register Claude Code for every folder, as other agents always are, or for this one.",
)
@click.option(
    "--project",
    metavar="NAME",
    help="Join this project, as a fork might, or become a new one of this name, as a copy might.",
)
@click.option(
    "--throwaway",
    is_flag=True,
    help="Let the hooks start a git mem that uvx or `pipx run` keeps in its cache, as suits a "
    "clone that is soon discarded.",
)
@click.option(
    "-y",
    "--yes",
    is_flag=True,
    help="Ask nothing: add a line to husky's scripts, and make no offer.",
)
def command(
    *,
    no_history: bool,
    folders: str | None,
    agents: tuple[str, ...],
    user_wide: bool | None,
    project: str | None,
    throwaway: bool,
    yes: bool,
) -> None:
    """Set up git mem in this repository.

    Installs the post-merge, post-checkout, post-commit and post-rewrite hooks beside whatever is
    there, and reads the trunk's newest 5,000 commits into memories. Once is enough for all of a
    repository's worktrees. Running it again repairs the hooks, and keeps the folder mode and the
    agents already chosen.

    An agent that is registered with --agent gets memories through its hooks, and needs no folder
    files. For an agent without hooks, use --folders=local. Init names the agents that it finds
    installed, and registers only those that you ask for.

    On a terminal it offers, once, to import your past conversations, and to have a model learn from
    conversations, with what that costs. Nothing is billed unless you answer y to that question.

    A hooks folder that is tracked or shared (core.hooksPath) is never written to unasked. Git 2.54
    and later need nothing there; for an older git, init prints what to add.

    \b
    Examples:
      git mem init
      git mem init --agent claude
      git mem init --agent claude --global
      git mem init --folders=local
    """
    wanted = InitOptions(not no_history, folders, agents, project, user_wide, throwaway)
    workspace = begin(wanted)
    for line in set_up(workspace, wanted, lambda question: yes or _agrees(question)):
        click.echo(text.printable(line))
    workspace = workspace.with_settings(workspace.repo.settings())
    if not yes:
        offering.offer(workspace)
    suggestions = _suggestions(workspace)
    click.echo("\nTry next:")
    width = max(map(len, suggestions))
    for example, purpose in suggestions.items():
        click.echo(f"  {example:<{width}}  {purpose}")


def _suggestions(workspace: Workspace) -> dict[str, str]:
    found = {}
    query = first_search.find(View.of(workspace))
    if query:
        found[f'git mem search "{query}"'] = "search this project's history"
    found['git mem add "What I just learned"'] = "remember something on this branch"
    if not query:
        found['git mem search "learned"'] = "find it again"
    if workspace.settings.text("remote") in remotes.names(workspace.settings):
        found["git mem sync --pull-only"] = "get what teammates have shared, if anything"
    return found | _agent_suggestions(workspace)


def _agent_suggestions(workspace: Workspace) -> dict[str, str]:
    connected = registration.connected(workspace)
    suggestions = {}
    for name in registration.installed(workspace):
        if name not in connected:
            purpose = f"let {clients.named(name).title} remember; it is installed here"
            suggestions[f"git mem init --agent {name}"] = purpose
    if connected:
        return suggestions
    if not suggestions:
        suggestions["git mem init --agent claude"] = "let an agent remember (-h lists the others)"
    if workspace.settings.text("folders") == "off":
        suggestions |= _FOLDERS_SUGGESTION
    return suggestions


def _agrees(question: str) -> bool:
    """Only a person at a terminal is asked: a script or an agent would wait for ever."""
    return sys.stdin.isatty() and terminal.agrees(question)
