"""What the trunk has gained that the branch being worked on lacks."""

from git_mem.adoption.snapshot import RefSnapshot
from git_mem.errors import GitError
from git_mem.frozen import Frozen
from git_mem.model import Memory
from git_mem.view import View


class LaterWork(Frozen):
    trunk: str = ""
    commits: frozenset[str] = frozenset()

    def holds(self, memory: Memory) -> bool:
        """Whether the memory was made, or reached the trunk, at one of these commits."""
        if memory.adoption and memory.adoption.commit in self.commits:
            return True
        return memory.commit in self.commits


def find(view: View) -> LaterWork:
    workspace = view.workspace
    if workspace is None or view.project != workspace.project or view.scope.only_lines:
        return LaterWork()
    repo = workspace.repo
    # Opening the view has just recorded the refs, so git need not list them again.
    snapshot = RefSnapshot.last_seen(workspace.store, workspace.clone.id)
    branch = repo.branch()
    if snapshot is None or branch == snapshot.trunk:
        return LaterWork()
    head = snapshot.tip(repo, branch)
    tips = [tip for tip in snapshot.trunk_tips if tip != head]
    if not (head and tips):
        return LaterWork()

    from git_mem.git import history

    try:
        return LaterWork(snapshot.trunk, frozenset(history.reachable(repo, tips, [head])))
    except GitError:  # an agent is better off with unmarked memories than with none
        return LaterWork()
