"""Recording a line's tips, local and remote-tracking, as checkpoints."""

from collections.abc import Mapping, Sequence
from functools import cached_property

from git_mem.adoption import commit_memories, live_lines, merged_lines, uncommitted
from git_mem.adoption.apply import restore_collected
from git_mem.adoption.budget import Budget, Postponed
from git_mem.adoption.first_parent import History, successors
from git_mem.adoption.snapshot import RefSnapshot, branch_of_remote_ref
from git_mem.frozen import Frozen, replace
from git_mem.git import gitbutler, history
from git_mem.git.history import Commit
from git_mem.git.repository import HEADS
from git_mem.store import checkpoints, lines
from git_mem.store.checkpoints import Checkpoint
from git_mem.store.lines import Line
from git_mem.store.validation import digest
from git_mem.workspace import Workspace

_MOST_COMMITS = 1_000
_MAKES_A_COMMIT = ("commit", "cherry-pick", "revert", "am:")


class Move(Frozen):
    tip: str | None
    forward: bool  # it only gained commits
    commits: list[Commit]  # those gained if so; else all that it has and the trunk lacks


class TipRecorder:
    def __init__(
        self,
        workspace: Workspace,
        before: RefSnapshot | None,
        now: RefSnapshot,
        budget: Budget,
        postponed: Postponed,
    ) -> None:
        self._workspace = workspace
        self._store = workspace.store
        self._repo = workspace.repo
        self._before = before
        self._now = now
        self._trunk = now.trunk_tips
        self.to_recheck: list[int] = []  # new checkpoints, which may have landed unseen
        self._budget = budget
        self._postponed = postponed
        self.overdue = postponed.refs  # the refs that earlier runs postponed, with their tips
        self._overdue_since = RefSnapshot.load(postponed.refs_since)
        postponed.refs = {}

    def before(self, ref: str) -> RefSnapshot | None:
        """The repository as it was when this ref was last followed."""
        return self._overdue_since if ref in self.overdue else self._before

    def has_time_for(self, ref: str, tip: str) -> bool:
        """If there is no time to follow a ref, it is postponed."""
        if self._budget.take_ref():
            return True
        if not (self.overdue or self._postponed.refs):
            self._postponed.refs_since = self._before.dump() if self._before else ""
        self._postponed.refs[ref] = tip
        return False

    def postpone_behind(self, ref: str, tip: str, local_ref: str) -> bool:
        """A remote tip takes its place from the local one that it holds, so it must come after."""
        if local_ref not in self._postponed.refs:
            return False
        self._postponed.refs[ref] = tip
        return True

    def move(self, old: str | None, tip: str | None) -> Move:
        if tip is None or tip in self._trunk:
            return Move(tip, False, [])
        if old:
            gained = self._commits(tip, [*self._trunk, old])
            if any(old in commit.parents for commit in gained):
                return Move(tip, True, gained)
        return Move(tip, False, self._commits(tip, self._trunk))

    def is_own_work(self, name: str, move: Move, line: Line | None = None) -> bool:
        """False if the branch has no commits of its own, and only sits on another's."""
        if not move.commits or gitbutler.is_workspace(name):
            return False
        is_new = not (line and line.tip)
        if is_new and self._sits_on_a_shared_branch(name, move):
            return False
        own_id = line.id if line else None
        others = [found for found in self._at(move.tip) if found.line_id != own_id]
        owners = commit_memories.filed_on(self._workspace, move.commits[-1])
        owners.update(found.line_id for found in others)
        if None in owners or any(found.landed for found in others):
            return False
        rivals = lines.with_ids(self._store, filter(None, owners - {own_id}))
        # The same branch, checked out in another clone, is no rival.
        return all(rival.gone_at or rival.clone_id != self._workspace.clone.id for rival in rivals)

    def advance(self, line: Line, move: Move, reflog: Sequence[tuple[str, str]] = ()) -> None:
        """Take a line to its new tip. `reflog` has its moves since the old one, where known."""
        store = self._store
        if gitbutler.is_workspace(line.name):
            lines.change(store, line, tip=move.tip)
            return
        known = self._trunk
        previous = self._current_checkpoint(line)
        before = self.before(HEADS + line.name)
        if move.tip and not move.commits and before and _was_committed(move.tip, reflog):
            # It was committed here and merged, both while no hook ran.
            known = before.trunk_tips
            move = Move(move.tip, False, self._commits(move.tip, known))
        rewritten = {}
        if line.tip and move.tip and move.commits and not move.forward:
            left = self._commits(line.tip, [*known, move.tip])
            rewritten = successors(left, move.commits)
            checkpoints.follow_rewrites(store, rewritten)
        seq = checkpoints.next_seq(store, line.id)
        if not move.forward:
            commit_memories.follow_rewrite(self._workspace, line, move.commits, rewritten, seq)
        goes_on = (move.forward and previous) or self._was_committed_unseen(line, move)
        if goes_on or self.is_own_work(line.name, move, line):
            made = self._record(line, seq, move.commits[-1], known)
            carried = self._record_carried(line, made, move.commits, previous, rewritten)
            inherited = self._inherited(line.name, move)
            own = [commit for commit in move.commits if commit.oid not in inherited]
            commit_memories.record_on_line(self._workspace, line, own, seq, carried)
            pushed = History(own, []).ancestors(*self._now.remote_tips.values())
            uncommitted.follow_onto_line(self._workspace, line, seq, own, pushed)
        lines.change(store, line, tip=move.tip)

    def continues(self, old: str, move: Move) -> bool:
        """Whether a tip that did not only gain commits has a rewritten copy of the old one."""
        return old in successors(self._commits(old, self._trunk), move.commits)

    def _sits_on_a_shared_branch(self, name: str, move: Move) -> bool:
        remote_tips = self._now.remote_tips.items()
        tracked = {branch_of_remote_ref(ref) for ref, oid in remote_tips if oid == move.tip}
        if tracked and name not in tracked:
            return True
        return move.tip in self._inherited(name, move)

    def _inherited(self, name: str, move: Move) -> set[str]:
        """Those of a branch's commits that belong to a shared branch which it was cut from."""
        oids = {commit.oid for commit in move.commits}
        others = []
        for ref, tip in self._now.remote_tips.items():
            if tip in oids and tip != move.tip and branch_of_remote_ref(ref) != name:
                others.append(tip)
        # A long-lived branch's own commits are in the others that were cut from it.
        if not live_lines.is_long_lived(name):
            others += [tip for _, tip in self._long_lived_tips]
        if not (others and move.tip):
            return set()
        return oids - history.reachable(self._repo, [move.tip], [*others, *self._trunk])

    @cached_property
    def _long_lived_tips(self) -> list[tuple[str, str]]:
        return live_lines.long_lived_tips(self._now)

    def _record_carried(
        self,
        line: Line,
        made: Checkpoint,
        gained: Sequence[Commit],
        previous: Checkpoint | None,
        rewritten: Mapping[str, str],
    ) -> dict[int, str]:
        is_fetched = made.tip in self._now.remote_tips.values()
        carried = merged_lines.find(
            self._workspace, made, gained, previous, rewritten, is_fetched=is_fetched
        )
        # A commit made here a moment ago is no hosted squash, and need not pay for the search.
        is_shared = is_fetched and (previous or made.remote or self._is_a_teammates(made.tip))
        if not made.is_request and (is_shared or live_lines.is_long_lived(line.name)):
            carried = merged_lines.find_edited(self._workspace, made, gained) | carried
        checkpoints.set_carried(self._store, made.id, carried)
        known = checkpoints.carried_by(self._store, previous.id) if previous else {}
        restore_collected(self._store, carried.keys() - known)
        return carried

    @cached_property
    def teammates_branches(self) -> set[str]:
        """The names of those whose memories have been received, and wait for them to land."""
        received = lines.received(self._store, self._workspace.project)
        latest = checkpoints.latest(self._store, [line.id for line in received], remote=True)
        return {line.name for line in received if line.id in latest and not latest[line.id].verdict}

    def _is_a_teammates(self, tip: str) -> bool:
        at_it = {branch_of_remote_ref(r) for r, oid in self._now.remote_tips.items() if oid == tip}
        return not at_it.isdisjoint(self.teammates_branches)

    def _was_committed_unseen(self, line: Line, move: Move) -> bool:
        """While a branch was postponed, the trunk may have been credited with its commits."""
        ref = HEADS + line.name
        if not (move.tip and move.commits and ref in self.overdue):
            return False
        return _was_committed(move.tip, history.reflog(self._repo, ref, 1))

    def follow_remote(
        self, line: Line, tip: str, *, is_bound: bool = False, is_request: bool = False
    ) -> None:
        """Record a tip from the host if it holds some of the line's work, or `is_bound` to it."""
        own = checkpoints.of_lines(self._store, [line.id])
        if any(found.tip == tip for found in own) or gitbutler.is_workspace(line.name):
            return
        commits = self._commits(tip, self._trunk)
        if not commits:
            return
        oids = {commit.oid for commit in commits}
        held = [found for found in own if found.tip in oids]
        rewritten = {}
        if own and not held:
            rewritten = successors(self._commits(own[-1].tip, self._trunk), commits)
            held = [found for found in own if found.tip in rewritten]
        previous = max(reversed(held), key=lambda found: found.seq, default=None)
        if previous or (is_bound and not own):
            seq = previous.seq if previous else 1
            made = self._record(
                line, seq, commits[-1], self._trunk, remote=True, is_request=is_request
            )
            self._record_carried(line, made, _since(previous, commits), previous, rewritten)

    def _record(
        self,
        line: Line,
        seq: int,
        tip: Commit,
        trunk: Sequence[str],
        *,
        remote: bool = False,
        is_request: bool = False,
    ) -> Checkpoint:
        base: str | None
        if len(tip.parents) == 1 and tip.parents == tuple(trunk):
            base = tip.parents[0]
        else:
            base = history.merge_base(self._repo, tip.oid, trunk)
        changes = tip.changes if tip.parents == (base,) else history.diff(self._repo, base, tip.oid)
        written_after = self._written_after(line, tip.oid)
        checkpoint = Checkpoint(
            line_id=line.id,
            seq=seq,
            tip=tip.oid,
            base=base,
            time=tip.time,
            remote=remote,
            is_request=is_request,
            subject=digest(tip.subject),
            written_after=() if remote else written_after,
        )
        number = checkpoints.add(self._store, checkpoint, changes)
        if not checkpoint.written_after or HEADS + line.name in self.overdue:
            self.to_recheck.append(number)
        return replace(checkpoint, id=number)

    def _written_after(self, line: Line, tip: str) -> tuple[str, ...]:
        """For a newly written tip, the trunk's tips: a match in their past is what it copies."""
        before = self.before(HEADS + line.name)
        if before is None or not (line.tip or HEADS + line.name in before.refs):
            return ()
        if tip in before.refs.values() or tip in self._now.remote_tips.values():
            return ()
        # Work that has landed and is then amended or rebased is still the same work.
        if any(found.landed for found in checkpoints.of_lines(self._store, [line.id])):
            return ()
        return tuple(before.trunk_tips)

    def _current_checkpoint(self, line: Line) -> Checkpoint | None:
        for found in reversed(self._at(line.tip)):
            if found.line_id == line.id:
                return found
        return None

    def _at(self, tip: str | None) -> list[Checkpoint]:
        if not tip:
            return []
        return checkpoints.at(self._store, self._workspace.project, [tip])

    def _commits(self, tip: str, known: Sequence[str]) -> list[Commit]:
        return history.commits(self._repo, [tip], known, limit=_MOST_COMMITS)


def _since(previous: Checkpoint | None, commits: Sequence[Commit]) -> list[Commit]:
    """Those of a branch's commits that an earlier checkpoint did not have."""
    earlier = History(commits, []).ancestors(previous.tip) if previous else set()
    return [commit for commit in commits if commit.oid not in earlier]


def _was_committed(tip: str, reflog: Sequence[tuple[str, str]]) -> bool:
    return any(oid == tip and reason.startswith(_MAKES_A_COMMIT) for oid, reason in reflog)
