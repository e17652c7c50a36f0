"""Git's hooks. A problem here is one line, a log entry and exit 0."""

import os

from git_mem import logbook
from git_mem.api.hooks.git_events import follow_git, follow_push
from git_mem.errors import InputError, NotSetUpError
from git_mem.git.repository import store_for_reports
from git_mem.workspace import Workspace

NAMES = ("post-merge", "post-checkout", "post-commit", "post-rewrite", "pre-push")


def run(name: str, arguments: list[str]) -> int:
    try:
        if name not in NAMES:
            raise InputError(f"there is no hook {name!r}; see `git mem hook -h`")
        workspace = Workspace.open(in_hook=True)
        if name == "pre-push":
            follow_push(workspace)
        else:
            follow_git(workspace, name, _squashed(name, arguments))
    except NotSetUpError:
        pass
    except Exception as error:  # noqa: BLE001 - git must go on, whatever happened here
        _report(name, error)
    return 0


def _squashed(name: str, arguments: list[str]) -> list[str] | None:
    """The tips that `git merge --squash` has just merged, if that is why the hook runs."""
    if name != "post-merge" or arguments[:1] != ["1"]:
        return None
    variables = [name for name in os.environ if name.startswith("GITHEAD_")]
    # On Windows, Python gives a variable's name in capitals.
    return [variable.removeprefix("GITHEAD_").lower() for variable in variables]


def _report(name: str, error: Exception) -> None:
    home = store_for_reports()
    message = logbook.explain(home, error)
    logbook.write(home, f"{name}: {message}")
    if logbook.is_news(home, message):
        logbook.say(message)
