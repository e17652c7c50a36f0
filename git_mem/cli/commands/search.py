import io
import re
import sys
from collections.abc import Iterator

import click

from git_mem import logbook, streams, text
from git_mem.api.find import MODES, find
from git_mem.cli import options, terminal
from git_mem.errors import InputError
from git_mem.frozen import replace
from git_mem.search.engine import Results


class _Search(click.Command):
    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        """No option has a space in its name, so `"--force is ignored"` is a query."""
        queries = [f" {arg}" if re.match(r"--[^=\s]*\s", arg) else arg for arg in args]
        return super().parse_args(ctx, queries)


@click.command("search", cls=_Search)
@click.argument("words", nargs=-1, metavar="QUERY")
@click.option(
    "--mode",
    type=click.Choice(MODES, case_sensitive=False),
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

    Ask a plain question, or paste a name, an error or an id. A "quoted phrase" must occur as
    written. Upper-case AND, OR and NOT are operators, unless they occur like that in a memory. Put
    -- before a query that starts with a hyphen.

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
        results = find(choice.view, query, choice.filters, mode=mode, limit=limit)
        if results.note and results.note not in told:
            logbook.say(results.note)
            told.add(results.note)
        memories = results.memories[::-1] if reverse else results.memories
        if as_json or batch:
            terminal.print_memories(choice.view, memories, as_json=True)
        else:
            _print(choice, query, replace(results, memories=memories))
        sys.stdout.flush()


def _print(choice: options.Choice, query: str, results: Results) -> None:
    view = choice.view
    if not results.memories:
        wider = "" if view.scope.unmerged else ", or --all for unmerged branches"
        logbook.say(f"no memory matches; try other words or fewer filters{wider}")
    elif terminal.is_watched():
        from git_mem.cli import hits

        paint = terminal.painter(view.settings)
        rows = hits.rows(results.memories, results.repeats, query, paint, projects=not view.project)
        terminal.page(view.settings, rows)
    else:
        terminal.print_memories(view, results.memories, as_json=False)


def _standard_input() -> Iterator[str]:
    """A line at a time, so that a program can wait for each answer before it asks again."""
    stream = io.BufferedReader(io.FileIO(sys.stdin.fileno(), closefd=False))
    try:
        decoded = io.TextIOWrapper(stream, text.encoding(stream.peek()), newline="\n")
        for number, line in enumerate(streams.lines(decoded), 1):
            if line is None:
                raise InputError(f"standard input, line {number}: {streams.LIMIT}")
            yield line.lstrip(text.BYTE_ORDER_MARK)
    except UnicodeDecodeError:
        raise InputError("standard input is not UTF-8 text; save it as UTF-8") from None
