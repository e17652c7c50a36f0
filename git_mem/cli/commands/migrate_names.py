import os
from collections.abc import Sequence

import click

from git_mem import after_change, text
from git_mem.cli import options, terminal
from git_mem.errors import NotFoundError
from git_mem.store import database
from git_mem.store.database import Store
from git_mem.store.renaming import SKIP, RenameStep
from git_mem.upkeep import rename_projects
from git_mem.view import View
from git_mem.workspace import Workspace


@click.command("migrate-names")
@click.argument("old", required=False)
@click.argument("new", required=False)
@options.dry_run
@options.yes
@click.option("--undo", is_flag=True, help="Reverse the last migration.")
@click.option("--store", "home", metavar="PATH", help="Work on the store in this folder.")
@options.as_json
def command(
    old: str | None,
    new: str | None,
    dry_run: bool,
    yes: bool,
    undo: bool,
    home: str | None,
    as_json: bool,
) -> None:
    """Reunite a project that is split over several spellings.

    Without arguments, every project gets its normal name, and those that then share one are
    merged, unless they are different repositories. With OLD and NEW, one project is renamed, or
    merged into another. No memory changes: old names become aliases. Also called migrate-wings.

    \b
    Examples:
      git mem migrate-names --dry-run
      git mem migrate-names webshop shop
      git mem migrate-names --undo
    """
    if old is not None and (new is None or undo):
        raise click.UsageError("give both OLD and NEW, or --undo alone, or no names")
    store, workspace = _open(home)
    steps = rename_projects.last_applied(store) if undo else rename_projects.plan(store, old, new)
    changes = text.count(sum(step.action != SKIP for step in steps), "project")
    is_needed = any(step.action != SKIP for step in steps)
    # Beside JSON, the plan is shown only to someone who is about to be asked.
    if not as_json or (is_needed and not (yes or dry_run)):
        for row in _rows(steps):
            click.echo(row, err=as_json)
    if is_applied := is_needed and not dry_run:
        if not yes:
            terminal.confirm(f"{'Undo this for' if undo else 'Migrate'} {changes}?")
        (rename_projects.undo if undo else rename_projects.apply)(store, steps)
        if workspace:
            after_change.after_change(Workspace.open())
    if as_json:
        terminal.print_json({"applied": is_applied, "undo": undo, "steps": list(map(vars, steps))})
    elif not is_needed:
        click.echo("There is nothing to migrate.")
    elif dry_run:
        click.echo(f"Would {'restore' if undo else 'migrate'} {changes}.")
    else:
        click.echo(f"Restored {changes}." if undo else f"Migrated {changes}; --undo reverses it.")


def _open(home: str | None) -> tuple[Store, Workspace | None]:
    if home is None:
        view = View.unreconciled()
        return view.store, view.workspace
    folder = os.path.abspath(os.path.expanduser(home))
    if os.path.basename(folder) == database.NAME:
        folder = os.path.dirname(folder)
    if not os.path.isfile(os.path.join(folder, database.NAME)):
        raise NotFoundError(f"{home} is not a store; name the folder that holds {database.NAME}")
    return Store(folder), None


def _rows(steps: Sequence[RenameStep]) -> list[str]:
    moves = [text.one_line(" → ".join(filter(None, (step.old, step.new)))) for step in steps]
    width = max(map(len, moves), default=0)
    return [
        f"{step.action.upper():<6}  {move:<{width}}  {text.count(step.observations, 'observation')}"
        f", {text.count(step.summaries, 'summary')}"
        + (f"  ({text.one_line(step.note)})" if step.note else "")
        for step, move in zip(steps, moves, strict=True)
    ]
