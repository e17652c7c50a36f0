import sys

import click

from git_mem import rendering, text
from git_mem.api import maintain
from git_mem.cli import options, terminal
from git_mem.errors import InputError, MemError
from git_mem.learning import learn
from git_mem.learning.learn import Backlog, Learned
from git_mem.workspace import Workspace


@click.command("learn")
@click.option("--undo", is_flag=True, help="Take back the last run's changes.")
@options.dry_run
@options.yes
@options.as_json
def command(undo: bool, dry_run: bool, yes: bool, as_json: bool) -> None:
    """Have a model draw lessons from your conversations.

    It reads those that it has not read yet, in order, beside the lessons so far, and adds,
    confirms, corrects or drops lessons. Each cites its turns, and stays on this machine until you
    accept it in `git mem review`. Your own notes and pins are never changed.

    The model is mem.provider's, which may be your own Claude Code or Codex. It says what the run
    will cost and asks first; off a terminal, pass --yes. It is safe to interrupt, and stops at
    mem.dailyTokens: the next run goes on from there. With mem.learn set to true, the worker does
    this whenever a conversation ends or a branch lands.

    \b
    Examples:
      git mem learn --dry-run
      git -c mem.provider=claude mem learn
      git mem learn --undo
    """
    workspace = Workspace.open()
    if undo:
        _print(maintain.unlearn(workspace, dry_run=dry_run), as_json, undone=True, would=dry_run)
    elif dry_run:
        planned = learn.plan(workspace)
        if as_json:
            terminal.print_json(planned.as_json())
        else:
            click.echo(cost(workspace, planned))
    else:
        with terminal.progress_bar("Learning") as advance:
            learned = maintain.learn_now(
                workspace, lambda planned: _ask(workspace, planned, yes=yes), advance
            )
        _print(learned, as_json)
        if learned.problem:
            raise MemError(f"{learned.problem}. Nothing is lost; `git mem learn` goes on from here")


def cost(workspace: Workspace, planned: Backlog) -> str:
    if not planned.batches:
        return "There is no conversation left to learn from."
    said = (
        f"Reading {text.count(planned.conversations, 'conversation')} takes "
        f"{text.count(len(planned.batches), 'request')} and about {planned.tokens:,} tokens."
    )
    cap = workspace.settings.number("dailyTokens")
    if planned.tokens > cap:
        said += f" It will stop at the daily cap of {cap:,}, and can go on the next day."
    return said


def _ask(workspace: Workspace, planned: Backlog, *, yes: bool) -> None:
    click.echo(cost(workspace, planned), err=True)
    if yes or not planned.batches:
        return
    if not (sys.stdin and sys.stdin.isatty()):
        raise InputError("nothing was sent to the model; pass --yes to agree to that cost")
    provider = workspace.settings.word("provider")
    terminal.confirm(f"Send them to the {provider} provider?", otherwise="nothing was sent")


def _print(learned: Learned, as_json: bool, *, undone: bool = False, would: bool = False) -> None:
    if as_json:
        terminal.print_json(learned.as_json())
        return
    if undone:
        verb = "Would take" if would else "Took"
        click.echo(f"{verb} back {text.count(len(learned.changes), 'change')}.")
    for action, memory in learned.changes:
        click.echo(f"{action:<9}  {memory.ref}  {rendering.title(memory)}")
    if learned.refused:
        click.echo(f"Left out {text.count(learned.refused, 'change')} that no turn bore out.")
    if learned.tokens:
        click.echo(
            f"Spent {learned.tokens:,} tokens. `git mem review` goes through what is new, and "
            "`git mem learn --undo` takes it back."
        )
