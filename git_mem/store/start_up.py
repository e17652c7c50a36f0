"""The candidates for an agent's start-up context, found without walking a long history."""

from collections.abc import Sequence
from dataclasses import replace

from git_mem.model import Filters, Memory, Ref, Scope
from git_mem.store import reading, selection
from git_mem.store.database import EACH, Store, each, marks
from git_mem.store.selection import OBSERVATIONS, SUMMARIES, Clause

# What an observation is worth, as `context.kinds` tells it, in a form that can be indexed.
# A lesson is a gotcha or a decision.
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
    WHEN source = 'git' AND type = 'decision' AND (title LIKE 'adr%' OR title LIKE 'decision%')
        THEN 5
    WHEN source = 'git' THEN 7
    WHEN source = 'claude-mem' OR substr(key, 1, 5) = 'turn:' THEN CASE
        WHEN type = 'decision' THEN 5
        WHEN type = 'discovery' AND files_modified = '[]' AND facts = '[]'
            AND NOT instr(concepts, '"gotcha"') THEN 8
        ELSE 6 END
    WHEN type = 'decision' OR instr(concepts, '"gotcha"')
        THEN CASE WHEN source IN ('manual', 'mcp') THEN 1 ELSE 3 END
    WHEN source IN ('manual', 'mcp') THEN 2
    ELSE 4 END"""

_NEWEST_FIRST = "m.created_at DESC, m.id DESC"
_LATEST_ADOPTIONS = 200
_SMALL_FOLDER = 1000  # the most mentions of its files


def pins(store: Store, scope: Scope) -> list[Memory]:
    """Oldest first. This user's own hold on every branch; others' go where their memory does."""
    found = []
    for table in selection.TABLES:
        visible, values = selection.where(table, scope, Filters())
        anywhere, more = selection.where(table, replace(scope, unmerged=True), Filters())
        pinned = f"SELECT id FROM {table} WHERE pinned_by IS NOT NULL"
        source = f"({pinned}) pin CROSS JOIN {table} m USING (id)"
        sql = f"SELECT id FROM {source} WHERE {visible} OR m.pinned_here AND {anywhere}"
        found += [selection.ref_in(table, row[0]) for row in store.rows(sql, [*values, *more])]
    return sorted(reading.get(store, found), key=lambda memory: (memory.created_at, memory.ref))


def summaries(store: Store, scope: Scope, limit: int) -> list[Memory]:
    """Newest first, but for captured ones with nothing done and nothing left to do."""
    visible, values = selection.where(SUMMARIES, scope, Filters(stale=False))
    is_talk = "coalesce(m.key, '') GLOB 'turn:*' AND m.completed = '' AND m.next_steps = ''"
    condition = f"{visible} AND NOT ({is_talk}) ORDER BY {_NEWEST_FIRST} LIMIT ?"
    return reading.select(store, SUMMARIES, condition, [*values, limit])


class Candidates:
    """Lists of the observations that a reader may see, each with its most deserving first."""

    def __init__(self, store: Store, scope: Scope, filters: Filters) -> None:
        self._store = store
        self._projects = scope.projects or ()
        self._visible = selection.where(OBSERVATIONS, scope, filters)

    def newest(self, worths: Sequence[int], limit: int, folder: str | None = None) -> list[Ref]:
        """With a `folder`, only those about it or anything inside it."""
        source: Clause = (f"{OBSERVATIONS} m", [])
        wanted: Clause = (f"{WORTH} IN ({marks(worths)})", [*worths])
        if folder:
            # "0" follows "/", so the range holds everything inside the folder.
            inside = "path >= ? AND path < ? AND (path = ? OR path > ?)"
            bounds = [folder, f"{folder}0", folder, f"{folder}/"]
            mentions = self._store.rows(
                f"""SELECT ref / 2 FROM memory_files
                WHERE project_id IN {EACH} AND {inside} AND ref % 2 = 0 LIMIT {_SMALL_FOLDER}""",
                [each(self._projects), *bounds],
            )
            if len(mentions) < _SMALL_FOLDER:
                ids = each({row[0] for row in mentions})
                join = f"CROSS JOIN {OBSERVATIONS} m ON m.id = asked.value"
                source = (f"(SELECT value FROM json_each(?)) asked {join}", [ids])
            else:  # so much is about it that the newest memories soon give enough
                about = f"EXISTS (SELECT 1 FROM memory_files WHERE ref = m.id * 2 AND {inside})"
                wanted = selection.joined(" AND ", [wanted, (about, [*bounds])])
        return self._select(source, wanted, _NEWEST_FIRST, limit)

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
        wanted = f"entry.at >= ? AND entry.evidence != 'import' AND {WORTH} != {TALK}"
        order = f"max({WORTH}, {IMPORTED_NOTE}), entry.id DESC, m.id DESC"
        return self._select((source, []), (wanted, [since]), order, limit)

    def _select(self, source: Clause, wanted: Clause, order: str, limit: int) -> list[Ref]:
        condition, values = selection.joined(" AND ", [wanted, self._visible])
        sql = f"SELECT m.id FROM {source[0]} WHERE {condition} ORDER BY {order} LIMIT ?"
        return [Ref.of(row[0]) for row in self._store.rows(sql, [*source[1], *values, limit])]
