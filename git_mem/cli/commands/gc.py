from collections.abc import Iterator, Sequence
from itertools import groupby

import click

from git_mem import dates, text
from git_mem.api.archive import archive
from git_mem.api.maintain import compact
from git_mem.cli import options, terminal
from git_mem.context.kinds import is_commit
from git_mem.upkeep import gc
from git_mem.upkeep.gc import REASONS, Collectable
from git_mem.view import View
from git_mem.workspace import Workspace

_MOST_COMMITS_LISTED = 5


@click.command("gc")
@click.option(
    "--only",
    "reasons",
    multiple=True,
    type=click.Choice(REASONS, case_sensitive=False),
    help="Only memories with this reason.",
)
@click.option("-v", "--verbose", is_flag=True, help="List every memory, commits' too.")
@options.dry_run
@options.yes
@options.as_json
def command(
    reasons: tuple[str, ...], verbose: bool, dry_run: bool, yes: bool, as_json: bool
) -> None:
    """Archive stale, duplicate and abandoned memories.

    It lists them by reason, asks first, and compacts the store. Where many commits have one reason,
    they are counted and not listed. Nothing is deleted: `git mem archive --undo` restores
    any of them.

    \b
    Examples:
      git mem gc --dry-run
      git mem gc --only duplicate --yes
    """
    workspace = Workspace.open()
    found = [each for each in gc.find(workspace) if each.reason in (reasons or REASONS)]
    amount = text.count(len(found), "memory")
    if not as_json or not (yes or dry_run):
        for row in _rows(found, verbose=verbose):
            click.echo(row, err=as_json)
    outcome = f"Would archive {amount}." if found else "Nothing to archive."
    if found and not (dry_run or yes):
        terminal.confirm(f"Archive {amount}?")
    # First, because it is what a full disk stops, and a failure must leave nothing archived.
    sizes = None if dry_run else compact(workspace)
    if found and not dry_run:
        archived = archive(View.of(workspace), [each.memory.ref for each in found])
        found = [Collectable(m, f.reason, f.detail) for m, f in zip(archived, found, strict=True)]
        gc.note_archived(workspace, found)
        outcome = f"Archived {amount}; `git mem archive --undo ID` restores one."
    if sizes:
        before, after = sizes
        outcome += f"\nCompacted the store from {before / 1e6:.1f} MB to {after / 1e6:.1f} MB."
    if as_json:
        terminal.print_json([each.as_json() for each in found])
    else:
        click.echo(outcome)


def _rows(found: Sequence[Collectable], *, verbose: bool) -> Iterator[str]:
    width = max((len(each.memory.ref) for each in found), default=0)
    for reason, group in groupby(found, key=lambda each: each.reason):
        yield f"{reason}:"
        listed = list(group)
        commits = [each for each in listed if is_commit(each.memory)]
        is_counted = len(commits) > _MOST_COMMITS_LISTED and not verbose
        if is_counted:
            listed = [each for each in listed if not is_commit(each.memory)]
        for each in listed:
            title, detail = text.one_line(each.memory.title, 80), text.one_line(each.detail)
            yield f"  {each.memory.ref.ljust(width)}  {title}  ({detail})"
        if is_counted:
            yield f"  {_about_commits(commits)}; --verbose lists them"


def _about_commits(commits: Sequence[Collectable]) -> str:
    days = sorted(f"{dates.local(each.memory.created_at):%Y-%m-%d}" for each in commits)
    when = f"on {days[0]}" if days[0] == days[-1] else f"from {days[0]} to {days[-1]}"
    return f"{text.count(len(commits), 'commit')} made {when}"
