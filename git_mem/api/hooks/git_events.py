"""What happens when git commits, merges, rewrites, checks out or pushes."""

from collections.abc import Sequence

from git_mem import background, logbook
from git_mem.adoption.reconcile import SLICE_SECONDS, reconcile
from git_mem.adoption.snapshot import DETACHED
from git_mem.after_change import after_git_hook
from git_mem.store import checkpoints, reconcile_state
from git_mem.workspace import Workspace


def follow_git(workspace: Workspace, hook: str, squashed: Sequence[str] | None) -> None:
    """`squashed` has the tips of a squash that has just begun, if one has."""
    repo = workspace.repo
    # A commit on a detached HEAD begins a line; merely looking at an old commit does not.
    is_detached_work = hook == "post-commit" and not repo.branch() and not repo.is_rebasing
    wanted = DETACHED if is_detached_work else None
    snapshot, outcome = reconcile(workspace, wanted=wanted, seconds=SLICE_SECONDS)
    if squashed is not None:
        from git_mem.adoption import squashes

        squashes.begin(workspace, squashed)
    from_worker = reconcile_state.take_news(workspace.store, workspace.clone.id)
    news = [sentence for sentence in (from_worker, str(outcome)) if sentence]
    if hook in ("post-merge", "post-rewrite"):
        resembled = checkpoints.resembled(workspace.store, workspace.clone.id)
        if resembled:
            from git_mem.adoption import suggestions

            news += suggestions.take(workspace, snapshot, resembled)
    if news:
        logbook.say("; ".join(news))
    may_ask = workspace.settings.flag("fetchRequests")
    if may_ask and checkpoints.unasked_lines(workspace.store, workspace.clone.id):
        background.wake(workspace.store.home, workspace.clone.folder)
    after_git_hook(workspace, hook, snapshot, outcome)


def follow_push(workspace: Workspace) -> None:
    if workspace.settings.flag("autoSync"):
        from git_mem.sync import automatic

        automatic.expect_push(workspace)
        background.wake(workspace.store.home, workspace.clone.folder)
