"""Which of this clone's branches are shared with a remote, and how much of each it has."""

from collections.abc import Iterable, Iterator
from functools import cached_property

from git_mem.adoption.offshoots import WITH_OFFSHOOTS
from git_mem.adoption.snapshot import RefSnapshot
from git_mem.frozen import Frozen
from git_mem.model import TURN, Memory
from git_mem.store import checkpoints, ledger, lines, reading
from git_mem.store.checkpoints import Checkpoint
from git_mem.store.duplicates import commit_of
from git_mem.store.lines import Line
from git_mem.store.remote_state import RemoteState
from git_mem.sync import checkpoint_format
from git_mem.sync.remote_branches import RemoteBranches
from git_mem.workspace import Workspace


class OpenBranch(Frozen):
    """A line of this clone's that has memories waiting for it to land."""

    line: Line
    name: str | None  # the remote's name for it
    pushed: list[Checkpoint]  # those that the remote has and that have not landed, oldest first
    told: frozenset[str]  # the tips that the remote has checkpoint records of

    @property
    def label(self) -> str:
        return self.name or self.line.name


class SharedBranches:
    def __init__(
        self, workspace: Workspace, state: RemoteState, remote: RemoteBranches, named: Iterable[int]
    ) -> None:
        """`named` are the lines that the user has asked to share, beside `mem.syncBranches`."""
        self.remote = remote
        self._workspace = workspace
        self._store = workspace.store
        self._state = state
        self._named = set(named)
        self._was_shared: dict[int, bool] = {}

    @cached_property
    def open(self) -> dict[int, OpenBranch]:
        """By line. One with no memory of its own may have those of the line it was made from."""
        store, workspace = self._store, self._workspace
        tallies = ledger.tallies(store, workspace.project)
        waiting = {number for number, (made, adopted, _) in tallies.items() if adopted < made}
        own = [line for line in self._own.values() if waiting & {line.id, line.made_from}]
        told: dict[str, set[str]] = {}
        for uid, kind in self._state.held(line.uid for line in own):
            told.setdefault(uid, set()).update(filter(None, [checkpoint_format.tip_in(kind)]))
        names = {line.id: self.remote.name_of(line) for line in own}
        # An old store has hundreds of deleted branches, of which git need not be asked.
        own = [each for each in own if names[each.id] or each.id in self._named or each.uid in told]
        pushed = self._pushed(own)
        found = {}
        for line in own:
            tips = frozenset(told.get(line.uid, ()))
            found[line.id] = OpenBranch(line, names[line.id], pushed[line.id], tips)
        return found

    @cached_property
    def wanted(self) -> set[int]:
        """The lines whose new memories go in this sync."""
        wanted = set(self._named)
        if self._workspace.settings.flag("syncBranches"):
            for branch in self.open.values():
                tips = {found.tip for found in branch.pushed}
                name = branch.name
                if name and tips and self.remote.was_pushed_from_here(branch.line, name, tips):
                    wanted.add(branch.line.id)
        return wanted

    def is_shared(self, memory: Memory, *, is_there: bool) -> bool:
        """What the remote has already goes on being corrected, without anyone asking again."""
        if not is_there and commit_of(memory) in self.remote.boundaries:
            return False  # what that commit changed is unknown, so no checkpoint stands for it
        branch = self.branch_of(memory)
        if branch and (branch.line.id in self.wanted or (is_there and branch.told)):
            return True
        return is_there and self._has_shared_checkpoints(memory.line_id or 0)

    def is_pushed(self, memory: Memory) -> bool:
        """Whether the remote has the commit that an unlanded memory waits for, or a later one."""
        branch = self.branch_of(memory)
        if branch is None:
            return memory.line_id not in self._own  # of another clone's, only that one can tell
        commit = commit_of(memory)
        if not branch.pushed or (commit and not self.remote.holds(commit)):
            return False
        # Only a turn's committed part goes, whatever edits it still waits for.
        return memory.kind == TURN or memory.awaits <= branch.pushed[-1].seq

    def branch_of(self, memory: Memory) -> OpenBranch | None:
        """The branch that a memory goes with, which may have been made from its own."""
        own = self.open.get(memory.line_id or 0)
        if memory.awaits != WITH_OFFSHOOTS or not memory.line_id:
            return own
        made = [self.open.get(line.id) for line in lines.offshoots(self._store, memory.line_id)]
        pushed = [branch for branch in (own, *made) if branch and branch.pushed]
        pushed.sort(key=lambda branch: (branch.line.id not in self.wanted, not branch.told))
        return pushed[0] if pushed else own

    def memories_of(self, branch: OpenBranch) -> list[Memory]:
        """Those that wait for it to land."""
        store = self._store
        refs = [s.ref for s in ledger.adoption_states(store, branch.line.id) if not s.adopted]
        for origin in lines.origins(store, [branch.line.id]):
            for state in ledger.adoption_states(store, origin):
                if state.awaits == WITH_OFFSHOOTS and not state.adopted:
                    refs.append(state.ref)
        return sorted(reading.get(store, refs), key=lambda memory: memory.ref)

    def unpushed_tips(self) -> Iterator[str]:
        """Those that the remote has been told of, and has lost by a forced push or a deletion."""
        for branch in self.open.values():
            its_own = checkpoints.of_lines(self._store, [branch.line.id])
            judged = {found.tip for found in its_own if found.verdict}
            yield from branch.told - judged - {found.tip for found in branch.pushed}

    @cached_property
    def _own(self) -> dict[int, Line]:
        every = lines.of_project(self._store, self._workspace.project)
        return {line.id: line for line in every if line.clone_id == self._workspace.clone.id}

    def _pushed(self, chosen: list[Line]) -> dict[int, list[Checkpoint]]:
        every = checkpoints.of_lines(self._store, [line.id for line in chosen])
        unlanded = [found for found in every if not found.landed]
        self.remote.look_up(found.tip for found in unlanded)
        pushed: dict[int, list[Checkpoint]] = {line.id: [] for line in chosen}
        for found in sorted(unlanded, key=lambda found: (found.seq, found.id)):
            if self.remote.holds(found.tip):
                pushed[found.line_id].append(found)
        return pushed

    def _has_shared_checkpoints(self, line_id: int) -> bool:
        if line_id not in self._was_shared:
            uids = [line.uid for line in lines.with_ids(self._store, [line_id])]
            self._was_shared[line_id] = bool(self._state.held(uids))
        return self._was_shared[line_id]


def current_line(workspace: Workspace, snapshot: RefSnapshot) -> Line | None:
    """This worktree's; None on the trunk, and on a branch that has made nothing yet."""
    branch = workspace.repo.branch()
    if branch == snapshot.trunk:
        return None
    return lines.with_uid(workspace.store, snapshot.marker(workspace.repo, branch))
