from collections.abc import Iterator, Sequence
from itertools import groupby

import click

from git_mem import text
from git_mem.api.archive import archive
from git_mem.api.maintain import compact
from git_mem.cli import options, terminal
from git_mem.upkeep import gc
from git_mem.upkeep.gc import REASONS, Collectable
from git_mem.view import View
from git_mem.workspace import Workspace


@click.command("gc")
@click.option(
    "--only",
    "reasons",
    multiple=True,
    type=click.Choice(REASONS, case_sensitive=False),
    help="Only memories with this reason.",
)
@options.dry_run
@options.yes
@options.as_json
def command(reasons: tuple[str, ...], dry_run: bool, yes: bool, as_json: bool) -> None:
    """Archive stale, duplicate and abandoned memories, and compact the store.

    It lists them by reason, and asks first. Nothing is deleted: `git mem archive --undo` restores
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
        for row in _rows(found):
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


def _rows(found: Sequence[Collectable]) -> Iterator[str]:
    width = max((len(str(each.memory.ref)) for each in found), default=0)
    for reason, group in groupby(found, key=lambda each: each.reason):
        yield f"{reason}:"
        for each in group:
            title, detail = text.one_line(each.memory.title, 80), text.one_line(each.detail)
            yield f"  {each.memory.ref!s:<{width}}  {title}  ({detail})"
