"""A line and its checkpoints in an export, so that work in flight can still land."""

from git_mem.errors import InputError
from git_mem.exchange.fields import Fields
from git_mem.exchange.records import label
from git_mem.git.gitdir import is_object_id
from git_mem.model import Project
from git_mem.store import checkpoints, lines, projects
from git_mem.store.checkpoints import Checkpoint
from git_mem.store.database import Store
from git_mem.store.lines import Line


def describe(store: Store, line: Line, *, with_checkpoints: bool) -> dict[str, object]:
    described: dict[str, object] = {
        name: getattr(line, name)
        for name in ("uid", "name", "tip", "undone_seq", "created_at", "gone_at")
    }
    described["clone"] = projects.clone_uid(store, line.clone_id)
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
        **{
            name: getattr(found, name)
            for name in ("seq", "tip", "base", "time", "subject", "remote", "squashed_as")
        },
        "changes": [
            {"path": path, "before": old, "after": new} for path, (old, new) in changes.items()
        ],
        "carries": [
            {"tip": c.tip, "commit": carried[c.id]} for c in checkpoints.with_ids(store, carried)
        ],
    }


class Restorer:
    """Rebuilds the lines that an export describes."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._lines: dict[str, Line] = {}
        self._outdated: set[int] = set()
        self._cargo: list[tuple[Project, int, Fields]] = []

    def line(self, project: Project, given: Fields, awaits: int) -> tuple[Line, int]:
        """The line, and what a memory's `awaits` becomes in this store's numbering."""
        uid = label(given, "uid") or ""
        if uid not in self._lines:
            if known := lines.with_uid(self._store, uid):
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
        for project, carrier, described in self._cargo:
            carried = {
                found.id: _oid(each, "commit") or found.tip
                for each in described.children("carries")
                for found in checkpoints.at(self._store, project, [each.text("tip")])
            }
            checkpoints.set_carried(self._store, carrier, carried)

    def _create(self, project: Project, given: Fields) -> Line:
        store, clone_uid = self._store, label(given, "clone")
        clone = projects.save_clone(store, clone_uid, project, None) if clone_uid else None
        name = label(given, "name") or "imported"
        line = lines.create(
            store, project.id, name, clone_id=clone.id if clone else None, uid=label(given, "uid")
        )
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
        )
        changes = {
            c.text("path"): (c.text("before"), c.text("after")) for c in given.children("changes")
        }
        number = checkpoints.add(self._store, checkpoint, changes)
        if squashed_as := _oid(given, "squashed_as"):
            checkpoints.set_squashed_as(self._store, number, squashed_as)
        checkpoints.postpone(self._store, [number], checkpoints.ANY_CLONE)
        self._cargo.append((project, number, given))


def _oid(given: Fields, name: str) -> str | None:
    """These are later handed to git, so they must be nothing but object ids."""
    oid = given.optional(name)
    if oid and not is_object_id(oid):
        raise InputError(f"`{name}` must be a full commit id")
    return oid
