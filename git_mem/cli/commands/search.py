import io
import re
import sys
from collections.abc import Iterator

import click

from git_mem import logbook, rendering, streams, text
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

    Each row has the tokens that it costs to read with `git mem show`. A few memories that have
    none of the main words may be listed for being near in meaning, and are marked as neighbours.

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
        for note in results.notes:
            if note not in told:
                logbook.say(note)
                told.add(note)
        if reverse:
            results = replace(results, memories=results.memories[::-1])
        if as_json or batch:
            terminal.print_json(results.records())
        else:
            _print(choice, query, results)
        sys.stdout.flush()


def _print(choice: options.Choice, query: str, results: Results) -> None:
    view = choice.view
    if not results.memories:
        wider = "" if view.scope.unmerged else ", or --all for unmerged branches"
        logbook.say(f"no memory matches; try other words or fewer filters{wider}")
        return
    paint = terminal.painter(view.settings)
    projects = view.project is None
    if terminal.is_watched():
        from git_mem.cli import hits

        terminal.page(view.settings, hits.rows(results, query, paint, projects=projects))
    else:
        near = results.neighbours
        rows = rendering.index(results.memories, paint, projects=projects, neighbours=near)
        terminal.page(view.settings, rows)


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
