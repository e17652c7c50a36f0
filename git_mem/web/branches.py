"""Routes that show where lines stand, and overrule adoption."""

from contextlib import closing

from git_mem import after_change, api
from git_mem.adoption.line_status import line_statuses
from git_mem.adoption.reconcile import reconcile_fully
from git_mem.adoption.snapshot import RefSnapshot
from git_mem.model import Project
from git_mem.store import lines, projects
from git_mem.store.database import Store
from git_mem.web.parameters import Parameters
from git_mem.web.responses import Json
from git_mem.web.viewer_session import ViewerSession, line_with_id, workspaces


def listed(session: ViewerSession, given: Parameters) -> Json:
    page, memory = given.page(), given.text("memory") and given.ref("memory")
    with session.view(given) as view:
        chosen = [view.project] if view.project else projects.every(view.store)
        only: tuple[int | None, ...] = view.scope.only_lines
        if memory:
            (found,) = view.get([memory])
            chosen, only = [projects.get(view.store, found.project_id)], (found.line_id,)
        records = [record for project in chosen for record in _statuses(view.store, project)]
    return page.among([record for record in records if not only or record["id"] in only])


def adopt(session: ViewerSession, given: Parameters, *, undo: bool = False) -> Json:
    line_id = given.number("id", least=1)
    with closing(Store(session.home)) as store:
        project = projects.get(store, line_with_id(store, line_id).project_id)
        # An undo overrules only the landings that are known, so first learn of them all.
        for workspace in workspaces(store, project):
            reconcile_fully(workspace)
        outcome = api.rule_on_line(store, lines.get(store, line_id), undo=undo)
        for workspace in workspaces(store, project):
            after_change.after_change(workspace)
        scanned = len(lines.of_project(store, project))
    return api.AdoptionReport(project.name, False, scanned, outcome, ()).as_json()


def undo(session: ViewerSession, given: Parameters) -> Json:
    return adopt(session, given, undo=True)


def _statuses(store: Store, project: Project) -> list[Json]:
    repository = None
    for workspace in workspaces(store, project):
        repo = workspace.repo
        repository = repository or (repo, RefSnapshot.of(repo, workspace.settings, repo.refs()))
    names = {"project": project.name, "trunk": repository[1].trunk if repository else None}
    return [status.as_json() | names for status in line_statuses(store, project, repository)]
