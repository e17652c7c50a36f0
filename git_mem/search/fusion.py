"""Combining the scores by keyword and by meaning into one order. Pure."""

from collections.abc import Collection, Mapping

STALE_WEIGHT = 0.5


def fuse(
    keyword: Mapping[int, float], cosine: Mapping[int, float], least_cosine: float
) -> dict[int, float]:
    """The mean of cosine and BM25, the latter as a share of the query's best.

    Scores say how much better one match is than the next, which ranks alone would lose. A memory
    that shares no word with the query needs `least_cosine`.
    """
    best_keyword = max(keyword.values(), default=0) or 1
    shares = {key: score / best_keyword for key, score in keyword.items()}
    # A memory that is not embedded yet is taken to be as close in meaning as it is in words.
    best_cosine = max(cosine.values(), default=0)
    cosines = {key: share * best_cosine for key, share in shares.items()} | dict(cosine)
    scores = {}
    for key, closeness in cosines.items():
        if key in shares or closeness >= least_cosine:
            scores[key] = (shares.get(key, 0) + closeness) / 2
    return scores


def less_if_stale(scores: Mapping[int, float], stale: Collection[int]) -> dict[int, float]:
    return {**scores, **{key: scores[key] - abs(scores[key]) * (1 - STALE_WEIGHT) for key in stale}}


def order(scores: Mapping[int, float]) -> list[int]:
    """Best first. Of equals, the last stored comes first."""
    return sorted(scores, key=lambda key: (scores[key], key), reverse=True)
