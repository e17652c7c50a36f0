"""Applying the plan: setting and clearing lines' pointers."""

from collections.abc import Iterable, Iterator
from itertools import chain

from git_mem.adoption.landing import DISCARDED
from git_mem.adoption.offshoots import WITH_OFFSHOOTS
from git_mem.adoption.outcome import Change
from git_mem.adoption.plan import Landing, best_support, plan
from git_mem.frozen import replace
from git_mem.git import gitbutler, history, objects
from git_mem.git.gitdir import is_object_id
from git_mem.model import ANCESTRY, HISTORY, REVERT, Adoption, Project
from git_mem.store import checkpoints, collected, ledger, lines
from git_mem.store.checkpoints import Checkpoint
from git_mem.store.database import Store
from git_mem.store.ledger import AdoptionState
from git_mem.store.lines import Line
from git_mem.workspace import Workspace


def apply_landings(workspace: Workspace, line_ids: Iterable[int]) -> tuple[Change, ...]:
    """Make these lines' pointers agree with their checkpoints' verdicts."""
    changes: list[Change] = []
    chosen = set(line_ids)
    if chosen:
        chosen |= lines.origins(workspace.store, chosen)
        for line in lines.carrying(workspace.store, chosen):
            if gitbutler.is_workspace(line.name):
                chosen.add(line.id)
    for line in reversed(lines.with_ids(workspace.store, chosen)):
        changes += _apply_to_line(workspace, line)
    return tuple(changes)


def adopt_latecomers(store: Store, project: Project, line: Line) -> None:
    """For a line that has gained memories, and may have landed first. It needs no clone."""
    found = landings(store, line)
    if found:
        for landing, refs in plan(ledger.adoption_states(store, line.id), found).adopt.items():
            ledger.adopt(store, refs, project, line.id, landing.why, landing.seen_by)


def landings(store: Store, line: Line) -> list[Landing]:
    """The line's checkpoints that have landed, less those that the user has overruled."""
    if gitbutler.is_workspace(line.name):
        return _joint_landings(store, line)
    found = _own_landings(store, line)
    for offshoot in lines.offshoots(store, line.id):
        for landing in _own_landings(store, offshoot):
            if landing.without < 0:
                why = replace(landing.why, via=landing.why.via or offshoot.name)
                found.append(Landing(WITH_OFFSHOOTS, why, landing.seen_by))
    return found


def restore_collected(store: Store, checkpoint_ids: Iterable[int]) -> None:
    """Bring back what `gc` archived of these checkpoints, which a live line has taken in."""
    for found in checkpoints.with_ids(store, checkpoint_ids):
        states = ledger.adoption_states(store, found.line_id)
        collected.restore(store, [each.ref for each in states if each.awaits <= found.seq])


def _own_landings(store: Store, line: Line) -> list[Landing]:
    reverted = checkpoints.reverted(store, line.id)
    found = []
    for seq, landed in checkpoints.landings(store, line.id):
        verdict = landed.verdict
        if not verdict or seq <= line.undone_seq:
            continue
        via = None if landed.line_id == line.id else lines.get(store, landed.line_id).name
        why = Adoption(how=verdict.how, evidence=verdict.evidence, commit=verdict.commit, via=via)
        found.append(Landing(seq, why, landed.verdict_by, _left_out(store, reverted, landed, seq)))
    return found


def _joint_landings(store: Store, line: Line) -> list[Landing]:
    """A workspace's checkpoint lands once all of its branches have, and brings no earlier one."""
    found = []
    for held in checkpoints.of_lines(store, [line.id]):
        parts = checkpoints.with_ids(store, checkpoints.carried_by(store, held.id))
        landed = [_landing_of(store, part) for part in parts]
        if landed and landed[-1] and all(landed) and held.seq > line.undone_seq:
            found.append(replace(landed[-1], seq=held.seq, without=held.seq - 1))
    return found


def _landing_of(store: Store, part: Checkpoint) -> Landing | None:
    branch = lines.get(store, part.line_id)
    for landing in _own_landings(store, branch):
        if landing.without < part.seq <= landing.seq:
            return replace(landing, why=replace(landing.why, via=landing.why.via or branch.name))
    return None


def _left_out(store: Store, reverted: list[Checkpoint], landed: Checkpoint, seq: int) -> int:
    """Merging a branch again after a revert brings only its new commits, not the reverted work."""
    earlier = [found for found in reverted if found.seq < seq]
    if not earlier:
        return -1
    changes = checkpoints.changes(store, [landed.id, *(found.id for found in earlier)])
    brought = changes[landed.id]
    missing = [-1]
    for found in earlier:
        shared = brought.keys() & changes[found.id].keys()
        builds_on_it = all(brought[path][0] == changes[found.id][path][1] for path in shared)
        if builds_on_it or _merges_past(landed, found):
            missing.append(found.seq)
    return max(missing)


def _merges_past(landed: Checkpoint, earlier: Checkpoint) -> bool:
    """Whether a true merge took a later tip, after `-s ours` had made the earlier an ancestor."""
    if not (landed.verdict and earlier.verdict):
        return False
    was_discarded = earlier.verdict.how == DISCARDED
    return was_discarded and landed.verdict.evidence == ANCESTRY and landed.base == earlier.base


def _apply_to_line(workspace: Workspace, line: Line) -> Iterator[Change]:
    store = workspace.store
    states = _with_reverts_seen(workspace, line, ledger.adoption_states(store, line.id))
    decided = plan(states, landings(store, line))
    for landing, refs in (*decided.repoint.items(), *decided.adopt.items()):
        ledger.adopt(store, refs, workspace.project, line.id, landing.why, landing.seen_by)
    if decided.adopt:
        latest = max(decided.adopt, key=lambda landing: landing.seq)
        adopted = tuple(chain.from_iterable(decided.adopt.values()))
        yield Change(line.name, True, adopted, latest.why)
    if decided.withdraw:
        withdrawn = set(decided.withdraw)
        why = _why_withdrawn(store, line, max(s.awaits for s in states if s.ref in withdrawn))
        ledger.withdraw(store, decided.withdraw, line.id, why, workspace.clone.id)
        yield Change(line.name, False, tuple(decided.withdraw), why)


def _with_reverts_seen(
    workspace: Workspace, line: Line, states: list[AdoptionState]
) -> list[AdoptionState]:
    """The clone that saw a merge may be gone, so one that sees it reverted takes its place."""
    unwatched = {each.commit for each in states if each.commit and not each.detected_at}
    reverted = checkpoints.reverted(workspace.store, line.id) if unwatched else []
    if not reverted:
        return states
    merges = objects.existing(workspace.repo, filter(is_object_id, unwatched))
    undone: dict[str | None, int] = {}  # for each merge, the latest checkpoint reverted since
    for found in sorted(reverted, key=lambda each: each.seq):
        if found.verdict and found.verdict_by == workspace.clone.id:
            since = merges - history.reachable(workspace.repo, merges, [found.verdict.commit])
            undone |= dict.fromkeys(since, found.seq)
    landed = landings(workspace.store, line)
    seen = []
    for state in states:
        is_undone = state.awaits <= undone.get(state.commit, -1) and not best_support(state, landed)
        seen.append(replace(state, detected_at=state.commit) if is_undone else state)
    return seen


def _why_withdrawn(store: Store, line: Line, awaited: int) -> Adoption:
    """Commits may be reverted one by one, so the checkpoint nearest the memories' own tells."""
    reverted = checkpoints.reverted(store, line.id)
    for found in sorted(reverted, key=lambda each: (abs(each.seq - awaited), -each.id)):
        if found.verdict and found.verdict.how != DISCARDED:
            return Adoption(how="revert", evidence=REVERT, commit=found.verdict.commit)
    return Adoption(how="no longer on the trunk", evidence=HISTORY)
