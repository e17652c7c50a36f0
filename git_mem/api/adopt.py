"""Adopting on request, and overruling what was detected."""

from collections.abc import Sequence
from contextlib import closing

from git_mem.adoption import overrule, requests
from git_mem.adoption.line_status import PROBABLY_LANDED, LineStatus, line_statuses
from git_mem.adoption.outcome import Change, Outcome
from git_mem.adoption.reconcile import reconcile, reconcile_fully
from git_mem.adoption.snapshot import RefSnapshot
from git_mem.after_change import after_change
from git_mem.api import clones, values
from git_mem.errors import MemError
from git_mem.frozen import Frozen
from git_mem.model import Project
from git_mem.store import lines, projects
from git_mem.store.database import Store
from git_mem.store.lines import Line
from git_mem.view import View, line_with_id
from git_mem.workspace import Workspace


class AdoptionReport(Frozen):
    project: str | None  # None for several
    dry_run: bool
    lines_scanned: int
    outcome: Outcome
    suggestions: Sequence[LineStatus]

    def as_json(self) -> dict[str, object]:
        total = self.outcome.total
        return {
            "project": self.project,
            "dry_run": self.dry_run,
            "lines_scanned": self.lines_scanned,
            "adopted_observations": total(adopted=True, summaries=False),
            "adopted_summaries": total(adopted=True, summaries=True),
            "withdrawn_observations": total(adopted=False, summaries=False),
            "withdrawn_summaries": total(adopted=False, summaries=True),
            "changes": [change.as_json() for change in self.outcome.changes],
            "suggestions": [status.as_json() for status in self.suggestions],
        }


class StoreAdoption(Frozen):
    """An adoption in every repository that is set up."""

    dry_run: bool
    reports: list[AdoptionReport]
    failures: dict[str, str]  # by folder

    def as_json(self) -> dict[str, object]:
        changes: list[Change] = []
        suggestions: list[LineStatus] = []
        for report in self.reports:
            changes += report.outcome.changes
            suggestions += report.suggestions
        scanned = sum(report.lines_scanned for report in self.reports)
        total = AdoptionReport(None, self.dry_run, scanned, Outcome(tuple(changes)), suggestions)
        return total.as_json() | {
            "projects": [report.as_json() for report in self.reports],
            "errors": [{"path": path, "error": error} for path, error in self.failures.items()],
        }


def adopt(
    workspace: Workspace,
    *,
    branch: str | None = None,
    undo: bool = False,
    dry_run: bool = False,
    fetch: bool = False,
) -> AdoptionReport:
    """Adopt what has landed. With `branch`, adopt that too; with `undo`, take an adoption back.

    `fetch` first downloads the pull or merge requests that may hold work which is still waiting.
    """
    store, project = workspace.store, workspace.project
    if branch is not None:
        branch = values.string("branch", branch)
    changes: list[Change] = []
    if not dry_run:
        # Outside the transaction, so that other writers get in between its slices.
        changes += reconcile_fully(workspace)[1].changes
    heads = []
    if fetch:
        refs = RefSnapshot.of(workspace.repo, workspace.settings, workspace.repo.refs())
        heads = requests.fetch(workspace, refs)
    with store.transaction(dry_run=dry_run):
        snapshot, latest = reconcile_fully(workspace) if dry_run else reconcile(workspace)
        changes += latest.changes
        if heads:
            requests.record(workspace, snapshot, heads)
            changes += reconcile_fully(workspace)[1].changes
        has_no_line = branch in snapshot.branches and not lines.named(store, project, branch or "")
        if not has_no_line:
            changes += overrule_by_name(
                store, project, workspace.clone.id, branch=branch, undo=undo
            )
        statuses = line_statuses(store, project, (workspace.repo, snapshot), most_searched=0)
        scanned = len(lines.of_project(store, project))
    if changes and not dry_run:
        after_change(workspace)
    suggestions = [status for status in statuses if status.state == PROBABLY_LANDED]
    return AdoptionReport(project.name, dry_run, scanned, Outcome(tuple(changes)), suggestions)


def adopt_everywhere(*, dry_run: bool, fetch: bool = False) -> StoreAdoption:
    result = StoreAdoption(dry_run, [], {})
    for clone in projects.clones(View.unreconciled().store):
        try:
            result.reports.append(adopt(Workspace.of_clone(clone), dry_run=dry_run, fetch=fetch))
        except (MemError, OSError) as error:
            result.failures[clone.folder] = str(error)
    return result


def overrule_by_name(
    store: Store, project: Project, clone_id: int | None, *, branch: str | None, undo: bool
) -> list[Change]:
    """Apply a user's `--branch` and `--undo`, in a transaction. It needs no repository."""
    if branch:
        chosen = overrule.lines_called(store, project, branch, clone_id)
    elif undo:
        chosen = overrule.last_adopted(store, project)
    else:
        return []
    return _overrule(store, project, chosen, undo=undo)


def overrule_line(home: str, line_id: int, *, undo: bool) -> AdoptionReport:
    """Adopt or undo this one life of a branch, whatever has since taken its name."""
    with closing(Store(home)) as store:
        project = projects.get(store, line_with_id(store, line_id).project_id)
        # An undo overrules only the landings that are known, so first learn of them all.
        for workspace in clones.workspaces(store, project):
            reconcile_fully(workspace)
        with store.transaction():
            changes = _overrule(store, project, [lines.get(store, line_id)], undo=undo)
        for workspace in clones.workspaces(store, project):
            after_change(workspace)
        scanned = len(lines.of_project(store, project))
    return AdoptionReport(project.name, False, scanned, Outcome(tuple(changes)), ())


def _overrule(store: Store, project: Project, chosen: list[Line], *, undo: bool) -> list[Change]:
    if undo:
        return list(overrule.undo(store, chosen))
    return list(overrule.adopt(store, project, chosen))
