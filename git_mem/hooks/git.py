"""Git's hooks. A problem here is one line, a log entry and exit 0."""

import os

from git_mem import after_change, logbook
from git_mem.adoption.reconcile import reconcile
from git_mem.adoption.snapshot import DETACHED
from git_mem.errors import InputError, NotSetUpError
from git_mem.git.repository import store_for_reports
from git_mem.store import reconcile_state
from git_mem.workspace import Workspace

NAMES = ("post-merge", "post-checkout", "post-commit", "post-rewrite")


def run(name: str, arguments: list[str]) -> int:
    try:
        if name not in NAMES:
            raise InputError(f"there is no hook {name!r}; see `git mem hook -h`")
        _follow(name, arguments)
    except NotSetUpError:
        pass
    except Exception as error:  # noqa: BLE001 - git must go on, whatever happened here
        _report(name, error)
    return 0


def _follow(name: str, arguments: list[str]) -> None:
    workspace = Workspace.open(in_hook=True)
    repo = workspace.repo
    # A commit on a detached HEAD begins a line; merely looking at an old commit does not.
    is_detached_work = name == "post-commit" and not repo.branch() and not repo.is_rebasing
    snapshot, outcome = reconcile(workspace, wanted=DETACHED if is_detached_work else None)
    if name == "post-merge" and arguments[:1] == ["1"]:
        from git_mem.adoption import squashes

        tips = [key.removeprefix("GITHEAD_") for key in os.environ if key.startswith("GITHEAD_")]
        squashes.begin(workspace, tips)
    news = [reconcile_state.take_news(workspace.store, workspace.clone.id), str(outcome)]
    if any(news):
        logbook.say("; ".join(filter(None, news)))
    after_change.after_git_hook(workspace, name, snapshot, outcome)


def _report(name: str, error: Exception) -> None:
    home = store_for_reports()
    message = logbook.explain(home, error)
    logbook.write(home, f"{name}: {message}")
    if logbook.is_news(home, message):
        logbook.say(message)
