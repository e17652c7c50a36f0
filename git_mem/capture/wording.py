"""Choosing a turn's title, type and concepts from the words that were used in it. Pure."""

import re

from git_mem.adoption.commit_drafts import type_of
from git_mem.text import one_line

TITLE_WIDTH = 100

_COURTESY = (
    r"(?i)^(?:(?:ok(?:ay)?|now|then|also|please|thanks|let's"
    r"|(?:next|great|perfect|done)(?=[,!:]| [—–-])"
    r"|(?:can|could|would) you|i(?:'d like| would like| want| need)(?: you)? to"
    r"|i(?:'ve| have)?(?= \w+ed ))[,!:]? (?:[—–-] )?)+"
)
# Words that report on the conversation, and say nothing of the project.
_FILLER = (
    "a absolutely all an and are been both bug change changes clean committed complete completed "
    "did done everything finished fix fixed good great green has have here here's i i've is issue "
    "it it's look looks made now ok okay pass passed passes passing perfect problem pushed right "
    "set summary test tests thanks that that's the them this to updated was what with work works "
    "you're"
)
_PAST_TENSE = r"(?i)(?:\w+ed|built|made|wrote|rewrote|split|set|chose|took|put|kept)\b"
_SENTENCE_END = r"(?<!e\.g\.)(?<!i\.e\.)(?<=[.!?]) +|(?<=[。！？])"
_DECISION = r"(?i)\b(?:decided|decision|chose|settled on|opted (?:for|to)|(?:went|go|going) with)\b"
_CONCEPTS = {
    "gotcha": r"(?i)\b(?:gotcha|beware|careful|pitfall|caveat|silently|watch out|surprising)",
    "trade-off": r"(?i)\b(?:trade-?offs?|at the cost of|downside)\b",
    "why-it-exists": r"(?i)\b(?:exists (?:because|to|so)|the reason (?:is|for))\b",
}
_BY_TYPE = {"bugfix": "problem-solution", "discovery": "how-it-works", "decision": "why-it-exists"}


def sentences(text: str) -> list[str]:
    """The prose of a Markdown message, without its code blocks, headings and tables."""
    prose = re.sub(r"(?ms)^ *```.*?(?:^ *```|\Z)", "", text).replace("**", "")
    found = []
    for row in prose.split("\n"):
        line = re.sub(r"^(?:[-*>•]|\d+[.)]) +", "", row.strip())
        if line.startswith(("#", "|", "[…]")):
            continue
        for sentence in re.split(_SENTENCE_END, line):
            if sentence.strip():
                found.append(one_line(sentence))
    return found


def gist(text: str, least: int = 1) -> str:
    """The first sentence with at least this many words of substance; else nothing."""
    for sentence in sentences(text):
        bare = re.sub(_COURTESY, "", sentence)
        if _substance(bare) >= least:
            return bare
    return ""


def title_of_change(request: str, closing: str, commit: str) -> tuple[str, bool]:
    """What the agent says it did, if it says so briefly; else its commit, else what was asked.

    Returns the title, and whether it is free of the request.
    """
    said = gist(closing, 2)
    asked = gist(request, 2).removesuffix("?")
    if len(said) <= TITLE_WIDTH and re.match(_PAST_TENSE, said):
        return headline(said), True
    if commit:
        return headline(commit), True
    if said and not asked:
        return headline(said), True
    return headline(asked or gist(request)), False


def title_of_finding(request: str, closing: str) -> tuple[str, bool]:
    """The answer, which after a bare yes or no needs its question.

    Returns the title, and whether it is free of the request.
    """
    said = gist(closing, 2)
    if said and not re.match(r"(?i)(?:yes|no|it|they)\b", said):
        return headline(said), True
    question = gist(request)
    return headline(f"{question} {said}".strip()), not question


def headline(sentence: str) -> str:
    text = sentence.rstrip(".:。 ")
    if len(text) > TITLE_WIDTH:
        whole_words = text[:TITLE_WIDTH].rpartition(" ")[0]
        text = (whole_words or text[: TITLE_WIDTH - 1]).rstrip(",;:") + "…"
    first = text.partition(" ")[0]
    if first.isalpha() and first.islower():
        return text[0].upper() + text[1:]
    return text


def type_of_change(request: str, closing: str, commit: str, *, repaired: bool) -> str:
    """`repaired` says that a failing check came to pass, as it also does for test-first work."""
    for clue in (commit, gist(request), *sentences(closing)[:1], gist(closing)):
        if not clue:
            continue
        kind = type_of(re.sub(_COURTESY, "", clue))
        if kind != "change":
            return kind
    if is_decision(closing):
        return "decision"
    if repaired:
        return "bugfix"
    return "change"


def is_decision(text: str) -> bool:
    return bool(re.search(_DECISION, text))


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


def next_steps(closing: str) -> str:
    """What the agent says is left to do: marked sentences, and the list under such a heading."""
    marker = r"(?i)\b(?:next steps?|to-?do|follow-?ups?|remaining|still (?:needs?|to do)|not yet)\b"
    listed = re.search(
        r"(?im)^[#* ]*(?:next steps?|to-?do|remaining)[:* ]*\n((?:\s*[-*\d].*\n?)+)", closing
    )
    if listed:
        found = sentences(listed[1])
    else:
        found = [sentence for sentence in sentences(closing) if re.search(marker, sentence)]
    return "\n".join(found[:5])


def _substance(sentence: str) -> int:
    words = set(re.findall(r"[\w']+", sentence.lower())) - set(_FILLER.split())
    total = 0
    for word in words:
        if word.isascii():
            total += 1
        else:  # Chinese, Japanese and Thai put no spaces between words
            total += max(len(word) // 3, 1)
    return total
