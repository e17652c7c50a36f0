import sys
from collections.abc import Sequence
from functools import partial

import click

from git_mem import rendering, text
from git_mem.api import values
from git_mem.cli import options, terminal
from git_mem.context.kinds import is_commit
from git_mem.errors import InputError
from git_mem.frozen import replace
from git_mem.model import Memory
from git_mem.sync import overshared, rule, session
from git_mem.sync.audience import Wishes
from git_mem.sync.result import HeldBack, Staying, SyncCounts, SyncResult
from git_mem.sync.send import Outgoing
from git_mem.workspace import Workspace

_MOST_PREVIEWED = 40
_MOST_COMMITS_LISTED = 5
_MOST_BRANCHES_NAMED = 10


@click.command("sync")
@click.argument("remote", required=False)
@options.dry_run
@click.option("--branch", is_flag=True, help="Also share the memories of this pushed branch.")
@click.option("--pull-only", is_flag=True, help="Receive, and send nothing.")
@click.option(
    "--rewrite", is_flag=True, help="Also take off your refs what would not be sent today."
)
@click.option(
    "--allow", multiple=True, metavar="ID", help="Send this memory although it stays. Repeatable."
)
@click.option("--forward", is_flag=True, help="Also send what came from other remotes.")
@options.yes
@options.as_json
def command(
    remote: str | None, allow: tuple[str, ...], yes: bool, as_json: bool, **flags: bool
) -> None:
    """Exchange memories with a git remote.

    REMOTE is mem.remote, else origin. Notes and commits go once the remote's trunk holds their
    work. So does an agent's turn that made a commit: its title, closing message and committed
    files. Prompts, talk, summaries and local memories stay, and --dry-run says what does and why.
    Memories travel in refs/git-mem/, and no branch or file changes.

    A branch's memories stay until it lands. With --branch, those of the current one go as soon as
    their work is pushed. Teammates see them on that branch alone, and adopt them when it lands.

    The first push to a remote needs a yes. Off a terminal, that is --yes.

    A memory with a string that looks like a credential is held back and named. It goes only with
    --allow and its id; --yes does not send it.

    What you have forgotten is taken off your own refs.

    \b
    Examples:
      git mem sync --dry-run
      git mem sync
      git mem sync --branch
      git mem sync --allow 12
      git mem sync --pull-only upstream
    """
    attended = bool(sys.stdin) and sys.stdin.isatty()
    wishes = Wishes(allow=values.refs(allow), attended=attended, **flags)
    if wishes.pull_only and wishes.rewrite:
        raise click.UsageError("--rewrite pushes; leave out --pull-only")
    if wishes.pull_only and (allow or wishes.forward or wishes.branch):
        option = "--allow" if allow else "--forward" if wishes.forward else "--branch"
        raise click.UsageError(f"{option} sends memories; leave out --pull-only")
    ask = partial(_ask, yes=yes, attended=attended, aside=as_json)
    report = session.sync(Workspace.open(), remote, wishes, ask)
    if as_json:
        terminal.print_json(report.as_json())
    else:
        click.echo("\n".join(_describe(report, pull_only=wishes.pull_only)))


def _ask(remote: str, outgoing: Outgoing, *, yes: bool, attended: bool, aside: bool) -> None:
    amounts = _amounts(outgoing.tally, outgoing.memories)
    rows = [f"This is the first push to {remote}. Leaving this machine: {amounts}."]
    rows += _listed(outgoing.memories, _MOST_PREVIEWED)
    rows.append(f"Whoever can read {remote} can read them.")
    click.echo(text.printable("\n".join(rows)), err=aside)
    if not (yes or attended):
        raise InputError(f"nothing was sent; the first push to {remote} needs a yes, so pass --yes")
    if not yes:
        terminal.confirm("Send them?", otherwise="nothing was sent")


def _describe(report: SyncResult, *, pull_only: bool) -> list[str]:
    remote, would = text.one_line(report.remote), report.dry_run
    rows = [f"{'Would receive' if would else 'Received'} {report.received} from {remote}."]
    rows += _arrivals(report)
    if not pull_only:
        sent = _amounts(report.sent, report.outgoing)
        rows.append(f"{'Would send' if would else 'Sent'} {sent} to {remote}.")
        rows += _listed(report.outgoing) if would else []
    rows += _waiting(report)
    rows += _left_behind(report)
    rows += _staying(report)
    rows += _overshared(report)
    if report.held_back:
        rows += _held_back(report.held_back)
    if report.other_projects:
        amount = text.count(len(report.other_projects), "ref")
        rows.append(f"Passed over {amount} on {remote} that other projects wrote.")
    for ref in report.rewritten:
        rows.append(
            f"{'Would rewrite' if would else 'Rewrote'} {ref}, which keeps no earlier text."
        )
    for ref in report.still_holding:
        rows.append(f"{ref} still holds forgotten text, which only its writer can take off.")
    return rows


def _arrivals(report: SyncResult) -> list[str]:
    rows = []
    for change in report.adoptions:
        verb = "adopt" if change.adopted else "withdraw"
        done = f"Would {verb}" if report.dry_run else "Adopted" if change.adopted else "Withdrew"
        amount = text.count(len(change.refs), "memory")
        rows.append(text.printable(f"{done} {amount} from {change.line} ({change.why})."))
    if report.pins:
        amount = text.count(len(report.pins), "pin")
        rows.append(f"{amount} {'would arrive' if report.dry_run else 'arrived'} from teammates:")
        rows += _listed(report.pins, _MOST_PREVIEWED)
        rows.append("Your agents get a teammate's pin only as reference data.")
        if not report.dry_run:  # whose ids are given up again
            rows[-1] += " `git mem pin ID` makes it your own rule."
    return rows


def _waiting(report: SyncResult) -> list[str]:
    remote = text.one_line(report.remote)
    waiting = [each.memory for each in report.staying if each.reason in rule.WAITING]
    on_branches = sum(map(rule.is_unlanded, waiting))
    rows = []
    for number, until in (
        (len(waiting) - on_branches, f"on the trunk of {remote}"),
        (on_branches, f"committed, and its branch is pushed to {remote}"),
    ):
        if number:
            rows.append(f"Holding back {text.count(number, 'memory')} until the work is {until}.")
    return rows


def _left_behind(report: SyncResult) -> list[str]:
    if not report.left_behind:
        return []
    amounts = []
    for each in report.left_behind:
        amounts.append(
            f"{text.count(len(each.memories), 'memory')} on {text.one_line(each.branch)}"
        )
    return [
        f"Not shared, though the branch is pushed: {text.some_of(amounts, _MOST_BRANCHES_NAMED)}.",
        "`git mem sync --branch` shares the current branch's.",
    ]


def _staying(report: SyncResult) -> list[str]:
    if report.dry_run and report.staying:
        heading = f"Would keep {text.count(len(report.staying), 'memory')} here:"
        rows = [heading, *_by_reason(report.staying)]
        if any(each.reason not in rule.FIRM for each in report.staying):
            rows.append("`git mem sync --allow ID` sends a turn, a summary or a received memory.")
        return rows
    kept = [each for each in report.staying if each.reason not in (*rule.WAITING, rule.LOCAL)]
    told = {memory.line_id for each in report.left_behind for memory in each.memories}
    kept = [each for each in kept if each.memory.line_id not in told]
    if not kept:
        return []
    return [f"Kept {text.count(len(kept), 'memory')} here; `git mem sync --dry-run` says why."]


def _overshared(report: SyncResult) -> list[str]:
    if not report.overshared:
        return []
    amount, remote = text.count(len(report.overshared), "memory"), text.one_line(report.remote)
    if report.is_mended:
        verb = "Would take" if report.dry_run else "Took"
        heading = f"{verb} {amount} off {remote}, in whole or in part. Nothing is erased here."
        return [heading, *_by_reason(report.overshared)]
    return [
        f"Your refs on {remote} hold {amount} that would now stay here, in whole or in part:",
        *_by_reason(report.overshared, _MOST_PREVIEWED),
        "`git mem sync --rewrite` takes them off, and erases nothing here. With --dry-run, it "
        "lists them again.",
    ]


def _by_reason(staying: Sequence[Staying], most: int | None = None) -> list[str]:
    groups: dict[rule.Reason, list[Memory]] = {}
    for each in staying:
        groups.setdefault(each.reason, []).append(each.memory)
    rows = []
    for reason, memories in groups.items():
        rows.append(f"  {len(memories):,} because {reason.text}")
        # A title may hold the credential, and this output may go to a log or to an agent.
        if reason == overshared.CREDENTIAL:
            rows.append(f"    {', '.join(memory.ref for memory in memories)}")
        else:
            rows += [f"  {row}" for row in _listed(memories, most)]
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
        rows.append(f"  and {more:,} more, which --dry-run lists")
    return rows


def _amounts(tally: SyncCounts, memories: Sequence[Memory]) -> str:
    commits = sum(map(is_commit, memories))
    if not commits:
        return str(tally)
    others = replace(tally, memories=tally.memories - commits)
    amount = text.count(commits, "commit")
    return f"{others}, {amount}" if others else amount
