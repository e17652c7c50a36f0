"""What one remote may be told of each memory. It finds the facts, and `rule` decides."""

import os
from collections.abc import Iterable, Sequence
from functools import cached_property
from itertools import chain

from git_mem.frozen import Frozen, replace
from git_mem.git.history import Changes
from git_mem.model import TURN, Memory, Ref
from git_mem.store import checkpoints, commits, reading, registers, turns
from git_mem.store.database import Store
from git_mem.store.duplicates import commit_of
from git_mem.store.remote_state import RemoteState
from git_mem.store.validation import digest
from git_mem.sync import privacy, record_format, rule
from git_mem.sync.filtered import FilteredFiles
from git_mem.sync.gate import Gate
from git_mem.sync.local_paths import Machine
from git_mem.sync.record_format import MEMORY, WITHHELD
from git_mem.sync.remote_trunk import RemoteTrunk
from git_mem.sync.rule import Circumstances, Reason
from git_mem.sync.shared_branches import SharedBranches
from git_mem.turn import AGENT
from git_mem.workspace import Workspace


class Wishes(Frozen, kw_only=True):
    """What is asked of one sync."""

    dry_run: bool = False
    pull_only: bool = False
    rewrite: bool = False
    branch: bool = False  # also send the memories of this worktree's branch
    allow: Sequence[Ref] = ()  # these go although they would stay
    forward: bool = False  # send what came from other remotes
    attended: bool = False  # someone is at a terminal, so git may ask for credentials
    in_background: bool = False  # nothing is written in the worktree, or counts as told to the user


class SyncVerdict(Frozen):
    reason: Reason | None  # why it stays, if it does
    shared: Memory  # otherwise, what leaves


class Audience:
    def __init__(
        self,
        workspace: Workspace,
        state: RemoteState,
        trunk: RemoteTrunk,
        branches: SharedBranches,
        wishes: Wishes,
    ) -> None:
        self.workspace = workspace
        self.state = state
        self.trunk = trunk
        self.branches = branches
        self._store = workspace.store
        self._author = workspace.author
        self._wishes = wishes
        self._past_the_gate = {memory.uid for memory in reading.get(self._store, wishes.allow)}
        self.gate = Gate(state, self._past_the_gate, workspace.repo)
        self._filtered = FilteredFiles(workspace.repo)
        self._allowances: set[tuple[str, str]] = set()
        self._seems_merged: dict[int, bool] = {}

    @property
    def allowances(self) -> set[tuple[str, str]]:
        """What to remember of the user's wishes, once they have been carried out."""
        return self._allowances | self.gate.allowances

    def judge(self, memories: Sequence[Memory]) -> dict[str, SyncVerdict]:
        """By uid."""
        verdicts = {}
        for memory, known in zip(memories, self._circumstances(memories), strict=True):
            verdicts[memory.uid] = self._verdict(memory, known)
        return verdicts

    def kept_only_by_their_branch(self, memories: Sequence[Memory]) -> list[Memory]:
        """Those that the remote lacks, and that would go if their branch were shared."""
        found = []
        for memory, known in zip(memories, self._circumstances(memories), strict=True):
            if not (known.is_there or known.is_branch_shared):
                as_if = replace(known, is_branch_shared=True)
                if rule.why_it_stays(memory, as_if) in (None, *rule.WAITING):
                    found.append(memory)
        return found

    def _verdict(self, memory: Memory, known: Circumstances) -> SyncVerdict:
        reason = rule.why_it_stays(memory, known)
        made = known.commits
        if reason and reason not in rule.FIRM and self._is_allowed(memory):
            reason, made = rule.why_it_stays(memory, replace(known, is_allowed=True)), ()
        if reason:
            return SyncVerdict(reason, memory)
        shared = privacy.as_shared(memory, self._machine, made, self._summed_up(memory))
        if not shared.author:
            shared = replace(shared, author=self._author)
        return SyncVerdict(None, shared)

    def _is_allowed(self, memory: Memory) -> bool:
        """The permission is for its words as they are, so a summary that grows needs another."""
        is_named = memory.ref in self._wishes.allow
        as_captured = [memory, *memory.earlier_versions()][-1]
        words = digest(record_format.edition(as_captured))
        if words in self.state.allowances(memory.uid):
            return True
        if is_named:
            self._allowances.add((memory.uid, words))
            # The user has not been told of a credential in it yet, and must allow that apart.
            self._past_the_gate.discard(memory.uid)
        return is_named

    def _circumstances(self, memories: Sequence[Memory]) -> list[Circumstances]:
        store, project = self._store, self.workspace.project
        self._look_up(memories)
        quoting = {m.uid for m in memories if self._filtered.are_quoted_in(*closing_words(m))}
        doubtful = quoting | {m.uid for m in memories if m.may_have_had_private_text}
        unusual = [m for m in memories if _has_a_past_elsewhere(m) or m.uid in doubtful]
        names = registers.names(store, project, (memory.uid for memory in unusual))
        every_name = list(chain.from_iterable(names.values()))
        held = self.state.held(every_name)
        agreed = registers.of(store, project, names)
        sources = self.state.sources(chain(every_name, *map(_received_edits, unusual)))
        opened = files_opened_until(store, memories)
        filtered = self._filtered.among(chain(*opened.values()))
        found = []
        for memory in memories:
            its_names = names.get(memory.uid, ())
            is_known = not memory.received_from or any(name in sources for name in its_names)
            is_there = any((name, MEMORY) in held for name in its_names)
            is_unlanded = rule.is_unlanded(memory)
            known = Circumstances(
                is_pushed=self.is_pushed(memory),
                is_branch_shared=is_unlanded and self.branches.is_shared(memory, is_there=is_there),
                has_been_there=is_known and sources.keys() >= _received_edits(memory),
                is_there=is_there,
                is_withheld=(memory.uid, WITHHELD) in agreed,
                is_forwarded=self._wishes.forward,
                commits=self._pushed_commits(memory),
                opened_a_filtered_file=not filtered.isdisjoint(opened.get(memory.uid, ())),
                has_a_filtered_word=memory.uid in quoting,
            )
            found.append(known)
        return found

    def _pushed_commits(self, memory: Memory) -> tuple[Memory, ...]:
        """The memories of a turn's commits; none unless the remote has every one that may be it."""
        if memory.kind != TURN or memory.received_from:
            return ()
        found: list[Memory] = []
        for made in memory.made_commits:
            alike = commits.made_by(self._store, self.workspace.project, made, memory.created_at)
            standing = [each for each in alike if each.dropped is None or each.adoption]
            # A commit that was picked or rebased may leave a dropped twin of the same moment.
            times = {each.created_at for each in standing}
            if not alike or any(each.created_at not in times for each in alike):
                return ()
            found += standing
        self._look_up(found)
        return tuple(found) if all(self._has_commit(memory, each) for each in found) else ()

    def _has_commit(self, turn: Memory, commit: Memory) -> bool:
        """A commit that is only on a branch lets no turn go as the trunk's."""
        if not rule.is_unlanded(commit):
            return self.is_pushed(commit)
        return rule.is_unlanded(turn) and self.branches.remote.holds(commit.commit or "")

    def _look_up(self, memories: Sequence[Memory]) -> None:
        self.trunk.look_up(map(_deciding_commit, memories))
        on_branches = [m for m in memories if rule.is_unlanded(m) and self.branches.branch_of(m)]
        self.branches.remote.look_up(filter(None, map(commit_of, on_branches)))

    def is_pushed(self, memory: Memory) -> bool:
        """Whether the remote has its work: on the trunk, unless its branch has yet to land."""
        if rule.is_unlanded(memory):
            return self.branches.is_pushed(memory)
        if not memory.line_id:
            commit = commit_of(memory)
            return commit is None or self.trunk.holds(commit)
        if not (memory.adoption and self.trunk.holds_merge(memory.adoption)):
            return False
        return bool(memory.adoption.commit) or self._may_be_merged(memory.line_id)

    def _may_be_merged(self, line_id: int) -> bool:
        """`adopt --branch` also takes work that was never merged, and that is not to be shared."""
        if line_id not in self._seems_merged:
            changes = self._latest_changes(line_id)
            self._seems_merged[line_id] = not changes or self.trunk.has_touched(changes)
        return self._seems_merged[line_id]

    def _latest_changes(self, line_id: int) -> Changes:
        found = checkpoints.of_lines(self._store, [line_id])
        if not found:
            return {}
        latest = max(found, key=lambda checkpoint: (checkpoint.seq, checkpoint.id))
        return checkpoints.changes(self._store, [latest.id])[latest.id]

    def _summed_up(self, memory: Memory) -> list[Memory]:
        if not (memory.ref.is_summary and memory.session):
            return []
        return turns.memories_of(self._store, memory.project_id, memory.session, summaries=False)

    @cached_property
    def _machine(self) -> Machine:
        return machine_of(self.workspace)


def machine_of(workspace: Workspace) -> Machine:
    roots = {workspace.repo.root, workspace.clone.folder}
    return Machine({root.replace(os.sep, "/") for root in roots}, os.listdir(os.sep))


def files_opened_until(store: Store, memories: Iterable[Memory]) -> dict[str, set[str]]:
    """By the uid of each turn that made commits. An agent may quote what it read earlier."""
    conversations: dict[str, list[Memory]] = {}
    opened = {}
    for memory in memories:
        if memory.made_commits:
            session = memory.session or ""
            if session and session not in conversations:
                found = turns.memories_of(store, memory.project_id, session, summaries=False)
                conversations[session] = found
            earlier = (each.files for each in conversations.get(session, ()) if each.id < memory.id)
            opened[memory.uid] = set(chain(memory.files, *earlier))
    return opened


def closing_words(memory: Memory) -> list[str]:
    """Those that would go with the commits of a turn of this user's."""
    if memory.received_from or not memory.made_commits:
        return []
    return [text for turn in memory.turns for text in turn.said_by(AGENT)]


def _deciding_commit(memory: Memory) -> str | None:
    return memory.adoption.commit if memory.adoption else commit_of(memory)


def _received_edits(memory: Memory) -> set[str]:
    return {edit.uid for edit in memory.corrections.values() if edit.received_from}


def _has_a_past_elsewhere(memory: Memory) -> bool:
    """For the rest, which is nearly all of a first sync, the rule needs nothing of the remote."""
    is_out_of_sight = memory.dropped is not None or rule.is_unlanded(memory)
    return bool(memory.received_from or memory.history) or is_out_of_sight
