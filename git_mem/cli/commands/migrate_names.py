import click

from git_mem import text
from git_mem.api.migrate_names import NameMigration, plan
from git_mem.cli import options, terminal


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
    migration = plan(old, new, undo=undo, home=home)
    amount = text.count(migration.changes, "project")
    is_applied = migration.changes > 0 and not dry_run
    will_ask = is_applied and not yes
    # Beside JSON, the plan is shown only to someone who is about to be asked.
    if will_ask or not as_json:
        for row in _rows(migration):
            click.echo(row, err=as_json)
    if will_ask:
        terminal.confirm(f"Undo this for {amount}?" if undo else f"Migrate {amount}?")
    if is_applied:
        migration.apply()
    if as_json:
        steps = [step.as_json() for step in migration.steps]
        terminal.print_json({"applied": is_applied, "undo": undo, "steps": steps})
    elif not migration.changes:
        click.echo("There is nothing to migrate.")
    elif dry_run:
        click.echo(f"Would restore {amount}." if undo else f"Would migrate {amount}.")
    else:
        click.echo(f"Restored {amount}." if undo else f"Migrated {amount}; --undo reverses it.")


def _rows(migration: NameMigration) -> list[str]:
    moves = []
    for step in migration.steps:
        moves.append(text.one_line(f"{step.old} → {step.new}" if step.new else step.old))
    width = max(map(len, moves), default=0)
    rows = []
    for step, move in zip(migration.steps, moves, strict=True):
        observations = text.count(step.observations, "observation")
        summaries = text.count(step.summaries, "summary")
        row = f"{step.action.upper():<6}  {move:<{width}}  {observations}, {summaries}"
        if step.note:
            row += f"  ({text.one_line(step.note)})"
        rows.append(row)
    return rows
