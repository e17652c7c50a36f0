"""Which memories belong to a range of commits, squashed branches included."""

from collections.abc import Iterator, Sequence

from git_mem import dates
from git_mem.adoption import commit_drafts
from git_mem.errors import InputError
from git_mem.frozen import replace
from git_mem.git import history
from git_mem.git.history import Commit
from git_mem.git.process import BadRevisionError
from git_mem.model import COMMIT_SOURCE, IMPORT, Draft, Filters, Memory, Ref, Scope
from git_mem.store import commits, reading, reports, writing
from git_mem.store.commits import CommitMemory
from git_mem.store.validation import fingerprints, validate
from git_mem.view import View
from git_mem.workspace import Workspace

_END_OF_TIME = "9999"  # sorts after every ISO date


def gather(view: View, filters: Filters, revisions: str) -> list[Draft]:
    """The range's memories, and a draft for each of its commits that was never recorded."""
    workspace = view.workspace
    if workspace is None or view.project not in (None, workspace.project):
        raise InputError("a range names this repository's commits; run report in that project")
    made = _commits(workspace, revisions)
    if not made:
        return []
    inside = {commit.oid for commit in made}
    edge = {parent for commit in made for parent in commit.parents} - inside
    period = _period(workspace, made, edge)
    scope = replace(View.of(workspace).scope, unmerged=True, only_lines=view.scope.only_lines)
    near = reports.around_commits(view.store, scope, filters, inside | edge, period)
    recorded = commits.like(view.store, workspace.project, inside)
    lines = {memory.line_id for memory in recorded if memory.line_id}
    found: list[Draft] = [m for m in near if _belongs(m, made, inside, lines, period)]
    found += _standing_for(view, scope, filters, recorded, found)
    if not scope.only_lines:
        found += _unrecorded(workspace, made, recorded, filters)
    return found


def _standing_for(
    view: View, scope: Scope, filters: Filters, recorded: list[CommitMemory], found: list[Draft]
) -> list[Memory]:
    """The turns that are shown in place of these commits, which a rebase may have given new ids."""
    refs = set()
    for commit in reading.get(view.store, [memory.ref for memory in recorded]):
        if commit.superseded_by and commit.dropped is None:
            refs.add(Ref.of(commit.superseded_by))
    refs -= {memory.ref for memory in found if isinstance(memory, Memory)}
    return reading.listed(view.store, scope, replace(filters, only=tuple(refs)), len(refs))


def _commits(workspace: Workspace, revisions: str) -> list[Commit]:
    refusal = InputError(f"{revisions!r} is not a range of commits here; write it like v1.0..HEAD")
    if not revisions or revisions.startswith("-") or "\n" in revisions:
        raise refusal
    try:
        return history.in_range(workspace.repo, [revisions])
    except BadRevisionError:
        raise refusal from None


def _period(workspace: Workspace, made: Sequence[Commit], edge: set[str]) -> tuple[str, str]:
    """From the commit before the range to its last one, or to now if that is HEAD."""
    before = history.in_range(workspace.repo, sorted(edge), ["--no-walk"])
    start = dates.from_epoch(max(commit.time for commit in before) + 1) if before else ""
    if workspace.repo.resolve() in {commit.oid for commit in made}:
        return start, _END_OF_TIME
    return start, dates.from_epoch(max(commit.time for commit in made))


def _belongs(
    memory: Memory,
    made: Sequence[Commit],
    inside: set[str],
    lines: set[int],
    period: tuple[str, str],
) -> bool:
    """A memory's own commit is what HEAD was then, so it may predate the work that it describes."""
    if memory.source == COMMIT_SOURCE and memory.commit in inside:
        return True
    if memory.adoption and memory.adoption.commit:
        return memory.adoption.commit in inside or (
            memory.line_id in lines and memory.commit in inside
        )
    if memory.adoption:
        moment = memory.created_at if memory.adoption.evidence == IMPORT else memory.adoption.at
        return period[0] <= moment <= period[1]
    if memory.line_id:
        return memory.line_id in lines and memory.source != COMMIT_SOURCE
    if memory.commit is None or memory.commit in inside:
        return True
    if not memory.session:
        return False
    # An agent's edits on top of the commit before the range went into the range's first commit.
    for commit in made:
        if memory.commit not in commit.parents:
            continue
        if any(path in commit.changes for path in memory.files_modified):
            return True
    return False


def _unrecorded(
    workspace: Workspace, made: Sequence[Commit], recorded: list[CommitMemory], filters: Filters
) -> Iterator[Draft]:
    """History that `init --no-history` passed over. Only the store can match files and concepts."""
    if filters.files or filters.concepts:
        return
    known = {memory.commit for memory in recorded if not memory.dropped}
    for commit in made:
        if commit.oid in known or len(commit.parents) > 1:
            continue
        draft = validate(commit_drafts.draft(commit))
        if _matches(draft, filters) and not _is_accounted_for(workspace, draft):
            yield draft


def _matches(draft: Draft, filters: Filters) -> bool:
    if filters.types and draft.type not in filters.types:
        return False
    return (filters.since or "") <= draft.created_at <= (filters.until or _END_OF_TIME)


def _is_accounted_for(workspace: Workspace, draft: Draft) -> bool:
    """Forgotten, or a rebased copy of a line's commit, whose own memory decides."""
    store, project = workspace.store, workspace.project
    copies = commits.like(store, project, [], fingerprints(draft))
    return any(copy.adopted for copy in copies) or writing.is_forgotten(store, draft, project.id)
