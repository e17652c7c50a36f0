"""The command line, with a module for each command in `commands`."""

import io
import os
import sys
from collections.abc import Sequence

import click

from git_mem import __version__, logbook
from git_mem.cli.command_list import LazyGroup
from git_mem.git.repository import store_for_reports

_IS_WINDOWS = sys.platform == "win32"
_INTERRUPTED = 130
_BROKEN_PIPE = 141


@click.group("git mem", cls=LazyGroup, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(__version__, prog_name="git mem")
def main() -> None:
    """Memory for coding agents that follows git.

    What is learned on a branch stays with that branch, and joins the project at the moment the
    work is merged. Start with `git mem init`, and see `git mem help COMMAND` for any command.
    """


def run(arguments: Sequence[str]) -> int:
    """The one error boundary: an expected failure is a sentence, and a bug goes to the log."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="replace")
    if _IS_WINDOWS and isinstance(sys.stdout, io.TextIOWrapper) and not sys.stdout.isatty():
        from git_mem.cli import windows_pipes

        sys.stdout = windows_pipes.as_on_posix(sys.stdout)
    try:
        status = main(arguments, "git mem", "_GIT_MEM_COMPLETE", standalone_mode=False)
        sys.stdout.flush()
    except click.ClickException as error:
        error.show()
        return error.exit_code
    except click.Abort as error:
        logbook.say("stopped")
        return _INTERRUPTED if isinstance(error.__cause__, KeyboardInterrupt) else 1
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return _BROKEN_PIPE
    except Exception as error:  # noqa: BLE001
        logbook.say(logbook.explain(store_for_reports(), error))
        return 1
    return status if isinstance(status, int) else 0
