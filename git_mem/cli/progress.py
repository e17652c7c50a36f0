"""A progress bar on stderr, for the commands that keep a person waiting."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager


@contextmanager
def bar(description: str) -> Iterator[Callable[[int, int], None]]:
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
