import click

from git_mem.api.import_export import export
from git_mem.cli import terminal


@click.command("export")
@click.option("--project", metavar="NAME", help="Export this project instead of the current one.")
@click.option("--all-projects", is_flag=True, help="Export the whole store.")
def command(project: str | None, all_projects: bool) -> None:
    """Write memories to standard output as JSON Lines.

    Everything goes, unmerged branches and archived memories too, with what `git mem import` needs
    to put it all back. From a damaged store it writes what can be read or is in a backup, and
    exits 1.

    \b
    Example:
      git mem export --all-projects > memories.jsonl
    """
    for record in export(project, all_projects=all_projects):
        terminal.print_json(record)
