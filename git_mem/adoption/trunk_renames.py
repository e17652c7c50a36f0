"""Following the trunk to a new name, given here or on the host.

What is found goes into the repository's configuration, where `snapshot` reads it, because reflogs
expire and a pruned ref leaves no trace.
"""

from git_mem.adoption import snapshot
from git_mem.adoption.outcome import Change
from git_mem.adoption.snapshot import HOST_DEFAULT_KEY, STAND_IN_KEY, RefSnapshot
from git_mem.git import history, remotes
from git_mem.git.repository import HEADS, REMOTES
from git_mem.model import TRUNK, Adoption
from git_mem.store import ledger, lines, reading
from git_mem.workspace import FIRST_BRANCH_KEY, Workspace

_TRUNK_NAMES = ("main", "master", "trunk")
_BECAME_THE_TRUNK = Adoption(how="became the trunk", evidence=TRUNK)
_NO_LONGER_THE_TRUNK = Adoption(how="no longer the trunk", evidence=TRUNK)


def record(workspace: Workspace, before: RefSnapshot | None, refs: dict[str, str]) -> None:
    """Record the renames that explain the trunk's missing refs. `refs` are the repository's."""
    now = RefSnapshot.of(workspace.repo, workspace.settings, refs)
    _drop_outdated_marks(workspace, now)
    trunk = _follow_local_rename(workspace, before, now)
    if before and not workspace.settings.text("trunk"):
        _follow_host_rename(workspace, before, refs, trunk)


def move_memories(workspace: Workspace, before: RefSnapshot, now: RefSnapshot) -> list[Change]:
    """Adopt what was noted on a branch before it was known to be the trunk, and the reverse."""
    store = workspace.store
    changes = []
    line = lines.with_uid(store, now.markers.get(now.trunk))
    if line:
        waiting = []
        for memory in ledger.adoption_states(store, line.id):
            if memory.dropped is None and not (memory.adopted or memory.vetoed):
                waiting.append(memory.ref)
        if waiting:
            ledger.adopt(store, waiting, workspace.project, line.id, _BECAME_THE_TRUNK)
            changes.append(Change(now.trunk, True, tuple(waiting), _BECAME_THE_TRUNK))

    line = lines.with_uid(store, before.markers.get(before.trunk))
    tip = now.branches.get(before.trunk)
    if line and tip and not history.is_ancestor(workspace.repo, tip, now.trunk_tips):
        mistaken = []
        states = ledger.adoption_states(store, line.id)
        for each in reading.require(store, [state.ref for state in states]):
            if each.adoption and each.adoption.evidence == TRUNK:
                mistaken.append(each.ref)
        if mistaken:
            ledger.withdraw(store, mistaken, line.id, _NO_LONGER_THE_TRUNK)
            changes.append(Change(before.trunk, False, tuple(mistaken), _NO_LONGER_THE_TRUNK))
    return changes


def _drop_outdated_marks(workspace: Workspace, now: RefSnapshot) -> None:
    """The old name is back, so the branch was only set aside; or `branch -c` copied the mark."""
    marks = snapshot.stand_ins(workspace.settings)
    for branch, name in marks.items():
        if HEADS + name in now.refs or (branch != now.trunk and marks.get(now.trunk) == name):
            workspace.repo.configure(f"branch.{branch}{STAND_IN_KEY}", None)


def _follow_local_rename(workspace: Workspace, before: RefSnapshot | None, now: RefSnapshot) -> str:
    """Returns the name that the branch which was the trunk has now."""
    repo = workspace.repo
    old = before.trunk if before else now.trunk
    if HEADS + old in now.refs or (before and HEADS + old not in before.refs):
        return old
    new = history.renamed_from(repo, old)
    if not new:
        return old
    was_first = workspace.settings.get(FIRST_BRANCH_KEY) == old
    if before is None:
        # It may be years old, and a way to turn commits made on the trunk into a branch.
        is_this_rename = new in _TRUNK_NAMES or (was_first and not now.trunk_refs)
    else:
        # It is a new branch, or `branch -M` has put the trunk in its place.
        earlier = before.refs.get(HEADS + new)
        is_this_rename = not earlier or earlier != now.refs[HEADS + new] == before.refs[HEADS + old]
    if not is_this_rename:
        return old
    if was_first:
        repo.configure(FIRST_BRANCH_KEY, new)
    if new not in snapshot.stand_ins(workspace.settings) and new != now.trunk:
        repo.configure(f"branch.{new}{STAND_IN_KEY}", old)
    return new


def _follow_host_rename(
    workspace: Workspace, before: RefSnapshot, refs: dict[str, str], trunk: str
) -> None:
    repo = workspace.repo
    names = remotes.names(workspace.settings)
    if not names:
        return
    prefix = f"{REMOTES}{names[0]}/"
    earlier = [ref for ref in before.trunk_refs if ref.startswith(prefix)]
    if not earlier or any(ref in refs for ref in earlier):
        return
    default = snapshot.default_branch(workspace.settings, refs, names[0])
    if default is None:
        default = _successor(workspace, before, prefix, before.refs[earlier[0]])
        if default is None:
            return
        repo.configure(f"remote.{names[0]}{HOST_DEFAULT_KEY}", default)
    if HEADS + trunk in refs and HEADS + default not in refs:
        repo.configure(f"branch.{trunk}{STAND_IN_KEY}", default)


def _successor(workspace: Workspace, before: RefSnapshot, prefix: str, tip: str) -> str | None:
    """The remote's branch that holds its old trunk, if it is plain which one that is."""
    holders = history.refs_containing(workspace.repo, tip, prefix)
    usual = [ref for ref in holders if ref.removeprefix(prefix) in _TRUNK_NAMES]
    unmoved = [ref for ref, oid in holders.items() if oid == tip and ref not in before.refs]
    for candidates in (list(holders), usual, unmoved):
        if len(candidates) == 1:
            return candidates[0].removeprefix(prefix)
    return None
