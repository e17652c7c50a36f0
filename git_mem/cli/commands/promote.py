import click

from git_mem import logbook, text
from git_mem.api.promote import promote
from git_mem.cli import options, terminal
from git_mem.view import View


@click.command("promote")
@click.argument("memory_id", metavar="ID")
@click.option("-f", "--file", metavar="PATH", help="The file to write it into.")
@click.option("--allow", is_flag=True, help="Write it even if it seems to hold a credential.")
@options.dry_run
@options.as_json
def command(memory_id: str, file: str | None, allow: bool, dry_run: bool, as_json: bool) -> None:
    """Write a lesson into AGENTS.md, for you to commit.

    There it serves teammates who have no git mem. If the project has no AGENTS.md but has another
    instruction file, such as CLAUDE.md, that one is used. An agent whose client loads the file is
    not told the lesson a second time.

    \b
    Examples:
      git mem promote 12
      git mem promote 12 --file api/AGENTS.md
    """
    done = promote(View.open(), memory_id, file, dry_run=dry_run, allow=allow)
    ref, path = done.memory.ref, text.one_line(done.path)
    if as_json:
        terminal.print_json(done.as_json())
    elif not done.rows:
        click.echo(f"{path} holds {ref} already.")
    elif dry_run:
        click.echo("\n".join([f"Would add {ref} to {path}:", "", *done.rows]))
    else:
        click.echo("\n".join([f"Added {ref} to {path}, for you to commit:", "", *done.rows]))
    for warning in done.warnings:
        logbook.say(warning)
