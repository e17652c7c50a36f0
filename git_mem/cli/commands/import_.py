import sys
from collections.abc import Callable

import click

from git_mem import after_change, logbook, text
from git_mem.adoption import past_commits
from git_mem.cli import options, terminal
from git_mem.errors import InputError
from git_mem.exchange import importing, jsonl
from git_mem.exchange.importing import ImportCounts
from git_mem.view import View
from git_mem.workspace import Workspace


def _from_jsonl(view: View, path: str | None, keep_names: bool) -> ImportCounts:
    if path is None and sys.stdin.isatty():
        raise InputError("name a JSONL file to import, or - for standard input")
    with click.open_file(path or "-", "rb") as file:
        records = jsonl.read(file.read(), "standard input" if path in (None, "-") else str(path))
    return importing.load(view.store, view.workspace, records, keep_names=keep_names)


def _from_git(view: View, path: str | None, keep_names: bool) -> ImportCounts:
    from git_mem.adoption.past_commits import record_history

    return ImportCounts(observations=record_history(view.workspace or Workspace.open(), path))


def _from_claude_mem(view: View, path: str | None, keep_names: bool) -> ImportCounts:
    from git_mem.exchange.claude_mem import importer

    return importer.load(view.store, view.workspace, path, keep_names=keep_names)


def _from_transcripts(view: View, path: str | None, keep_names: bool) -> ImportCounts:
    from git_mem.cli import backfill

    return backfill.run(view, path)


_SOURCES: dict[str, Callable[[View, str | None, bool], ImportCounts]] = {
    "jsonl": _from_jsonl,
    "git": _from_git,
    "claude-mem": _from_claude_mem,
    "transcripts": _from_transcripts,
}


@click.command("import")
@click.argument("path", required=False)
@click.option(
    "--from",
    "source",
    type=click.Choice(list(_SOURCES), case_sensitive=False),
    default="jsonl",
    help="What PATH is. Default: jsonl.",
)
@click.option("--keep-names", is_flag=True, help="Do not normalise project names.")
@options.as_json
def command(path: str | None, source: str, keep_names: bool, as_json: bool) -> None:
    """Bring memories in.

    PATH is a JSON Lines file (- for standard input), a range of commits for --from git,
    claude-mem's database, or a file or folder of agents' transcripts. Without it, the last three
    use the trunk or the tool's usual place. Repeating an import adds only what is new, and one bad
    line in a JSON Lines file imports nothing.

    \b
    Examples:
      git mem import memories.jsonl
      git mem import --from git v1.0..main
      git mem import --from claude-mem
    """
    view = View.unreconciled()
    tally = _SOURCES[source](view, path, keep_names)
    for note in tally.notes:
        logbook.say(note)
    if view.workspace:
        past_commits.mark_stale(view.workspace)
        after_change.after_change(view.workspace)
    if as_json:
        terminal.print_json(tally.as_json())
        return
    summaries = f" and {text.count(tally.summaries, 'summary')}" if tally.summaries else ""
    skipped = f"; skipped {tally.skipped:,} already here or forgotten" if tally.skipped else ""
    click.echo(f"Imported {text.count(tally.observations, 'observation')}{summaries}{skipped}.")
