"""Showing what `folders` and `clean` did to files, or would do."""

from collections.abc import Iterator, Sequence

from git_mem import logbook, text
from git_mem.cli import terminal
from git_mem.folders import edits

_DONE = {
    edits.CREATE: "Created",
    edits.UPDATE: "Updated",
    edits.CLEAN: "Cleaned",
    edits.DELETE: "Deleted",
    edits.SKIP: "Skipped",
    edits.WAIT: "Postponed",
}


def present(done: Sequence[edits.Edit], if_none: str, *, planned: bool, as_json: bool) -> int:
    """Returns the exit status, which is 1 if a file was refused."""
    if as_json:
        terminal.print_json([edit.as_json() for edit in done])
    else:
        for row in _rows(done, planned) if done else [if_none]:
            print(text.one_line(row))
    refused = [edit for edit in done if edit.action == edits.REFUSE]
    for edit in refused:
        logbook.say(str(edit))
    return int(bool(refused))


def _rows(done: Sequence[edits.Edit], planned: bool) -> Iterator[str]:
    for edit in done:
        if edit.action in _DONE:
            verb = f"Would {edit.action}" if planned and edit.writes else _DONE[edit.action]
            yield f"{verb} {edit}"
    kept = sum(edit.action == edits.KEEP for edit in done)
    if kept:
        yield f"{text.count(kept, 'block')} already up to date."
