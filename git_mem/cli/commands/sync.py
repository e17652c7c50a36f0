import sys
from collections.abc import Sequence
from functools import partial

import click

from git_mem import rendering, text
from git_mem.cli import options, terminal
from git_mem.context.kinds import is_commit
from git_mem.frozen import replace
from git_mem.model import Memory, Ref
from git_mem.sync import session
from git_mem.sync.result import HeldBack, SyncCounts, SyncResult
from git_mem.sync.send import Outgoing
from git_mem.workspace import Workspace

_MOST_PREVIEWED = 40
_MOST_COMMITS_LISTED = 5


@click.command("sync")
@click.argument("remote", required=False)
@options.dry_run
@click.option("--pull-only", is_flag=True, help="Receive, and send nothing.")
@click.option("--rewrite", is_flag=True, help="Also drop forgotten text from your ref's history.")
@click.option(
    "--allow",
    multiple=True,
    metavar="ID",
    help="Send this memory although it seems to hold a credential. Repeatable.",
)
@options.yes
@options.as_json
def command(
    remote: str | None,
    dry_run: bool,
    pull_only: bool,
    rewrite: bool,
    allow: tuple[str, ...],
    yes: bool,
    as_json: bool,
) -> None:
    """Exchange memories with a git remote.

    REMOTE is mem.remote, else origin. The project's trunk memories go, and adopted ones whose
    merge the remote's trunk holds; prompts and memories added with --local never do. They travel
    in refs/git-mem/, and no branch or file changes.

    A memory with a string that looks like a credential is held back and named. It goes only with
    --allow and its id; --yes does not send it.

    A pushed memory stays in your ref's history, even once it is forgotten, until --rewrite.

    \b
    Examples:
      git mem sync --dry-run
      git mem sync
      git mem sync --allow 12
      git mem sync --pull-only upstream
    """
    if pull_only and rewrite:
        raise click.UsageError("--rewrite pushes; leave out --pull-only")
    if pull_only and allow:
        raise click.UsageError("--allow sends a memory; leave out --pull-only")
    attended = bool(sys.stdin) and sys.stdin.isatty()
    report = session.sync(
        Workspace.open(),
        remote,
        dry_run=dry_run,
        pull_only=pull_only,
        rewrite=rewrite,
        allow=[Ref.parse(each) for given in allow for each in given.split(",")],
        attended=attended,
        before_first_push=partial(_preview, ask=attended and not yes, aside=as_json),
    )
    if as_json:
        terminal.print_json(report.as_json())
    else:
        click.echo("\n".join(_describe(report, pull_only=pull_only)))


def _preview(remote: str, outgoing: Outgoing, *, ask: bool, aside: bool) -> None:
    amounts = _amounts(outgoing.tally, outgoing.memories)
    rows = [f"This is the first push to {remote}. Leaving this machine: {amounts}."]
    rows += _listed(outgoing.memories, _MOST_PREVIEWED)
    rows.append(f"Whoever can read {remote} can read them, and they stay in your ref's history.")
    click.echo(text.printable("\n".join(rows)), err=aside)
    if ask:
        terminal.confirm("Send them?", otherwise="nothing was sent")


def _describe(report: SyncResult, *, pull_only: bool) -> list[str]:
    remote, would = text.one_line(report.remote), report.dry_run
    rows = [f"{'Would receive' if would else 'Received'} {report.received} from {remote}."]
    if not pull_only:
        sent = _amounts(report.sent, report.outgoing)
        rows.append(f"{'Would send' if would else 'Sent'} {sent} to {remote}.")
        rows += _listed(report.outgoing) if would else []
    if report.waiting:
        amount = text.count(report.waiting, "memory")
        rows.append(f"Holding back {amount} until the work is on the trunk of {remote}.")
    if report.held_back:
        rows += _held_back(report.held_back)
    if report.other_projects:
        amount = text.count(len(report.other_projects), "ref")
        rows.append(f"Passed over {amount} on {remote} that other projects wrote.")
    for ref in report.rewritten:
        rows.append(f"{'Would rewrite' if would else 'Rewrote'} {ref} without forgotten text.")
    for ref in report.still_holding:
        rows.append(f"{ref} still holds forgotten text; its writer can run `sync --rewrite`.")
    return rows


def _held_back(memories: Sequence[HeldBack]) -> list[str]:
    rows = [f"Holding back {text.count(len(memories), 'memory')} that may hold a credential:"]
    for held in memories:
        place = text.one_line(f"{held.field}: {held.start}…")
        rows.append(f"  {held.ref}  {text.one_line(held.title, 70)}  ({place})")
    rows.append(
        "Read one with `git mem show ID`. Then `git mem edit ID` corrects it, "
        "`git mem forget ID` erases it, or `git mem sync --allow ID` sends it."
    )
    return rows


def _listed(memories: Sequence[Memory], most: int | None = None) -> list[str]:
    """Many commits are only counted: whoever can read the remote has their messages already."""
    if sum(map(is_commit, memories)) > _MOST_COMMITS_LISTED:
        memories = [memory for memory in memories if not is_commit(memory)]
    shown = memories[-most:] if most else memories
    rows = [f"  {row}" for row in rendering.index(shown)]
    more = len(memories) - len(shown)
    if more:
        rows.append(f"  and {more:,} more, which `git mem sync --dry-run` lists")
    return rows


def _amounts(tally: SyncCounts, memories: Sequence[Memory]) -> str:
    commits = sum(map(is_commit, memories))
    if not commits:
        return str(tally)
    others = replace(tally, memories=tally.memories - commits)
    amount = text.count(commits, "commit")
    return f"{others}, {amount}" if others else amount
