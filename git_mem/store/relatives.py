"""The memories that may hold another's text: by succession, by turn, or by their words."""

from collections.abc import Collection, Iterator

from git_mem.model import SUMMARY_FIELDS, Memory, Ref
from git_mem.store import phrases, reading, selection
from git_mem.store.database import EACH, Store, each, each_key
from git_mem.store.phrases import Phrases

_PAGE = 2000
_FAILURE = "command || ' ' || cause || ' ' || coalesce(passed, '') || ' ' || ran"


def successions(store: Store, refs: Collection[Ref]) -> set[tuple[Ref, Ref]]:
    """Each (earlier, later) that has one of `refs` in it, whether or not the later has landed."""
    rows = store.rows(
        f"""SELECT ref, successor FROM (
            SELECT ref, successor FROM successions
            UNION SELECT id * 2, superseded_by FROM observations WHERE superseded_by IS NOT NULL
        ) WHERE ref IN {EACH} OR successor * 2 IN {EACH}""",
        [each_key(refs)] * 2,
    )
    return {(Ref.from_key(key), Ref.of(successor)) for key, successor in rows}


def turns_told(store: Store, sessions: Collection[str]) -> dict[Ref, set[str]]:
    """The turns that each observation of these conversations tells of, in every project."""
    rows = store.rows(
        f"""SELECT m.id, opening FROM turns
        CROSS JOIN json_each(CASE WHEN json_valid(refs) THEN refs ELSE '[]' END) told
        CROSS JOIN observations m ON m.id = told.value / 2
        WHERE told.value % 2 = 0 AND +m.session IN {EACH}""",
        [each(sessions)],
    )
    found: dict[Ref, set[str]] = {}
    for number, opening in rows:
        found.setdefault(Ref.of(number), set()).add(opening)
    return found


def summaries(store: Store, sessions: Collection[str]) -> list[Memory]:
    """Those of these conversations, in every project."""
    return reading.select(store, selection.SUMMARIES, f"m.session IN {EACH}", [each(sessions)])


def has_observation(store: Store, number: int) -> bool:
    return store.row("SELECT 1 FROM observations WHERE id = ?", [number]) is not None


def has_title(store: Store, title: str) -> bool:
    return store.row("SELECT 1 FROM observations WHERE title = ?", [title]) is not None


def quoting(store: Store, wanted: Phrases, besides: Collection[Ref]) -> set[Ref]:
    """The memories that have any of the phrases in their text, history or failed commands."""
    found = set()
    for ref, text in _texts(store):
        if ref not in besides and wanted.are_in(phrases.unescaped(text)):
            found.add(ref)
    return found


def _texts(store: Store) -> Iterator[tuple[Ref, str]]:
    for table in selection.TABLES:
        columns = ["title", "subtitle", "narrative", "facts", "history"]
        if table == selection.SUMMARIES:
            columns += SUMMARY_FIELDS
        text = " || ' ' || ".join(columns)
        sql = f"SELECT id, {text} FROM {table} WHERE id > ? ORDER BY id LIMIT {_PAGE}"
        page = store.rows(sql, [0])
        while page:
            for number, said in page:
                yield selection.ref_in(table, number), said
            page = store.rows(sql, [page[-1][0]])
    for number, said in store.rows(f"SELECT observation_id, {_FAILURE} FROM failures"):
        yield Ref.of(number), said
