"""The command line. Each module in `commands` defines one `command`, loaded only when it is run."""

import importlib
import io
import os
import sys
from collections.abc import Sequence

import click

from git_mem import __version__, logbook
from git_mem.git.repository import store_for_reports

_ALIASES = {"migrate-wings": "migrate-names"}
_INTERRUPTED = 130
_BROKEN_PIPE = 141


class _LazyGroup(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return sorted(_modules())

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        module = _modules().get(_ALIASES.get(cmd_name, cmd_name))
        if module is None:
            return None
        command: click.Command = importlib.import_module(f"{__name__}.commands.{module}").command
        return command


def _modules() -> dict[str, str]:
    files = os.listdir(os.path.join(os.path.dirname(__file__), "commands"))
    names = [name.removesuffix(".py") for name in files if name.endswith(".py") and name[0] != "_"]
    return {name.rstrip("_").replace("_", "-"): name for name in names}


@click.group("git mem", cls=_LazyGroup, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(__version__, prog_name="git mem")
def main() -> None:
    """Memory for coding agents that follows git.

    What is learned on a branch stays with that branch, and joins the project at the moment the
    work is merged. Start with `git mem init`.
    """


def run(arguments: Sequence[str]) -> int:
    """The one error boundary: an expected failure is a sentence, and a bug goes to the log."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="replace")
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
