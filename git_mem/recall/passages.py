"""The part of a captured turn that bears on an occasion.

A note or a commit says one thing, and says it first. A turn may say it anywhere in pages of text.
"""

import re
from collections.abc import Mapping, Sequence

from git_mem.model import Memory
from git_mem.text import shorten

# In characters. Words that are further apart than a window meet by chance.
_WINDOW = 1200
_WIDTH = 360
_MOST_SENTENCE = 260
_WHOLE = r"(?:\S+ ){5,}.*[^:]|.{12,}[。！]"  # not a heading, a path or what leads into a list
_OPENING_BONUS = 0.1
_NEIGHBOUR_BONUS = 0.1
_SAID_ALREADY = 0.4  # how much of its weight a word keeps
_REMARK_WIDTHS = range(25, 400)  # a shorter one is a go-ahead, and a longer one was pasted
# A reason, a limit or a correction is what the next agent could not have guessed.
_LESSON = (
    r"(?i)^The user: |\b(?:because|cause[ds]?|instead|only|never|must|wrong|no longer|not|\w+n't"
    r"|turn(?:s|ed) out)\b"
)
_OBJECTION = r"(?i)\b(?:never|always|instead|rather|don't|wouldn't|do not)\b"
_LESSON_FACTOR = 1.5
_LINK = r"\[([^\]\n]+)\]\([^)\n]+\)"
_TABLE_ROW = r"(?m)^ *\|.*$"


def window(text: str, weights: Mapping[str, float]) -> str:
    """The first stretch of the text that has the most of the words' weight."""
    stems = {word: word[: max(len(word) - 3, 4)] for word in weights}

    def weight_from(start: int) -> float:
        stretch = text[start : start + _WINDOW].lower()
        return sum(weights[word] for word, stem in stems.items() if stem in stretch)

    start = max(range(0, len(text) + 1, _WINDOW // 2), key=weight_from)
    return text[start : start + _WINDOW]


def prose(turn: Memory) -> str:
    """The agent's words, and the user's but for a plain request, since they often correct."""
    paragraphs = [re.sub(_TABLE_ROW, "", re.sub(_LINK, r"\1", turn.narrative)).replace("**", "")]
    for place, remark in enumerate(turn.subtitle.split("\n")):
        is_typed = len(remark) in _REMARK_WIDTHS and remark[0].isalpha()
        if is_typed and (place or re.search(_OBJECTION, remark)):
            paragraphs += [f"The user: {each}" for each in re.split(r"(?<=[.!?]) ", remark)]
    if len(turn.narrative) < _WIDTH:
        paragraphs += turn.facts
    return "\n\n".join(paragraphs)


def excerpt(
    sentences: Sequence[str], words: Sequence[Sequence[str]], weights: Mapping[str, float]
) -> str:
    """The best sentences, in their own order. `words` are the weighted ones that each has."""
    left = dict(weights)
    chosen: dict[int, str] = {}

    def worth(place: int) -> float:
        score = sum(left[word] for word in words[place]) + _OPENING_BONUS * (place == 0)
        # What follows a statement often gives its reason or its remedy.
        score += _NEIGHBOUR_BONUS * (place - 1 in chosen or place + 1 in chosen)
        return score * _LESSON_FACTOR if re.search(_LESSON, sentences[place]) else score

    whole = [at for at, text in enumerate(sentences) if re.fullmatch(_WHOLE, text)]
    whole = whole or list(range(len(sentences)))
    room = _WIDTH
    while whole:
        place = max(whole, key=worth)
        if chosen and not worth(place):
            break
        chosen[place] = shorten(sentences[place], _MOST_SENTENCE)
        room -= len(chosen[place]) + 1
        whole = [at for at in whole if at != place and len(sentences[at]) < room]
        for word in words[place]:
            left[word] *= _SAID_ALREADY
    parts: list[str] = []
    for place in sorted(chosen):
        if parts and place - 1 not in chosen:
            parts.append("…")
        parts.append(chosen[place])
    return " ".join(parts)
