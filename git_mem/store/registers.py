"""The winning shared state of each memory, and the other uids that teammates know it by."""

from collections.abc import Iterable, Mapping

from git_mem.frozen import Frozen
from git_mem.model import Project
from git_mem.store.database import EACH, Store, each

Key = tuple[str, str]  # a memory's uid, and a kind of record
UNSPOKEN = 0  # the version of a state that holds here until any other arrives, and is never sent


class State(Frozen):
    version: int
    value: str  # empty for a pointer that is cleared

    @property
    def rank(self) -> tuple[int, bool, str]:
        """The highest wins on every copy. Between equal versions, an undoing does."""
        return self.version, not self.value, self.value


class Register(Frozen):
    state: State
    # What the memory itself said once the state had been applied to it. If it now says something
    # else, it was changed here.
    seen: str | None = None


class WaitingEdit(Frozen):
    """A teammate's edit of a memory that this user has pinned."""

    id: int
    uid: str
    remote: str
    record: bytes


def of(store: Store, project: Project, uids: Iterable[str]) -> dict[Key, Register]:
    rows = store.rows(
        f"""SELECT uid, kind, version, value, seen FROM sync_registers
        WHERE project_id = ? AND uid IN {EACH}""",
        [project.id, each(uids)],
    )
    found = {}
    for uid, kind, version, value, seen in rows:
        found[uid, kind] = Register(State(version, value), seen)
    return found


def save(store: Store, project: Project, registers: Mapping[Key, Register]) -> None:
    rows = []
    for (uid, kind), register in registers.items():
        state = register.state
        rows.append((project.id, uid, kind, state.version, state.value, register.seen))
    store.run_many(
        """REPLACE INTO sync_registers (project_id, uid, kind, version, value, seen)
        VALUES (?, ?, ?, ?, ?, ?)""",
        rows,
    )


def merge(store: Store, project: Project, states: Iterable[tuple[Key, State]]) -> None:
    """Keep each state that outranks the one that its register has."""
    offered = list(states)
    known = of(store, project, {uid for (uid, _), _ in offered})
    won = {}
    for key, state in offered:
        register = known.get(key)
        if register is None:
            known[key] = won[key] = Register(state)
        elif state.rank > register.state.rank:
            known[key] = won[key] = Register(state, register.seen)
    save(store, project, won)


def superseded_by(store: Store, project: Project, successors: Iterable[str]) -> list[str]:
    rows = store.rows(
        f"""SELECT uid FROM sync_registers INDEXED BY sync_successors
        WHERE kind = 'superseded' AND project_id = ? AND value IN {EACH}""",
        [project.id, each(successors)],
    )
    return [row[0] for row in rows]


def deferred(store: Store, project: Project) -> set[str]:
    """The memories that do not yet follow their registers, because this user has pinned them."""
    rows = store.rows("SELECT uid FROM sync_deferred WHERE project_id = ?", [project.id])
    return {row[0] for row in rows}


def set_deferred(store: Store, project: Project, uids: Iterable[str]) -> None:
    store.run("DELETE FROM sync_deferred WHERE project_id = ?", [project.id])
    store.run(f"INSERT INTO sync_deferred SELECT ?, value FROM {EACH}", [project.id, each(uids)])


def waiting_edits(store: Store, project: Project) -> list[WaitingEdit]:
    sql = "SELECT rowid, uid, remote, record FROM sync_waiting_edits WHERE project_id = ?"
    return [WaitingEdit(*row) for row in store.rows(f"{sql} ORDER BY rowid", [project.id])]


def keep_edit_waiting(store: Store, project: Project, uid: str, remote: str, record: bytes) -> bool:
    """Returns False if it was waiting already."""
    if store.row("SELECT 1 FROM sync_waiting_edits WHERE uid = ? AND record = ?", [uid, record]):
        return False
    store.insert("sync_waiting_edits", project_id=project.id, uid=uid, remote=remote, record=record)
    return True


def end_waiting(store: Store, edit: WaitingEdit) -> None:
    store.run("DELETE FROM sync_waiting_edits WHERE rowid = ?", [edit.id])


def link(store: Store, project: Project, alias: str, uid: str) -> None:
    """Let `alias` stand for the memory `uid`, which takes over what has arrived for it."""
    store.run(
        "REPLACE INTO sync_aliases (project_id, alias, uid) VALUES (?, ?, ?)",
        [project.id, alias, uid],
    )
    earlier = of(store, project, [alias]).items()
    merge(store, project, (((uid, kind), register.state) for (_, kind), register in earlier))


def own_uids(store: Store, project: Project, names: Iterable[str]) -> dict[str, str]:
    """This store's uid for each name. A name that is no alias stands for itself."""
    found = {name: name for name in names}
    rows = store.rows(
        f"SELECT alias, uid FROM sync_aliases WHERE project_id = ? AND alias IN {EACH}",
        [project.id, each(found)],
    )
    return found | {row["alias"]: row["uid"] for row in rows}


def names(store: Store, project: Project, uids: Iterable[str]) -> dict[str, list[str]]:
    """Each uid, followed by its aliases."""
    found = {uid: [uid] for uid in uids}
    for uid, alias in store.rows(
        f"SELECT uid, alias FROM sync_aliases WHERE +project_id = ? AND uid IN {EACH}",
        [project.id, each(found)],
    ):
        found[uid].append(alias)
    return found
