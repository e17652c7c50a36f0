"""Putting records in the store.

All are checked first, so that one bad record imports nothing. They are then written a slice at a
time, each with its pointers, so that other writers get in and a second run adds only the rest.
"""

import posixpath
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress

from git_mem.adoption import placement
from git_mem.adoption.apply import adopt_latecomers
from git_mem.adoption.reconcile import reconcile
from git_mem.errors import InputError
from git_mem.exchange.fields import Fields
from git_mem.exchange.line_export import LineRestorer
from git_mem.exchange.records import Record, label
from git_mem.frozen import Frozen, replace
from git_mem.model import IMPORT, Adoption, Place, Project, Ref
from git_mem.redact import redact
from git_mem.store import ledger, lines, personal, projects, reading, slices, successions, writing
from git_mem.store.database import Store
from git_mem.text import count
from git_mem.workspace import Workspace

IMPORTED = Adoption(how="import", evidence=IMPORT)
RECORDS_AT_ONCE = 3000  # under a second's writing
_CHARACTERS_A_RECORD = 1000  # a longer text counts as several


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
    importer = _Importer(store, workspace, keep_names)
    arrivals = [importer.check(record) for record in records]
    importer.make_places(arrivals)
    for some in slices.of(arrivals, RECORDS_AT_ONCE, _Arrival.weight):
        with store.transaction():
            importer.add(some)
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
    return writing.prepare(draft)


def _path(given: str, workspace: Workspace | None) -> str:
    path = given.replace("\\", "/")
    if workspace and posixpath.isabs(path):
        with suppress(InputError):
            return workspace.repo.relative(path)
    return posixpath.normpath(path)


class _Arrival(Frozen):
    """A record that has been checked."""

    record: Record
    ready: writing.Prepared
    line_uid: str | None

    def weight(self) -> int:
        return 1 + sum(map(len, self.ready.words)) // _CHARACTERS_A_RECORD


class _Succession(Frozen):
    earlier_uid: str
    successor_uid: str
    has_landed: bool


class _Importer:
    """`check` every record, then `make_places`, then `add`."""

    def __init__(self, store: Store, workspace: Workspace | None, keep_names: bool) -> None:
        self._store = store
        self._workspace = workspace
        self._keep_names = keep_names
        self._here: Place | None = None
        self._restorer = LineRestorer(store)
        self._projects: dict[tuple[str, str], Project] = {}
        self._successions: dict[str, list[_Succession]] = {}  # under the uids of both sides
        self.added: list[Ref] = []
        self.pins = 0

    def check(self, record: Record) -> _Arrival:
        with _blaming(record):
            if record.project is None and self._workspace is None:
                raise InputError(
                    "the record has no `project`, and this is no repository that is set up"
                )
            ready = _prepared(record, self._workspace)
            line_uid = self._restorer.read(record.line) if record.line else None
        named = [_Succession(ready.valid.uid, uid, False) for uid in record.successor_uids]
        if record.superseded_by_uid:
            named.append(_Succession(ready.valid.uid, record.superseded_by_uid, True))
        for each in named:
            for uid in (each.earlier_uid, each.successor_uid):
                self._successions.setdefault(uid, []).append(each)
        return _Arrival(record, ready, line_uid)

    def make_places(self, arrivals: Sequence[_Arrival]) -> None:
        owners: dict[str, Project] = {}
        with self._store.transaction():
            if self._workspace and any(each.record.project is None for each in arrivals):
                with placement.filing(self._workspace) as (here, _):
                    self._here = here
            for each in arrivals:
                if each.record.project not in (None, personal.PROJECT.name):
                    with _blaming(each.record):
                        project, _ = self._project_and_branch(each.record)
                    if each.line_uid is not None:
                        owners.setdefault(each.line_uid, project)
        self._restorer.restore(owners)

    def add(self, arrivals: Sequence[_Arrival]) -> None:
        """Use a transaction."""
        store = self._store
        adoptions: dict[tuple[int, int | None, Adoption], list[Ref]] = {}
        waiting: dict[int, int] = {}  # lines, and their projects
        completed: list[_Succession] = []
        with writing.Batch(store) as batch:
            for each in arrivals:
                record, place = each.record, self._place(each)
                ref = batch.add_if_new(each.ready, place)
                if ref is None:
                    continue
                self.added.append(ref)
                self._set_pointers(record, ref)
                completed += self._successions.get(each.ready.valid.uid, ())
                if record.merged_into_project:
                    key = (place.project_id, place.line_id, record.adoption or IMPORTED)
                    adoptions.setdefault(key, []).append(ref)
                elif place.line_id:
                    waiting[place.line_id] = place.project_id
        for (project_id, line_id, why), refs in adoptions.items():
            ledger.adopt(store, refs, projects.get(store, project_id), line_id, why)
        for line in lines.with_ids(store, waiting):
            adopt_latecomers(store, projects.get(store, waiting[line.id]), line)
        for succession in sorted(dict.fromkeys(completed), key=lambda each: each.has_landed):
            self._supersede(succession)

    def _supersede(self, succession: _Succession) -> None:
        """Once both sides are stored. A file cannot retire one of the user's own pins."""
        store = self._store
        for earlier in reading.with_uids(store, [succession.earlier_uid]):
            for successor in reading.with_uids(store, [succession.successor_uid]):
                if earlier.pinned_here or successor.ref == earlier.ref or successor.ref.is_summary:
                    continue
                if succession.has_landed:
                    writing.mark(store, [earlier.ref], superseded_by=successor.id)
                else:
                    successions.add(store, [earlier.ref], successor.id)

    def _set_pointers(self, record: Record, ref: Ref) -> None:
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

    def _place(self, arrival: _Arrival) -> Place:
        record = arrival.record
        if record.project is None:
            assert self._here  # `check` has refused the record otherwise
            return self._here
        if record.project == personal.PROJECT.name:
            return personal.place(self._store)
        project, branch = self._project_and_branch(record)
        filed_as = record.project
        # An export's label is kept as it is, even if its project has been renamed since.
        if not (record.home or self._keep_names):
            filed_as = f"{project.name}/{branch}" if branch else project.name
        place = Place(
            project_id=project.id, project=filed_as, branch=record.branch or branch or None
        )
        if arrival.line_uid is not None:
            line, awaits = self._restorer.line(arrival.line_uid, record.awaits)
            return replace(place, line_id=line.id, awaits=awaits)
        if branch:
            return replace(place, line_id=lines.imported(self._store, project, branch).id, awaits=1)
        return place

    def _project_and_branch(self, record: Record) -> tuple[Project, str]:
        filed_as = record.project or ""
        name, _, branch = filed_as.partition("/")
        if not name:
            name, branch = filed_as, ""
        if record.merged_into_project and not (branch or record.home):
            # A worktree that was filed as a project of its own is a line of the one it joined.
            joined = record.merged_into_project
            if projects.normalise_name(joined) != projects.normalise_name(name):
                name, branch = joined, name
        return self._project(name, record.home), branch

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
