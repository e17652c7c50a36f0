"""A line and its checkpoints in an export, so that work in flight can still land."""

from collections.abc import Mapping

from git_mem.errors import InputError
from git_mem.exchange.fields import Fields
from git_mem.exchange.records import label
from git_mem.frozen import Frozen, replace
from git_mem.git.gitdir import is_object_id
from git_mem.model import Project
from git_mem.redact import redact
from git_mem.store import checkpoints, lines, projects, slices
from git_mem.store.checkpoints import Checkpoint
from git_mem.store.database import Store
from git_mem.store.lines import Line

_ROWS_AT_ONCE = 50_000
_ROWS_A_STEP = 10  # a line or a checkpoint takes as long to write as this many paths


def describe(store: Store, line: Line, *, with_checkpoints: bool) -> dict[str, object]:
    described: dict[str, object] = {
        "uid": line.uid,
        "name": line.name,
        "tip": line.tip,
        "undone_seq": line.undone_seq,
        "created_at": line.created_at,
        "gone_at": line.gone_at,
        "clone": projects.clone_uid(store, line.clone_id),
    }
    if line.made_from:
        described["made_from"] = lines.get(store, line.made_from).uid
    if with_checkpoints:
        own = checkpoints.of_lines(store, [line.id])
        changes = checkpoints.changes(store, [found.id for found in own])
        described["checkpoints"] = [_checkpoint(store, found, changes[found.id]) for found in own]
    return described


def _checkpoint(
    store: Store, found: Checkpoint, changes: dict[str, tuple[str, str]]
) -> dict[str, object]:
    carried = checkpoints.carried_by(store, found.id)
    return {
        "seq": found.seq,
        "tip": found.tip,
        "base": found.base,
        "time": found.time,
        "subject": found.subject,
        "remote": found.remote,
        "squashed_as": found.squashed_as,
        "written_after": list(found.written_after),
        "is_request": found.is_request,
        "changes": [
            {"path": path, "before": old, "after": new} for path, (old, new) in changes.items()
        ],
        "carries": [
            {"tip": c.tip, "commit": carried[c.id]} for c in checkpoints.with_ids(store, carried)
        ],
    }


class _ExportedCheckpoint(Frozen):
    checkpoint: Checkpoint  # of no line yet
    changes: dict[str, tuple[str, str]]
    squashed_as: str | None
    carries: dict[str, str | None]  # other checkpoints' tips, and the commits that brought them


class _ExportedLine(Frozen, kw_only=True):
    name: str
    clone_uid: str | None
    made_from: str | None
    tip: str | None
    undone_seq: int
    created_at: str | None
    gone_at: str | None
    checkpoints: list[_ExportedCheckpoint]

    def weight(self) -> int:
        return _ROWS_A_STEP + sum(_ROWS_A_STEP + len(each.changes) for each in self.checkpoints)


class LineRestorer:
    """Rebuilds the lines that an export describes: `read` each, and then `restore` them all."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._exported: dict[str, _ExportedLine] = {}
        self._lines: dict[str, Line] = {}
        self._outdated: set[str] = set()

    def read(self, given: Fields) -> str:
        """Returns the line's uid. Whatever is wrong with it is raised here, before any write."""
        uid = label(given, "uid") or ""
        if uid not in self._exported:
            self._exported[uid] = _ExportedLine(
                name=label(given, "name") or "imported",
                clone_uid=label(given, "clone"),
                made_from=label(given, "made_from"),
                tip=_oid(given, "tip"),
                undone_seq=given.number("undone_seq") or 0,
                created_at=given.time("created_at"),
                gone_at=given.time("gone_at"),
                checkpoints=[],
            )
        self._exported[uid].checkpoints.extend(map(_read_checkpoint, given.children("checkpoints")))
        return uid

    def restore(self, owners: Mapping[str, Project]) -> None:
        """Links come last, when all that they name exists. A second run finishes a first."""
        for step in (self._find_or_create, self._link):
            for uids in slices.of(owners, _ROWS_AT_ONCE, lambda uid: self._exported[uid].weight()):
                with self._store.transaction():
                    for uid in uids:
                        step(uid, owners[uid])

    def line(self, uid: str, awaits: int) -> tuple[Line, int]:
        """The line, and what a memory's `awaits` becomes in this store's numbering."""
        line = self._lines[uid]
        if uid in self._outdated:
            # This store has followed the line by itself, so wait for the tip that it has now.
            return line, max(checkpoints.next_seq(self._store, line.id) - 1, 1)
        return line, awaits

    def _find_or_create(self, uid: str, project: Project) -> None:
        self._lines[uid] = lines.with_uid(self._store, uid) or self._create(uid, project)
        stored = checkpoints.of_lines(self._store, [self._lines[uid].id])
        exported = [each.checkpoint for each in self._exported[uid].checkpoints]
        if {(c.seq, c.tip) for c in stored} != {(c.seq, c.tip) for c in exported}:
            self._outdated.add(uid)

    def _create(self, uid: str, project: Project) -> Line:
        store, exported = self._store, self._exported[uid]
        clone_id = None
        if exported.clone_uid:
            clone_id = projects.save_clone(store, exported.clone_uid, project, None).id
        line = lines.create(store, project.id, exported.name, clone_id=clone_id, uid=uid or None)
        for each in exported.checkpoints:
            number = checkpoints.add(store, replace(each.checkpoint, line_id=line.id), each.changes)
            if each.squashed_as:
                checkpoints.set_squashed_as(store, number, each.squashed_as)
            checkpoints.postpone(store, [number], checkpoints.ANY_CLONE)
        return lines.change(
            store,
            line,
            tip=exported.tip,
            undone_seq=exported.undone_seq,
            created_at=exported.created_at or line.created_at,
            gone_at=exported.gone_at,
        )

    def _link(self, uid: str, project: Project) -> None:
        """The line to its origin, and its checkpoints to what they carry."""
        if uid in self._outdated:
            return
        store, line, exported = self._store, self._lines[uid], self._exported[uid]
        origin = lines.with_uid(store, exported.made_from)
        if origin and not line.made_from:
            lines.change(store, line, made_from=origin.id)
        carries = {(c.checkpoint.seq, c.checkpoint.tip): c.carries for c in exported.checkpoints}
        for carrier in checkpoints.of_lines(store, [line.id]):
            carried = {}
            for tip, commit in carries.get((carrier.seq, carrier.tip), {}).items():
                for found in checkpoints.at(store, project, [tip]):
                    carried[found.id] = commit or found.tip
            if carried and not checkpoints.carried_by(store, carrier.id):
                checkpoints.set_carried(store, carrier.id, carried)


def _read_checkpoint(given: Fields) -> _ExportedCheckpoint:
    checkpoint = Checkpoint(
        line_id=0,
        seq=given.number("seq") or 1,
        tip=_oid(given, "tip") or "",
        base=_oid(given, "base"),
        time=given.number("time") or 0,
        subject=label(given, "subject") or "",
        remote=given.flag("remote"),
        written_after=tuple(_valid(oid, "written_after") for oid in given.texts("written_after")),
        is_request=given.flag("is_request"),
    )
    changes = {}
    for change in given.children("changes"):
        path, old, new = (redact(change.text(name)) for name in ("path", "before", "after"))
        changes[path] = (old, new)
    carries = {each.text("tip"): _oid(each, "commit") for each in given.children("carries")}
    return _ExportedCheckpoint(checkpoint, changes, _oid(given, "squashed_as"), carries)


def _oid(given: Fields, name: str) -> str | None:
    oid = given.optional(name)
    return oid and _valid(oid, name)


def _valid(oid: str, name: str) -> str:
    """These are later handed to git, so they must be nothing but object ids."""
    if not is_object_id(oid):
        raise InputError(f"`{name}` must be a full commit id")
    return oid
