import click

from git_mem.api.import_export import export
from git_mem.cli import terminal
from git_mem.view import View


@click.command("export")
@click.option("--project", metavar="NAME", help="Export this project instead of the current one.")
@click.option("--all-projects", is_flag=True, help="Export the whole store.")
@click.option("--all", "--json", is_flag=True, hidden=True, expose_value=False)
def command(project: str | None, all_projects: bool) -> None:
    """Write memories to standard output as JSON Lines.

    Everything goes, unmerged branches and archived memories too, with the lines and adoptions that
    `git mem import` needs to put it all back.

    \b
    Example:
      git mem export --all-projects > memories.jsonl
    """
    view = View.open(project=project, all_projects=all_projects)
    for record in export(view):
        terminal.print_json(record)
