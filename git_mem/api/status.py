"""Where a project's memory stands."""

from collections import Counter, defaultdict

from git_mem import dates
from git_mem.adoption.line_status import LineStatus, line_statuses
from git_mem.api import clones, review
from git_mem.api.overlaps import overlaps
from git_mem.capture import queue
from git_mem.capture.queue import Pending
from git_mem.frozen import Frozen, replace
from git_mem.model import SUMMARY, Filters, Scope
from git_mem.neighbours.overlaps import Overlap
from git_mem.recall import lateness, usage
from git_mem.recall.usage import RecallUsage
from git_mem.store import projects, reports, selection, spending
from git_mem.store.database import Store
from git_mem.store.reports import ActivityCount
from git_mem.store.spending import Spend
from git_mem.vectors import indexing
from git_mem.vectors.indexing import Health
from git_mem.view import View
from git_mem.workspace import Workspace

Json = dict[str, object]


class ProjectStatus(Frozen, kw_only=True):
    project: str
    trunk: str
    trunk_has_commits: bool
    branch: str | None
    store: str
    observations: int
    summaries: int
    index: Health | None  # None if search by meaning is off
    queue: Pending
    provider: str
    daily_tokens: int
    spend: Spend
    recall: RecallUsage
    late_recalls: int
    to_review: int
    lines: list[LineStatus]
    overlaps: list[Overlap]

    def as_json(self) -> Json:
        allowance = {"provider": self.provider, "daily_tokens": self.daily_tokens}
        return {
            "project": self.project,
            "trunk": self.trunk,
            "branch": self.branch,
            "store": self.store,
            "observations": self.observations,
            "summaries": self.summaries,
            "index": self.index.as_json() if self.index else None,
            "queue": self.queue.as_json(),
            "spend": allowance | self.spend.as_json(),
            "recall": self.recall.as_json() | {"timed_out": self.late_recalls},
            "to_review": self.to_review,
            "lines": [line.as_json() for line in self.lines],
            "overlaps": [overlap.as_json() for overlap in self.overlaps],
        }


class CloneQueue(Frozen):
    project: str
    path: str
    pending: Pending

    def as_json(self) -> Json:
        return {"project": self.project, "path": self.path, **self.pending.as_json()}


def project_status(workspace: Workspace) -> ProjectStatus:
    store, settings = workspace.store, workspace.settings
    view = View.caught_up(workspace, thorough=True)
    snapshot = view.snapshot
    assert snapshot  # the view of a workspace has one
    clone_uids = [clone.uid for clone in projects.clones(store, workspace.project)]
    observations, summaries = _counts(store, view.scope)
    return ProjectStatus(
        project=workspace.project.name,
        trunk=snapshot.trunk,
        trunk_has_commits=bool(snapshot.trunk_tips),
        branch=workspace.repo.branch(),
        store=store.home,
        observations=observations,
        summaries=summaries,
        index=indexing.health(store, settings) if settings.flag("semantic") else None,
        queue=queue.pending(workspace),
        provider=settings.text("provider"),
        daily_tokens=settings.number("dailyTokens"),
        spend=spending.today(store),
        recall=usage.last_week(store.home, projects.family(store, workspace.project)),
        late_recalls=lateness.last_week(store.home, clone_uids),
        to_review=len(review.queue(view)),
        lines=line_statuses(store, workspace.project, (workspace.repo, snapshot)),
        overlaps=overlaps(view),
    )


def every_project(view: View) -> list[Json]:
    """The store's projects, each with all of its memories counted."""
    records: list[Json] = []
    for project in projects.every(view.store):
        scope = Scope(projects=projects.family(view.store, project), unmerged=True)
        observations, summaries = _counts(view.store, scope)
        records.append(
            {
                "name": project.name,
                "remote": project.remote,
                "current": project == view.project,
                "observations": observations,
                "summaries": summaries,
            }
        )
    return records


def activity(view: View, filters: Filters) -> list[ActivityCount]:
    counted = replace(filters, summaries=not filters.types)
    return reports.by_quarter_hour(view.store, view.scope, counted)


def stats(view: View, filters: Filters) -> Json:
    """How many memories there are of each type, in all and on each of the user's days."""
    types: Counter[str] = Counter()
    days: dict[str, Counter[str]] = defaultdict(Counter)
    for count in activity(view, filters):
        day = dates.local(dates.from_epoch(count.start)).date().isoformat()
        types[count.type] += count.memories
        days[day][count.type] += count.memories
    return {
        "project": view.project_name,
        "observations": types.total() - types[SUMMARY],
        "summaries": types[SUMMARY],
        "types": dict(types.most_common()),
        "activity": [{"day": day, "types": dict(counts)} for day, counts in days.items()],
    }


def queues(view: View) -> list[CloneQueue]:
    """Each clone has its own queue of agent events."""
    return [
        CloneQueue(workspace.project.name, workspace.clone.folder, queue.pending(workspace))
        for workspace in clones.workspaces(view.store, view.project)
    ]


def _counts(store: Store, scope: Scope) -> tuple[int, int]:
    observations = selection.count(store, scope, Filters())
    return observations, selection.count(store, scope, Filters(types=(SUMMARY,)))
