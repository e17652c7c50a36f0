"""The part of a captured turn that bears on an occasion.

A note or a commit says one thing, and says it first. A turn may say it anywhere in pages of text.
"""

import re
from collections.abc import Mapping, Sequence

from git_mem.english import prose, vocabulary
from git_mem.model import Memory
from git_mem.text import one_line, shorten
from git_mem.turn import QUESTION, UNKNOWN, USER, Part

Weights = Mapping[str, float]

# In characters. Words that are further apart than a window meet by chance.
_WINDOW = 1200
_PASSAGE = 330
_MOST_SENTENCE = 260
_LEAST_NEWS = 30
_REMARK_WIDTHS = range(25, 1000)  # a shorter one is a go-ahead, and a longer one a brief

_OPENING_BONUS = 0.4
_LATER_IN_A_PASSAGE = 0.7  # a passage is best begun at the match, since the remedy follows it
_SAID_ALREADY = 0.4  # how much of its weight a word keeps for the second passage
_LESSON_FACTOR = 1.3
_OBJECTION_FACTOR = 2
_LEAST_REMARK = 0.6

_USER = "The user: "
# A reason, a limit or a correction is what the next agent could not have guessed.
_LESSON = (
    r"(?i)\b(?:because|cause[ds]?|instead|only|never|must|wrong|no longer|not|\w+n't"
    r"|turn(?:s|ed) out)\b"
)
_OBJECTION = r"(?i)\b(?:never|always|instead|rather|better|should|must|not|\w+n't)\b"
# Offers, announcements and receipts were for that conversation's user.
_ASIDE = r"""(?ix)
    (?: if[ ]you(?:[ ]want|'d[ ]like|[ ]would[ ]like|[ ]prefer) | (?:let|ping)[ ]me
      | here(?:'s|[ ]is|[ ]are)[ ](?:a[ ]|the[ ])?(?:summary|changes|what) )\b
    | (?: .*[?？] | [a-z]+(?:[ ][a-z]+)?[.!] | \W+
        | .{0,60}\b(?:tests?|suite|checks)[ ]pass(?:e[sd])?\b
          (?!.*\b(?:only|if|when|once|unless|but)\b).{0,40} )$
"""
# A plan's first section says why.
_REASONS_OF_A_PLAN = r"(?m)^.{0,200}?# .{1,200}? ## \S+ (.{1,1500}?) ##+ "
_STOPS = tuple(".!:;,…。！")
_REFERS_BACK = r"(?i)(?:I \w+ )?(?:it|this|that|these|those|they)\b"


def stretches(turn: Memory, weights: Weights) -> tuple[str, str]:
    """The best few sentences; and the text around them, with the best of what the user said."""
    around = _window(turn.body, weights, _WINDOW)
    said = _window(turn.subtitle, weights, _PASSAGE)
    return _window(around, weights, _PASSAGE), f"{around}\n{said}"


def _window(text: str, weights: Weights, width: int) -> str:
    """The first stretch of the text that has the most of the words' weight."""
    stems = {word: vocabulary.stem(word) for word in weights}

    def weight_from(start: int) -> float:
        stretch = text[start : start + width].lower()
        return sum(weights[word] for word, stem in stems.items() if stem in stretch)

    start = max(range(0, len(text) + 1, width // 3), key=weight_from)
    return text[start : start + width]


def sentences(turn: Memory) -> list[str]:
    """What may be quoted: the reasons for a plan, the agent's statements, the user's remarks."""
    parts = [part for each in turn.standing_turns for part in each.parts]
    documents = [one_line(part.text) for part in parts if part.speaker in (USER, UNKNOWN)]
    plan = re.search(_REASONS_OF_A_PLAN, "\n".join(documents)) if turn.files_modified else None
    found = _statements(plan[1] if plan else "") + _statements(turn.narrative)
    if len(turn.narrative) < _PASSAGE:
        found += turn.facts
    found = [each for each in found if not _only_repeats(turn.title, each)]
    return [shorten(each, _MOST_SENTENCE) for each in found + _remarks(parts)]


def _remarks(parts: Sequence[Part]) -> list[str]:
    found = []
    for place, part in enumerate(parts):
        if part.speaker != USER:
            continue
        remark = one_line(part.text)
        if place and parts[place - 1].speaker == QUESTION:
            found.append(f"{_USER}{remark} (asked: {one_line(parts[place - 1].text)})")
        # A plain request says less than the answer does.
        elif len(remark) in _REMARK_WIDTHS and (place or re.search(_OBJECTION, remark)):
            said = [each.text for each in prose.sentences(remark)] if remark[0].isalpha() else []
            found += [_USER + text for text in said if not text.endswith(":")]
    return found


def _only_repeats(title: str, sentence: str) -> bool:
    return title.casefold() in sentence.casefold() and len(sentence) < len(title) + _LEAST_NEWS


def _statements(message: str) -> list[str]:
    """Headings and the items of lists lose their marks, so each must end as a sentence does."""
    every = [each for each in prose.sentences(message) if not each.is_heading]
    found = []
    for sentence, following in zip(every, [*every[1:], None], strict=False):
        text = sentence.text
        leads_to_code = text.endswith(":") and not (following and following.is_listed)
        if not (leads_to_code or re.match(_ASIDE, text)):
            found.append(text if text.rstrip(")").endswith(_STOPS) else f"{text}.")
    return found


def excerpt(
    sentences: Sequence[str], words: Sequence[Sequence[str]], weights: Weights, width: int
) -> str:
    """A passage or two, and the user's most telling remark. Each sentence has those `words`."""
    remark = _best_remark(sentences, words, weights)
    room = width - len(remark) // 2
    left = dict(weights)
    free = {at: text for at, text in enumerate(sentences) if not text.startswith(_USER)}
    chosen: list[int] = []
    for remaining in range(max(round(width / _PASSAGE), 1), 0, -1):
        passages = [_passage(free, start, room // remaining) for start in free]
        worths = [_worth(passage, sentences, words, left) for passage in passages]
        if not passages or (chosen and not max(worths)):
            break
        for place in passages[worths.index(max(worths))]:
            chosen.append(place)
            room -= len(free.pop(place)) + 1
            left |= {word: weights[word] * _SAID_ALREADY for word in words[place]}
    parts: list[str] = []
    for place in sorted(chosen):
        if parts and place - 1 not in chosen:
            parts.append("…")
        parts.append(sentences[place])
    return " ".join([*parts, remark]).strip()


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
    passage: list[int], sentences: Sequence[str], words: Sequence[Sequence[str]], weights: Weights
) -> float:
    factors = dict.fromkeys(words[passage[0]], 1.0)
    for place in passage[1:]:
        for word in words[place]:
            factors.setdefault(word, _LATER_IN_A_PASSAGE)
    worth = sum(weights[word] * factor for word, factor in factors.items())
    worth += _OPENING_BONUS * (0 in passage)
    is_lesson = any(re.search(_LESSON, sentences[place]) for place in passage[:2])
    return worth * _LESSON_FACTOR if is_lesson else worth


def _best_remark(sentences: Sequence[str], words: Sequence[Sequence[str]], weights: Weights) -> str:
    best, best_worth = "", _LEAST_REMARK
    for sentence, its_words in zip(sentences, words, strict=True):
        worth = sum(weights[word] for word in its_words)
        if re.search(_OBJECTION, sentence):
            worth *= _OBJECTION_FACTOR
        if sentence.startswith(_USER) and worth >= best_worth:
            best, best_worth = sentence, worth
    return best
