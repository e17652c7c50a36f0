"""The commits that a pull request from HEAD would hold, and the memories that go with them."""

from collections.abc import Sequence

from git_mem.adoption import commit_drafts
from git_mem.errors import InputError
from git_mem.frozen import Frozen, replace
from git_mem.git import history, remotes
from git_mem.git.history import Commit
from git_mem.git.repository import REMOTES
from git_mem.model import Draft, Filters, Memory
from git_mem.store import commits, reading, writing
from git_mem.store.validation import validate
from git_mem.view import View
from git_mem.workspace import Workspace

_MOST_MEMORIES = 5000


class BranchWork(Frozen, kw_only=True):
    name: str | None  # None if HEAD is detached
    base: str
    head: str
    commits: tuple[Draft, ...]  # parents first, and each a Memory if it has one
    memories: tuple[Memory, ...]  # all others, oldest first, as they hold at HEAD
    replaced: tuple[Memory, ...]  # those that one of them supersedes


def at_head(view: View, base: str | None) -> BranchWork:
    assert view.workspace
    assert view.snapshot
    workspace, snapshot = view.workspace, view.snapshot
    repo = workspace.repo
    name = repo.branch()
    if repo.is_rebasing:
        raise InputError("a rebase is under way; finish it before describing the branch")
    if base is None and name == snapshot.trunk:
        raise InputError(f"{name} is the trunk; switch to the branch that you want described")
    head = repo.resolve() or ""
    known = snapshot.trunk_tips if base is None else _tips_of(workspace, base)
    made = [each for each in history.commits(repo, [head], known) if head and len(each.parents) < 2]
    recorded = commits.like(workspace.store, workspace.project, [each.oid for each in made])
    lines = {each.line_id for each in recorded} | {view.scope.own_line}
    if base is None:
        lines.update(line_id for line_id, _ in view.scope.contained)
        # After a squash, git still counts a branch's commits as its own.
        landed = {each.commit for each in recorded if each.adopted}
        made = [each for each in made if each.oid not in landed]
    memories = _memories(view, {line_id for line_id in lines if line_id})
    if base is None:
        memories = [memory for memory in memories if not memory.adoption]
    shown = {memory.id for memory in memories if not memory.superseded_by}
    return BranchWork(
        name=name,
        base=base or snapshot.trunk,
        head=head,
        commits=_as_remembered(workspace, made, reading.get(view.store, [m.ref for m in recorded])),
        memories=tuple(view.judged([m for m in memories if m.id in shown], at=head)),
        replaced=tuple(memory for memory in memories if memory.superseded_by in shown),
    )


def _tips_of(workspace: Workspace, base: str) -> list[str]:
    """The host's copy of the base may be ahead of the local one, or the only one."""
    names = [base, *(f"{REMOTES}{remote}/{base}" for remote in remotes.names(workspace.settings))]
    tips = [] if base.startswith("-") else list(filter(None, map(workspace.repo.resolve, names)))
    if not (base and tips):
        raise InputError(f"{base!r} is no branch or commit here")
    return tips


def _memories(view: View, lines: set[int]) -> list[Memory]:
    """Those of these lines that HEAD is shown, and the ones that they supersede."""
    if not lines:
        return []
    alone = replace(view, scope=replace(view.scope, only_lines=tuple(lines)))
    wanted = Filters(commits=False, personal=False, retired=True)
    refs = tuple(memory.ref for memory in alone.recent(wanted, _MOST_MEMORIES))
    found = view.recent(replace(wanted, only=refs), len(refs), oldest_first=True)
    return [memory for memory in found if not memory.archived_at]


def _as_remembered(
    workspace: Workspace, made: Sequence[Commit], memories: Sequence[Memory]
) -> tuple[Draft, ...]:
    """A commit's memory may have been corrected, or forgotten."""
    by_oid = {memory.commit: memory for memory in memories}
    found: list[Draft] = []
    for commit in made:
        if commit.oid in by_oid:
            found.append(by_oid[commit.oid])
            continue
        draft = validate(commit_drafts.draft(commit))
        if not writing.is_forgotten(workspace.store, draft, workspace.project.id):
            found.append(draft)
    return tuple(found)
