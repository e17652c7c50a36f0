"""Following remote-tracking branches: a line's own, and those that may take its work in."""

from git_mem import dates
from git_mem.adoption import live_lines
from git_mem.adoption.first_parent import History
from git_mem.adoption.record_tips import TipRecorder
from git_mem.adoption.snapshot import RefSnapshot, branch_of_remote_ref, upstream
from git_mem.git import history
from git_mem.git.history import Commit
from git_mem.git.repository import HEADS, REMOTES
from git_mem.store import checkpoints, lines
from git_mem.store.lines import Line
from git_mem.workspace import Workspace

_MOST_COMMITS = 500


def follow(
    workspace: Workspace, before: RefSnapshot, now: RefSnapshot, recorder: TipRecorder
) -> None:
    """A pushed branch may gain a reviewer's commit, or be rebased, on the hosting site."""
    moved = _moved(before, now, recorder.overdue)
    if not moved:
        return
    by_name, by_upstream = _lines_here(workspace)
    strangers = {}
    for ref, tip in moved.items():
        name = branch_of_remote_ref(ref)
        if not (name in by_name or ref in by_upstream or live_lines.is_long_lived(name)):
            strangers[ref] = tip
    taking_in = _taking_work_in(workspace, before, now, strangers)
    current = workspace.repo.branch()
    for ref, tip in moved.items():
        name = branch_of_remote_ref(ref)
        tracking = by_upstream.get(ref, [])
        namesakes = by_name.get(name, [])
        # A teammate's branch may have been rebased since its memories were shared.
        is_awaited = ref in strangers and name in recorder.teammates_branches
        is_target = live_lines.is_long_lived(name) or ref in taking_in or is_awaited
        if is_target and name != now.trunk:
            if not namesakes:
                namesakes = by_name[name] = [_remote_line(workspace, name)]
            # A branch that was cut from it follows it too, but is not the same work.
            tracking = namesakes
        if recorder.postpone_behind(ref, tip, HEADS + name) or not (tracking or namesakes):
            continue
        if name == current or recorder.has_time_for(ref, tip):
            for line in {*tracking, *namesakes}:
                recorder.follow_remote(line, tip, is_bound=line in tracking and line in namesakes)


def _moved(before: RefSnapshot, now: RefSnapshot, overdue: dict[str, str]) -> dict[str, str]:
    moved = {ref: tip for ref, tip in overdue.items() if ref.startswith(REMOTES)}
    for ref, oid in now.remote_tips.items():
        if ref not in now.trunk_refs and before.refs.get(ref) != oid:
            moved[ref] = oid
    return moved


def _lines_here(workspace: Workspace) -> tuple[dict[str, list[Line]], dict[str | None, list[Line]]]:
    """This clone's lines by name, and its live ones by the remote-tracking ref that they follow."""
    by_name: dict[str, list[Line]] = {}
    by_upstream: dict[str | None, list[Line]] = {}
    for line in lines.of_project(workspace.store, workspace.project):
        if line.clone_id != workspace.clone.id:
            continue
        by_name.setdefault(line.name, []).append(line)
        if not line.gone_at:
            by_upstream.setdefault(upstream(workspace.settings, line.name), []).append(line)
    return by_name, by_upstream


def _taking_work_in(
    workspace: Workspace, before: RefSnapshot, now: RefSnapshot, moved: dict[str, str]
) -> set[str]:
    """Those of these refs whose new commits may hold a waiting line's work."""
    if not moved:
        return set()
    waiting = checkpoints.unjudged(workspace.store, workspace.project)
    if not waiting:
        return set()
    tips = {found.tip for found in waiting}
    written: set[tuple[str, tuple[str, str]]] = set()
    for changes in checkpoints.changes(workspace.store, [found.id for found in waiting]).values():
        written.update(changes.items())
    paths = {path for path, _ in written}
    email = (workspace.settings.get("user.email") or "").lower()

    def may_hold_work(commit: Commit) -> bool:
        if commit.oid in tips or not written.isdisjoint(commit.changes.items()):
            return True
        return commit.email == email and not paths.isdisjoint(commit.changes)

    known = [*now.trunk_tips, *(tip for _, tip in live_lines.long_lived_tips(now))]
    known += [before.refs[ref] for ref in moved if ref in before.refs]
    commits = history.commits(workspace.repo, moved.values(), known, limit=_MOST_COMMITS)
    signs = {commit.oid for commit in commits if may_hold_work(commit)}
    gained = History(commits, [])
    return {ref for ref, tip in moved.items() if signs & gained.ancestors(tip)}


def _remote_line(workspace: Workspace, name: str) -> Line:
    """A line with no local branch. Its remote one keeps it from being abandoned."""
    line = lines.create(workspace.store, workspace.project.id, name, clone_id=workspace.clone.id)
    return lines.change(workspace.store, line, gone_at=dates.now())
