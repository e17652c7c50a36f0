"""Search, as the command line, MCP and HTTP all call it."""

from collections.abc import Mapping
from types import MappingProxyType

from git_mem.errors import InputError, ModelError, NotFoundError
from git_mem.frozen import Frozen, replace
from git_mem.model import Filters, Memory, Ref
from git_mem.search import fusion, lookup, reranking, terms
from git_mem.search import query as queries
from git_mem.search.query import Query
from git_mem.store import keyword_ranking, keywords, matching, reading
from git_mem.store.matching import Eligible
from git_mem.text import one_line
from git_mem.view import View

MODES = ("hybrid", "keyword", "semantic")
ORDERS = ("relevance", "newest", "oldest")

# How many memories each method puts forward: more than a page, so that pages agree.
_CANDIDATES = 200
_RERANKED = 50
_LEAST_COSINE = 0.15  # unrelated texts score up to about this
_LEAST_COSINE_BY_DATE = 0.4  # a list by date has no tail to hide weak matches in


class Results(Frozen):
    memories: list[Memory]
    mode: str  # the one really used
    note: str | None = None  # why it is not the one asked for, or what it had to leave out
    repeats: Mapping[Ref, Ref] = MappingProxyType({})  # near-duplicates, with their originals


class _Ranking(Frozen):
    scores: dict[int, float]  # by `Ref.key`
    mode: str = "keyword"
    note: str | None = None


def search(
    view: View,
    query: str,
    filters: Filters,
    *,
    mode: str = "hybrid",
    limit: int = 20,
    offset: int = 0,
    order: str = "relevance",
) -> Results:
    """The memories in view that best answer `query`, best first unless `order` says otherwise."""
    _check_choice("mode", mode, MODES)
    _check_choice("order", order, ORDERS)
    text = queries.tidy(query)
    eligible = Eligible(view.scope, filters)
    parsed = _parse(view, text, eligible)
    eligible = replace(eligible, condition=parsed.condition)
    named = lookup.named_by(view, text, filters)
    if named and mode == "hybrid":
        mode = "keyword"  # an id means nothing
    least_cosine = _LEAST_COSINE if order == "relevance" else _LEAST_COSINE_BY_DATE
    ranking = _rank(view, parsed, eligible, mode, max(_CANDIDATES, offset + limit), least_cosine)
    scores = fusion.less_if_stale(ranking.scores, matching.stale_among(view.store, ranking.scores))
    keys = fusion.order(scores)
    repeats: dict[Ref, Ref] = {}
    read = max(offset + limit, _RERANKED) if order == "relevance" else None
    memories = reading.get(view.store, map(Ref.from_key, keys[:read]))
    if order == "relevance" and ranking.mode != "semantic" and parsed.terms:
        memories[:_RERANKED], repeats = reranking.rerank(
            memories[:_RERANKED], scores, parsed.meaning
        )
    memories = _with_named(memories, named, text)
    if order != "relevance":
        memories.sort(key=lambda memory: (memory.created_at, memory.ref), reverse=order == "newest")
    return Results(memories[offset : offset + limit], ranking.mode, ranking.note, repeats)


def _with_named(matches: list[Memory], named: list[Memory], text: str) -> list[Memory]:
    """A bare number that a memory holds, such as 404, is likelier to be that word than an id."""
    others = [memory for memory in matches if memory not in named]
    place = 1 if text.isdigit() and len(text) < 7 else 0
    return [*others[:place], *named, *others[place:]]


def anchor(view: View, id_or_query: str) -> Memory:
    """The memory with this id, else the best match for these words."""
    try:
        ref = Ref.parse(id_or_query)
    except InputError:
        return best(view, id_or_query)
    return view.get([ref])[0]


def best(view: View, query: str) -> Memory:
    """The best matching observation, or failing that, summary."""
    for filters in (Filters(), Filters(summaries=True)):
        found = search(view, query, filters, limit=1).memories
        if found:
            return found[0]
    raise NotFoundError(f"no memory matches {one_line(query, 80)!r}; try other words")


def _check_choice(name: str, value: str, allowed: tuple[str, ...]) -> None:
    if value not in allowed:
        raise InputError(f"{value!r} is not a search {name}; choose from {', '.join(allowed)}")


def _parse(view: View, text: str, eligible: Eligible) -> Query:
    """What looks like syntax may be part of a pasted message. The memories say which."""
    query = queries.parse(text)
    if query.condition is None:
        return query
    operators = queries.runs_by_operator(text)
    if operators:
        is_text = all(_is_text(view, name, runs, eligible) for name, runs in operators.items())
    else:
        quoting = replace(eligible, condition=query.condition)
        is_text = query.is_sentence and not matching.newest(view.store, quoting, 1)
    return queries.plain(text) if is_text else query


def _is_text(view: View, operator: str, runs: list[str], eligible: Eligible) -> bool:
    """Whether a memory has the operator, in capitals, among the same words."""
    return any(keywords.containing(view.store, run, eligible, 1, capitals=operator) for run in runs)


def _rank(
    view: View, query: Query, eligible: Eligible, mode: str, wanted: int, least_cosine: float
) -> _Ranking:
    if mode == "keyword" or not query.terms:
        return _Ranking(_by_keyword(view, query, eligible, wanted))
    if not view.settings.flag("semantic"):
        note = "searched by keyword, since mem.semantic is false" if mode == "semantic" else None
        return _Ranking(_by_keyword(view, query, eligible, wanted), note=note)

    from git_mem.search.semantic import SemanticSearch

    try:
        semantic = SemanticSearch(view, query.meaning, eligible, wanted)
        keyword = _by_keyword(view, query, eligible, wanted) if mode == "hybrid" else {}
        cosines = semantic.cosines(also=keyword)
    except ModelError as error:
        note = f"searched by keyword only: {error}"
        return _Ranking(_by_keyword(view, query, eligible, wanted), note=note)
    if mode == "semantic":
        return _Ranking(cosines, mode, semantic.note)
    return _Ranking(fusion.fuse(keyword, cosines, least_cosine), mode)


def _by_keyword(view: View, query: Query, eligible: Eligible, wanted: int) -> dict[int, float]:
    if query.terms:
        return keyword_ranking.ranked(view.store, terms.weights(query.terms), eligible, wanted)
    if query.condition:  # only a NOT
        keys = matching.newest(view.store, eligible, wanted)
    elif query.meaning:  # only punctuation
        keys = keywords.containing(view.store, query.meaning, eligible, wanted)
    else:
        keys = []
    return {key: 1 / rank for rank, key in enumerate(keys, 1)}
