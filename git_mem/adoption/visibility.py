"""Whose memories a reader in some worktree is shown."""

from git_mem.adoption import markers
from git_mem.adoption.sight import Sight
from git_mem.model import Scope
from git_mem.store import lines, projects
from git_mem.workspace import Workspace


def scope_here(workspace: Workspace, sight: Sight) -> Scope:
    """The trunk's and adopted memories, this line's, and those of lines that HEAD contains."""
    store, repo = workspace.store, workspace.repo
    family, branch = projects.family(store, workspace.project), repo.branch()
    if branch == sight.trunk:
        return Scope(projects=family)
    uid = sight.markers.get(branch) if branch else markers.of_worktree(repo.git_dir)
    own = lines.with_uid(store, uid)
    head = sight.tip(repo, branch)
    contained = _contained(workspace, sight, head) if head and head not in sight.trunk_tips else {}
    return Scope(
        projects=family, own_line=own.id if own else None, contained=tuple(contained.items())
    )


def _contained(workspace: Workspace, sight: Sight, head: str) -> dict[int, int]:
    from git_mem.store import checkpoints

    store, project = workspace.store, workspace.project
    # A checkpoint knows what it carries. Only between checkpoints must git be asked.
    held = [found for found in checkpoints.at(store, project, [head]) if not found.landed]
    if not held:
        from git_mem.git import history

        held = checkpoints.at(
            store, project, history.reachable(workspace.repo, [head], sight.trunk_tips)
        )
    cargo = checkpoints.with_cargo(store, [found.id for found in held])
    return {found.line_id: found.seq for found in sorted(cargo, key=lambda found: found.seq)}
