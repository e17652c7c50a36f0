"""The part of a long text that bears on an occasion. Pure."""

import re
from collections.abc import Mapping, Sequence
from itertools import groupby

from git_mem.english import prose, vocabulary
from git_mem.model import Memory
from git_mem.recall import weights
from git_mem.text import one_line, shorten

Words = Mapping[str, float]  # each with its weight

# In characters. Words that are further apart than a window meet by chance.
_WINDOW = 1200
_PASSAGE = 330
_BLOCK = 250
_GAP = "…"

# A reason, a limit or a correction is what the next agent could not have guessed.
_REASON = (
    r"(?i)\b(?:because|cause[ds]?|instead|only|never|must|wrong|no longer|not|\w+n't"
    r"|turn(?:s|ed) out)\b"
)
# Offers, announcements and receipts were for that conversation's user.
_ASIDE = r"""(?ix)
    (?: if[ ]you(?:[ ]want|'d[ ]like|[ ]would[ ]like|[ ]prefer) | (?:let|ping)[ ]me
      | here(?:'s|[ ]is|[ ]are)[ ](?:a[ ]|the[ ])?(?:summary|changes|what) )\b
    | (?: .*[?？] | (?:got[ ])?[a-z]+[.!] | \W+
        | .{0,60}\b(?:tests?|suite|checks)[ ]pass(?:e[sd])?\b
          (?!.*\b(?:only|if|when|once|unless|but)\b).{0,40} )$
"""
# A plan's first section says why.
_REASONS_OF_A_PLAN = r"(?m)^.{0,200}?# .{1,200}? ## \S+ (.{1,1500}?) ##+ "
_STOPS = tuple(".!:;,…。！")
_REFERS_BACK = r"(?i)(?:I \w+ )?(?:it|this|that|these|those|they)\b"


def stretches(turn: Memory, words: Words) -> tuple[str, str]:
    """The best few sentences; and the text around them, with the best of what the user said."""
    around = _window(turn.body, words, _WINDOW)
    said = _window(turn.subtitle, words, _PASSAGE)
    return _window(around, words, _PASSAGE), f"{around}\n{said}"


def _window(text: str, words: Words, width: int) -> str:
    """The first stretch of the text that has the most of the words' weight."""
    starts = {word: vocabulary.stem(word) for word in words}

    def weight_from(start: int) -> float:
        stretch = text[start : start + width].lower()
        return sum(words[word] for word, stem in starts.items() if stem in stretch)

    start = max(range(0, len(text) + 1, width // 3), key=weight_from)
    return text[start : start + width]


def words_in(text: str, words: Words) -> list[str]:
    """Those of which the text has some form."""
    spaced = " " + re.sub(r"[\W_]+", " ", text.lower())
    return [
        word
        for word in words
        if (f" {vocabulary.stem(word)}" if word.isascii() else word) in spaced
    ]


def weight_in(text: str, words: Words) -> float:
    return sum(words[word] for word in words_in(text, words))


def reasons_of_a_plan(document: str) -> str:
    plan = re.search(_REASONS_OF_A_PLAN, one_line(document))
    return plan[1] if plan else ""


def statements(message: str) -> list[str]:
    """To be told on one line, so each must end as a sentence does.

    Headings and numbers stay, since a list may be of what was rejected, and a reply may be "2".
    """
    found: list[str] = []
    following = None  # the next sentence, unless it is an aside in prose
    for sentence in reversed(list(prose.sentences(_with_blocks_as_items(message)))):
        text = f"{sentence.number} {sentence.text}".lstrip()
        is_an_aside = re.match(_ASIDE, text) or _is_a_receipt(text)
        if not text.rstrip(")").endswith(_STOPS):
            text += ":" if sentence.is_heading else "."
        leads_in = following and (following.is_listed or sentence.is_heading)
        is_told = not is_an_aside and (leads_in or not text.endswith(":"))
        if is_told:
            found.append(text)
        following = sentence if is_told or sentence.is_listed else None
    return found[::-1]


def _is_a_receipt(sentence: str) -> bool:
    """As "Good catch." is. Two words may also be the whole answer, as "Ten minutes." is."""
    first, _, rest = sentence.lower().partition(" ")
    return first in vocabulary.GO_AHEAD and rest.endswith((".", "!")) and rest[:-1].isalpha()


def _with_blocks_as_items(message: str) -> str:
    """A short table or block of code is often the very thing that was settled."""
    rows = []
    for place, piece in enumerate(f"\n{message}".split("\n```")):
        lines = piece.split("\n")[1:]
        if place % 2:
            rows.append(_item([f"`{line.strip()}`" for line in lines if line.strip()], " "))
            continue
        for is_a_table, run in groupby(lines, key=lambda line: line.startswith("|")):
            if is_a_table:
                rows.append(_item([row.strip("| ") for row in run if row.strip("|-: ")], "; "))
            else:
                rows += run
    return "\n".join(rows)


def _item(rows: Sequence[str], joint: str) -> str:
    text = joint.join(rows)
    return f"- {text}" if 0 < len(text) <= _BLOCK else ""


def within(sentences: Sequence[str], words: Words, width: int) -> str:
    """All of the sentences if they fit, and else their best passages, in order."""
    whole = " ".join(sentences)
    if len(whole) <= width:
        return whole
    sentences = [shorten(sentence, min(width, _PASSAGE)) for sentence in sentences]
    found = [words_in(sentence, words) for sentence in sentences]
    left = dict(words)
    free = dict(enumerate(sentences))
    chosen: list[int] = []
    for remaining in range(max(round(width / _PASSAGE), 1), 0, -1):
        passages = [_passage(free, start, width // remaining) for start in free]
        worths = [_worth(passage, sentences, found, left) for passage in passages]
        if not passages or (chosen and not max(worths)):
            break
        for place in passages[worths.index(max(worths))]:
            chosen.append(place)
            width -= len(free.pop(place)) + 1
            left |= {word: words[word] * weights.SAID_ALREADY for word in found[place]}
    parts = []
    for place, sentence in enumerate(sentences):
        if place in chosen:
            parts.append(sentence)
        elif parts[-1:] != [_GAP]:
            parts.append(_GAP)
    return " ".join(parts).replace(f"{_GAP} {_GAP}", _GAP)


def _passage(free: Mapping[int, str], start: int, room: int) -> list[int]:
    """The sentences from `start` on that fit, after the one that it refers back to."""
    places = [start]
    if start - 1 in free and re.match(_REFERS_BACK, free[start]):
        places.append(start - 1)
    room -= sum(len(free[place]) + 1 for place in places)
    place = start + 1
    while place in free and len(free[place]) <= room:
        room -= len(free[place]) + 1
        places.append(place)
        place += 1
    while len(places) > 1 and free[places[-1]].endswith(":"):
        places.pop()
    return places


def _worth(
    passage: list[int], sentences: Sequence[str], found: Sequence[Sequence[str]], words: Words
) -> float:
    factors = dict.fromkeys(found[passage[0]], 1.0)
    for place in passage[1:]:
        for word in found[place]:
            factors.setdefault(word, weights.LATER_IN_A_PASSAGE)
    worth = sum(words[word] * factor for word, factor in factors.items())
    worth += weights.OPENING * (0 in passage)
    has_a_reason = any(re.search(_REASON, sentences[place]) for place in passage[:2])
    return worth * weights.GIVES_A_REASON if has_a_reason else worth
