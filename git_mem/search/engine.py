"""Search, as the command line, MCP and HTTP all call it."""

from collections.abc import Mapping
from types import MappingProxyType

from git_mem.errors import InputError, ModelError, NotFoundError
from git_mem.frozen import Frozen, replace
from git_mem.model import GONE, OUTDATED, UNDONE, Filters, Memory, Ref
from git_mem.search import fusion, ids, lookup, neighbours, reranking, terms
from git_mem.search import query as queries
from git_mem.search.query import Query
from git_mem.store import keyword_ranking, keywords, matching, reading
from git_mem.store.matching import Eligible, Has
from git_mem.text import one_line
from git_mem.view import View

MODES = ("hybrid", "keyword", "semantic")
ORDERS = ("relevance", "newest", "oldest")

# How many memories each method puts forward: more than a page, so that pages agree.
_CANDIDATES = 200
_RERANKED = 50
_JUDGED = 5
_LEAST_COSINE = 0.15  # unrelated texts score up to about this
_LEAST_COSINE_BY_DATE = 0.4  # a list by date has no tail to hide weak matches in


class Results(Frozen):
    memories: list[Memory]
    mode: str  # the one really used
    note: str | None = None  # why it is not the one asked for, or what it had to leave out
    repeats: Mapping[Ref, Ref] = MappingProxyType({})  # near-duplicates, with their originals
    neighbours: frozenset[Ref] = frozenset()  # those that have none of the query's main words
    lack: str | None = None  # which of those words no memory has

    @property
    def notes(self) -> tuple[str, ...]:
        """What a reader is to be told."""
        return tuple(filter(None, (self.lack, self.note)))

    def records(self) -> list[dict[str, object]]:
        return [
            each.as_json() | {"neighbour": each.ref in self.neighbours} for each in self.memories
        ]


class Anchor(Frozen):
    """The centre of a timeline."""

    memory: Memory
    note: str | None = None  # that it lacks the words that it was sought by


class _Ranking(Frozen):
    scores: dict[int, float]  # by `Ref.key`
    mode: str = "keyword"
    note: str | None = None
    cosines: Mapping[int, float] = MappingProxyType({})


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
    in_view = Eligible(view.scope, filters)
    parsed = _parse(view, text, in_view)
    sought = ids.alone_in(parsed.meaning)
    names = [text]
    if sought and parsed.condition is None:  # a part of an id is not that id
        parsed = replace(queries.plain(" ".join(sought)), condition=Has(tuple(sought)))
        names += filter(ids.is_opaque, sought)
    eligible = replace(in_view, condition=parsed.condition)
    named = lookup.named_by_any(view, names, filters)
    if sought or named:
        mode = "keyword"
    least_cosine = _LEAST_COSINE if order == "relevance" else _LEAST_COSINE_BY_DATE
    ranking = _rank(view, parsed, eligible, mode, max(_CANDIDATES, offset + limit), least_cosine)
    keys, repeats = _in_order(view, parsed, ranking, reranked=order == "relevance")
    near = neighbours.among(view.store, parsed, keys)
    if ranking.mode != "semantic":  # which is asked for the nearest, however far
        keys = neighbours.few(keys, near, ranking.cosines)
    read = offset + limit if order == "relevance" else None
    memories = _with_named(reading.get(view.store, map(Ref.from_key, keys[:read])), named, text)
    if order != "relevance":
        memories.sort(key=lambda memory: (memory.created_at, memory.ref), reverse=order == "newest")
    page = view.judged(memories[offset : offset + limit])
    marked = frozenset(each.ref for each in page if each.ref.key in near)
    lack = None
    if page and parsed.terms and not named:
        lack = neighbours.lack(view.store, parsed.meaning, in_view, near.issuperset(keys))
    return Results(page, ranking.mode, ranking.note, repeats, marked, lack)


def _in_order(
    view: View, query: Query, ranking: _Ranking, *, reranked: bool
) -> tuple[list[int], dict[Ref, Ref]]:
    """The keys, best first, and the near-duplicates among the best."""
    scores = fusion.less_if_stale(ranking.scores, _lapsed(view, ranking.scores))
    keys = fusion.order(scores)
    if not (reranked and ranking.mode != "semantic" and query.terms):
        return keys, {}
    best = reading.get(view.store, map(Ref.from_key, keys[:_RERANKED]))
    best, repeats = reranking.rerank(best, scores, query.meaning)
    return [*(memory.ref.key for memory in best), *keys[_RERANKED:]], repeats


def _lapsed(view: View, scores: Mapping[int, float]) -> set[int]:
    """The keys of those to rank lower. Only the best few are compared with the checkout."""
    lapsed = matching.stale_among(view.store, scores)
    best = map(Ref.from_key, fusion.order(scores)[:_JUDGED])
    for memory in view.judged(reading.get(view.store, best)):
        lapsed.discard(memory.ref.key)
        if memory.staleness in (GONE, UNDONE, OUTDATED):
            lapsed.add(memory.ref.key)
    return lapsed


def _with_named(matches: list[Memory], named: list[Memory], text: str) -> list[Memory]:
    """A bare number that a memory holds, such as 404, is likelier to be that word than an id."""
    others = [memory for memory in matches if memory not in named]
    place = 1 if text.isdigit() and len(text) < 7 else 0
    return [*others[:place], *named, *others[place:]]


def anchor(view: View, id_or_query: str) -> Anchor:
    """The memory with this id, else the best match for these words."""
    try:
        ref = Ref.parse(id_or_query)
    except InputError:
        return best(view, id_or_query)
    return Anchor(view.get([ref])[0])


def best(view: View, query: str) -> Anchor:
    """The best matching observation, or failing that, summary; or else the nearest neighbour."""
    nearest = None
    for filters in (Filters(), Filters(summaries=True)):
        found = search(view, query, filters, limit=1)
        if found.memories and not found.neighbours:
            return Anchor(found.memories[0], found.lack)
        if found.memories and not nearest:
            note = (
                f"{found.memories[0].ref} is only the nearest in meaning, and has none of the words"
            )
            nearest = Anchor(found.memories[0], found.lack or note)
    if nearest:
        return nearest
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
        semantic = SemanticSearch(view, ids.without(query.meaning), eligible, wanted)
        keyword = _by_keyword(view, query, eligible, wanted) if mode == "hybrid" else {}
        cosines = semantic.cosines(also=keyword)
    except ModelError as error:
        note = f"searched by keyword only: {error}"
        return _Ranking(_by_keyword(view, query, eligible, wanted), note=note)
    if mode == "semantic":
        return _Ranking(cosines, mode, semantic.note)
    return _Ranking(fusion.fuse(keyword, cosines, least_cosine), mode, cosines=cosines)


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
