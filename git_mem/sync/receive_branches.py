"""Giving teammates' unlanded memories a line that this clone can follow to its landing."""

import time
from collections.abc import Sequence

from git_mem import dates
from git_mem.adoption import received_lines
from git_mem.adoption.apply import apply_landings
from git_mem.adoption.outcome import Change
from git_mem.adoption.reconcile import reconcile_fully
from git_mem.adoption.snapshot import RefSnapshot
from git_mem.frozen import replace
from git_mem.store import checkpoints, ledger, lines, reading, registers, successions, writing
from git_mem.store.lines import Line
from git_mem.store.remote_state import RemoteState
from git_mem.sync import pointers
from git_mem.sync.checkpoint_format import CheckpointRecord
from git_mem.sync.merge import Merger
from git_mem.sync.record_format import ADOPTED, LineOrigin, MemoryRecord
from git_mem.sync.remote_branches import RemoteBranches
from git_mem.workspace import Workspace

# Watching for a revert means reading the trunk since the fork, and a team has years of branches.
_WATCHED_SECONDS = 90 * 86_400


class BranchReceiver:
    def __init__(self, workspace: Workspace, state: RemoteState, merger: Merger) -> None:
        self._workspace = workspace
        self._store = workspace.store
        self._state = state
        self._merger = merger
        self._moved: set[int] = set()  # the lines that have new checkpoints
        self._texts: list[MemoryRecord] = []

    def store(self, arrived: Sequence[CheckpointRecord], texts: Sequence[MemoryRecord]) -> None:
        """Call it in the transaction that has stored `texts`."""
        store = self._store
        self._texts += [text for text in texts if text.awaits]
        for record in arrived:
            origin = LineOrigin(uid=record.uid, name=record.branch)
            line = lines.get(store, self._merger.line_id(origin))
            if not self._merger.is_received(line):
                continue  # a clone here follows it, and numbers its own checkpoints
            self._moved.add(line.id)
            lines.change(store, line, name=record.branch, gone_at=None)
            at_its_tip = checkpoints.at(store, self._workspace.project, [record.checkpoint.tip])
            if all(found.line_id != line.id for found in at_its_tip):
                checkpoints.add(store, replace(record.checkpoint, line_id=line.id), record.changes)

    def settle(
        self, snapshot: RefSnapshot, remote: RemoteBranches, *, has_news: bool
    ) -> tuple[Change, ...]:
        """Once every ref is read, adopt what has landed. `has_news` is whether anything came."""
        workspace, store = self._workspace, self._store
        with store.transaction():
            self._follow_names(remote)
            affected = self._place_texts() | self._moved
            self._respect_undoing()
            self._drop_long_landed()
            if self._moved:
                affected |= self._link()
        received_lines.take_up(workspace, snapshot, self._moved)
        received_lines.supply_bases(workspace, snapshot)
        self._moved, self._texts = set(), []
        changes: tuple[Change, ...] = ()
        if checkpoints.backlog(store, workspace.project, workspace.clone.id):
            changes += reconcile_fully(workspace)[1].changes
        if affected or has_news:
            with store.transaction():
                # An adoption may have come from a clone that never saw the revert.
                affected |= checkpoints.reverted_lines(store, workspace.project)
                changes += apply_landings(workspace, affected)
        return changes

    def _follow_names(self, remote: RemoteBranches) -> None:
        """A branch that the remote no longer lists has been renamed, or else deleted."""
        store = self._store
        for line in lines.received(store, self._workspace.project):
            if line.gone_at or remote.has_branch(line.name) or not self._state.held([line.uid]):
                continue
            latest = checkpoints.latest(store, [line.id], remote=True).get(line.id)
            name = latest and remote.name_at(latest.tip)
            if name:
                lines.change(store, line, name=name)
            else:
                lines.change(store, line, gone_at=dates.now())

    def _place_texts(self) -> set[int]:
        """Say what each waits for, and what it supersedes on its branch. Returns their lines."""
        workspace, store = self._workspace, self._store
        names = [name for text in self._texts for name in (text.uid, *text.supersedes)]
        uids = registers.own_uids(store, workspace.project, names)
        stored = pointers.of_project(workspace, uids.values())
        line_ids = set()
        for text in sorted(self._texts, key=lambda text: text.version):
            memory = stored.get(uids[text.uid])
            if not (memory and memory.received_from and memory.line_id and text.line):
                continue
            line = lines.get(store, self._merger.line_id(text.line))
            if line.id != memory.line_id:
                continue
            line_ids.add(line.id)
            writing.mark(store, [memory.ref], awaits=self._awaited(line, text.awaits))
            earlier = [stored[uids[name]] for name in text.supersedes if uids[name] in stored]
            retired = [each.ref for each in earlier if each != memory and not each.pinned_here]
            if retired and not (memory.adoption or memory.ref.is_summary):
                successions.add(store, retired, memory.id)
        return line_ids

    def _awaited(self, line: Line, theirs: int) -> int:
        """Another store may share one of this one's clones, and have its own numbering."""
        if self._merger.is_received(line):
            return theirs
        return max(checkpoints.next_seq(self._store, line.id) - 1, 1)

    def _respect_undoing(self) -> None:
        """What was withdrawn before this store had it is not adopted again on the old evidence."""
        store = self._store
        added = set(self._merger.added.values())
        for line_id in self._moved:
            states = ledger.adoption_states(store, line_id)
            new = reading.get(store, [s.ref for s in states if s.ref in added and not s.adopted])
            agreed = registers.of(store, self._workspace.project, [each.uid for each in new])
            undone = [memory.ref for memory in new if (memory.uid, ADOPTED) in agreed]
            writing.mark(store, undone, vetoed=True)

    def _drop_long_landed(self) -> None:
        store = self._store
        adoptions = ledger.latest_adoptions(store) if self._moved else {}
        long_ago = dates.from_epoch(time.time() - _WATCHED_SECONDS)
        for line_id in self._moved & adoptions.keys():
            states = ledger.adoption_states(store, line_id)
            is_settled = all(state.adopted or state.dropped is not None for state in states)
            is_watched = any(state.detected_at for state in states)
            if is_settled and not is_watched and adoptions[line_id].at < long_ago:
                checkpoints.remove(store, line_id)

    def _link(self) -> set[int]:
        """Let shared checkpoints land with those that hold them. Returns the lines of the former.

        A line that was never shared is left alone, whatever a record claims to hold.
        """
        store, project = self._store, self._workspace.project
        told = self._state.checkpoints()
        shared: dict[str, list[checkpoints.Checkpoint]] = {}
        every = checkpoints.at(store, project, told)
        by_id = {line.id: line for line in lines.with_ids(store, {c.line_id for c in every})}
        for found in every:
            line = by_id[found.line_id]
            if self._merger.is_received(line) or line.uid in told[found.tip]:
                shared.setdefault(found.tip, []).append(found)
        affected: set[int] = set()
        for tip, carriers in shared.items():
            held = [c for oid in set().union(*told[tip].values()) for c in shared.get(oid, ())]
            for carrier in carriers:
                if not self._merger.is_received(by_id[carrier.line_id]):
                    continue
                others = [c for c in held if c.line_id != carrier.line_id and c.tip != tip]
                known = checkpoints.carried_by(store, carrier.id) if others else {}
                new = [found for found in others if found.id not in known]
                checkpoints.set_carried(store, carrier.id, {found.id: found.tip for found in new})
                affected.update(found.line_id for found in new)
        return affected
