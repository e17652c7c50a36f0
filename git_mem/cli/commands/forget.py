import shlex
from typing import Any

import click

from git_mem import rendering, text
from git_mem.api import find, forget, promote
from git_mem.cli import options, terminal
from git_mem.model import Filters, Memory
from git_mem.view import View

_MOST_LISTED = 40
_TEXT_MAY_STAY = 3  # 1 says that nothing was erased, and 2 is click's


@click.command("forget")
@click.argument("ids", nargs=-1, metavar="[ID...]")
@options.choice_options
@options.dry_run
@options.yes
@options.as_json
def command(ids: tuple[str, ...], dry_run: bool, yes: bool, as_json: bool, **given: Any) -> int:
    """Erase memories for good.

    Name them by id, or choose them with the filters of `git mem log`. Archived and superseded
    matches are erased too, and personal notes only with --global or --all-projects.

    Their text and its history leave the database, its journal and backups, the text index, the
    vectors and folder blocks. A tombstone keeps any import or sync from bringing them back.

    A turn takes with it the commit's memory that it stands for and, if it is named by id, its
    twins on other branches. Other memories that have some of the text are listed, and stay.

    Exits 3 if the memories are gone, but a file that it names could not be cleaned of their text.

    \b
    Examples:
      git mem forget --yes 12 13
      git mem forget --file secrets/ --since yesterday
    """
    view, chosen, is_clean = _chosen(ids, given, dry_run=dry_run)
    planned = forget.plan(view, chosen, by_id=bool(ids))
    memories = planned.erased
    amount = text.count(len(memories), "memory")
    holders = forget.remotes_holding(view, memories)
    if memories and not dry_run:
        if not yes:
            click.echo("\n".join(_preview(view, memories)), err=True)
            terminal.confirm(f"Erase {amount}? This cannot be undone.")
        is_clean = forget.carry_out(view, planned)
    if as_json:
        terminal.print_json([{"id": m.id, "ref": m.ref, "uid": m.uid} for m in memories])
    elif dry_run:
        rows = rendering.index(memories, projects=view.project is None)
        terminal.page(view.settings, [*rows, f"Would forget {amount}."])
    elif planned.parts:
        parts = ", ".join(memory.ref for memory in planned.parts)
        click.echo(f"Forgot {amount}, counting {parts} of the same turn.")
    else:
        click.echo(f"Forgot {amount}.")
    if planned.others:
        click.echo("\n".join(_others(planned)), err=True)
    for file in promote.files_holding(view, memories):
        click.echo(f"The text stays in {file} until you remove it there.", err=True)
    for address, name in holders:
        how = f"`git mem sync {shlex.quote(name)}`" if name else "`git mem sync` in its clone"
        notice = f"The text stays on {name or address} until you run {how}."
        click.echo(text.one_line(notice), err=True)
    return 0 if is_clean else _TEXT_MAY_STAY


def _chosen(
    ids: tuple[str, ...], given: dict[str, Any], *, dry_run: bool
) -> tuple[View, list[Memory], bool]:
    """With whether any earlier `forget`, which this one may be repeating, has been finished."""
    if ids and any(given.values()):
        raise click.UsageError("name the memories by ID or by filters, not both")
    if ids:
        view = View.open(all_projects=True)
        is_clean = dry_run or forget.finish(view)  # first, since its memories are gone
        return view, find.get(view, ids), is_clean
    lists = [value for value in given.values() if isinstance(value, tuple)]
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
    is_clean = dry_run or forget.finish(choice.view)
    return choice.view, forget.matching(choice.view, choice.filters), is_clean


def _preview(view: View, memories: list[Memory]) -> list[str]:
    rows = rendering.index(memories[:_MOST_LISTED], projects=view.project is None)
    if len(memories) > _MOST_LISTED:
        rows.append(f"and {len(memories) - _MOST_LISTED:,} more, which --dry-run lists")
    return rows


def _others(planned: forget.Forgetting) -> list[str]:
    rows = [f"Some of the text may stay in {text.count(len(planned.others), 'other memory')}:"]
    for memory, reason in planned.others[:_MOST_LISTED]:
        where = text.one_line(memory.project)
        rows.append(f"  {memory.ref} ({where}) {reason}: {rendering.title(memory)}")
    if len(planned.others) > _MOST_LISTED:
        rows.append(f"  and {', '.join(m.ref for m, _ in planned.others[_MOST_LISTED:])}")
    return [*rows, f"To erase that too, run `{planned.command}`."]
