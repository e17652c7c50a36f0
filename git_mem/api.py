"""The changes that users can make. The command line, MCP and HTTP all come through here."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from git_mem import after_change
from git_mem.adoption import overrule, placement
from git_mem.adoption.line_status import PROBABLY_LANDED, LineStatus, line_statuses
from git_mem.adoption.outcome import Outcome
from git_mem.adoption.reconcile import reconcile, reconcile_fully
from git_mem.errors import InputError
from git_mem.model import SUMMARY, Draft, Memory, Project, Ref
from git_mem.store import erasure, lines, projects, reading, writing
from git_mem.store.database import Store
from git_mem.store.lines import Line
from git_mem.view import View
from git_mem.workspace import Workspace


@dataclass(frozen=True)
class AdoptionReport:
    project: str | None  # None for several
    dry_run: bool
    lines_scanned: int
    outcome: Outcome
    suggestions: Sequence[LineStatus]

    @classmethod
    def combined(cls, reports: Sequence["AdoptionReport"], *, dry_run: bool) -> "AdoptionReport":
        return cls(
            None,
            dry_run,
            sum(report.lines_scanned for report in reports),
            Outcome(tuple(change for report in reports for change in report.outcome.changes)),
            [status for report in reports for status in report.suggestions],
        )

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


def remember(workspace: Workspace, draft: Draft, *, supersedes: Iterable[Ref] = ()) -> Memory:
    """Store a memory on the workspace's trunk or line, retiring those that it supersedes."""
    store, retired = workspace.store, list(supersedes)
    reading.require(store, retired)
    if retired and draft.type.lower() == SUMMARY:
        raise InputError("a summary cannot supersede a memory; choose another type")
    with store.transaction():
        ref = placement.record(workspace, draft)
        writing.mark(store, retired, superseded_by=ref.id)
    after_change.after_change(workspace)
    return reading.require(store, [ref])[0]


def forget(view: View, refs: Iterable[Ref]) -> list[Memory]:
    """Erase memories from every file of the store, for good. Returns what they were."""
    with view.store.transaction():
        memories = view.get(refs)
        erasure.erase(view.store, memories)
    scrub(view.store, memories)
    if view.workspace:
        after_change.after_change(view.workspace)
    return memories


def scrub(store: Store, erased: Sequence[Memory]) -> None:
    """After `erasure.erase` has been committed, remove every trace outside the tables."""
    from git_mem.capture import erase
    from git_mem.corpus import storage as corpus_traces
    from git_mem.vectors import indexing

    indexing.erase(store, [memory.ref for memory in erased])
    erase.erase(store, erased)
    corpus_traces.erase(store, erased)
    erasure.scrub(store)


def adopt(
    workspace: Workspace, *, branch: str | None = None, undo: bool = False, dry_run: bool = False
) -> AdoptionReport:
    """Adopt what has landed. With `branch`, adopt that too; with `undo`, take an adoption back."""
    store, project = workspace.store, workspace.project
    found = Outcome() if dry_run else reconcile_fully(workspace)[1]
    with store.transaction(dry_run=dry_run):
        snapshot, latest = reconcile_fully(workspace) if dry_run else reconcile(workspace)
        is_blank = branch in snapshot.branches and not lines.named(store, project, branch or "")
        ruled = (
            Outcome()
            if is_blank
            else rule(store, project, workspace.clone.id, branch=branch, undo=undo)
        )
        statuses = line_statuses(store, project, (workspace.repo, snapshot))
        scanned = len(lines.of_project(store, project))
    outcome = Outcome(found.changes + latest.changes + ruled.changes)
    if outcome.changes and not dry_run:
        after_change.after_change(workspace)
    suggestions = [status for status in statuses if status.state == PROBABLY_LANDED]
    return AdoptionReport(project.name, dry_run, scanned, outcome, suggestions)


def rule_on_line(store: Store, line: Line, *, undo: bool) -> Outcome:
    """`rule`, for this one life of a branch, whatever has since taken its name."""
    project = projects.get(store, line.project_id)
    with store.transaction():
        changes = overrule.undo(store, [line]) if undo else overrule.adopt(store, project, [line])
        return Outcome(tuple(changes))


def rule(
    store: Store, project: Project, clone_id: int | None, *, branch: str | None, undo: bool
) -> Outcome:
    """Apply a user's `--branch` and `--undo`, in a transaction. It needs no repository."""
    if branch:
        chosen = overrule.lines_called(store, project, branch, clone_id)
    else:
        chosen = overrule.last_adopted(store, project) if undo else []
    return Outcome(
        tuple(overrule.undo(store, chosen) if undo else overrule.adopt(store, project, chosen))
    )
