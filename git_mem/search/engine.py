"""Search, as the command line, MCP and HTTP all call it."""

import re
from dataclasses import dataclass, replace

from git_mem.errors import InputError, NotFoundError
from git_mem.model import Filters, Memory, Ref
from git_mem.store import selection
from git_mem.view import View

MODES = ("hybrid", "keyword", "semantic")


@dataclass(frozen=True)
class Results:
    memories: list[Memory]
    mode: str  # the one really used
    note: str | None = None  # why it is not the one asked for


def search(
    view: View,
    query: str,
    filters: Filters,
    *,
    mode: str = "hybrid",
    limit: int = 20,
    offset: int = 0,
) -> Results:
    """The memories in view that best answer `query`, best first."""
    words = " OR ".join(f'"{word}"' for word in re.findall(r"\w+", query))
    filters = replace(filters, summaries=filters.summaries or not filters.types)
    test, values = selection.holds("keywords.rowid", view.scope, filters)
    sql = f"SELECT rowid FROM keywords(?) WHERE {test} ORDER BY rank LIMIT ? OFFSET ?"
    rows = view.store.rows(sql, [words, *values, limit, offset]) if words else []
    return Results(view.get(Ref(row[0]) for row in rows), "keyword")


def anchor(view: View, id_or_query: str) -> Memory:
    """The memory with this id, else the best match for these words."""
    try:
        ref = Ref.parse(id_or_query)
    except InputError:
        if found := search(view, id_or_query, Filters(), limit=1).memories:
            return found[0]
        raise NotFoundError(f"no memory matches {id_or_query!r}; try other words") from None
    return view.get([ref])[0]
