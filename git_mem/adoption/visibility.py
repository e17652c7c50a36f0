"""Whose memories a reader in some worktree is shown."""

from git_mem.adoption import markers
from git_mem.adoption.snapshot import RefSnapshot
from git_mem.model import Scope
from git_mem.store import lines, projects
from git_mem.workspace import Workspace


def scope_here(workspace: Workspace, snapshot: RefSnapshot) -> Scope:
    """The trunk's and adopted memories, this line's, and those of lines that HEAD contains."""
    store, repo = workspace.store, workspace.repo
    family, branch = projects.family(store, workspace.project), repo.branch()
    if branch == snapshot.trunk:
        return Scope(projects=family)
    uid = snapshot.markers.get(branch) if branch else markers.of_worktree(repo.git_dir)
    own = lines.with_uid(store, uid)
    head = snapshot.tip(repo, branch)
    contained = (
        _contained(workspace, snapshot, head) if head and head not in snapshot.trunk_tips else {}
    )
    return Scope(
        projects=family, own_line=own.id if own else None, contained=tuple(contained.items())
    )


def _contained(workspace: Workspace, snapshot: RefSnapshot, head: str) -> dict[int, int]:
    from git_mem.store import checkpoints

    store, project = workspace.store, workspace.project
    # A checkpoint knows what it carries. Only between checkpoints must git be asked.
    held = [found for found in checkpoints.at(store, project, [head]) if not found.landed]
    if not held:
        from git_mem.git import history

        held = checkpoints.at(
            store, project, history.reachable(workspace.repo, [head], snapshot.trunk_tips)
        )
    merged_checkpoints = checkpoints.with_merged(store, [found.id for found in held])
    return {
        found.line_id: found.seq
        for found in sorted(merged_checkpoints, key=lambda found: found.seq)
    }
