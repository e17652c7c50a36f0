import os
from pathlib import Path

import click

from git_mem import logbook, rendering, text
from git_mem.api.edit import Edited, edit, editable, file_for
from git_mem.api.remember import missing_files
from git_mem.cli import memory_form, options, terminal
from git_mem.errors import MemError
from git_mem.model import TYPES
from git_mem.view import View


@click.command("edit")
@click.argument("memory_id", metavar="ID")
@click.option("--title", metavar="TEXT", help="The new title.")
@options.paragraphs("the new narrative")
@click.option("-t", "--type", "kind", metavar="TYPE", help=f"One of {', '.join(TYPES)}.")
@click.option("-f", "--file", "files", multiple=True, metavar="PATH", help="One of its new files.")
@click.option(
    "--concept", "concepts", multiple=True, metavar="WORD", help="One of its new concepts."
)
@options.as_json
def command(
    memory_id: str,
    title: str | None,
    paragraphs: tuple[str, ...],
    kind: str | None,
    files: tuple[str, ...],
    concepts: tuple[str, ...],
    as_json: bool,
) -> None:
    """Correct a memory.

    With no option, it opens in git's editor. Otherwise each option replaces one field, an empty
    value clears it, and the rest stays. The memory keeps its id, `git mem show` prints what it
    said before, and the next sync sends the correction.

    \b
    Examples:
      git mem edit 12
      git mem edit 12 --title "Close the pool from its own thread" -f src/pool.py
    """
    view = View.open(all_projects=True)
    changes = {
        "title": title,
        "narrative": terminal.paragraphs(paragraphs) if paragraphs else None,
        "type": kind,
        "files_modified": files or None,
        "concepts": concepts or None,
    }
    if any(value is not None for value in changes.values()):
        edited = edit(view, memory_id, changes, folder=os.getcwd())
    else:
        edited = _in_the_editor(view, memory_id)
    memory = edited.memory
    fields = edited.fields
    if "files_modified" in fields and view.workspace:
        for warning in missing_files(view.workspace, memory):
            logbook.say(warning)
    if as_json:
        terminal.print_json(memory.as_json())
    elif fields:
        click.echo(f"Changed the {rendering.field_names(fields)} of {memory.ref}.")
    else:
        click.echo(f"{memory.ref} is unchanged.")


def _in_the_editor(view: View, memory_id: str) -> Edited:
    memory = editable(view, memory_id)
    form = memory_form.write(memory)
    file = Path(file_for(view, memory))
    file.write_bytes(form.encode())
    try:
        terminal.run_editor(str(file))
        typed = text.decode(file.read_bytes(), "the edited text")
        changes = memory_form.changes(form, typed)
        was = {name: getattr(memory, name) for name in changes}
        edited = edit(view, memory.ref, changes, was=was)
    except (MemError, OSError) as error:
        outcome = "nothing was changed"
        if file.exists() and file.read_bytes().strip() not in (b"", form.encode().strip()):
            outcome += f", and what you typed is in {file}"
        else:
            file.unlink(missing_ok=True)
        raise MemError(f"{logbook.explain(view.store.home, error)}; {outcome}") from None
    file.unlink(missing_ok=True)
    return edited
