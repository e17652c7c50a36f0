"""Putting records in the store: all of them, or none."""

import posixpath
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress

from git_mem.adoption import placement
from git_mem.adoption.reconcile import reconcile
from git_mem.errors import InputError
from git_mem.exchange.fields import Fields
from git_mem.exchange.line_export import LineRestorer
from git_mem.exchange.records import Record, label
from git_mem.frozen import Frozen, replace
from git_mem.model import IMPORT, Adoption, Place, Project, Ref
from git_mem.redact import redact
from git_mem.store import ledger, lines, personal, projects, reading, successions, writing
from git_mem.store.database import Store
from git_mem.text import count
from git_mem.workspace import Workspace

IMPORTED = Adoption(how="import", evidence=IMPORT)


class ImportCounts(Frozen):
    observations: int = 0
    summaries: int = 0
    skipped: int = 0
    notes: tuple[str, ...] = ()  # for the user

    def as_json(self) -> dict[str, object]:
        return {
            "imported": self.observations + self.summaries,
            "observations": self.observations,
            "summaries": self.summaries,
            "skipped": self.skipped,
            "notes": self.notes,
        }


def load(
    store: Store,
    workspace: Workspace | None,
    records: Sequence[Record],
    *,
    keep_names: bool = False,
) -> ImportCounts:
    """A record goes to its own project if it names one, else to the workspace's trunk or line."""
    prepared = [_prepared(record, workspace) for record in records]
    with store.transaction(), ExitStack() as stack:
        here = None
        if workspace and any(record.project is None for record in records):
            here, _ = stack.enter_context(placement.filing(workspace))
        importer = _Importer(store, here, keep_names)
        with writing.Batch(store) as batch:
            for record, ready in zip(records, prepared, strict=True):
                importer.add(record, ready, batch)
        importer.finish()
        if workspace and any(record.line for record in records):
            reconcile(workspace, thorough=True)
    added = importer.added
    summaries = len([ref for ref in added if ref.is_summary])
    notes = []
    if importer.pins:
        notes.append(
            f"{count(importer.pins, 'pin')} came as reference data; `git mem pin` lists them, "
            "and `git mem pin ID` makes one your own rule"
        )
    return ImportCounts(
        observations=len(added) - summaries,
        summaries=summaries,
        skipped=len(records) - len(added),
        notes=tuple(notes),
    )


def project_named(store: Store, name: str, keep_names: bool) -> Project:
    """The project that an imported name stands for. An alias outranks the normal spelling."""
    known = projects.named(store, name, exactly=True)
    if known and known.name != name:
        return known
    spelling = name
    if not keep_names:
        spelling = projects.normalise_name(name) or name
    return projects.named(store, spelling, exactly=True) or projects.create(store, spelling)


@contextmanager
def _blaming(record: Record) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        raise InputError(f"{record.where}: {error}; nothing was imported") from None


def _prepared(record: Record, workspace: Workspace | None) -> writing.Prepared:
    draft = record.draft
    if not record.home:
        draft = replace(
            draft,
            files_read=tuple(_path(path, workspace) for path in draft.files_read),
            files_modified=tuple(_path(path, workspace) for path in draft.files_modified),
        )
    with _blaming(record):
        return writing.prepare(draft)


def _path(given: str, workspace: Workspace | None) -> str:
    path = given.replace("\\", "/")
    if workspace and posixpath.isabs(path):
        with suppress(InputError):
            return workspace.repo.relative(path)
    return posixpath.normpath(path)


class _Importer:
    def __init__(self, store: Store, here: Place | None, keep_names: bool) -> None:
        self._store = store
        self._here = here
        self._keep_names = keep_names
        self._restorer = LineRestorer(store)
        self._projects: dict[tuple[str, str], Project] = {}
        self._adoptions: dict[tuple[int, int | None, Adoption], list[Ref]] = {}
        self._superseded: dict[Ref, Record] = {}
        self.added: list[Ref] = []
        self.pins = 0

    def add(self, record: Record, ready: writing.Prepared, batch: writing.Batch) -> None:
        with _blaming(record):
            place = self._place(record)
        ref = batch.add_if_new(ready, place)
        if ref:
            self.added.append(ref)
            self._note_pointers(record, ref, place)

    def finish(self) -> None:
        store = self._store
        self._restorer.finish()
        for (project_id, line_id, why), refs in self._adoptions.items():
            ledger.adopt(store, refs, projects.get(store, project_id), line_id, why)
        for ref, record in self._superseded.items():
            for successor in self._others(ref, record.successor_uids):
                successions.add(store, [ref], successor)
            for successor in self._others(ref, [record.superseded_by_uid or ""]):
                writing.mark(store, [ref], superseded_by=successor)

    def _others(self, ref: Ref, uids: Sequence[str]) -> list[int]:
        """The ids of those with these uids that could supersede `ref`."""
        found = reading.with_uids(self._store, uids)
        return [memory.id for memory in found if memory.ref != ref and not memory.ref.is_summary]

    def _note_pointers(self, record: Record, ref: Ref, place: Place) -> None:
        pointers = {
            "archived_at": record.archived_at,
            "stale_reason": record.stale_reason,
            "dropped": record.dropped,
            "pinned_by": record.pinned_by,
        }
        if record.vetoed or any(value is not None for value in pointers.values()):
            writing.mark(self._store, [ref], vetoed=record.vetoed, **pointers)
        if record.history:
            writing.restore_history(self._store, ref, record.history)
        if record.pinned_by:
            self.pins += 1
        if record.merged_into_project:
            key = (place.project_id, place.line_id, record.adoption or IMPORTED)
            self._adoptions.setdefault(key, []).append(ref)
        if record.superseded_by_uid or record.successor_uids:
            self._superseded[ref] = record

    def _place(self, record: Record) -> Place:
        if record.project is None:
            if self._here is None:
                raise InputError(
                    "the record has no `project`, and this is no repository that is set up"
                )
            return self._here
        if record.project == personal.PROJECT.name:
            return personal.place(self._store)
        return self._place_in(record.project, record)

    def _place_in(self, filed_as: str, record: Record) -> Place:
        name, _, branch = filed_as.partition("/")
        if not name:
            name, branch = filed_as, ""
        if record.merged_into_project and not (branch or record.home):
            # A worktree that was filed as a project of its own is a line of the one it joined.
            joined = record.merged_into_project
            if projects.normalise_name(joined) != projects.normalise_name(name):
                name, branch = joined, name
        project = self._project(name, record.home)
        # An export's label is kept as it is, even if its project has been renamed since.
        if not (record.home or self._keep_names):
            filed_as = f"{project.name}/{branch}" if branch else project.name
        place = Place(
            project_id=project.id, project=filed_as, branch=record.branch or branch or None
        )
        if record.line:
            line, awaits = self._restorer.line(project, record.line, record.awaits)
            return replace(place, line_id=line.id, awaits=awaits)
        if branch:
            return replace(place, line_id=lines.imported(self._store, project, branch).id, awaits=1)
        return place

    def _project(self, name: str, home: Fields | None) -> Project:
        key = (name, home.text("uid") if home else "")
        if key not in self._projects:
            if home:
                project = self._exported_project(home)
                for alias in home.texts("aliases"):
                    projects.add_alias(self._store, project, redact(alias))
            else:
                project = project_named(self._store, name, self._keep_names)
            self._projects[key] = project
        return self._projects[key]

    def _exported_project(self, home: Fields) -> Project:
        """The project with the export's uid, remote or name, in that order; else a new one."""
        store = self._store
        name = label(home, "name") or "project"
        uid = label(home, "uid")
        remote = label(home, "remote")
        known = projects.with_uid(store, uid) if uid else None
        if known is None and remote:
            known = projects.with_remote(store, remote)
        if known:
            return known
        namesake = projects.named(store, name, exactly=True)
        if namesake is None or namesake in self._projects.values() or (remote and namesake.remote):
            return projects.create(store, name, remote, uid)
        return namesake
