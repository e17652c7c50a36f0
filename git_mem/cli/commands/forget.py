from typing import Any

import click

from git_mem import rendering, text
from git_mem.api import find
from git_mem.api.forget import forget, matching
from git_mem.cli import options, terminal
from git_mem.model import Filters, Memory
from git_mem.view import View

_MOST_LISTED = 40


@click.command("forget")
@click.argument("ids", nargs=-1, metavar="[ID...]")
@options.choice_options
@options.dry_run
@options.yes
@options.as_json
def command(ids: tuple[str, ...], dry_run: bool, yes: bool, as_json: bool, **given: Any) -> None:
    """Erase memories for good.

    Name them by id, or choose them with the filters of `git mem log`. Archived and superseded
    matches are erased too, and personal notes only with --global or --all-projects.

    Their text and its history leave the database, its journal and backups, the text index and the
    vectors. A tombstone keeps any import or sync from bringing them back.

    \b
    Examples:
      git mem forget --yes 12 13
      git mem forget --file secrets/ --since yesterday
    """
    view, memories = _chosen(ids, given)
    amount = text.count(len(memories), "memory")
    if memories and not dry_run:
        if not yes:
            click.echo("\n".join(_preview(view, memories)), err=True)
            terminal.confirm(f"Erase {amount}? This cannot be undone.")
        forget(view, [memory.ref for memory in memories])
    if as_json:
        terminal.print_json([{"id": m.id, "ref": m.ref, "uid": m.uid} for m in memories])
    elif dry_run:
        rows = rendering.index(memories, projects=view.project is None)
        terminal.page(view.settings, [*rows, f"Would forget {amount}."])
    else:
        click.echo(f"Forgot {amount}.")


def _chosen(ids: tuple[str, ...], given: dict[str, Any]) -> tuple[View, list[Memory]]:
    if ids and any(given.values()):
        raise click.UsageError("name the memories by ID or by filters, not both")
    if ids:
        view = View.open(all_projects=True)
        return view, find.get(view, ids)
    lists = [given[name] for name in ("types", "concepts", "files", "sources", "authors")]
    for values in (*lists, [given["project"]]):
        if any(value is not None and not value.strip(", ") for value in values):
            raise click.UsageError("a filter is empty, and so would match everything")
    names_a_project = given["project"] or given["personal"]
    choice = options.take_choice(given)
    # --all and --all-projects only widen a choice.
    if choice.filters == Filters() and not names_a_project:
        raise click.UsageError(
            "name the memories by ID, or with a filter such as --file or --since"
        )
    return choice.view, matching(choice.view, choice.filters)


def _preview(view: View, memories: list[Memory]) -> list[str]:
    rows = rendering.index(memories[:_MOST_LISTED], projects=view.project is None)
    if len(memories) > _MOST_LISTED:
        rows.append(f"and {len(memories) - _MOST_LISTED:,} more, which --dry-run lists")
    return rows
