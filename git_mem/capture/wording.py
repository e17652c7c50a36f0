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
_DEED = r"(?i)(?:\w+ed|built|made|wrote|rewrote|split|set|chose|took|put|kept)\b"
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
    lines = (re.sub(r"^(?:[-*>•]|\d+[.)]) +", "", line.strip()) for line in prose.split("\n"))
    return [
        one_line(sentence)
        for line in lines
        if line and not line.startswith(("#", "|", "[…]"))
        for sentence in re.split(r"(?<!e\.g\.)(?<!i\.e\.)(?<=[.!?]) +|(?<=[。！？])", line)
        if sentence.strip()
    ]


def gist(text: str, least: int = 1) -> str:
    """The first sentence with at least this many words of substance; else nothing."""
    bare = (re.sub(_COURTESY, "", sentence) for sentence in sentences(text))
    return next((sentence for sentence in bare if _substance(sentence) >= least), "")


def title_of_change(request: str, closing: str, commit: str) -> tuple[str, bool]:
    """What the agent says it did, if it says so briefly; else its commit, else what was asked.

    Returns the title, and whether it is free of the request.
    """
    said = gist(closing, 2)
    asked = gist(request, 2).removesuffix("?")
    if len(said) <= TITLE_WIDTH and re.match(_DEED, said):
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
        text = (text[:TITLE_WIDTH].rpartition(" ")[0] or text[: TITLE_WIDTH - 1]).rstrip(
            ",;:"
        ) + "…"
    first = text.partition(" ")[0]
    return text[0].upper() + text[1:] if first.isalpha() and first.islower() else text


def type_of_change(request: str, closing: str, commit: str, *, repaired: bool) -> str:
    """`repaired` says that a failing check came to pass, as it also does for test-first work."""
    clues = (commit, gist(request), next(iter(sentences(closing)), ""), gist(closing))
    kinds = [type_of(re.sub(_COURTESY, "", clue)) for clue in clues if clue]
    kind = next((kind for kind in kinds if kind != "change"), "change")
    if kind == "change" and is_decision(closing):
        return "decision"
    return "bugfix" if kind == "change" and repaired else kind


def is_decision(text: str) -> bool:
    return bool(re.search(_DECISION, text))


def concepts(kind: str, closing: str, *, changed: bool) -> tuple[str, ...]:
    found = [_BY_TYPE.get(kind), changed and "what-changed"]
    found += [name for name, pattern in _CONCEPTS.items() if re.search(pattern, closing)]
    return tuple(dict.fromkeys(name for name in found if isinstance(name, str)))


def next_steps(closing: str) -> str:
    """What the agent says is left to do: marked sentences, and the list under such a heading."""
    marker = r"(?i)\b(?:next steps?|to-?do|follow-?ups?|remaining|still (?:needs?|to do)|not yet)\b"
    listed = re.search(
        r"(?im)^[#* ]*(?:next steps?|to-?do|remaining)[:* ]*\n((?:\s*[-*\d].*\n?)+)", closing
    )
    found = (
        sentences(listed[1]) if listed else [s for s in sentences(closing) if re.search(marker, s)]
    )
    return "\n".join(found[:5])


def _substance(sentence: str) -> int:
    words = set(re.findall(r"[\w']+", sentence.lower())) - set(_FILLER.split())
    # Chinese, Japanese and Thai put no spaces between words.
    return sum(1 if word.isascii() else max(len(word) // 3, 1) for word in words)
