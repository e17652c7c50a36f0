"""Adoption's pointers, each set or cleared together with a ledger entry that says why."""

from collections.abc import Iterable

from git_mem import dates
from git_mem.frozen import Frozen
from git_mem.model import Adoption, Project, Ref
from git_mem.store import collected
from git_mem.store.database import Store
from git_mem.store.projects import FAMILY
from git_mem.store.selection import TABLES, ref_in
from git_mem.store.writing import mark


class AdoptionState(Frozen):
    """What adoption needs to know of one memory."""

    ref: Ref
    awaits: int
    dropped: int | None  # a commit's memory: the first checkpoint without that commit
    vetoed: bool
    adopted: bool
    detected_at: str | None  # the trunk commit, if it was adopted on a clone's own evidence
    evidence: str | None = None  # on which it was adopted
    commit: str | None = None  # at which it was adopted, whoever saw that


def adoption_states(store: Store, line_id: int) -> list[AdoptionState]:
    sql = """SELECT m.id, awaits, dropped, vetoed, merged_into_project, l.clone_id, l."commit",
        l.evidence FROM {} m LEFT JOIN ledger l ON l.id = m.adoption_id WHERE m.line_id = ?"""
    states = []
    for table in TABLES:
        for row in store.rows(sql.format(table), [line_id]):
            state = AdoptionState(
                ref=ref_in(table, row["id"]),
                awaits=row["awaits"],
                dropped=row["dropped"],
                vetoed=bool(row["vetoed"]),
                adopted=bool(row["merged_into_project"]),
                detected_at=row["commit"] if row["clone_id"] else None,
                evidence=row["evidence"],
                commit=row["commit"],
            )
            states.append(state)
    return states


def adopt(
    store: Store,
    refs: Iterable[Ref],
    project: Project,
    line_id: int | None,
    why: Adoption,
    seen_by: int | None = None,
) -> None:
    """Point memories at their project. Unless a clone saw the evidence, none will withdraw it."""
    entry = _add_entry(store, "adopt", line_id, why, seen_by)
    refs = list(refs)
    collected.restore(store, refs)
    mark(
        store, refs, merged_into_project=project.name, adoption_id=entry, vetoed=False, dropped=None
    )


def withdraw(
    store: Store,
    refs: Iterable[Ref],
    line_id: int | None,
    why: Adoption,
    seen_by: int | None = None,
) -> None:
    _add_entry(store, "withdraw", line_id, why, seen_by)
    mark(store, refs, merged_into_project=None, adoption_id=None)


def was_withdrawn(store: Store, line_id: int) -> bool:
    sql = "SELECT 1 FROM ledger WHERE line_id = ? AND action = 'withdraw'"
    return bool(store.row(sql, [line_id]))


def latest_adopted_line(store: Store, project: Project) -> int | None:
    """The line of the project's newest adoption that still stands."""
    stands = " OR ".join(f"EXISTS (SELECT 1 FROM {t} WHERE adoption_id = l.id)" for t in TABLES)
    sql = f"""SELECT line_id FROM ledger l JOIN lines ON lines.id = l.line_id
        WHERE lines.project_id IN {FAMILY} AND ({stands}) ORDER BY l.id DESC LIMIT 1"""
    return store.number(sql, [project.id]) or None


def tallies(store: Store, project: Project) -> dict[int, tuple[int, int, int]]:
    """For each line: its memories, how many are adopted, and how many the user has held back."""
    rows = " UNION ALL ".join(
        f"SELECT line_id, project_id, merged_into_project, vetoed FROM {table} "
        "WHERE line_id IS NOT NULL AND dropped IS NULL"
        for table in TABLES
    )
    sql = f"""SELECT line_id, count(*), count(merged_into_project), sum(vetoed) FROM ({rows})
        WHERE +project_id IN {FAMILY} GROUP BY line_id"""
    return {row[0]: (row[1], row[2], row[3]) for row in store.rows(sql, [project.id])}


def latest_adoptions(store: Store) -> dict[int, Adoption]:
    """For each line, the newest entry that adopted it."""
    rows = store.rows(
        """SELECT line_id, how, evidence, "commit", via, at, max(id) FROM ledger
        WHERE action = 'adopt' GROUP BY line_id"""
    )
    adoptions = {}
    for line_id, how, evidence, commit, via, at, _ in rows:
        adoptions[line_id] = Adoption(how=how, evidence=evidence, commit=commit, via=via, at=at)
    return adoptions


def unwatched_adoptions(store: Store, line_id: int) -> list[Adoption]:
    """A line's adoptions that no clone keeps an eye on, such as imported ones. Oldest first."""
    sql = """SELECT how, evidence, "commit", via FROM ledger
        WHERE line_id = ? AND action = 'adopt' AND clone_id IS NULL ORDER BY id"""
    return [
        Adoption(how=how, evidence=evidence, commit=commit, via=via)
        for how, evidence, commit, via in store.rows(sql, [line_id])
    ]


def _add_entry(
    store: Store, action: str, line_id: int | None, why: Adoption, seen_by: int | None
) -> int:
    return store.insert(
        "ledger",
        action=action,
        line_id=line_id,
        clone_id=seen_by,
        how=why.how,
        evidence=why.evidence,
        commit=why.commit,
        via=why.via,
        at=why.at or dates.now(),
    )
