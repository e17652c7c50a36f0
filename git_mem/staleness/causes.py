"""Finding what took a memory's lines, names or files out of a checkout.

That something is missing proves nothing: it may have moved, or not have arrived yet. So there is a
cause only where git shows it going.
"""

from __future__ import annotations

import posixpath
from collections.abc import Collection, Sequence

from git_mem.frozen import replace
from git_mem.git import history, objects
from git_mem.git.history import Commit
from git_mem.model import COMMIT, Memory
from git_mem.staleness import tying
from git_mem.staleness.checkout import Checkout, is_inside, sides, stamp
from git_mem.staleness.lines import ABSENT, OPAQUE, Text
from git_mem.staleness.losses import Losses, are_most, is_rewritten, lost
from git_mem.store.ties import (
    CHANGED,
    DELETED,
    DISCARDED,
    FILE,
    LANDED_WITHOUT,
    NAME,
    OVERWRITTEN,
    READ_CHANGED,
    REMOVED,
    REVERTED,
    REWRITTEN,
    UNNAMED,
    WROTE,
    Cause,
    Mark,
    Tie,
)

_UNCOMMITTED = Commit("", (), "", "", 0, "", {})
_LONGEST_TURN_SECONDS = 86_400
_MOST_VERSIONS = 24  # that are read one by one
_VERSIONS_AT_ONCE = 4
_MOST_HEIRS = 40
_MOST_PLACES = 16
# An edit may tell of part of a line, or of one that a later edit replaced unseen.
_LEAST_UNSEEN_CHARACTERS = 10
_SHARE_OF_UNSEEN = 0.75


class CauseFinder:
    """About one memory. Afterwards, `ties` also has the places to which things have moved."""

    def __init__(
        self, checkout: Checkout, memory: Memory, ties: Sequence[Tie], *, is_made_here: bool
    ) -> None:
        self.ties = list(ties)
        self._checkout = checkout
        self._memory = memory
        self._is_made_here = is_made_here
        self._base = base_of(checkout, memory)
        self._since = since(checkout, memory)

    def cause(self, losses: Losses) -> Cause | None:
        cause = self._of_lines() if losses.lines else None
        for position in losses.read:
            cause = cause or self._of_reading(position)
        if losses.files:
            cause = cause or self._of_files()
        for position in losses.names:
            cause = cause or self._of_name(position)
        return cause

    def _of_lines(self) -> Cause | None:
        positions = [at for at, tie in enumerate(self.ties) if tie.kind in (WROTE, REMOVED)]
        total = sum(len(self.ties[at].marks) for at in positions)
        positions.sort(key=lambda at: -len(self._lost(at)))
        first = None
        shown = 0
        unexplained = []
        for at in positions:
            step = self._follow(at)
            if step:
                first = first or Cause(self._manner(at, step), at, step.oid)
                shown += len(self._lost(at))
            elif self._lost(at):
                unexplained.append(at)
            if are_most(shown, total):
                return first
        if not are_most(shown + sum(len(self._lost(at)) for at in unexplained), total):
            return None
        never = self._never_arrived(unexplained)
        is_most = are_most(sum(len(self._lost(at)) for at in positions), total)
        return (first or never) if never and is_most else None

    def _of_files(self) -> Cause | None:
        first = None
        for at in [at for at, tie in enumerate(self.ties) if tie.kind == FILE]:
            step = self._follow(at) or self._squashed_away(at)
            if not (step and step.oid):
                return None
            is_deleted = set(self._now(at)) == {ABSENT}
            first = first or Cause(DELETED if is_deleted else REWRITTEN, at, step.oid)
        return first

    def _of_name(self, at: int) -> Cause | None:
        step = self._follow(at) or self._squashed_away(at)
        if step is None:
            return None
        # It may only have been used here. A changelog that still mentions it does not keep it.
        checkout, tie = self._checkout, self.ties[at]
        name = tying.name_of(tie, self._memory)
        endings = set(map(_ending, tie.paths))
        commit = checkout.head if checkout.is_committed else None
        places = objects.files_with(checkout.git, [name], commit, [f"*{e}" for e in endings])
        for path in places.get(name, ())[:_MOST_HEIRS]:
            (text,) = checkout.files([path])
            if text is OPAQUE or text.has_name(name):  # a comment does not keep it either
                self._also_in(at, [path])
                return None
        return Cause(UNNAMED, at, step.oid)

    def _of_reading(self, at: int) -> Cause | None:
        checkout, tie = self._checkout, self.ties[at]
        path = tie.paths[-1]
        made_at = tying.made_at(self._memory)
        for step in self._later_steps([path])[:_MOST_VERSIONS]:
            before, after = checkout.blobs(sides(step, path))
            if OPAQUE in (before, after) or after.version in (before.version, tie.version):
                continue
            if step.committed < made_at and before.version != tie.version:
                continue
            if after is ABSENT and self._also_in(at, self._renamed(step, [path])):
                is_same = checkout.files(self.ties[at].paths)[-1].version == tie.version
                return None if is_same else self._of_reading(at)
            return Cause(READ_CHANGED, at, step.oid)
        # An uncommitted change is later only in the worktree whose committed version was read.
        (committed,) = checkout.at(checkout.head, [path])
        if path not in checkout.uncommitted or not self._is_newer(path, committed, tie):
            return None
        others = checkout.uncommitted[:_MOST_HEIRS]
        moved = zip(others, checkout.files(others), strict=True)
        if self._also_in(at, [other for other, text in moved if text.version == tie.version]):
            return None
        return Cause(READ_CHANGED, at)

    def _is_newer(self, path: str, committed: Text, tie: Tie) -> bool:
        written = stamp(self._checkout.repo.root, path)[0] / 1e9
        return committed.version == tie.version or written >= tying.made_at(self._memory)

    def _later_steps(self, paths: Collection[str]) -> list[Commit]:
        """Times tell no more than the second, so git is asked about those of the first."""
        checkout, base = self._checkout, self._base
        steps = checkout.steps(paths, self._since)
        if base is None:
            return steps
        steps = [step for step in steps if step.oid != base.oid]
        if not any(step.committed == base.committed for step in steps):
            return steps
        later = history.reachable(checkout.git, [checkout.head], [base.oid])
        return [step for step in steps if step.oid in later]

    def _follow(self, at: int) -> Commit | None:
        """What took a tie's marks away, if they are lost. It follows them wherever they moved."""
        while True:
            tie = self.ties[at]
            texts = self._now(at)
            if not self._is_broken(at, texts):
                return None
            step = self._last_change(tie, self._lost(at), is_deleted=set(texts) == {ABSENT})
            if step is None or not self._also_in(at, self._heirs(step, tie, self._lost(at))):
                return step

    def _last_change(self, tie: Tie, marks: set[Mark], *, is_deleted: bool) -> Commit | None:
        checkout = self._checkout
        committed = checkout.at(checkout.head, tie.paths)
        least = _least(tie, marks)
        is_whole_file = tie.kind == FILE and is_deleted
        if is_whole_file and set(committed) == {ABSENT}:
            steps = self._later_steps(tie.paths)
            return steps[-1] if steps else None
        if is_whole_file or len(tying.kept(tie, marks, committed)) >= least:
            # A sparse checkout, or a filter, also makes files differ from their commit.
            return None if set(tie.paths).isdisjoint(checkout.uncommitted) else _UNCOMMITTED
        step = self._bisect(tie, marks, least)
        if step and len(step.parents) < 2:
            return step
        # A merge's subject says little, and it hides what its branch both wrote and changed.
        revisions = [*step.parents[1:], f"^{step.parents[0]}"] if step else [checkout.head]
        if self._base:
            revisions.append(f"^{self._base.oid}")
        listed = history.touching(checkout.git, revisions, tie.paths, self._since)
        return self._scan(listed, tie, marks, least) or step

    def _bisect(self, tie: Tie, marks: set[Mark], least: float) -> Commit | None:
        """Along the reader's own line of commits: from a version that had them, to the present."""
        checkout = self._checkout
        steps = self._later_steps(tie.paths)
        if not steps:
            return None
        state = {path: f"{checkout.head}:{path}" for path in tie.paths}
        states = [list(state.values())]
        for step in reversed(steps):
            state |= {path: sides(step, path)[0] for path in tie.paths if path in step.changes}
            states.insert(0, list(state.values()))
        checkout.describe({name for names in states for name in names})
        landing = self._memory.adoption and self._memory.adoption.commit
        start = max([0, *(at + 1 for at, step in enumerate(steps) if step.oid == landing)])
        likely = [start, *range(min(len(steps), _MOST_VERSIONS))]
        low = next((at for at in likely if self._has(tie, marks, least, states, at)), len(steps))
        high = len(steps)
        if low == high:
            return None
        while high - low > 1:
            middle = (low + high) // 2
            if len(tying.kept(tie, marks, checkout.blobs(states[middle]))) >= least:
                low = middle
            else:
                high = middle
        return steps[low]

    def _has(
        self, tie: Tie, marks: set[Mark], least: float, states: Sequence[list[str]], at: int
    ) -> bool:
        texts = self._checkout.blobs(states[at])
        return OPAQUE not in texts and len(tying.kept(tie, marks, texts)) >= least

    def _scan(
        self, commits: Sequence[Commit], tie: Tie, marks: set[Mark], least: float
    ) -> Commit | None:
        """The first that took them out. Among several branches, there is no order to bisect."""
        for start in range(0, min(len(commits), _MOST_VERSIONS), _VERSIONS_AT_ONCE):
            for commit, before, after in self._versions(commits[start:], tie.paths):
                had = OPAQUE not in before and len(tying.kept(tie, marks, before)) >= least
                if had and len(tying.kept(tie, marks, after)) < least:
                    return commit
        return None

    def _versions(
        self, commits: Sequence[Commit], paths: Collection[str]
    ) -> list[tuple[Commit, list[Text], list[Text]]]:
        """For the first few commits, those of the files that each changed, before and after."""
        names: dict[str, list[str]] = {}
        for commit in commits[:_VERSIONS_AT_ONCE]:
            for path in filter(commit.changes.__contains__, paths):
                names.setdefault(commit.oid, []).extend(sides(commit, path))
        self._checkout.blobs([name for some in names.values() for name in some])
        found = []
        for commit in commits[:_VERSIONS_AT_ONCE]:
            texts = self._checkout.blobs(names.get(commit.oid, []))
            found.append((commit, texts[::2], texts[1::2]))
        return found

    def _heirs(self, step: Commit, tie: Tie, marks: set[Mark]) -> list[str]:
        """The other files to which the step moved any of the marks."""
        checkout = self._checkout
        if tie.kind == REMOVED:
            return []
        if step.oid:
            changes = checkout.commits([step.oid])[step.oid].changes
            others = [path for path, (_, after) in changes.items() if after]
            others.sort(key=lambda path: bool(changes[path][0]))
        else:
            others = checkout.uncommitted
        renamed = self._renamed(step, tie.paths)
        if renamed:
            return renamed
        names = {posixpath.basename(path) for path in tie.paths}
        others = [path for path in others if path not in tie.paths and is_inside(path)]
        if tie.kind == NAME:
            others = [path for path in others if _ending(path) in map(_ending, tie.paths)]
        others = sorted(others, key=lambda path: posixpath.basename(path) not in names)
        others = others[:_MOST_HEIRS]
        texts = checkout.at(step.oid, others) if step.oid else checkout.files(others)
        having = {path: text.having(marks) for path, text in zip(others, texts, strict=True)}
        having = {path: found for path, found in having.items() if found}
        earlier = checkout.at(step.parents[0] if step.parents else checkout.head, having)
        gained = zip(having.items(), earlier, strict=True)
        return [path for (path, found), text in gained if found - text.having(found)]

    def _renamed(self, step: Commit, paths: Collection[str]) -> list[str]:
        """The new names that are not among `paths` yet."""
        if not any(not step.changes[path][1] for path in paths if path in step.changes):
            return []
        whole = self._checkout.commits([step.oid]).values()
        moves = objects.renames(self._checkout.git, whole).get(step.oid, {})
        return [moves[path] for path in paths if path in moves and moves[path] not in paths]

    def _also_in(self, at: int, paths: Sequence[str]) -> bool:
        """Returns whether any of these places is new to the tie."""
        tie = self.ties[at]
        every = tuple(dict.fromkeys([*tie.paths, *filter(is_inside, paths)]))[:_MOST_PLACES]
        self.ties[at] = replace(tie, paths=every)
        return every != tie.paths

    def _manner(self, at: int, step: Commit) -> str:
        tie = self.ties[at]
        if not step.oid:
            return CHANGED
        if "\nThis reverts commit " in step.message:
            return REVERTED
        (after,) = self._checkout.at(step.oid, tie.paths[-1:])
        # To delete a file that it added is ordinary later work.
        return REVERTED if after.content and after.version == tie.version else CHANGED

    def _never_arrived(self, positions: Sequence[int]) -> Cause | None:
        """For lines that no commit of the reader's has had."""
        checkout, memory = self._checkout, self._memory
        ties = [self.ties[at] for at in positions]
        every = [at for at, tie in enumerate(self.ties) if tie.kind in (WROTE, REMOVED)]
        if not all(tie.is_seen for tie in ties):
            missing = [mark for at in every for mark in self._lost(at)]
            total = sum(len(self.ties[at].marks) for at in every)
            is_telling = sum(mark[1] for mark in missing) >= _LEAST_UNSEEN_CHARACTERS
            if not is_telling or len(missing) < _SHARE_OF_UNSEEN * total:
                return None
        if memory.adoption and memory.adoption.commit:
            for at in positions:
                step = self._squashed_away(at)
                if step:
                    is_landing = step.oid == memory.adoption.commit
                    return Cause(LANDED_WITHOUT if is_landing else CHANGED, at, step.oid)
            return None
        if memory.kind == COMMIT or not self._is_made_here:
            return None
        if any(self._is_somewhere(at) for at in positions):
            return None
        paths = [tie.paths[0] for tie in ties]
        restored = zip(ties, checkout.files(paths), checkout.at(checkout.head, paths), strict=True)
        if all(tie.version in (now.version, committed.version) for tie, now, committed in restored):
            is_clean = set(paths).isdisjoint(checkout.uncommitted)
            if is_clean:
                return Cause(DISCARDED, positions[0])
        # A note often comes in the middle of the work, whose lines then go on changing.
        return Cause(OVERWRITTEN, positions[0]) if tying.is_an_agents(memory) else None

    def _squashed_away(self, at: int) -> Commit | None:
        """The landing, if that lacks the marks. It hides the branch's commit that took them."""
        checkout, adoption = self._checkout, self._memory.adoption
        if not (adoption and adoption.commit and self._is_broken(at, self._now(at))):
            return None
        if not checkout.has_commit(adoption.commit):
            return None
        (landing,) = checkout.commits([adoption.commit]).values()
        has_moved = self._also_in(at, self._heirs(landing, self.ties[at], self._lost(at)))
        tie = self.ties[at]
        there = tying.kept(tie, self._lost(at), checkout.at(landing.oid, tie.paths))
        if not self._is_broken(at, self._now(at)) or len(there) >= _least(tie, self._lost(at)):
            return self._follow(at) if has_moved else None
        return landing

    def _is_somewhere(self, at: int) -> bool:
        """Whether any worktree, branch or stash still has the lines."""
        checkout, tie, marks = self._checkout, self.ties[at], self._lost(at)
        least = _least(tie, marks)
        for worktree in checkout.worktrees:
            if len(tying.kept(tie, marks, worktree.files(tie.paths))) >= least:
                return True
        stashes = [oid for oid, _ in history.reflog(checkout.git, "refs/stash", _MOST_VERSIONS)]
        # A stash has tracked files itself, and untracked ones in its third parent.
        for tree in (*stashes, *(f"{oid}^3" for oid in stashes if tie.kind == WROTE)):
            if len(tying.kept(tie, marks, checkout.at(tree, tie.paths))) >= least:
                return True
        everywhere = ["--branches", "--remotes", "--tags", checkout.head]
        commits = history.touching(
            checkout.git, everywhere, tie.paths, self._since - _LONGEST_TURN_SECONDS
        )
        for start in range(0, min(len(commits), 2 * _MOST_VERSIONS), _VERSIONS_AT_ONCE):
            for _, _, after in self._versions(commits[start:], tie.paths):
                if after and len(tying.kept(tie, marks, after)) >= least:
                    return True
        return self._has_moved_unseen(at)

    def _has_moved_unseen(self, at: int) -> bool:
        """Before any commit had them: to an uncommitted file, or in the next commits."""
        checkout = self._checkout
        later = history.commits(checkout.git, [checkout.head], since=tying.made_at(self._memory))
        for step in (_UNCOMMITTED, *later[:_VERSIONS_AT_ONCE]):
            self._also_in(at, self._heirs(step, self.ties[at], self._lost(at)))
        return not are_most(len(self._lost(at)), len(self.ties[at].marks))

    def _is_broken(self, at: int, texts: Sequence[Text]) -> bool:
        tie = self.ties[at]
        if tie.kind == FILE:
            return is_rewritten(tie, texts)
        return bool(lost(tie, texts, tying.name_of(tie, self._memory)))

    def _lost(self, at: int) -> set[Mark]:
        tie = self.ties[at]
        return lost(tie, self._now(at), tying.name_of(tie, self._memory))

    def _now(self, at: int) -> list[Text]:
        return self._checkout.files(self.ties[at].paths)


def base_of(checkout: Checkout, memory: Memory) -> Commit | None:
    """The commit on top of which it was made, if that is known and nobody has vouched since."""
    known = {} if tying.vouched_at(memory) else checkout.commits([memory.commit])
    return next(iter(known.values()), None)


def since(checkout: Checkout, memory: Memory) -> int:
    """The time from which commits may be later work. Its checkout may have been an old one."""
    base = base_of(checkout, memory)
    return base.committed if base else tying.made_at(memory)


def _ending(path: str) -> str:
    return posixpath.splitext(path)[1]


def _least(tie: Tie, marks: Collection[Mark]) -> float:
    """How many of the lost `marks` a version must have for the tie to hold there."""
    if tie.kind == FILE:
        return max(len(tie.marks) / 3 - (len(tie.marks) - len(marks)), 1)
    return max((len(marks) + 1) / (2 if tie.is_seen else 3), 1)
