"""A line and its checkpoints in an export, so that work in flight can still land."""

from git_mem.errors import InputError
from git_mem.exchange.fields import Fields
from git_mem.exchange.records import label
from git_mem.git.gitdir import is_object_id
from git_mem.model import Project
from git_mem.redact import redact
from git_mem.store import checkpoints, lines, projects
from git_mem.store.checkpoints import Checkpoint
from git_mem.store.database import Store
from git_mem.store.lines import Line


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


class LineRestorer:
    """Rebuilds the lines that an export describes."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._lines: dict[str, Line] = {}
        self._outdated: set[int] = set()
        self._offshoots: list[tuple[Line, str | None]] = []
        self._restored: list[tuple[Project, int, Fields]] = []

    def line(self, project: Project, given: Fields, awaits: int) -> tuple[Line, int]:
        """The line, and what a memory's `awaits` becomes in this store's numbering."""
        uid = label(given, "uid") or ""
        if uid not in self._lines:
            known = lines.with_uid(self._store, uid)
            if known:
                self._outdated.add(known.id)
            self._lines[uid] = known or self._create(project, given)
        line = self._lines[uid]
        if line.id in self._outdated:
            # This store has followed the line by itself, so wait for the tip that it has now.
            return line, max(checkpoints.next_seq(self._store, line.id) - 1, 1)
        for described in given.children("checkpoints"):
            self._add_checkpoint(project, line, described)
        return line, awaits

    def finish(self) -> None:
        """Link lines to their origins and checkpoints to what they carry, now that all exist."""
        for line, origin_uid in self._offshoots:
            origin = lines.with_uid(self._store, origin_uid)
            if origin:
                lines.change(self._store, line, made_from=origin.id)
        for project, carrier, described in self._restored:
            carried = {}
            for each in described.children("carries"):
                for found in checkpoints.at(self._store, project, [each.text("tip")]):
                    carried[found.id] = _oid(each, "commit") or found.tip
            checkpoints.set_carried(self._store, carrier, carried)

    def _create(self, project: Project, given: Fields) -> Line:
        store = self._store
        clone_uid = label(given, "clone")
        clone_id = projects.save_clone(store, clone_uid, project, None).id if clone_uid else None
        name = label(given, "name") or "imported"
        line = lines.create(store, project.id, name, clone_id=clone_id, uid=label(given, "uid"))
        self._offshoots.append((line, label(given, "made_from")))
        return lines.change(
            store,
            line,
            tip=_oid(given, "tip"),
            undone_seq=given.number("undone_seq") or 0,
            created_at=given.time("created_at") or line.created_at,
            gone_at=given.time("gone_at"),
        )

    def _add_checkpoint(self, project: Project, line: Line, given: Fields) -> None:
        checkpoint = Checkpoint(
            line_id=line.id,
            seq=given.number("seq") or 1,
            tip=_oid(given, "tip") or "",
            base=_oid(given, "base"),
            time=given.number("time") or 0,
            subject=label(given, "subject") or "",
            remote=given.flag("remote"),
            written_after=tuple(
                _valid(oid, "written_after") for oid in given.texts("written_after")
            ),
            is_request=given.flag("is_request"),
        )
        changes = {}
        for change in given.children("changes"):
            path, old, new = (redact(change.text(name)) for name in ("path", "before", "after"))
            changes[path] = (old, new)
        number = checkpoints.add(self._store, checkpoint, changes)
        squashed_as = _oid(given, "squashed_as")
        if squashed_as:
            checkpoints.set_squashed_as(self._store, number, squashed_as)
        checkpoints.postpone(self._store, [number], checkpoints.ANY_CLONE)
        self._restored.append((project, number, given))


def _oid(given: Fields, name: str) -> str | None:
    oid = given.optional(name)
    return oid and _valid(oid, name)


def _valid(oid: str, name: str) -> str:
    """These are later handed to git, so they must be nothing but object ids."""
    if not is_object_id(oid):
        raise InputError(f"`{name}` must be a full commit id")
    return oid
