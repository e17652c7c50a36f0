"""Routes that show where lines stand, and overrule adoption."""

from contextlib import closing

from git_mem import aftermath, api
from git_mem.adoption.overview import overview
from git_mem.adoption.reconcile import reconcile_fully
from git_mem.adoption.sight import Sight
from git_mem.model import Project
from git_mem.store import lines, projects
from git_mem.store.database import Store
from git_mem.web.parameters import Parameters
from git_mem.web.replies import Json
from git_mem.web.site import Site, line_with_id, workspaces


def listed(site: Site, given: Parameters) -> Json:
    page, memory = given.page(), given.text("memory") and given.ref("memory")
    with site.view(given) as view:
        chosen = [view.project] if view.project else projects.every(view.store)
        only: tuple[int | None, ...] = view.scope.only_lines
        if memory:
            (found,) = view.get([memory])
            chosen, only = [projects.get(view.store, found.project_id)], (found.line_id,)
        records = [record for project in chosen for record in _statuses(view.store, project)]
    return page.among([record for record in records if not only or record["id"] in only])


def adopt(site: Site, given: Parameters, *, undo: bool = False) -> Json:
    line_id = given.number("id", least=1)
    with closing(Store(site.home)) as store:
        project = projects.get(store, line_with_id(store, line_id).project_id)
        # An undo overrules only the landings that are known, so first learn of them all.
        for workspace in workspaces(store, project):
            reconcile_fully(workspace)
        outcome = api.rule_on_line(store, lines.get(store, line_id), undo=undo)
        for workspace in workspaces(store, project):
            aftermath.after_change(workspace)
        scanned = len(lines.of_project(store, project))
    return api.AdoptionReport(project.name, False, scanned, outcome, ()).as_json()


def undo(site: Site, given: Parameters) -> Json:
    return adopt(site, given, undo=True)


def _statuses(store: Store, project: Project) -> list[Json]:
    repository = None
    for workspace in workspaces(store, project):
        repo = workspace.repo
        repository = repository or (repo, Sight.of(repo, workspace.settings, repo.refs()))
    names = {"project": project.name, "trunk": repository[1].trunk if repository else None}
    return [status.as_json() | names for status in overview(store, project, repository)]
