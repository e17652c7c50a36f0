"""Whose memories a reader in some worktree is shown."""

from collections.abc import Callable

from git_mem.adoption.snapshot import RefSnapshot
from git_mem.git import gitbutler
from git_mem.model import Scope
from git_mem.store import lines, projects
from git_mem.workspace import Workspace


def scope_here(
    workspace: Workspace,
    snapshot: RefSnapshot,
    is_own: Callable[[lines.Line], bool] = lambda line: True,
) -> Scope:
    """The trunk's and adopted memories, this line's, and those of lines that HEAD contains.

    After a reconcile, the line that a branch is marked as `is_own`.
    """
    store = workspace.store
    repo = workspace.repo
    family = projects.family(store, workspace.project)
    branch = repo.branch()
    if branch == snapshot.trunk:
        return Scope(projects=family)
    own = lines.with_uid(store, snapshot.marker(repo, branch))
    if own and not is_own(own):
        own = None
    head = snapshot.tip(repo, branch)
    contained = {}
    if head and head not in snapshot.trunk_tips:
        contained = _contained(workspace, snapshot, head)
    for line_id in lines.origins(store, [own.id, *contained] if own else contained):
        contained.setdefault(line_id, 0)  # the memories that go with its offshoots
    return Scope(
        projects=family, own_line=own.id if own else None, contained=tuple(contained.items())
    )


def _contained(workspace: Workspace, snapshot: RefSnapshot, head: str) -> dict[int, int]:
    from git_mem.store import checkpoints

    store = workspace.store
    project = workspace.project
    # A checkpoint knows what it carries. Only between checkpoints must git be asked.
    held = [found for found in checkpoints.at(store, project, [head]) if not found.landed]
    # A workspace's checkpoint carries only the branches that some memory was about.
    if not held or gitbutler.is_workspace(workspace.repo.branch()):
        from git_mem.git import history

        unmerged = history.reachable(workspace.repo, [head], snapshot.trunk_tips)
        held = checkpoints.at(store, project, unmerged)
    every = checkpoints.with_merged(store, [found.id for found in held])
    every.sort(key=lambda found: found.seq)
    return {found.line_id: found.seq for found in every}
