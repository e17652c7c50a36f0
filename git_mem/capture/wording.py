"""Choosing a turn's type and concepts from the words that were used in it. Pure."""

import re

from git_mem.adoption.commit_drafts import type_of
from git_mem.capture import statements
from git_mem.english import prose

# Someone says that they chose. The noun alone, as in "the routing decision", says no such thing.
_DECISION = (
    r"(?i)(?:^|\b(?:i|we)(?:'ve| have|'ll|'re|'m)? )(?:decided|chose|settled on|opted (?:for|to)"
    r"|(?:went|go|going) with)\b|^(?:final |the )?decision(?::| [—–-]| is to| was to) "
)
_SUPPOSING = r"(?i)\b(?:if|whether|once|when|unless|should|could|would)\b|\?$"
_CONCEPTS = {
    "gotcha": r"(?i)\b(?:gotcha|beware|pitfall|watch out)",
    "trade-off": r"(?i)\b(?:trade-?offs?|at the cost of|downside)\b",
    "why-it-exists": r"(?i)\b(?:exists (?:because|to|so)|the reason (?:is|for))\b",
}
_BY_TYPE = {"bugfix": "problem-solution", "discovery": "how-it-works", "decision": "why-it-exists"}


def type_of_change(request: str, closing: str, commit: str, title: str, *, repaired: bool) -> str:
    """`repaired` says that a failing check came to pass, as it also does for test-first work."""
    asked = statements.opening(request) or prose.first_sentence(request)
    for clue in (commit, asked, prose.first_sentence(closing), title):
        kind = type_of(statements.bare(clue))
        if kind != "change":
            return kind
    if is_decision(closing):
        return "decision"
    if repaired:
        return "bugfix"
    return "change"


def is_decision(text: str) -> bool:
    for sentence in prose.sentences(text):
        if re.search(_DECISION, sentence.text) and not re.search(_SUPPOSING, sentence.text):
            return True
    return False


def concepts(kind: str, closing: str, *, changed: bool) -> tuple[str, ...]:
    found = []
    if kind in _BY_TYPE:
        found.append(_BY_TYPE[kind])
    if changed:
        found.append("what-changed")
    for name, pattern in _CONCEPTS.items():
        if name not in found and re.search(pattern, closing):
            found.append(name)
    return tuple(found)
