"""Telling which line each branch and detached worktree is, as they come, move and go."""

import os

from git_mem import dates
from git_mem.adoption import markers, offshoots
from git_mem.adoption.record_tips import Move, TipRecorder
from git_mem.adoption.snapshot import DETACHED, RefSnapshot
from git_mem.adoption.trunk import Movement
from git_mem.git import history
from git_mem.git.repository import HEADS, Repository
from git_mem.store import checkpoints, lines
from git_mem.store.lines import Line
from git_mem.workspace import Workspace

_RECENT_MOVES = 50
# Reflog reasons for a name being put to a new use: `checkout -B`, or a detached checkout.
_FRESH_STARTS = ("branch: Reset to", "branch: Created from", "checkout: moving from")
# Reasons for which git itself takes a detached HEAD elsewhere in the course of one piece of work.
_REWRITES = ("commit", "rebase", "reset", "pull", "merge", "cherry-pick", "revert", "am")


class LineTracker:
    def __init__(self, workspace: Workspace, now: RefSnapshot, recorder: TipRecorder) -> None:
        self._workspace = workspace
        self._store = workspace.store
        self._repo = workspace.repo
        self._now = now
        self._recorder = recorder
        self._unclaimed = {line.uid: line for line in lines.alive(self._store, workspace.clone.id)}
        self._branch = workspace.repo.branch()
        self.markers = dict(now.markers)

    def follow(self, wanted: str | None, trunk: Movement) -> None:
        tips: dict[str, str | None] = dict(self._now.branches)
        if wanted and wanted not in (DETACHED, self._now.trunk) and wanted == self._branch:
            tips.setdefault(wanted, None)
        marked = self._claim_marked(tips)
        urgent = {self._branch, wanted}
        for name, line in sorted(marked.items(), key=lambda pair: pair[0] not in urgent):
            if line.tip != tips[name] and (name in urgent or self._has_time_for(name)):
                self._move(line, tips[name], HEADS + name)
        unmarked = {}
        for name, tip in tips.items():
            if name in marked:
                continue
            if name == wanted or name in self.markers or self._has_changed(name, tip, trunk):
                unmarked[name] = tip
        for name in self._in_order(unmarked, urgent):
            if name in urgent or self._has_time_for(name):
                move = self._recorder.move(None, tips[name])
                self._follow_unmarked(name, move, wanted=name == wanted)
        self._follow_this_worktree(wanted=wanted == DETACHED)
        self._end_the_rest()

    def current_line(self) -> Line | None:
        uid = self.markers.get(self._branch or "") or markers.of_worktree(self._repo.git_dir)
        return lines.with_uid(self._store, uid)

    def _has_time_for(self, name: str) -> bool:
        return self._recorder.has_time_for(HEADS + name, self._now.refs[HEADS + name])

    def _has_changed(self, name: str, tip: str | None, trunk: Movement) -> bool:
        before = self._recorder.before(HEADS + name)
        if before is None or HEADS + name in self._recorder.overdue:
            return True
        # A commit that the trunk has lost may now be a branch's own, unless it was replaced.
        has_moved = before.refs.get(HEADS + name) != tip or tip in trunk.lost
        return has_moved and tip not in trunk.successors

    def _in_order(self, tips: dict[str, str | None], urgent: set[str | None]) -> list[str]:
        """A branch before those stacked on it, so that each commit is filed where it was made.

        What an urgent branch stands on comes first. Those with nothing to record are left out.
        """
        if len(tips) < 2:
            return list(tips)
        parents = history.parents_of(self._repo, filter(None, tips.values()), self._now.trunk_tips)
        first = {tips[name] for name in tips if name in urgent}
        first.update(line.tip for line in self._unclaimed.values())  # it may have been renamed
        for oid in reversed(parents):
            if oid in first:
                first.update(parents[oid])
        position = {oid: number for number, oid in enumerate(parents)}
        ranked = []
        for name, tip in tips.items():
            if tip in parents or name in urgent or name in self.markers:
                ranked.append((tip not in first, position.get(tip or "", -1), name))
        return [name for _, _, name in sorted(ranked)]

    def _claim_marked(self, tips: dict[str, str | None]) -> dict[str, Line]:
        """`branch -c` copies a mark, so the branch that has the line's name comes first."""
        claims = []
        for name in tips:
            line = self._unclaimed.get(self.markers.get(name, ""))
            if line:
                claims.append((name, line))
        claims.sort(key=lambda claim: claim[0] != claim[1].name)
        claimed = {}
        for name, line in claims:
            if line.uid not in self._unclaimed:
                continue
            del self._unclaimed[line.uid]
            if line.name != name:
                line = lines.change(self._store, line, name=name)
            claimed[name] = line
        return claimed

    def _move(self, line: Line, tip: str | None, ref: str) -> None:
        move = self._recorder.move(line.tip, tip)
        since = [] if move.forward else _moves_since(self._repo, ref, line.tip)
        is_fresh = _has_fresh_start(self._repo, line, since, self._now.trunk_tips)
        if line.tip and (is_fresh or self._has_left_its_work(line, move, since)):
            self._end(line)
            line = self._start(line.name, line.worktree)
            move = self._recorder.move(None, tip)
        self._recorder.advance(line, move, since)

    def _has_left_its_work(self, line: Line, move: Move, since: list[tuple[str, str]]) -> bool:
        """Whether a tool such as jj has taken a detached HEAD to some other change."""
        if move.forward or not (line.worktree and line.tip):
            return False
        if _are_rewrites(since):
            return False
        has_work = bool(checkpoints.of_lines(self._store, [line.id]))
        return has_work and not self._recorder.continues(line.tip, move)

    def _follow_unmarked(self, name: str, move: Move, *, wanted: bool) -> None:
        """An unmarked branch resumes a line, starts one, or has nothing to record yet."""
        line = self._resumed(name, move)
        if line:
            self._unclaimed.pop(line.uid, None)
            line = lines.change(self._store, line, name=name, worktree=None, gone_at=None)
            self._mark(line)
            if line.tip != move.tip:
                self._recorder.advance(line, self._recorder.move(line.tip, move.tip))
            return
        origin = offshoots.origin(self._workspace, name)
        if wanted or origin or name in self.markers or self._recorder.is_own_work(name, move):
            # A mark that this store has never seen is another store's, or an export's: keep it.
            mark = self.markers.get(name)
            uid = None if lines.with_uid(self._store, mark) else mark
            line = self._start(name, uid=uid)
            if origin:
                line = offshoots.attach(self._workspace, line, origin)
            self._recorder.advance(line, move)

    def _resumed(self, name: str, move: Move) -> Line | None:
        held = {commit.oid for commit in move.commits}
        before = self._recorder.before(HEADS + name)
        is_new = before is not None and HEADS + name not in before.refs
        here = self._unclaimed.get(markers.of_worktree(self._repo.git_dir) or "")
        if here and is_new and self._repo.branch() == name and here.tip in (move.tip, *held):
            return here
        for line in lines.named(self._store, self._workspace.project, name):
            is_ours = line.clone_id == self._workspace.clone.id
            is_free = line.gone_at or line.uid in self._unclaimed
            is_unborn = line.tip is None and line.uid == self.markers.get(name)
            if is_ours and is_free and (is_unborn or line.tip in held):
                return line
        if is_new and held:
            # Renamed by something that did not carry the mark along.
            for line in self._unclaimed.values():
                if not line.worktree and line.tip == move.tip:
                    return line
        return None

    def _follow_this_worktree(self, *, wanted: bool) -> None:
        git_dir = self._repo.git_dir
        uid = markers.of_worktree(git_dir)
        line = self._unclaimed.pop(uid or "", None)
        if self._repo.branch():
            if line:
                self._end(line)
            if uid and not self._store.is_dry_run:
                markers.mark_worktree(git_dir, None)
        elif line:
            tip = self._repo.resolve()
            if line.tip != tip:
                self._move(line, tip, DETACHED)
        elif wanted or uid:
            line = self._start(os.path.basename(self._repo.root), git_dir)
            self._recorder.advance(line, self._recorder.move(None, self._repo.resolve()))

    def _end_the_rest(self) -> None:
        for line in self._unclaimed.values():
            if line.worktree:
                lives_on = markers.of_worktree(line.worktree) == line.uid
            else:
                lives_on = line.tip is None and self.markers.get(line.name) == line.uid
            if not lives_on:
                last_tip = self._recorder.overdue.get(HEADS + line.name)
                if last_tip and line.name not in self._now.branches:
                    self._recorder.advance(line, self._recorder.move(line.tip, last_tip))
                self._end(line)

    def _start(self, name: str, worktree: str | None = None, uid: str | None = None) -> Line:
        project = self._workspace.project.id
        clone = self._workspace.clone.id
        line = lines.create(self._store, project, name, clone_id=clone, worktree=worktree, uid=uid)
        self._mark(line)
        return line

    def _end(self, line: Line) -> None:
        lines.change(self._store, line, gone_at=dates.now())

    def _mark(self, line: Line) -> None:
        earlier = self.markers.get(line.name)
        if not line.worktree:
            self.markers[line.name] = line.uid
        if self._store.is_dry_run:
            return
        if line.worktree:
            markers.mark_worktree(line.worktree, line.uid)
        elif earlier is None:
            markers.mark_branch(self._repo, line.name, line.uid)
        elif earlier != line.uid:
            markers.replace_mark(self._repo, line.name, line.uid)


def may_have_left(repo: Repository, line: Line, ref: str, trunk_tips: list[str]) -> bool:
    """Whether a ref that has moved from its line's tip may have been put to another use."""
    since = _moves_since(repo, ref, line.tip)
    if line.worktree:
        return not _are_rewrites(since)
    return _has_fresh_start(repo, line, since, trunk_tips)


def _moves_since(repo: Repository, ref: str, tip: str | None) -> list[tuple[str, str]]:
    """A ref's reflog entries since it was last at `tip`, newest first."""
    moves = []
    for oid, reason in history.reflog(repo, ref, _RECENT_MOVES):
        if oid == tip:
            break
        moves.append((oid, reason))
    return moves


def _are_rewrites(moves: list[tuple[str, str]]) -> bool:
    return bool(moves) and all(reason.startswith(_REWRITES) for _, reason in moves)


def _has_fresh_start(
    repo: Repository, line: Line, moves: list[tuple[str, str]], trunk_tips: list[str]
) -> bool:
    starts = [oid for oid, reason in moves if reason.startswith(_FRESH_STARTS)]
    # Tools that restack branches also reset them, but to commits that hold their work.
    return any(line.worktree or history.is_ancestor(repo, oid, trunk_tips) for oid in starts)
