"""Reading memories: by words, by time, and by id."""

import re

from git_mem import dates
from git_mem.api import values
from git_mem.api.values import Ids
from git_mem.errors import InputError, NotFoundError
from git_mem.model import Filters, Memory, Ref, Scope
from git_mem.search import engine, lookup
from git_mem.search.engine import Anchor, Results
from git_mem.store import reading
from git_mem.view import View

MODES = engine.MODES
ORDERS = engine.ORDERS


def find(
    view: View,
    query: str | None,
    filters: Filters,
    *,
    mode: str = "hybrid",
    order: str = "relevance",
    limit: int = 20,
    offset: int = 0,
) -> Results:
    """The best matches for `query`. With no query, the newest memories, or the oldest."""
    if mode not in MODES:
        raise InputError(f"{mode!r} is not a search mode; choose from {', '.join(MODES)}")
    values.count("limit", limit)
    values.count("offset", offset)
    if query is None:
        found = view.recent(filters, limit, offset, oldest_first=order == "oldest")
        return Results(view.judged(found), mode)
    query = values.string("query", query)
    return engine.search(view, query, filters, mode=mode, order=order, limit=limit, offset=offset)


def get(view: View, ids: Ids) -> list[Memory]:
    """Memories by id, wherever in the store they are. One that is missing is an error."""
    return view.judged(view.get(values.refs(ids)))


def read_in_full(view: View, ids: Ids, *, missing_ok: bool = False) -> list[Memory]:
    """`get`, for someone who will read them. `status` counts the recalls that lead to this."""
    from git_mem.recall import usage

    refs = _refs_or_commits(view, ids)
    found = reading.get(view.store, refs) if missing_ok else view.get(refs)
    usage.note_opened(view.store.home, [memory.ref for memory in found])
    return view.judged(found)


def conversation_of(view: View, memory: Memory) -> list[Ref]:
    """It and the memories around it in its conversation, in order; none if it is alone."""
    from git_mem.store import recall_queries  # a search has no use for it

    keys = recall_queries.around(view.store, Scope(projects=None, unmerged=True), memory)
    return list(map(Ref.from_key, keys)) if len(keys) > 1 and memory.ref.key in keys else []


def _refs_or_commits(view: View, ids: Ids) -> list[Ref]:
    refs = []
    for word in values.id_words(ids):
        of_commit = lookup.of_commit(view, word)
        if not of_commit and lookup.may_be_commit(word) and not word.isdigit():
            raise NotFoundError(f"there is no memory of the commit {word}")
        refs += of_commit or [Ref.parse(word)]
    return list(dict.fromkeys(refs))


def anchor(view: View, given: str = "", query: str = "") -> Anchor:
    """The centre of a timeline: the memory with an id, the last by a date, or the best match."""
    given = given.strip()
    if re.fullmatch(r"\d{4}-\d\d-\d\d(?:[T ]\d.*)?", given):
        return Anchor(_last_by(view, dates.parse(given, end_of_day=True)))
    if given:
        return engine.anchor(view, given)
    if query:
        return engine.best(view, query)
    raise InputError("give an anchor, such as 12, or a query to find one by")


def timeline(view: View, centre: Memory, before: int, after: int) -> list[Memory]:
    """A memory among its neighbours in time, oldest first."""
    found = view.timeline(centre, values.count("before", before), values.count("after", after))
    return view.judged(found)


def _last_by(view: View, moment: str) -> Memory:
    found = view.recent(Filters(summaries=True, until=moment), 1)
    if not found:
        found = view.recent(Filters(summaries=True), 1, oldest_first=True)
    if not found:
        raise NotFoundError("this project has no memories yet")
    return found[0]
