import click

from git_mem import rendering
from git_mem.api import find
from git_mem.cli import options, terminal
from git_mem.view import View


@click.command("show")
@click.argument("ids", nargs=-1, required=True, metavar="ID...")
@options.as_json
def command(ids: tuple[str, ...], as_json: bool) -> None:
    """Show memories in full, with their origin and earlier text.

    An id is 12 or '#12' for an observation, and S12 for a summary. A commit's id shows its memory.

    \b
    Example:
      git mem show 12 S3
    """
    view = View.open(all_projects=True)
    memories = find.read_in_full(view, ids)
    around = {memory.ref: find.conversation_of(view, memory) for memory in memories}
    if as_json:
        records = [memory.as_json_with_history() for memory in memories]
        for record, memory in zip(records, memories, strict=True):
            if around[memory.ref]:
                record["conversation"] = around[memory.ref]
        terminal.print_json(records)
    else:
        paint = terminal.painter(view.settings)
        details = []
        for memory in memories:
            rows = rendering.detail(memory, paint) + rendering.history(memory, paint)
            rows += rendering.conversation(memory, around[memory.ref])
            details.append("\n".join(rows))
        terminal.page(view.settings, ["\n\n".join(details)] if details else [])
