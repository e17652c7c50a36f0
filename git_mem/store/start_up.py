"""The candidates for an agent's start-up context, found without walking a long history."""

from collections.abc import Sequence

from git_mem.frozen import replace
from git_mem.lesson import ALWAYS
from git_mem.model import IMPORT, Filters, Memory, Ref, Scope
from git_mem.store import reading, selection
from git_mem.store.database import EACH, Store, each
from git_mem.store.selection import OBSERVATIONS, SUMMARIES, Clause

# What an observation is worth, as `context.kinds` tells it, in a form that can be indexed.
# Here a lesson is any gotcha or decision.
WRITTEN_LESSON = 1
WRITTEN_NOTE = 2
IMPORTED_LESSON = 3
IMPORTED_NOTE = 4
FOUND_DECISION = 5  # in a turn or a commit
WORK = 6  # a turn that changed or proved something
COMMIT = 7
TALK = 8
DELIBERATE = (WRITTEN_LESSON, WRITTEN_NOTE, IMPORTED_LESSON, IMPORTED_NOTE)
WORTH = """CASE
    WHEN kind = 'commit' AND type = 'decision' AND (title LIKE 'adr%' OR title LIKE 'decision%')
        THEN 5
    WHEN kind = 'commit' THEN 7
    WHEN kind IN ('turn', 'foreign') THEN CASE
        WHEN type = 'decision' THEN 5
        WHEN type = 'discovery' AND files_modified = '[]' AND facts = '[]'
            AND NOT instr(concepts, '"gotcha"') THEN 8
        ELSE 6 END
    WHEN type = 'decision' OR instr(concepts, '"gotcha"')
        THEN CASE WHEN source IN ('manual', 'mcp') THEN 1 ELSE 3 END
    WHEN source IN ('manual', 'mcp') THEN 2
    ELSE 4 END"""

_NEWEST_FIRST = "m.created_at DESC, m.id DESC"
# "0" follows "/", so the range holds a folder and everything inside it.
_INSIDE = "path >= ? AND path < ? AND (path = ? OR path > ?)"
_SUCCESSORS_OF_PINS = """SELECT successor * 2 FROM successions CROSS JOIN observations earlier
    ON earlier.id = ref / 2 WHERE ref % 2 = 0 AND earlier.pinned_by IS NOT NULL"""
_IS_NO_LESSON = "m.lesson IS NULL"
_LATEST_ADOPTIONS = 200
_SMALL_FOLDER = 1000  # the most mentions of its files


def pins(store: Store, scope: Scope) -> list[Memory]:
    """Oldest first. This user's own hold on every branch; others' go where their memory does."""
    found = []
    for table in selection.TABLES:
        visible, values = selection.where(table, scope, Filters())
        every_line = selection.where(table, replace(scope, unmerged=True), Filters(retired=True))
        current = selection.current(table, scope)
        # A rule that replaces another waits for its branch, as the other's retirement does.
        is_new_rule: Clause = (f"{selection.key_sql(table)} NOT IN ({_SUCCESSORS_OF_PINS})", [])
        anywhere, more = selection.joined(" AND ", [every_line, current, is_new_rule])
        pinned = f"SELECT id FROM {table} WHERE pinned_by IS NOT NULL"
        source = f"({pinned}) pin CROSS JOIN {table} m USING (id)"
        sql = f"SELECT id FROM {source} WHERE {visible} OR m.pinned_here AND {anywhere}"
        found += [selection.ref_in(table, row[0]) for row in store.rows(sql, [*values, *more])]
    return sorted(reading.get(store, found), key=lambda memory: (memory.created_at, memory.ref))


def summaries(store: Store, scope: Scope, limit: int) -> list[Memory]:
    """Newest first, but for captured ones with nothing done and nothing left to do."""
    visible, values = selection.where(SUMMARIES, scope, Filters(stale=False))
    is_talk = "m.kind = 'turn' AND m.completed = '' AND m.next_steps = ''"
    condition = f"{visible} AND NOT ({is_talk}) ORDER BY {_NEWEST_FIRST} LIMIT ?"
    return reading.select(store, SUMMARIES, condition, [*values, limit])


def lines_with_work_left(store: Store, clone_id: int) -> set[int | None]:
    """Those that may have a hand-over. None stands for the trunk."""
    sql = "SELECT line_id FROM progress INDEXED BY progress_open WHERE clone_id = ? AND is_open"
    return {row[0] for row in store.rows(sql, [clone_id])}


class Candidates:
    """Lists of the observations that a reader may see, each with its most deserving first."""

    def __init__(self, store: Store, scope: Scope, filters: Filters, folder: str | None) -> None:
        self._store = store
        self._visible = selection.where(OBSERVATIONS, scope, filters)
        self._bounds: list[object] = [folder, f"{folder}0", folder, f"{folder}/"]
        self._mentions = []
        if folder:
            sql = f"""SELECT ref / 2 FROM memory_files
                WHERE project_id IN {EACH} AND {_INSIDE} AND ref % 2 = 0 LIMIT {_SMALL_FOLDER}"""
            rows = store.rows(sql, [each(scope.projects or ()), *self._bounds])
            self._mentions = [row[0] for row in rows]

    def lessons(self, limit: int) -> list[Ref]:
        """Rules, requests and a model's lessons. Those that may be due at a start come first."""
        source = f"{OBSERVATIONS} m INDEXED BY observations_lessons"
        is_due = f"""json_extract(m.lesson, '$.when') = '{ALWAYS}'
            OR json_extract(m.lesson, '$.conversations') > 1"""
        return self._select(
            (source, []), ("m.lesson NOTNULL", []), f"({is_due}) DESC, {_NEWEST_FIRST}", limit
        )

    def newest(self, worth: int, limit: int) -> list[Ref]:
        wanted: Clause = (f"{WORTH} = ? AND {_IS_NO_LESSON}", [worth])
        return self._select((f"{OBSERVATIONS} m", []), wanted, _NEWEST_FIRST, limit)

    def nearby(self, worth: int, limit: int) -> list[Ref]:
        """The newest about the folder, or anything inside it."""
        if not self._mentions:
            return []
        if len(self._mentions) < _SMALL_FOLDER:
            join = f"""(SELECT value FROM json_each(?)) asked
                CROSS JOIN {OBSERVATIONS} m ON m.id = asked.value"""
            source: Clause = (join, [each(set(self._mentions))])
            return self._select(
                source, (f"{WORTH} = ? AND {_IS_NO_LESSON}", [worth]), _NEWEST_FIRST, limit
            )
        # So much is about it that going through the newest memories soon gives enough.
        about = f"EXISTS (SELECT 1 FROM memory_files WHERE ref = m.id * 2 AND {_INSIDE})"
        wanted = (f"{WORTH} = ? AND {_IS_NO_LESSON} AND {about}", [worth, *self._bounds])
        return self._select((f"{OBSERVATIONS} m", []), wanted, _NEWEST_FIRST, limit)

    def on_lines(self, lines: Sequence[int], limit: int) -> list[Ref]:
        source = f"{OBSERVATIONS} m INDEXED BY {OBSERVATIONS}_by_line_id"
        wanted = f"m.line_id IN {EACH} AND {WORTH} != {TALK}"
        order = f"max({WORTH}, {IMPORTED_NOTE}), {_NEWEST_FIRST}"
        return self._select((source, []), (wanted, [each(lines)]), order, limit)

    def adopted_since(self, since: str, limit: int) -> list[Ref]:
        """However old they are: notes before turns and commits, and the latest adoption first."""
        # CROSS JOIN makes SQLite start from the few ledger entries, not from the memories.
        source = f"""(SELECT id, at, evidence FROM ledger ORDER BY id DESC
            LIMIT {_LATEST_ADOPTIONS}) entry CROSS JOIN {OBSERVATIONS} m
            INDEXED BY {OBSERVATIONS}_by_adoption_id ON m.adoption_id = entry.id"""
        wanted = f"entry.at >= ? AND entry.evidence != '{IMPORT}' AND {WORTH} != {TALK}"
        order = f"max({WORTH}, {IMPORTED_NOTE}), entry.id DESC, m.id DESC"
        return self._select((source, []), (wanted, [since]), order, limit)

    def _select(self, source: Clause, wanted: Clause, order: str, limit: int) -> list[Ref]:
        condition, values = selection.joined(" AND ", [wanted, self._visible])
        sql = f"SELECT m.id FROM {source[0]} WHERE {condition} ORDER BY {order} LIMIT ?"
        return [Ref.of(row[0]) for row in self._store.rows(sql, [*source[1], *values, limit])]
