import click

from git_mem import text
from git_mem.api.maintain import index
from git_mem.cli import options, terminal
from git_mem.view import View


@click.command("index")
@click.option("--rebuild", is_flag=True, help="Embed every memory afresh.")
@options.as_json
def command(rebuild: bool, as_json: bool) -> None:
    """Bring the vectors up to date now, and wait for it.

    Downloads the embedding model if need be, embeds the store's new memories, and repairs a
    damaged index. The background worker does all of this by itself. It is safe to interrupt: the
    next run goes on from there.

    \b
    Example:
      git mem import notes.jsonl && git mem index
    """
    view = View.open(all_projects=True)
    with terminal.progress_bar("Embedding") as advance:
        health = index(view, rebuild=rebuild, advance=advance)
    semantic = view.settings.flag("semantic")
    if as_json:
        terminal.print_json(health.as_json() | {"semantic": semantic})
    elif semantic:
        click.echo(f"{text.count(health.embedded, 'memory')} embedded with {health.model}.")
    else:
        click.echo("Nothing was embedded, since mem.semantic is false.")
