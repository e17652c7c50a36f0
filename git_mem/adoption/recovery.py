"""Working adoption out again from git, once the store has gone back to an older copy.

A salvage takes each table from wherever it can, so memories, lines and checkpoints may be of
different ages. Even a whole backup has not seen the last commits of a branch deleted since.
"""

from itertools import pairwise

from git_mem.adoption.apply import apply_landings, landings
from git_mem.adoption.budget import Budget
from git_mem.adoption.detect import LandingDetector
from git_mem.adoption.first_parent import History
from git_mem.adoption.line_status import waiting_work
from git_mem.adoption.outcome import Outcome
from git_mem.adoption.snapshot import RefSnapshot
from git_mem.adoption.trunk import MOST_COMMITS, Movement
from git_mem.frozen import replace
from git_mem.git import gitbutler, history, objects
from git_mem.git.history import Commit
from git_mem.store import checkpoints, ledger, lines, reconcile_state, stand_ins
from git_mem.store.checkpoints import Checkpoint, Verdict
from git_mem.store.lines import Line
from git_mem.store.validation import digest
from git_mem.workspace import Workspace

_MOST_MOVES = 2_000
_MOST_LATER_COMMITS = 100
_EACH = ("--no-walk", "--ignore-missing")


def claim_lines(workspace: Workspace, now: RefSnapshot) -> None:
    """Give this clone back its lines. Do it first, or their branches would start new ones."""
    store, repo = workspace.store, workspace.repo
    for line in stand_ins.unclaimed(store, workspace.project):
        seen = [each.commit for each in stand_ins.sightings(store, line.id)]
        held = objects.existing(repo, seen)
        if not (line.uid in now.markers.values() or (held and line.gone_at)):
            continue
        lines.change(store, line, clone_id=workspace.clone.id)
        mark, tip = now.markers.get(line.name), now.branches.get(line.name)
        if line.clone_id or not (mark and tip) or lines.with_uid(store, mark):
            continue
        # The name may have been used again, for other work.
        if seen[-1] in held and history.is_ancestor(repo, seen[-1], [tip]):
            lines.change(store, line, uid=mark, tip=tip, gone_at=None)


def rework(workspace: Workspace, now: RefSnapshot, seconds: float) -> Outcome:
    """Call it once the refs have been followed. What `seconds` do not allow goes to the backlog."""
    deleted = _deleted_work(workspace)
    with workspace.store.transaction():
        if not reconcile_state.went_back(workspace.store, workspace.clone.id):
            return Outcome()  # another process was quicker
        return _rework(workspace, now, deleted, seconds)


def _rework(
    workspace: Workspace, now: RefSnapshot, deleted: list[Commit], seconds: float
) -> Outcome:
    store = workspace.store
    tallies = ledger.tallies(store, workspace.project)
    ours = [line for line in lines.with_ids(store, tallies) if line.clone_id == workspace.clone.id]
    left_at = _last_tips_in_reflog(workspace)
    for line in ours:
        if gitbutler.is_workspace(line.name):
            continue  # its commits are no work of its own
        memories, adopted, _ = tallies[line.id]
        if adopted < memories or not line.gone_at:
            _restore_checkpoints(workspace, now, line)
        if adopted < memories and line.gone_at:
            _add_later_tips(workspace, now, line, deleted, left_at.get(line.name))
        if adopted:
            _restore_verdicts(workspace, now, line)

    # A verdict that was given stands, since the objects that gave it may be gone. Only what the
    # trunk did after the newest one can have been missed.
    judged = checkpoints.judged_by(store, workspace.clone.id)
    grounds = {found.verdict.commit for found in judged if found.verdict}
    detector = LandingDetector(workspace, now.trunk_tips, Budget(seconds, thorough=True), None)
    lost: set[str] = set()
    if grounds and now.trunk_tips:
        since = history.commits(workspace.repo, now.trunk_tips, grounds, limit=MOST_COMMITS)
        detector.detect_reverts(History(since, now.trunk_tips))
        if not workspace.repo.is_shallow:
            lost = grounds & history.reachable(workspace.repo, grounds, now.trunk_tips)
    undecided = [found.id for found in checkpoints.unjudged(store, workspace.project)]
    detector.detect(Movement(History([], []), frozenset(lost)), undecided)

    reconcile_state.set_went_back(store, workspace.clone.id, False)
    return Outcome(apply_landings(workspace, tallies), moved=True, unfinished=detector.unfinished)


def _deleted_work(workspace: Workspace) -> list[Commit]:
    """The commits that no branch holds any more, and git has not pruned. It may take seconds."""
    store, repo = workspace.store, workspace.repo
    waiting = waiting_work(store, workspace.project)
    gone = [line for line in lines.with_ids(store, waiting) if line.gone_at]
    if not gone:
        return []
    tips = [oid for oid in repo.refs().values() if not oid.startswith("refs/")]
    unheld = history.reachable(repo, objects.every_commit(repo), tips)
    since = min(waiting[line.id].time for line in gone)
    return history.commits(repo, unheld, tips, limit=MOST_COMMITS, since=since)


def _restore_checkpoints(workspace: Workspace, now: RefSnapshot, line: Line) -> None:
    """A commit's memory names its checkpoint, and the line's row names its tip."""
    store, repo = workspace.store, workspace.repo
    known = checkpoints.of_lines(store, [line.id])
    seen = stand_ins.sightings(store, line.id)
    held = objects.existing(repo, [found.tip for found in known])
    for found in known:
        if found.base and found.tip in held and not found.verdict:
            changes = history.diff(repo, found.base, found.tip)  # some may have been lost
            if changes:
                checkpoints.set_base(store, found.id, found.base, changes)
    tips = {each.awaits: each.commit for each in seen if each.is_own}
    for found in known:
        if not found.remote:
            tips.pop(found.seq, None)
    recorded = {*tips.values(), *(found.tip for found in known)}
    if (
        line.tip
        and line.tip not in recorded
        and history.reachable(repo, [line.tip], now.trunk_tips)
    ):
        # Whatever was noted at an earlier commit is in the tip.
        earlier = [each.awaits for each in seen if each.commit != line.tip]
        tips[max(checkpoints.next_seq(store, line.id), *earlier, max(tips, default=0) + 1)] = (
            line.tip
        )
    for seq, tip in sorted(tips.items()):
        for commit in history.in_range(repo, [tip], _EACH):
            _add(workspace, now, line, seq, commit)


def _restore_verdicts(workspace: Workspace, now: RefSnapshot, line: Line) -> None:
    """An adoption whose checkpoint was lost stands on its commit, for the branch may be pruned."""
    store = workspace.store
    if checkpoints.reverted(store, line.id):
        return
    supported = {landing.why.commit for landing in landings(store, line)}
    awaited: dict[str, int] = {}
    for state in ledger.adoption_states(store, line.id):
        if state.adopted and state.detected_at and state.detected_at not in supported:
            awaited[state.detected_at] = max(state.awaits, awaited.get(state.detected_at, 0))
    for commit in history.in_range(workspace.repo, list(awaited), _EACH):
        why = ledger.latest_adoptions(store)[line.id]
        number = _add(workspace, now, line, awaited[commit.oid], commit, remote=True)
        verdict = Verdict(True, commit.oid, why.how, why.evidence, digest(commit.subject))
        checkpoints.set_verdict(store, number, verdict, workspace.clone.id)


def _add_later_tips(
    workspace: Workspace, now: RefSnapshot, line: Line, deleted: list[Commit], left_at: str | None
) -> None:
    """Record the commits that went on from a deleted branch's last known tip, or from a copy."""
    store = workspace.store
    own = checkpoints.of_lines(store, [line.id])
    if not own:
        _add_first_tip(workspace, now, line, left_at)
        return
    last = max(own, key=lambda found: (found.seq, found.id))
    holding = {last.tip}
    later = []
    for commit in deleted:
        is_copy = (commit.time, digest(commit.subject)) == (last.time, last.subject)
        if commit.oid != last.tip and (is_copy or holding.intersection(commit.parents)):
            holding.add(commit.oid)
            later.append((last.seq if is_copy else last.seq + 1, commit))
    for seq, commit in later[-_MOST_LATER_COMMITS:]:
        _add(workspace, now, line, seq, commit, remote=True)


def _add_first_tip(workspace: Workspace, now: RefSnapshot, line: Line, tip: str | None) -> None:
    """With no commit of the branch to go by, there is only its name, which may have been reused."""
    repo = workspace.repo
    newest = lines.named(workspace.store, workspace.project, line.name)[0]
    if not (tip and line.tip) or newest.id != line.id or line.name in now.branches:
        return
    if tip != line.tip and history.is_ancestor(repo, line.tip, [tip]):
        for commit in history.in_range(repo, [tip], _EACH):
            _add(workspace, now, line, 1, commit)


def _last_tips_in_reflog(workspace: Workspace) -> dict[str, str]:
    """Where each branch stood when this worktree last left it."""
    moves = history.reflog(workspace.repo, "HEAD", _MOST_MOVES)
    tips: dict[str, str] = {}
    for (_, reason), (before, _) in pairwise(moves):
        if reason.startswith("checkout: moving from "):
            tips.setdefault(reason.split(" ")[3], before)
    return tips


def _add(
    workspace: Workspace,
    now: RefSnapshot,
    line: Line,
    seq: int,
    tip: Commit,
    *,
    remote: bool = False,
) -> int:
    base = history.merge_base(workspace.repo, tip.oid, now.trunk_tips)
    if base == tip.oid:  # it has been merged, so the trunk no longer shows where it forked
        base = next(iter(tip.parents), None)
    found = Checkpoint(line.id, seq, tip.oid, base, tip.time, digest(tip.subject))
    changes = history.diff(workspace.repo, base, tip.oid)
    return checkpoints.add(workspace.store, replace(found, remote=remote), changes)
