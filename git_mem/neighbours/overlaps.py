"""Lines that several open branches or worktrees change. Git is never started for each branch."""

import os
import time
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from itertools import combinations

from git_mem import dates, files
from git_mem.adoption.snapshot import RefSnapshot
from git_mem.errors import GitError
from git_mem.frozen import Frozen, replace
from git_mem.git import siblings
from git_mem.git.repository import Repository
from git_mem.model import Ref, Scope
from git_mem.neighbours import changes, moves, splices
from git_mem.neighbours.changes import FileChange
from git_mem.neighbours.splices import Splice
from git_mem.neighbours.stacks import Stacks
from git_mem.neighbours.versions import NO_FILE, FileVersions, Pair
from git_mem.store import checkpoints, open_work
from git_mem.text import storable
from git_mem.workspace import Workspace

Lines = tuple[tuple[int, int], ...]  # the first and last of each stretch, from 1

_MANY_BRANCHES = 8


class Purpose(Frozen):
    """What some work is for. Either text may be unknown."""

    task: str = ""  # what its agent was asked, or else said that it did
    commit: str = ""  # a subject
    refs: tuple[Ref, ...] = ()  # the memories that they come from


class OverlapSide(Frozen):
    branch: str  # or the folder of a detached worktree
    worktree: str | None  # where it is, if some of the change is not committed
    lines: Lines  # in its own version of the file
    deletes: bool  # the whole file, which it may have moved
    at: float  # when it was last worked on
    purpose: Purpose
    former_path: str = ""  # what it still calls a file that the reader has moved

    def as_json(self) -> dict[str, object]:
        return {
            "branch": self.branch,
            "committed": self.worktree is None,
            "worktree": self.worktree,
            "lines": [list(stretch) for stretch in self.lines],
            "deletes": self.deletes,
            "at": dates.from_epoch(self.at),
            "task": self.purpose.task or None,
            "commit_subject": self.purpose.commit or None,
        }


class Overlap(Frozen):
    """Each of its sides changes lines of the file that another one does."""

    path: str
    sides: tuple[OverlapSide, ...]

    def as_json(self) -> dict[str, object]:
        return {
            "path": self.path,
            "branches": [side.branch for side in self.sides],
            "sides": [side.as_json() for side in self.sides],
        }


class Meeting(Frozen):
    """Where a change meets another."""

    change: FileChange
    lines: Lines
    former_path: str = ""


def with_edit(
    workspace: Workspace,
    snapshot: RefSnapshot,
    scope: Scope,
    path: str,
    written: Sequence[str],
    *,
    is_committed: bool,
    is_told: Callable[[str], bool],
    deadline: float,
) -> list[Meeting]:
    """The neighbours that change the lines of an edit here, with those lines as this file has them.

    `written` are the edit's new texts. Without any, all that is uncommitted in the file counts,
    and the last commit too if the edit `is_committed` already.
    """
    here, *worktrees = siblings.of(workspace.repo)
    others = changes.committed(workspace, path)
    moved = moves.candidates(workspace, path)
    if not (others or moved or worktrees) or changes.is_mid_operation(here):
        return []
    versions = FileVersions(workspace, path)
    ours = changes.uncommitted(here, snapshot, path, versions)
    if ours is None:
        return []
    if is_committed:
        ours = replace(ours, before=f"{ours.tip}^:{path}")
    # A branch that is stacked on another started from that one's work, even if it is rebased since.
    start = next((each.before for each in others if each.name == ours.name), ours.before)
    held = dict(scope.contained)

    def news(found: Iterable[FileChange | None]) -> list[FileChange]:
        wanted = [each for each in found if each and each.name != ours.name]
        return [changes.beyond(workspace.store, e, held) for e in wanted if not is_told(e.name)]

    others = news([*(changes.uncommitted(w, snapshot, path, versions) for w in worktrees), *others])
    moved = news(moved)
    if not (others or moved):
        return []
    pairs = [pair for each in others for pair in _pairs(ours, each)]
    pairs += [(each.before, ours.before) for each in moved]
    versions.compare([(ours.before, ours.after), *pairs], deadline)
    content = files.content(os.path.join(here.root, path))
    edited = splices.writing(versions.between(ours.before, ours.after) or [], content, written)

    def lines_met(change: FileChange) -> Lines:
        return lines_of(our for our, _ in _meeting(versions, edited, ours, change, start))

    met = list(filter(lines_met, others))
    versions.compare((each.before, start) for each in met)
    met = changes.still_open(workspace, list(filter(lines_met, met)))
    if ours.tip not in snapshot.trunk_tips and any(each.committed for each in met):
        stacks = Stacks(workspace.repo, snapshot, [ours.tip, *(each.tip for each in met)])
        later = {each: changes.since(each, stacks.fork(ours.tip, each.tip)) for each in met}
        versions.compare(pair for each in later.values() for pair in _pairs(ours, each))
        met = [each for each in met if lines_met(later[each])]
    found = [Meeting(each, lines_met(each)) for each in met if changes.is_real(each, path)]
    return found + _across_a_move(workspace, versions, path, content, ours, moved, written)


def _across_a_move(
    workspace: Workspace,
    versions: FileVersions,
    path: str,
    content: bytes,
    ours: FileChange,
    moved: Sequence[FileChange],
    written: Sequence[str],
) -> list[Meeting]:
    if not moved:
        return []
    lines = len(content.splitlines())
    # Until a move is committed, all of the file is new, and so we start from their version.
    is_new = not moves.is_alike(versions.between(ours.before, ours.after) or [], lines)
    base = ours.after if is_new else ours.before
    versions.compare((each.before, base) for each in moved)
    met = {}
    for each in moved:
        drift = versions.between(each.before, base)
        if drift is not None and moves.is_alike(drift, lines):
            here = replace(ours, before=each.before) if is_new else ours
            versions.compare(_pairs(here, each))
            own = versions.between(here.before, here.after) or []
            edited = splices.writing(own, content, written)
            met[each.committed] = lines_of(our for our, _ in _meeting(versions, edited, here, each))
    found = changes.still_open(workspace, [each for each in moved if met.get(each.committed)])
    return [
        Meeting(each, met[each.committed], each.committed.path)
        for each in moves.lacking(workspace, found, path)
        if each.committed
    ]


def prepare(workspace: Workspace, seconds: float) -> None:
    """For the worker: read what many branches do to one file, so that no edit of it has to."""
    deadline = time.monotonic() + seconds
    counts = open_work.lines_by_path(workspace.store, workspace.clone.id, changes.stale_before())
    busy = [path for path, count in counts.items() if count >= _MANY_BRANCHES and "\n" not in path]
    if not busy:
        return
    snapshot = RefSnapshot.of(workspace.repo, workspace.settings, workspace.repo.refs())
    worktrees = siblings.of(workspace.repo)
    for path in busy:
        versions = FileVersions(workspace, path)
        found = (changes.uncommitted(each, snapshot, path, versions) for each in worktrees)
        editors = list(filter(None, found))
        every = editors + changes.committed(workspace, path)
        pairs = [(each.before, each.after) for each in every]
        pairs += [pair for ours in editors for each in every for pair in _pairs(ours, each)]
        versions.compare(pairs, deadline)
        if time.monotonic() > deadline:
            break


def in_clone(workspace: Workspace, snapshot: RefSnapshot) -> dict[str, list[list[Meeting]]]:
    """For each file, the groups of changes that meet, with the lines as each one has them."""
    counts = Counter(
        open_work.lines_by_path(workspace.store, workspace.clone.id, changes.stale_before())
    )
    edited = {worktree: _edited_in(worktree) for worktree in siblings.of(workspace.repo)}
    for paths in edited.values():
        counts.update(paths)
    found = {}
    # Git takes the names of versions a line at a time.
    for path in sorted(path for path, count in counts.items() if count > 1 and "\n" not in path):
        versions = FileVersions(workspace, path)
        every = changes.committed(workspace, path)
        for worktree, paths in edited.items():
            if path in paths:
                every += filter(None, [changes.uncommitted(worktree, snapshot, path, versions)])
        if len({each.name for each in every}) > 1:
            found[path] = _groups(
                workspace, snapshot, versions, changes.still_open(workspace, every)
            )
    return found


def _edited_in(worktree: Repository) -> set[str]:
    try:
        if worktree.is_checked_out:
            return set(map(storable, worktree.status("--untracked-files=all")))
    except GitError:  # it is damaged, or is being removed
        pass
    return set()


def _groups(
    workspace: Workspace, snapshot: RefSnapshot, versions: FileVersions, every: Sequence[FileChange]
) -> list[list[Meeting]]:
    if len(every) < 2:
        return []
    store = workspace.store
    held = {each.tip: _held_at(workspace, each.tip) for each in every}
    stacks = Stacks(workspace.repo, snapshot, held)
    # Two changes must meet both as the checkpoints have them, and as they are since their fork.
    rivals: dict[tuple[int, int], list[tuple[FileChange, FileChange]]] = {}
    for (first, one), (second, other) in combinations(enumerate(every), 2):
        if one.name != other.name:
            ours = changes.beyond(store, one, held[other.tip])
            rivals[first, second] = [(ours, changes.beyond(store, other, held[one.tip]))]
            fork = stacks.fork(one.tip, other.tip)
            if fork:
                rivals[first, second].append((changes.since(one, fork), changes.since(other, fork)))
    compared = [rival for ways in rivals.values() for rival in ways]
    versions.compare(pair for a, b in compared for pair in [(a.before, a.after), *_pairs(a, b)])
    met: dict[int, list[Splice]] = {}
    groups = {each.name: {each.name} for each in every}
    for (first, second), ways in rivals.items():
        found = [
            _meeting(versions, versions.between(a.before, a.after) or [], a, b) for a, b in ways
        ]
        if not all(found):
            continue
        met.setdefault(first, []).extend(our for our, _ in found[-1])
        met.setdefault(second, []).extend(their for _, their in found[-1])
        if every[second].name not in groups[every[first].name]:
            joined = groups[every[first].name] | groups[every[second].name]
            groups.update(dict.fromkeys(joined, joined))
    by_group: dict[str, list[Meeting]] = {}
    for index in sorted(met):
        meeting = Meeting(every[index], lines_of(met[index]))
        by_group.setdefault(min(groups[meeting.change.name]), []).append(meeting)
    return list(by_group.values())


def _held_at(workspace: Workspace, tip: str) -> dict[int, int]:
    """For each line whose work a commit holds, the last checkpoint that it holds."""
    own = checkpoints.at(workspace.store, workspace.project, [tip])
    every = checkpoints.with_merged(workspace.store, [found.id for found in own])
    return {found.line_id: found.seq for found in sorted(every, key=lambda found: found.seq)}


def _pairs(ours: FileChange, theirs: FileChange) -> list[Pair]:
    if theirs.before == theirs.after:
        return []
    return [(theirs.before, theirs.after), (theirs.before, ours.before)]


def _meeting(
    versions: FileVersions,
    edited: Sequence[Splice],
    ours: FileChange,
    theirs: FileChange,
    start: str | None = None,
) -> list[tuple[Splice, Splice]]:
    """What the version `start` holds of their change is no news."""
    their = versions.between(theirs.before, theirs.after) if edited else None
    if their and start is not None:
        their = splices.not_in(their, versions.between(theirs.before, start) or [])
    drift = versions.between(theirs.before, ours.before) if their else None
    return splices.meeting(edited, their, drift) if their and drift is not None else []


def lines_of(found: Iterable[Splice]) -> Lines:
    return tuple(sorted({splice.lines for splice in found}))


def sides(
    meetings: Sequence[Meeting], purpose: Callable[[FileChange], Purpose]
) -> list[OverlapSide]:
    """One for each branch, whose committed and uncommitted changes may both be among them."""
    by_name: dict[str, list[Meeting]] = {}
    for meeting in meetings:
        by_name.setdefault(meeting.change.name, []).append(meeting)
    found = []
    for name, its in by_name.items():
        latest = max(its, key=lambda meeting: meeting.change.worktree is not None)
        change = latest.change
        root = storable(change.worktree.root) if change.worktree else None
        lines = tuple(sorted({stretch for meeting in its for stretch in meeting.lines}))
        deletes = change.after == NO_FILE
        found.append(
            OverlapSide(name, root, lines, deletes, change.at, purpose(change), latest.former_path)
        )
    return found
