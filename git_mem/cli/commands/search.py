import io
import re
import sys
from collections.abc import Iterator

import click

from git_mem import logbook, text
from git_mem.cli import options, terminal
from git_mem.search import engine


class _Search(click.Command):
    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        """No option has a space in its name, so `"--force is ignored"` is a query."""
        queries = [f" {arg}" if re.match(r"--[^=\s]*\s", arg) else arg for arg in args]
        return super().parse_args(ctx, queries)


@click.command("search", cls=_Search)
@click.argument("words", nargs=-1, metavar="QUERY")
@click.option(
    "--mode",
    type=click.Choice(engine.MODES, case_sensitive=False),
    default="hybrid",
    help="By keyword, by meaning, or by both. Default: hybrid.",
)
@click.option(
    "--stdin", "batch", is_flag=True, help="Read a query a line, and print a JSON array a line."
)
@options.paging
@options.choosing
@options.as_json
def command(
    choice: options.Choice,
    words: tuple[str, ...],
    mode: str,
    batch: bool,
    limit: int,
    reverse: bool,
    as_json: bool,
) -> None:
    """Find memories by keyword and by meaning, best first.

    Ask a plain question, or paste a name or an error. A "quoted phrase" must occur as written.
    Upper-case AND, OR and NOT are operators, unless they occur like that in a memory. Put --
    before a query that starts with a hyphen.

    Each row ends with the tokens that it costs to read with `git mem show`.

    \b
    Example:
      git mem search "why do sessions expire early?"
      git mem search 'retry NOT backoff' --type bugfix --file src/net
    """
    if batch == bool(words):
        raise click.UsageError("give either a query or --stdin")
    told = set()
    for query in _standard_input() if batch else [" ".join(words)]:
        results = engine.search(choice.view, query, choice.filters, mode=mode, limit=limit)
        if results.note and results.note not in told:
            logbook.say(results.note)
            told.add(results.note)
        memories = results.memories[::-1] if reverse else results.memories
        terminal.print_memories(choice.view, memories, as_json=as_json or batch)
        sys.stdout.flush()


def _standard_input() -> Iterator[str]:
    """A line at a time, so that a program can wait for each answer before it asks again."""
    for number, line in enumerate(sys.stdin.buffer, 1):
        if b"\0" in line:  # UTF-16, which cannot be cut into lines as bytes
            yield from io.StringIO(text.decode(line + sys.stdin.buffer.read(), "standard input"))
        else:
            yield text.decode(line, f"query {number} on standard input")
