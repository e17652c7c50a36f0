"""One order from two kinds of evidence."""

from collections.abc import Collection, Mapping

KEYWORD_WEIGHT = 0.35
STALE_WEIGHT = 0.5


def fuse(
    keyword: Mapping[int, float], cosine: Mapping[int, float], least_cosine: float
) -> dict[int, float]:
    """A weighted sum of cosine and BM25, the latter as a share of the query's best.

    Scores say how much better one match is than the next, which ranks alone would lose. A memory
    that shares no word with the query needs `least_cosine`.
    """
    best_keyword = max(keyword.values(), default=0) or 1
    shares = {ref: score / best_keyword for ref, score in keyword.items()}
    # A memory that is not embedded yet is taken to be as close in meaning as it is in words.
    best_cosine = max(cosine.values(), default=0)
    cosines = {ref: share * best_cosine for ref, share in shares.items()} | dict(cosine)
    return {
        ref: KEYWORD_WEIGHT * shares.get(ref, 0) + (1 - KEYWORD_WEIGHT) * closeness
        for ref, closeness in cosines.items()
        if ref in shares or closeness >= least_cosine
    }


def order(scores: Mapping[int, float], stale: Collection[int]) -> list[int]:
    """Best first. Of equals, the last stored comes first."""

    def standing(ref: int) -> tuple[float, int]:
        penalty = abs(scores[ref]) * (1 - STALE_WEIGHT) if ref in stale else 0
        return scores[ref] - penalty, ref

    return sorted(scores, key=standing, reverse=True)
