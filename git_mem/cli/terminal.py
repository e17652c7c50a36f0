"""Writing to the terminal: JSON, progress, and text that is coloured and paged as git's own is."""

import json
import os
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager

import click

from git_mem import rendering, streams
from git_mem.config import Settings
from git_mem.errors import InputError
from git_mem.git import process
from git_mem.model import Memory
from git_mem.text import decode
from git_mem.view import View

_CODES = {
    "id": "33",
    "type": "36",
    "aside": "2",
    "warning": "31",
    "title": "1",
    "good": "32",
    "match": "1;31",
}
_OFF = ("false", "no", "off", "0", "never")
_NOT_STARTED = (None, 126, 127)


def print_json(value: object) -> None:
    """On one line, and in ASCII, so that it reads the same in every locale and terminal."""
    print(json.dumps(value))


def print_memories(view: View, memories: Sequence[Memory], *, as_json: bool) -> None:
    if as_json:
        print_json([memory.as_json() for memory in memories])
    else:
        rows = rendering.index(memories, painter(view.settings), projects=view.project is None)
        page(view.settings, rows)


def is_watched() -> bool:
    """Whether a person reads the output, rather than a program."""
    return sys.stdout.isatty() or "GIT_PAGER_IN_USE" in os.environ


def painter(settings: Settings) -> rendering.Paint:
    """Follows `color.mem`, `color.ui` and `NO_COLOR`."""
    wish = (settings.get("color.mem") or settings.get("color.ui") or "auto").lower()
    is_able = os.environ.get("TERM") != "dumb" and not os.environ.get("NO_COLOR")
    if wish == "always" or (wish not in _OFF and is_watched() and is_able):
        return lambda text, role: f"\033[{_CODES[role]}m{text}\033[m"
    return rendering.plain


def page(settings: Settings, rows: Iterable[str]) -> None:
    """Print rows, through git's pager if this is a terminal."""
    text = "".join(f"{row}\n" for row in rows)
    pager = _pager(settings) if text else None
    if pager:
        env = {"LESS": "FRX", "LV": "-c", **os.environ}
        data = text.encode(sys.stdout.encoding, "replace")
        if _run_in_sh([pager], data, env) not in _NOT_STARTED:
            return
    sys.stdout.write(text)


def confirm(question: str, otherwise: str = "nothing was changed") -> None:
    """Returns on a yes. Anything else, and the end of input, stops the command."""
    if not agrees(question):
        raise InputError(f"{otherwise}; answer y, or pass --yes")


def agrees(question: str) -> bool:
    click.echo(f"{question} [y/N] ", nl=False, err=True)
    answer = sys.stdin.readline(streams.CHUNK)
    if not (answer and sys.stdin.isatty()):
        click.echo(err=True)
    return answer.strip().lower() in ("y", "yes")


def run_editor(path: str) -> None:
    """Open the file in git's editor, and wait."""
    named = process.run(os.getcwd(), ["var", "GIT_EDITOR"], allow=(1, 128)).stdout
    editor = os.fsdecode(named).strip()
    if not editor:
        raise InputError("there is no editor; set one with `git config core.editor`")
    status = _run_in_sh([f'{editor} "$@"', editor, path])
    if status is None:
        raise InputError(
            "there is no sh to start the editor; run this as `git mem`, which has git's"
        )
    if status:
        raise InputError(f"the editor {editor!r} exited with status {status}")


def _run_in_sh(
    script: list[str], stdin: bytes | None = None, env: dict[str, str] | None = None
) -> int | None:
    """As git runs a pager or an editor, on Windows too. None if there is no sh."""
    import subprocess

    try:
        return subprocess.run(["sh", "-c", *script], input=stdin, env=env).returncode
    except FileNotFoundError:
        return None


def paragraphs(given: Sequence[str]) -> str:
    """The text of repeated -m options, in which - stands for standard input."""
    parts = []
    for part in given:
        name = "standard input"
        parts.append(decode(streams.whole(sys.stdin.buffer, name), name) if part == "-" else part)
    return "\n\n".join(parts)


def _pager(settings: Settings) -> str | None:
    if not sys.stdout.isatty() or (settings.get("pager.mem") or "").lower() in _OFF:
        return None
    pager = os.fsdecode(process.run(os.getcwd(), ["var", "GIT_PAGER"]).stdout).strip()
    return None if pager == "cat" else pager


@contextmanager
def progress_bar(description: str) -> Iterator[Callable[[int, int], None]]:
    """Yields `advance(done, total)`. Nothing is drawn before its first call, or off a terminal."""
    if not sys.stderr.isatty():
        yield lambda done, total: None
        return

    from rich import progress
    from rich.console import Console

    display = progress.Progress(
        progress.TextColumn("{task.description}", markup=False),
        progress.BarColumn(),
        progress.MofNCompleteColumn(),
        progress.TimeRemainingColumn(),
        console=Console(stderr=True),
        transient=True,
        redirect_stdout=False,
    )
    task = display.add_task(description, total=None)

    def advance(done: int, total: int) -> None:
        display.update(task, completed=done, total=total)
        display.start()

    try:
        yield advance
    finally:
        display.stop()
