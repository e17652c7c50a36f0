"""Finding the memories that mirror commits."""

from collections.abc import Iterable

from git_mem import dates
from git_mem.frozen import Frozen
from git_mem.model import COMMIT_SOURCE, Memory, Project, Ref
from git_mem.store import reading
from git_mem.store.database import EACH, Row, Store, each
from git_mem.store.projects import FAMILY
from git_mem.turn import MadeCommit

# No checkpoint comes before the first, so a memory dropped "at" 0 is never adopted.
FOR_GOOD = 0
_LONGEST_TURN = 86_400  # seconds


class CommitMemory(Frozen):
    """A commit's memory, without its text."""

    ref: Ref
    commit: str
    fingerprint: str
    line_id: int | None
    awaits: int
    adopted: bool
    dropped: bool

    @property
    def on_trunk(self) -> bool:
        return not self.dropped and (self.line_id is None or self.adopted)


def like(
    store: Store, project: Project, oids: Iterable[str], fingerprints: Iterable[str] = ()
) -> list[CommitMemory]:
    """The project's memories of these commits, and of copies of them."""
    return _select(
        store,
        f"""id IN (SELECT id FROM observations WHERE "commit" IN {EACH}
            UNION SELECT id FROM observations WHERE fingerprint IN {EACH})
        AND +project_id IN {FAMILY}""",
        [each(oids), each(fingerprints), project.id],
    )


def with_prefix(store: Store, prefix: str) -> list[Ref]:
    """The memories of the commits whose ids begin so. For a merge or squash, those it adopted."""
    starts = '"commit" >= ?1 AND "commit" < ?1 || \'g\''
    own = f"SELECT id FROM observations WHERE {starts} AND source = '{COMMIT_SOURCE}' ORDER BY id"
    adopted = f"""SELECT id FROM observations
        WHERE adoption_id IN (SELECT id FROM ledger WHERE {starts}) ORDER BY id"""
    rows = store.rows(own, [prefix]) or store.rows(adopted, [prefix])
    return [Ref.of(row["id"]) for row in rows]


def of_line(store: Store, line_id: int) -> list[CommitMemory]:
    return _select(store, "line_id = ?", [line_id])


def mined_on_trunk(store: Store, clone_id: int) -> list[CommitMemory]:
    return _select(store, "clone_id = ? AND line_id IS NULL", [clone_id])


def _select(store: Store, condition: str, values: list[object]) -> list[CommitMemory]:
    rows = store.rows(
        f"""SELECT id, "commit", fingerprint, line_id, awaits, merged_into_project, dropped
        FROM observations WHERE {condition} AND source = ? AND +"commit" IS NOT NULL ORDER BY id""",
        [*values, COMMIT_SOURCE],
    )
    return [_commit_memory(row) for row in rows]


def _commit_memory(row: Row) -> CommitMemory:
    return CommitMemory(
        ref=Ref.of(row["id"]),
        commit=row["commit"],
        fingerprint=row["fingerprint"],
        line_id=row["line_id"],
        awaits=row["awaits"],
        adopted=bool(row["merged_into_project"]),
        dropped=row["dropped"] is not None,
    )


def made_by(store: Store, project: Project, made: MadeCommit, turn_ended: str) -> list[Memory]:
    """The memories of every commit that may be this one, which a rebase may have renamed."""
    since = until = made.written_at
    if not since:
        ended = dates.local(turn_ended).timestamp()
        since, until = dates.from_epoch(ended - _LONGEST_TURN), turn_ended
    condition = f"""m.project_id IN {FAMILY} AND m.created_at BETWEEN ? AND ?
        AND +m.source = ? AND m.title = ?"""
    values = [project.id, since, until, COMMIT_SOURCE, " ".join(made.subject.split())]
    return reading.select(store, "observations", condition, values)
