"""A project's link with one remote: the refs there, what each holds, and what may be unsent."""

from collections.abc import Iterable, Iterator

from git_mem import dates
from git_mem.frozen import Frozen
from git_mem.git.gitdir import is_object_id
from git_mem.model import Project
from git_mem.store import projects
from git_mem.store.database import EACH, Store, each
from git_mem.store.registers import Key, State
from git_mem.store.selection import TABLES

_PAGE = 5_000
_OWN_UID = """coalesce(
    (SELECT uid FROM sync_aliases WHERE project_id = ? AND alias = h.uid), h.uid
)"""


class WriterRef(Frozen):
    """One writer's ref, as it was last read."""

    id: int
    ref: str
    tip: str | None  # empty while it is being read; None when nothing of it is known
    own: bool  # this store has written to it
    skipped_by: str | None  # the release that could not read all of it


class RemoteState(Frozen):
    store: Store
    project: Project
    id: int

    @classmethod
    def find(cls, store: Store, project: Project, address: str) -> "RemoteState":
        """Writes nothing. The state of a remote that was never opened is empty."""
        sql = "SELECT id FROM sync_channels WHERE project_id = ? AND address = ?"
        return cls(store, project, store.number(sql, [project.id, address]))

    @classmethod
    def open(cls, store: Store, project: Project, address: str) -> "RemoteState":
        """Puts all of the project in the outbox if the remote is new or projects have merged."""
        family = each(sorted(projects.family(store, project)))
        with store.transaction():
            number = cls.find(store, project, address).id
            if not number:
                number = store.insert("sync_channels", project_id=project.id, address=address)
            sql = "UPDATE sync_channels SET family = ?1 WHERE id = ?2 AND family != ?1"
            if store.run(sql, [family, number]):
                for table in (*TABLES, "tombstones"):
                    store.run(
                        f"""REPLACE INTO sync_outbox (channel_id, uid) SELECT ?, uid FROM {table}
                        WHERE +project_id IN {EACH} ORDER BY rowid""",
                        [number, family],
                    )
        return cls(store, project, number)

    @property
    def has_pushed(self) -> bool:
        sql = "SELECT pushed_at IS NOT NULL FROM sync_channels WHERE id = ?"
        return bool(self.store.number(sql, [self.id]))

    @property
    def is_unreviewed(self) -> bool:
        """Whether the user has yet to hear what they pushed before today's rule."""
        return bool(
            self.store.number("SELECT unreviewed FROM sync_channels WHERE id = ?", [self.id])
        )

    def note_review(self) -> None:
        self.store.update("sync_channels", self.id, unreviewed=False)

    def writer_refs(self) -> dict[str, WriterRef]:
        rows = self.store.rows(
            "SELECT id, ref, tip, own, skipped_by FROM sync_feeds WHERE channel_id = ?", [self.id]
        )
        found = {}
        for number, ref, tip, own, skipped_by in rows:
            found[ref] = WriterRef(
                id=number, ref=ref, tip=_usable_tip(tip), own=bool(own), skipped_by=skipped_by
            )
        return found

    def refs_written_for_other_projects(self) -> set[str]:
        """The refs on this remote that this store has written, but not for this project."""
        rows = self.store.rows(
            f"""SELECT ref FROM sync_feeds f JOIN sync_channels c ON c.id = f.channel_id
            WHERE f.own AND c.project_id NOT IN {projects.FAMILY}
            AND c.address = (SELECT address FROM sync_channels WHERE id = ?)""",
            [self.project.id, self.id],
        )
        return {row[0] for row in rows}

    def allowances(self, uid: str) -> set[str]:
        """The digests of what the user has let go to this remote: the memory, or strings in it."""
        sql = "SELECT digest FROM sync_allowances WHERE uid = ? AND channel_id = ?"
        return {row[0] for row in self.store.rows(sql, [uid, self.id])}

    def allow(self, allowances: Iterable[tuple[str, str]]) -> None:
        self.store.run_many(
            "REPLACE INTO sync_allowances (uid, channel_id, digest) VALUES (?, ?, ?)",
            ((uid, self.id, digest) for uid, digest in allowances),
        )

    def _ref_id(self, ref: str) -> int:
        sql = "SELECT id FROM sync_feeds WHERE channel_id = ? AND ref = ?"
        known = self.store.number(sql, [self.id, ref])
        return known or self.store.insert("sync_feeds", channel_id=self.id, ref=ref)

    def note_reading(self, ref: str) -> None:
        """If this is never followed by `note_read`, the ref is read again from its start."""
        self.note_read(ref, "")

    def note_read(self, ref: str, tip: str, skipped_by: str | None = None) -> None:
        self.store.run(
            "UPDATE sync_feeds SET tip = ?, skipped_by = coalesce(?, skipped_by) WHERE id = ?",
            [tip, skipped_by, self._ref_id(ref)],
        )

    def note_writing(self, ref: str) -> None:
        self.store.update("sync_feeds", self._ref_id(ref), own=True)
        self.store.update("sync_channels", self.id, pushed_at=dates.now())

    def disregard(self, writer_ref: WriterRef) -> None:
        """Stop counting on what a ref held, so that whatever the remote now lacks is sent."""
        self.store.run(
            f"""REPLACE INTO sync_outbox (channel_id, uid)
            SELECT ?, {_OWN_UID} FROM sync_held h WHERE feed_id = ?""",
            [self.id, self.project.id, writer_ref.id],
        )
        self.store.run("DELETE FROM sync_held WHERE feed_id = ?", [writer_ref.id])
        self.store.update("sync_feeds", writer_ref.id, tip=None, skipped_by=None)

    def note_held(self, ref: str, states: Iterable[tuple[Key, State]]) -> None:
        ref_id = self._ref_id(ref)
        self.store.run_many(
            """INSERT INTO sync_held (uid, kind, feed_id, version, value) VALUES (?, ?, ?, ?, ?)
            ON CONFLICT (uid, kind, feed_id)
            DO UPDATE SET version = excluded.version, value = excluded.value
            WHERE (excluded.version, excluded.value = '', excluded.value)
                > (version, value = '', value)""",
            ((*key, ref_id, state.version, state.value) for key, state in states),
        )

    def held(self, uids: Iterable[str], *, own: bool = False) -> dict[Key, State]:
        """The winning state that the remote has of each kind, under each of these names.

        With `own`, only this store's refs count.
        """
        rows = self.store.rows(
            f"""SELECT uid, kind, version, value FROM sync_held h
            CROSS JOIN sync_feeds f ON f.id = h.feed_id
            WHERE uid IN {EACH} AND channel_id = ? AND own >= ?""",
            [each(uids), self.id, own],
        )
        found = [((uid, kind), State(version, value)) for uid, kind, version, value in rows]
        return dict(sorted(found, key=lambda pair: pair[1].rank))

    def checkpoints(self) -> dict[str, dict[str, list[str]]]:
        """For each tip that the remote has records of, by line's uid, the commits that it holds."""
        rows = self.store.rows(
            """SELECT uid, kind, value FROM sync_held h CROSS JOIN sync_feeds f ON f.id = h.feed_id
            WHERE kind GLOB 'checkpoint *' AND channel_id = ?""",
            [self.id],
        )
        found: dict[str, dict[str, list[str]]] = {}
        for uid, kind, value in rows:
            found.setdefault(kind.partition(" ")[2], {})[uid] = value.split()
        return found

    def note_sources(self, ref: str, versions: Iterable[tuple[str, int]]) -> None:
        """Of memories and edits, by uid. Unlike what is held, this outlasts the ref."""
        self.store.run_many(
            """INSERT INTO sync_sources (uid, channel_id, ref, version) VALUES (?, ?, ?, ?)
            ON CONFLICT (uid, channel_id)
            DO UPDATE SET ref = excluded.ref, version = excluded.version
            WHERE excluded.version < version""",
            ((uid, self.id, ref, version) for uid, version in versions),
        )

    def sources(self, uids: Iterable[str]) -> dict[str, str]:
        """For each that this remote has had, the ref that first carried its earliest version."""
        sql = f"SELECT uid, ref FROM sync_sources WHERE uid IN {EACH} AND channel_id = ?"
        return {row["uid"]: row["ref"] for row in self.store.rows(sql, [each(uids), self.id])}

    def refs_holding_forgotten(self, kind: str) -> list[str]:
        rows = self.store.rows(
            """SELECT DISTINCT ref FROM (
                SELECT uid FROM tombstones UNION ALL
                SELECT alias FROM tombstones CROSS JOIN sync_aliases a USING (uid)
                WHERE +a.project_id = ?
            ) CROSS JOIN sync_held h USING (uid) CROSS JOIN sync_feeds f ON f.id = h.feed_id
            WHERE kind = ? AND channel_id = ? ORDER BY ref""",
            [self.project.id, kind, self.id],
        )
        return [row[0] for row in rows]

    def enqueue_absent(self, kind: str) -> None:
        """Every memory of the project of which the remote has no such record."""
        for table in TABLES:
            self.store.run(
                f"""INSERT OR IGNORE INTO sync_outbox (channel_id, uid)
                SELECT ?1, uid FROM {table} m WHERE +project_id IN {EACH} AND NOT EXISTS (
                    SELECT 1 FROM sync_held h CROSS JOIN sync_feeds f ON f.id = h.feed_id
                    WHERE h.uid = m.uid AND h.kind = ? AND channel_id = ?1) ORDER BY id""",
                [self.id, each(projects.family(self.store, self.project)), kind],
            )

    def enqueue(self, uids: Iterable[str]) -> None:
        self.store.run(
            f"REPLACE INTO sync_outbox (channel_id, uid) SELECT ?, value FROM {EACH}",
            [self.id, each(uids)],
        )

    def outbox(self) -> Iterator[dict[str, int]]:
        """Pages of the memories that have changed, oldest first, each with its place in line."""
        sql = f"""SELECT uid, seq FROM sync_outbox WHERE +channel_id = ? AND seq > ?
            ORDER BY seq LIMIT {_PAGE}"""
        rows = self.store.rows(sql, [self.id, 0])
        while rows:
            yield {row["uid"]: row["seq"] for row in rows}
            rows = self.store.rows(sql, [self.id, rows[-1]["seq"]])

    def dequeue(self, places: Iterable[int]) -> None:
        """A memory that has changed again meanwhile has a new place, and so stays."""
        self.store.run(f"DELETE FROM sync_outbox WHERE seq IN {EACH}", [each(places)])

    def dequeue_uids(self, uids: Iterable[str]) -> None:
        self.store.run(
            f"DELETE FROM sync_outbox WHERE channel_id = ? AND uid IN {EACH}", [self.id, each(uids)]
        )


def addresses_holding(store: Store, uids: Iterable[str], kind: str) -> list[str]:
    """The remotes on which this store's own refs have such a record of any of these memories."""
    rows = store.rows(
        f"""SELECT DISTINCT address FROM (
            SELECT value AS uid FROM {EACH} UNION SELECT alias FROM sync_aliases WHERE uid IN {EACH}
        ) CROSS JOIN sync_held h USING (uid) CROSS JOIN sync_feeds f ON f.id = h.feed_id
        CROSS JOIN sync_channels c ON c.id = f.channel_id WHERE h.kind = ? AND f.own ORDER BY 1""",
        [*[each(uids)] * 2, kind],
    )
    return [row[0] for row in rows]


def _usable_tip(tip: object) -> str | None:
    """A damaged tip counts as an unfinished reading, so the ref is read again from its start."""
    if tip is None or (isinstance(tip, str) and is_object_id(tip)):
        return tip
    return ""
