"""The questions that `init` asks at its end."""

import sys

import click

from git_mem import clients, text
from git_mem.api import import_export
from git_mem.api.pin import run_by_agent
from git_mem.cli import terminal
from git_mem.learning import learn
from git_mem.setup import offers
from git_mem.view import View
from git_mem.workspace import Workspace


def offer(workspace: Workspace) -> None:
    """An agent's shell may have a terminal too, but its yes is not the user's."""
    streams = (sys.stdin, sys.stdout, sys.stderr)
    if all(stream and stream.isatty() for stream in streams) and not run_by_agent():
        _offer_import(workspace)
        _offer_learning(workspace)


def _offer_import(workspace: Workspace) -> None:
    number = offers.past_conversations(workspace)
    if not number:
        return
    click.echo(
        f"\nFound {text.count(number, 'past conversation')} with agents in this repository.\n"
        "Importing calls no model, and nothing leaves this machine."
    )
    if terminal.agrees("Import now?"):
        counts = import_export.import_transcripts(View.of(workspace), None, terminal.progress_bar)
        click.echo(f"Imported {text.count(counts.observations + counts.summaries, 'memory')}.")
    else:
        click.echo("`git mem import --from transcripts` does it later.")
    offers.note_import_answer(workspace)


def _offer_learning(workspace: Workspace) -> None:
    provider = offers.learner(workspace)
    if provider is None:
        return
    through = f"the {provider} provider, which is billed to your key"
    if provider in clients.NAMES:
        through = f"your own {clients.named(provider).title}, and is billed as that is"
    cap = workspace.settings.number("dailyTokens")
    said = [
        "\nA model can draw lessons from each conversation as it ends, so you say a thing once.",
        f"What you and the agent said is sent through {through}.",
        "It takes a few thousand tokens a conversation, and more as the lessons grow.",
        f"It stops at {cap:,} tokens a day.",
    ]
    planned = learn.plan(workspace)
    if planned.batches:
        so_far = text.count(planned.conversations, "conversation")
        said.append(f"The {so_far} so far would take about {planned.tokens:,} tokens.")
    if workspace.settings.get("mem.provider") is None:
        said.append("The same model would answer `corpus ask` and `report --polish`.")
    click.echo("\n".join(said))
    agreed = terminal.agrees("Learn from this repository's conversations?")
    offers.note_learning_answer(workspace, provider, agreed=agreed)
    if agreed:
        click.echo("Lessons will wait in `git mem review`. `git config mem.learn false` stops it.")
    else:
        click.echo("Nothing will be sent. `git mem help learn` says how to begin later.")
