"""Routes that describe the store: its health, its projects, and their activity."""

from collections import Counter
from dataclasses import replace

from git_mem import __version__
from git_mem.model import SUMMARY, Filters, Project, Scope
from git_mem.store import projects, reports, selection
from git_mem.view import View
from git_mem.web.parameters import Parameters
from git_mem.web.responses import Json
from git_mem.web.viewer_session import ViewerSession


def health(session: ViewerSession, given: Parameters) -> Json:
    with session.view(given) as view:
        return {"status": "ok", "version": __version__, "project": _name(view)}


def stats(session: ViewerSession, given: Parameters) -> Json:
    filters = given.filters()
    with session.view(given) as view:
        tallies = reports.by_day(
            view.store, view.scope, replace(filters, summaries=not filters.types)
        )
    types: Counter[str] = Counter()
    days: dict[str, dict[str, int]] = {}
    for tally in tallies:
        types[tally.type] += tally.count
        days.setdefault(tally.day, {})[tally.type] = tally.count
    return {
        "project": _name(view),
        "observations": types.total() - types[SUMMARY],
        "summaries": types[SUMMARY],
        "types": dict(types.most_common()),
        "activity": [{"day": day, "types": counts} for day, counts in days.items()],
    }


def every_project(session: ViewerSession, given: Parameters) -> Json:
    page = given.page()
    with session.view(given) as view:
        chosen = projects.every(view.store)[page.offset :][: page.fetch]
        return page.of([_describe(view, project) for project in chosen])


def _describe(view: View, project: Project) -> Json:
    scope = Scope(projects=projects.family(view.store, project), unmerged=True)
    return {
        "name": project.name,
        "remote": project.remote,
        "current": project == view.project,
        "observations": selection.count(view.store, scope, Filters()),
        "summaries": selection.count(view.store, scope, Filters(types=(SUMMARY,))),
    }


def _name(view: View) -> str | None:
    return view.project.name if view.project else None
