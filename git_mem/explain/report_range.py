"""Which memories belong to a range of commits, squashed branches included."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from git_mem import dates
from git_mem.adoption import commit_drafts
from git_mem.errors import GitError, InputError
from git_mem.git import history
from git_mem.git.history import Commit
from git_mem.model import COMMIT_SOURCE, Draft, Filters, Memory
from git_mem.store import commits, reports, writing
from git_mem.store.validation import fingerprint, validate
from git_mem.view import View
from git_mem.workspace import Workspace


def gather(view: View, filters: Filters, revisions: str) -> list[Draft]:
    """The range's memories, and a draft for each of its commits that was never recorded."""
    workspace = view.workspace
    if workspace is None or view.project not in (None, workspace.project):
        raise InputError("a range names this repository's commits; run report in that project")
    if not (made := _commits(workspace, revisions)):
        return []
    inside = {commit.oid for commit in made}
    edge = {parent for commit in made for parent in commit.parents} - inside
    period = _period(workspace, made, edge)
    scope = replace(View.of(workspace).scope, unmerged=True, only_lines=view.scope.only_lines)
    near = reports.around_commits(view.store, scope, filters, inside | edge, period)
    lines = {m.line_id for m in commits.like(view.store, workspace.project, inside) if m.line_id}
    found = [memory for memory in near if _belongs(memory, made, inside, lines, period)]
    return [*found, *([] if scope.only_lines else _unrecorded(workspace, made, filters))]


def _commits(workspace: Workspace, revisions: str) -> list[Commit]:
    refusal = InputError(f"{revisions!r} is not a range of commits here; write it like v1.0..HEAD")
    if not revisions or revisions.startswith("-") or "\n" in revisions:
        raise refusal
    try:
        return history.in_range(workspace.repo, [revisions])
    except GitError as error:
        if "revision" in str(error).lower() or "bad object" in str(error):
            raise refusal from None
        raise


def _period(workspace: Workspace, made: Sequence[Commit], edge: set[str]) -> tuple[str, str]:
    """From the commit before the range to its last one, or to now if that is HEAD."""
    before = history.in_range(workspace.repo, sorted(edge), ["--no-walk"])
    start = dates.from_epoch(max(commit.time for commit in before) + 1) if before else ""
    is_open = workspace.repo.resolve() in {commit.oid for commit in made}
    return start, "9999" if is_open else dates.from_epoch(max(commit.time for commit in made))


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
        moment = memory.created_at if memory.adoption.evidence == "import" else memory.adoption.at
        return period[0] <= moment <= period[1]
    if memory.line_id:
        return memory.line_id in lines and (memory.source != COMMIT_SOURCE)
    if memory.commit is None or memory.commit in inside:
        return True
    # An agent's edits on top of the commit before the range went into the range's first commit.
    following = (commit for commit in made if memory.commit in commit.parents)
    return bool(memory.session) and any(
        path in commit.changes for commit in following for path in memory.files_modified
    )


def _unrecorded(workspace: Workspace, made: Sequence[Commit], filters: Filters) -> Iterator[Draft]:
    """History that `init --no-history` passed over. Only the store can match files and concepts."""
    store, project = workspace.store, workspace.project
    if filters.files or filters.concepts:
        return
    mirrors = commits.like(store, project, [commit.oid for commit in made])
    recorded = {mirror.commit for mirror in mirrors if not mirror.dropped}
    for commit in made:
        if commit.oid in recorded or len(commit.parents) > 1:
            continue
        draft = validate(commit_drafts.draft(commit))
        is_wanted = draft.type in (filters.types or (draft.type,)) and (
            (filters.since or "") <= draft.created_at <= (filters.until or "9999")
        )
        if is_wanted and not _is_spoken_for(workspace, draft):
            yield draft


def _is_spoken_for(workspace: Workspace, draft: Draft) -> bool:
    """Forgotten, or a rebased copy of a line's commit, whose own memory decides."""
    store, project = workspace.store, workspace.project
    copies = commits.like(store, project, [], [fingerprint(draft)])
    return any(copy.adopted for copy in copies) or writing.is_forgotten(store, draft, project.id)
