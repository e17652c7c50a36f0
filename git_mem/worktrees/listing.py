"""What each worktree holds, and whether its work has landed."""

import os
from collections.abc import Collection

from git_mem.adoption import markers
from git_mem.adoption.absence import TraceSearch
from git_mem.adoption.apply import landings
from git_mem.adoption.comparison import has_landed
from git_mem.adoption.line_status import OPEN, line_statuses
from git_mem.adoption.reconcile import reconcile, reconcile_fully
from git_mem.errors import NotSetUpError
from git_mem.frozen import Frozen
from git_mem.git import history, worktrees
from git_mem.git.repository import HEADS, Repository
from git_mem.git.worktrees import WorktreeEntry
from git_mem.store import checkpoints, ledger, lines
from git_mem.store.lines import Line
from git_mem.worktrees import ignored, in_use
from git_mem.worktrees.folder import TEMPORARY, WorktreeFolder

NO_COMMITS, LANDED, UNLANDED = "no commits", "landed", "unlanded"
MAY_HAVE_LANDED = "may have landed"


class WorktreeStatus(Frozen, kw_only=True):
    name: str
    path: str
    branch: str | None
    head: str | None
    changes: int  # uncommitted files
    memories: int
    state: str  # of its commits
    standing: str  # the same, or what more is known of commits that have not been seen to land
    temporary: bool
    locked: bool
    in_use: bool
    unfinished: bool  # a rebase or the like is under way
    missing: bool  # its folder is gone, or is no longer a worktree

    def as_json(self) -> dict[str, object]:
        return {
            "name": self.name,
            "path": self.path,
            "branch": self.branch,
            "head": self.head,
            "changes": self.changes,
            "memories": self.memories,
            "state": self.state,
            "standing": self.standing,
            "temporary": self.temporary,
            "locked": self.locked,
            "in_use": self.in_use,
            "unfinished": self.unfinished,
            "missing": self.missing,
            "landed": self.state == LANDED,
        }


class WorktreeInspector:
    """One look at the repository, after adoption has caught up. Hold the folder's lock."""

    def __init__(self, folder: WorktreeFolder, *, thorough: bool = False) -> None:
        self._folder = folder
        self._repo = folder.workspace.repo
        self._store = folder.workspace.store
        workspace = folder.workspace.with_settings(self._repo.settings())
        if thorough:
            self._snapshot, _ = reconcile_fully(workspace)
        else:
            self._snapshot, _ = reconcile(workspace)
        self.entries = worktrees.listed(self._repo)[1:]

    def inspect(self, entry: WorktreeEntry, busy: Collection[str] = ()) -> WorktreeStatus:
        """`busy` has the folders in which processes are running."""
        name = os.path.basename(entry.path)
        inside = _opened(entry)
        branch = inside.branch() if inside else entry.branch
        line = self._line(branch, inside)
        memories = ledger.adoption_states(self._store, line.id) if line else []
        is_claimed = inside is not None and in_use.is_claimed(inside)
        state = self._state(branch, entry.head, line)
        return WorktreeStatus(
            name=name,
            path=entry.path,
            branch=branch,
            head=entry.head,
            changes=worktrees.uncommitted(inside) if inside else 0,
            memories=sum(memory.dropped is None for memory in memories),
            state=state,
            standing=self._standing(entry.head, line)
            if entry.head and state == UNLANDED
            else state,
            temporary=self._folder.holds(entry.path) and name.startswith(TEMPORARY),
            locked=entry.locked,
            in_use=is_claimed or any(in_use.is_inside(folder, entry.path) for folder in busy),
            unfinished=inside is not None and worktrees.is_mid_operation(inside),
            missing=inside is None,
        )

    def ignored_file(self, path: str) -> str | None:
        """One that would be missed if the worktree at `path` were removed."""
        entry = self.entry_at(path)
        inside = _opened(entry) if entry else None
        return ignored.first_to_miss(inside, self._repo) if inside else None

    def entry_at(self, path: str) -> WorktreeEntry | None:
        for entry in self.entries:
            if entry.path == path:
                return entry
        return None

    def branch_tip(self, branch: str) -> str | None:
        return self._snapshot.refs.get(HEADS + branch)

    def branch_state(self, branch: str) -> str:
        return self._state(branch, self.branch_tip(branch), self._line(branch, None))

    def _line(self, branch: str | None, inside: Repository | None) -> Line | None:
        if branch:
            return lines.with_uid(self._store, self._snapshot.markers.get(branch))
        if inside:
            return lines.with_uid(self._store, markers.of_worktree(inside.git_dir))
        return None

    def _state(self, branch: str | None, tip: str | None, line: Line | None) -> str:
        if tip is None:
            return NO_COMMITS
        own = checkpoints.of_lines(self._store, [line.id]) if line else []
        landed = [landing.seq for landing in landings(self._store, line)] if line else []
        at_tip = [found for found in own if found.tip == tip]
        if at_tip and max(landed, default=0) >= max(found.seq for found in at_tip):
            return LANDED
        if any(not found.remote for found in at_tip):
            return UNLANDED
        # It has moved on to commits that are not its own: the trunk's, or another branch's.
        others = [oid for ref, oid in self._snapshot.refs.items() if ref != f"{HEADS}{branch}"]
        # Unless it made them while no hook ran, and another branch has taken the credit.
        is_own = branch is not None and self._committed(branch, tip)
        if is_own:
            others = list(self._snapshot.trunk_tips)
        theirs = checkpoints.at(self._store, self._folder.workspace.project, [tip])
        if any(each.landed for each in theirs) or not history.reachable(self._repo, [tip], others):
            return LANDED if landed or is_own else NO_COMMITS
        # Such as a colleague's branch, which has been squashed and deleted since.
        if not theirs and has_landed(self._folder.workspace, self._snapshot.trunk_tips, tip):
            return LANDED
        return UNLANDED

    def _standing(self, tip: str, line: Line | None) -> str:
        """Commits are called unlanded only where there is no trace of them."""
        chosen = [line] if line else []
        project = self._folder.workspace.project
        repository = (self._repo, self._snapshot)
        for status in line_statuses(self._store, project, repository, [each.id for each in chosen]):
            if status.standing not in (OPEN, LANDED):
                return status.standing
        search = TraceSearch(self._store, *repository, chosen)
        return UNLANDED if search.is_unlanded(tip) else MAY_HAVE_LANDED

    def _committed(self, branch: str, tip: str) -> bool:
        latest = history.reflog(self._repo, HEADS + branch, 1)
        return any(oid == tip and reason.startswith("commit") for oid, reason in latest)


def every(folder: WorktreeFolder) -> list[WorktreeStatus]:
    """The repository's linked worktrees, wherever they are and whoever made them."""
    with folder.lock:
        inspector = WorktreeInspector(folder)
        busy = in_use.working_folders()
        return [inspector.inspect(entry, busy) for entry in inspector.entries]


def _opened(entry: WorktreeEntry) -> Repository | None:
    try:
        repo = Repository.discover(entry.path)
    except NotSetUpError:
        return None
    # Without its `.git` file, the folder would pass for part of the main checkout.
    return repo if repo.root == entry.path else None
