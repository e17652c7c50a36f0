"""Which memories, or pieces of text, have a word, as the text index spells words.

Ranking every match with BM25 takes time in proportion to the store. These take a bounded time.
"""

import json
import sqlite3
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing, contextmanager

from git_mem.store import words
from git_mem.store.database import Store

_MOST_HOLDERS = 1000
_TOKENIZER = "porter unicode61 remove_diacritics 2"


def memory_count(store: Store) -> int:
    """Roughly: it counts those that were forgotten too."""
    return store.number("SELECT max(id) FROM observations")


def holders(store: Store, word: str) -> tuple[list[int], float]:
    """The keys of the last memories that have a word, and about how many have it in all."""
    newest = f"SELECT rowid FROM keywords(?) ORDER BY rowid DESC LIMIT {_MOST_HOLDERS}"
    sql = f"SELECT json_group_array(rowid) FROM ({newest})"
    keys: list[int] = json.loads(store.rows(sql, [words.any_phrase((word,))])[0][0])
    if len(keys) < _MOST_HOLDERS:
        return keys, len(keys)
    total = memory_count(store)
    covered = max(total - keys[-1] // 2, len(keys))
    return keys, len(keys) * total / covered


def among(texts: Sequence[str], wanted: Iterable[str]) -> list[list[str]]:
    """For each text, those of the words that it has."""
    found: list[list[str]] = [[] for _ in texts]
    with _indexed(texts) as index:
        for word in wanted:
            for (number,) in index.execute(
                "SELECT rowid FROM texts(?)", [words.any_phrase((word,))]
            ):
                found[number].append(word)
    return found


def spellings(texts: Sequence[str], wanted: tuple[str, ...]) -> list[set[str]]:
    """For each text, how it spells those of the words that it has."""
    found: list[set[str]] = [set() for _ in texts]
    sql = "SELECT rowid, highlight(texts, 0, char(10), char(10)) FROM texts(?)"
    with _indexed(texts) as index:
        for number, marked in index.execute(sql, [words.any_phrase(wanted)]):
            for spelling in marked.split("\n")[1::2]:
                found[number].update(spelling.split())
    return found


@contextmanager
def _indexed(texts: Sequence[str]) -> Iterator[sqlite3.Connection]:
    with closing(sqlite3.connect(":memory:")) as index:
        index.execute(
            "CREATE VIRTUAL TABLE texts USING fts5"
            f"(text, columnsize = 0, tokenize = '{_TOKENIZER}')"
        )
        rows = [(number, _spelled(text)) for number, text in enumerate(texts)]
        index.executemany("INSERT INTO texts (rowid, text) VALUES (?, ?)", rows)
        yield index


def _spelled(text: str) -> str:
    return " ".join([words.spaced(text), *words.parts(text)])
