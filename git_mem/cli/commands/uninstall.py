import click

from git_mem import text
from git_mem.git.repository import Repository
from git_mem.setup.uninstall import uninstall


@click.command("uninstall")
def command() -> None:
    """Take git mem out of this repository.

    Removes its hooks, folder blocks and agent registrations, and puts back every file that init
    moved or changed, byte for byte. The memories stay in the store, and a few ids stay in git's
    configuration so that `git mem init` finds them again. To erase memories, use `git mem forget`.
    If it has to stop, it says what it has removed and what is left, and a second run finishes.

    \b
    Example:
      git mem uninstall
    """
    for line in uninstall(Repository.discover()):
        click.echo(text.printable(line))
