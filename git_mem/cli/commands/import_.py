import sys

import click

from git_mem import text
from git_mem.api import import_export
from git_mem.cli import options, terminal
from git_mem.errors import InputError
from git_mem.exchange.importing import ImportCounts
from git_mem.view import View

_SOURCES = ("jsonl", "git", "claude-mem", "transcripts")


@click.command("import")
@click.argument("path", required=False)
@click.option(
    "--from",
    "source",
    type=click.Choice(_SOURCES, case_sensitive=False),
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
    counts = _import(import_export.open_for_import(), source, path, keep_names)
    if as_json:
        terminal.print_json(counts.as_json())
        return
    sentence = f"Imported {text.count(counts.observations, 'observation')}"
    if counts.summaries:
        sentence += f" and {text.count(counts.summaries, 'summary')}"
    if counts.skipped:
        sentence += f"; skipped {counts.skipped:,} already here or forgotten"
    click.echo(f"{sentence}.")


def _import(view: View, source: str, path: str | None, keep_names: bool) -> ImportCounts:
    if source == "git":
        return import_export.import_commits(view, path)
    if source == "claude-mem":
        return import_export.import_claude_mem(view, path, keep_names=keep_names)
    if source == "transcripts":
        return import_export.import_transcripts(view, path, terminal.progress_bar)
    if path is None and sys.stdin.isatty():
        raise InputError("name a JSONL file to import, or - for standard input")
    name = path if path and path != "-" else "standard input"
    with click.open_file(path or "-", "rb") as file:
        return import_export.import_jsonl(view, file, name, keep_names=keep_names)
