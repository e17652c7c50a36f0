"""Reading a query: what to rank by, what must hold, and what it means. No text is a syntax error.

    either := both ("OR" both)*
    both   := run ("AND" run)*
    run    := (["NOT"] (word | "a phrase" | "(" either ")"))+

In a run, any one bare word will do, while each phrase, group and NOT must hold.
"""

import re

from git_mem.errors import InputError
from git_mem.frozen import Frozen
from git_mem.search import terms
from git_mem.store import words
from git_mem.store.matching import AllOf, AnyOf, Condition, Has, Not
from git_mem.text import storable

MOST_CHARACTERS = 10_000
MOST_TERMS = 100
MOST_DEPTH = 5
OPERATORS = ("AND", "OR", "NOT")

# A quotation mark inside a word, as in key="value", is punctuation.
_PHRASE = r'(?<![^\s(])["“][^"“”]+["”](?![^\s).,;:!?])'
_TOKEN = re.compile(rf"{_PHRASE}|[()]|(?:[^\s()]|(?<=\w)\([^\s()]*\))+")


class Query(Frozen):
    terms: tuple[str, ...]  # what keyword search ranks by
    meaning: str  # what is embedded
    condition: Condition | None = None  # what every result must meet
    is_sentence: bool = False  # it has several bare words and no operator


def tidy(text: str) -> str:
    """`text` on one line. Raises InputError if it is over the limit."""
    if len(text) > MOST_CHARACTERS:
        raise InputError(
            f"a query may have {MOST_CHARACTERS:,} characters, and this has {len(text):,}; "
            "search for its most telling part"
        )
    return " ".join(storable(text).split())


def plain(text: str) -> Query:
    """`text` as words alone, whatever operators or quotation marks it seems to have."""
    return Query(tuple(terms.of(text)[:MOST_TERMS]), text)


def parse(text: str) -> Query:
    tokens = [token for token in _TOKEN.findall(text) if token in "()" or terms.split(token)]
    if set(tokens).isdisjoint(OPERATORS):
        return _with_phrases(text, tokens)
    if len(tokens) > MOST_TERMS:  # pasted SQL, say
        return plain(text)
    parser = _Parser(_balanced(tokens))
    condition = parser.either()
    if condition is None:
        return plain(text)
    ranked = []
    for wanted in parser.wanted:
        ranked += terms.of(wanted)
    return Query(
        _first_distinct(ranked), " ".join(parser.wanted), _without_leading_words(condition)
    )


def runs_by_operator(text: str) -> dict[str, list[str]]:
    """Each operator, with the runs of three words that it is in: `NOT NULL constraint`."""
    every = text.split()
    windows = [every[start : start + 3] for start in range(max(len(every) - 2, 1))]
    runs = {}
    for operator in OPERATORS:
        if _has_word(every, operator):
            runs[operator] = [" ".join(window) for window in windows if _has_word(window, operator)]
    return runs


def _has_word(every: list[str], wanted: str) -> bool:
    return any(word.strip("()") == wanted for word in every)


def _first_distinct(ranked: list[str]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(ranked))[:MOST_TERMS]


def _with_phrases(text: str, tokens: list[str]) -> Query:
    phrases = [token[1:-1] for token in tokens if _is_phrase(token)]
    if not 0 < len(phrases) <= MOST_TERMS:
        return plain(text)
    condition = AllOf(tuple(Has((phrase,)) for phrase in phrases))
    ranked = _first_distinct([*phrases, *terms.of(text)])
    return Query(ranked, text, condition, is_sentence=len(tokens) - len(phrases) > 2)


def _without_leading_words(condition: Condition) -> Condition:
    """In `users cannot sign in NOT token`, the words are a question, which meaning may answer."""
    match condition:
        case AllOf((_Words(), *others)):
            return AllOf(tuple(others))
    return condition


def _is_phrase(token: str) -> bool:
    return re.fullmatch(_PHRASE, token) is not None


def _balanced(tokens: list[str]) -> list[str]:
    """Without the brackets that have no partner, or are nested too deep."""
    opened = []
    paired: set[int] = set()
    for position, token in enumerate(tokens):
        if token == "(":
            opened.append(position)
        elif token == ")" and opened:
            start = opened.pop()
            if len(opened) < MOST_DEPTH:
                paired.update((start, position))
    return [token for at, token in enumerate(tokens) if token not in "()" or at in paired]


class _Words(Has):
    """Several bare words in a row."""


class _Parser:
    """Recursive descent. An operator with nothing to work on is skipped."""

    def __init__(self, tokens: list[str]) -> None:
        self._ahead = tokens[::-1]  # reversed, so that `pop` gives the next
        self._negated = False
        self.wanted: list[str] = []  # the runs and phrases that are not under a NOT

    def either(self) -> Condition | None:
        operands = [self._both()]
        while self._take("OR"):
            operands.append(self._both())
        return _combined(AnyOf, operands)

    def _both(self) -> Condition | None:
        operands = [self._run()]
        while self._take("AND"):
            operands.append(self._run())
        return _combined(AllOf, operands)

    def _run(self) -> Condition | None:
        bare = []
        required = []
        while not self._at_end_of_run():
            if self._ahead[-1] in ("NOT", "(") or _is_phrase(self._ahead[-1]):
                required.append(self._operand())
            else:
                bare.append(self._ahead.pop())
        return _combined(AllOf, [self._words(bare), *required])

    def _operand(self) -> Condition | None:
        if self._at_end_of_run():
            return None
        token = self._ahead.pop()
        if token == "NOT":
            self._negated = not self._negated
            operand = self._operand()
            self._negated = not self._negated
            return _opposite(operand)
        if token == "(":
            group = self.either()
            self._take(")")
            return group
        return self._words([token[1:-1] if _is_phrase(token) else token])

    def _words(self, bare: list[str]) -> Condition | None:
        text = " ".join(bare)
        if not text:
            return None
        if not self._negated:
            self.wanted.append(text)
        if len(bare) > 1:
            return _Words(tuple(terms.of(text)))
        if " " in text:
            return Has((text,))
        return Has(_spellings(text))

    def _at_end_of_run(self) -> bool:
        return not self._ahead or self._ahead[-1] in ("AND", "OR", ")")

    def _take(self, token: str) -> bool:
        if not self._ahead or self._ahead[-1] != token:
            return False
        self._ahead.pop()
        return True


def _opposite(condition: Condition | None) -> Condition | None:
    if condition is None:
        return None
    if isinstance(condition, Not):
        return condition.operand
    return Not(condition)


def _spellings(word: str) -> tuple[str, ...]:
    """`getUserName` is also `get user name`, but `C++` is not `C`."""
    respelled = words.parts(word)
    if respelled and word.isalnum():
        return (word, *respelled)
    if respelled and word.endswith(("+", "#")):
        return tuple(respelled)
    return (word,)


def _combined(kind: type[AllOf | AnyOf], operands: list[Condition | None]) -> Condition | None:
    present = tuple(operand for operand in operands if operand is not None)
    if not present:
        return None
    if len(present) == 1:
        return present[0]
    return kind(present)
