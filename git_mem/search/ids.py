"""The ids in a query. An id names one thing and means nothing, so nothing is near it. Pure."""

import re

from git_mem.search import terms

_OPAQUE = re.compile(
    r"""\#[Ss]?[0-9]+                                # a memory's, a request's or an issue's
    | (?=[a-fA-F]*[0-9]|.{10})[0-9a-fA-F]{7,}        # a commit's, but not `defaced`
    | [0-9a-fA-F]{8}(?:-[0-9a-fA-F]{4}){3}-[0-9a-fA-F]{12}""",
    re.VERBOSE,
)
# Among other words these may mean something, as 404, S3 and UTF-16 do.
# One that is hexadecimal is a commit's id, cut short.
_NUMBERED = re.compile(r"[Ss]?[0-9]+|(?=[a-f]*[0-9])[0-9a-f]{5,6}|[A-Z]{2,}(?:-[0-9]+)+")
_KINDS = frozenset({"commit", "hash", "id", "memory", "pr", "request", "sha", "ticket"})


def is_opaque(word: str) -> bool:
    return _OPAQUE.fullmatch(word) is not None


def alone_in(text: str) -> list[str]:
    """Its ids, if it asks about nothing else, as `what did commit 3f9c2ab fix?` does."""
    found = []
    for token in text.split():
        word = terms.bare(token)
        if is_opaque(word) or _NUMBERED.fullmatch(word):
            found.append(word)
        elif not _KINDS.issuperset(terms.specific(word)):
            return []
    return found


def without(text: str) -> str:
    return " ".join(token for token in text.split() if not is_opaque(terms.bare(token)))
