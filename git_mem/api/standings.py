"""What has become of lines, and of the memories that wait on them, in any project of the store."""

from collections.abc import Collection, Iterator, Sequence
from contextlib import closing, contextmanager

from git_mem import dates
from git_mem.adoption.line_status import LineStatus, line_statuses
from git_mem.adoption.snapshot import RefSnapshot
from git_mem.api import clones, values
from git_mem.frozen import Frozen, replace
from git_mem.git import history
from git_mem.git.repository import Repository
from git_mem.model import Filters, Memory, Project, Ref
from git_mem.search import lookup
from git_mem.store import projects
from git_mem.view import View


class LineStanding(Frozen):
    status: LineStatus
    project: str
    trunk: str | None = None  # None, like the rest, if the project has no repository here
    landed_at: str | None = None
    dead_end: bool = False

    def as_json(self) -> dict[str, object]:
        return self.status.as_json() | {
            "project": self.project,
            "trunk": self.trunk,
            "landed_at": self.landed_at,
            "dead_end": self.dead_end,
        }


class MemoryStanding(Frozen):
    line: LineStanding
    undone: bool  # its work landed, and the user took the adoption back

    def as_json(self) -> dict[str, object]:
        return {"line": self.line.as_json(), "undone": self.undone}


def of_lines(view: View, of_memory: Ref | None = None) -> list[LineStanding]:
    """Each line in view, or only the line of one memory."""
    if of_memory:
        return list(_lines_of(view, view.get([of_memory])).values())
    found = []
    for project in _projects(view):
        found += _of_project(view, project, view.scope.only_lines or None)
    return found


def of_memories(view: View, memories: Sequence[Memory]) -> list[MemoryStanding | None]:
    """None for a memory that was made on the trunk, or has been adopted."""
    lines = _lines_of(view, [memory for memory in memories if not memory.merged_into_project])
    found: list[MemoryStanding | None] = []
    for memory in memories:
        if memory.line_id in lines and not memory.merged_into_project:
            found.append(MemoryStanding(lines[memory.line_id], memory.vetoed))
        else:
            found.append(None)
    return found


def dead_end_memories(view: View) -> tuple[Ref, ...]:
    """What was learned on the branches that went nowhere."""
    found: list[Ref] = []
    for project in _projects(view):
        with _from_a_clone(view, project) as there:
            if there.scope.dead_ends:
                lines = replace(there, scope=replace(there.scope, only_lines=there.scope.dead_ends))
                memories = lines.recent(Filters(summaries=True, retired=True), values.LARGEST_COUNT)
                found += [ref for ref, fate in there.fates_of(memories).items() if fate.is_dead_end]
    return tuple(found)


def _projects(view: View) -> list[Project]:
    return [view.project] if view.project else projects.every(view.store)


def _lines_of(view: View, memories: Sequence[Memory]) -> dict[int, LineStanding]:
    wanted: dict[int, set[int]] = {}
    for memory in memories:
        if memory.line_id:
            wanted.setdefault(memory.project_id, set()).add(memory.line_id)
    found = {}
    for project_id, line_ids in wanted.items():
        for line in _of_project(view, projects.get(view.store, project_id), line_ids):
            found[line.status.line.id] = line
    return found


def _of_project(view: View, project: Project, only: Collection[int] | None) -> list[LineStanding]:
    with _from_a_clone(view, project) as there:
        if there.workspace is None or there.snapshot is None:
            statuses = line_statuses(view.store, project, only=only)
            return [LineStanding(status, project.name) for status in statuses]
        repo = there.workspace.repo
        statuses = line_statuses(
            view.store, project, (repo, there.snapshot), only, search_for=there.scope.dead_ends
        )
    times = _landing_times(repo, statuses)
    found = []
    for status in statuses:
        line_id = status.line.id
        waits = status.adopted + status.undone < status.memories
        dead_end = waits and status.never_merged and line_id in there.scope.dead_ends
        trunk = there.snapshot.trunk
        found.append(LineStanding(status, project.name, trunk, times.get(line_id), dead_end))
    return found


@contextmanager
def _from_a_clone(view: View, project: Project) -> Iterator[View]:
    """The project's view from one of its repositories, if any is here, with its dead ends."""
    if view.workspace and view.workspace.project == project:
        yield view.with_dead_ends()
        return
    with closing(clones.workspaces(view.store, project)) as found:
        there = next(found, None)
        if there is None:
            yield replace(view, workspace=None, snapshot=None)
        else:
            snapshot = RefSnapshot.of(there.repo, there.settings, there.repo.refs())
            yield View.of(there, snapshot).with_dead_ends()


def _landing_times(repo: Repository, statuses: Sequence[LineStatus]) -> dict[int, str]:
    """An adoption is dated when it was noticed, which may be long after the merge."""
    commits = {}
    for status in statuses:
        adoption = status.adoption
        # A fast-forward makes no commit, so git has no time for it.
        if adoption and adoption.commit and adoption.how != "fast-forward":
            commits[status.line.id] = adoption.commit
    times = history.commit_times(repo, filter(lookup.may_be_commit, commits.values()))
    return {line: dates.from_epoch(times[oid]) for line, oid in commits.items() if oid in times}
