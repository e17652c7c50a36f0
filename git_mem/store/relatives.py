"""The memories that may hold another's text: by succession, by turn, or by their words."""

from collections.abc import Collection, Iterator
from itertools import chain, islice

from git_mem.model import SUMMARY_FIELDS, Memory, Ref
from git_mem.store import phrases, reading, selection, words
from git_mem.store.database import EACH, Store, each, each_key
from git_mem.store.phrases import Phrases

_PAGE = 2000
_MOST_RUNS = 5000
_RUNS_AT_ONCE = 200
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


def received_summaries(store: Store) -> list[Memory]:
    return reading.select(store, selection.SUMMARIES, "m.received_from IS NOT NULL", [])


def has_observation(store: Store, number: int) -> bool:
    return store.row("SELECT 1 FROM observations WHERE id = ?", [number]) is not None


def has_title(store: Store, title: str) -> bool:
    return store.row("SELECT 1 FROM observations WHERE title = ?", [title]) is not None


def quoting(store: Store, lines: Collection[str], besides: Collection[Ref]) -> set[Ref]:
    """The memories that quote any of the lines, in their text, history or failed commands."""
    texts = chain(_texts(store, _candidates(store, lines)), _failures(store))
    wanted = None
    found = set()
    for ref, text in texts:
        if ref not in besides:
            wanted = wanted or Phrases(lines)
            if wanted.are_in(phrases.unescaped(text)):
                found.add(ref)
    return found


def _candidates(store: Store, lines: Collection[str]) -> set[int] | None:
    """Keys from the text index. None for so much text that reading every memory is quicker."""
    every_run = (run for line in lines for run in phrases.spelled_runs(line))
    runs = list(islice(every_run, _MOST_RUNS + 1))
    if len(runs) > _MOST_RUNS:
        return None
    keys: set[int] = set()
    for start in range(0, len(runs), _RUNS_AT_ONCE):
        query = words.any_phrase(tuple(runs[start : start + _RUNS_AT_ONCE]))
        rows = store.rows("SELECT rowid FROM keywords WHERE keywords MATCH ?", [query])
        keys.update(key for (key,) in rows)
    return keys


def _texts(store: Store, keys: set[int] | None) -> Iterator[tuple[Ref, str]]:
    for table in selection.TABLES:
        columns = ["title", "subtitle", "narrative", "facts", "history"]
        if table == selection.SUMMARIES:
            columns += SUMMARY_FIELDS
        # The text index lacks what a memory said before it was edited.
        sql = f"""SELECT id FROM {table} m
            WHERE ? OR history != '[]' OR {selection.key_sql(table)} IN {EACH}"""
        ids = [number for (number,) in store.rows(sql, [keys is None, each(keys or ())])]
        text = " || ' ' || ".join(columns)
        for start in range(0, len(ids), _PAGE):
            sql = f"SELECT id, {text} FROM {table} WHERE id IN {EACH}"
            for number, said in store.rows(sql, [each(ids[start : start + _PAGE])]):
                yield selection.ref_in(table, number), said


def _failures(store: Store) -> Iterator[tuple[Ref, str]]:
    for number, said in store.rows(f"SELECT observation_id, {_FAILURE} FROM failures"):
        yield Ref.of(number), said
