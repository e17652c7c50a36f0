"""Telling that two words are forms of one, where the text index is not at hand to ask."""

_ENDINGS = ("ions", "ion", "ing", "ies", "ied", "es", "ed", "s", "e", "y")  # the longest first
_SHORTEST = 3


def stem(word: str) -> str:
    """What the forms of a word begin with: `retr`, for `retry`, `retries` and `retried`."""
    for ending in _ENDINGS:
        if word.endswith(ending) and len(word) - len(ending) >= _SHORTEST:
            return word if word.endswith("ss") else word.removesuffix(ending)
    return word


def begin_alike(word: str, other: str) -> bool:
    """True of any two words with one stem, and of many others."""
    return word[:_SHORTEST] == other[:_SHORTEST]


def is_among(word: str, listed: frozenset[str]) -> bool:
    """Whether it is listed, or is the plural or the past of a word that is."""
    return any(word.removesuffix(ending) in listed for ending in ("", "s", "es", "d", "ed"))
