"""What an agent's closing words say is left to do. Pure.

A list under a heading that says so is taken whole. Offers and advice are not work that is left.
"""

import re
from collections.abc import Sequence
from functools import lru_cache
from itertools import takewhile

from git_mem.english import prose
from git_mem.frozen import Frozen

_WORK = r"(?:work|tasks?|steps?|items?|things?|to-?dos?|parts?|pieces?)"
_LEFT = (
    r"(?:still|left|remains?|yet) to (?:do|go|be done|fix|finish|implement)|(?:still )?to[- ]?dos?"
    r"|(?:what(?:'s| is)|work) (?:still )?(?:left|remain(?:s|ing)|missing|open)|what remains"
    rf"|(?:remaining|outstanding|pending|open) {_WORK}|left (?:over|undone)|unfinished"
    r"|not (?:yet )?(?:done|finished|started|implemented)|not (?:\w+ed )?yet"
    r"|still (?:open|needed|missing|broken|outstanding|pending|failing)"
    r"|(?:i|we) still (?:need|have) to|known (?:bugs?|problems?)"
    r"|(?:what )?(?:still )?needs? (?:doing|to be done|finishing)"
    r"|(?:left )?for (?:tomorrow|the next (?:session|agent|person|conversation))"
)
_ALONE = r"remain(?:s|ing)?|outstanding|left|pending|incomplete|in progress|blocked"
_NEXT = (
    r"next (?:steps?|time)|follow-?ups?|(?:up )?next(?: up)?|what's next|unresolved|left for later"
    r"|(?:known|open|remaining|outstanding|unresolved) (?:issues?|problems?|bugs?|gaps?|failures?)"
    r"|to finish(?: (?:this|it|up))?|pick(?:ing)? up from here"
)
_OPTIONAL = r"(?i)\b(?:optional|possible|suggested|if|could|not blockers?|nothing|no|none)\b"
# A sentence that says by itself that some of the work is not done.
_UNDONE = (
    r"(?i)\bstill (?:needs? (?:to|a|an|tests?|\w+ing)|has to|have to|to do)\b"
    r"|\w`? (?:is |are )?still fail(?!s (?:loudly|fast|closed|cleanly))"
    r"|\b(?:remains?|left|yet) to (?:do|be)\b|^only [^.;]{1,60} remains?\.$"
    r"|\b(?:is|are) still (?:missing|broken|open|pending|outstanding|a stub|stubbed|a todo)\b"
    r"|\b(?:is|are) (?:still |only )?(?:unfinished|half[- ](?:done|finished|written))\b"
    r"|(?:\bnot|n't) (?:yet )?(?:get|got|gotten) (?:a?round )?to\b|\bran out of (?:time|context)\b"
    r"|\b(?:i|we) ha(?:ve|d)(?: not|n't) (?:yet|started|finished|done)\b"
    r"|\b(?:i|we) ha(?:ve|d)(?: not|n't) [^.;]{1,80}\byet\b"
    r"|\b(?:is|are|has|have)(?: not|n't) (?:yet been \w+|(?:been )?\w+ed yet)\b"
    r"|\b(?:is|are)(?: not|n't) (?:yet )?(?:done|finished|implemented|written|wired|fixed)\b"
    r"|\b(?:i|we) (?:did|could|was|were)(?: not|n't) (?:able to )?(?:finish|get [^.;]+ to pass)\b"
    r"|\b(?:i|we) (?:stopped (?:before|short of)|left [^.;]{1,60} for (?:later|tomorrow))\b"
    r"|\b(?:what|all that)(?:'s| is) left is\b|^the remaining work is\b|^whoever picks\b"
    r"|^(?:the )?next step is to\b|^next,? (?:i|we)(?:'ll| will| need to| have to)\b"
    r"|\b(?:i|we)(?:'ll| will) [^.;]{1,60} next\.?$|\b(?:broken|stubbed|disabled) for now\b"
)
# What the user has to do is not the agent's work, and nor is what only may happen.
_NOT_WORK = r"(?i)\b(?:you|your|if|would|could(?!n't| not)|when|nothing|no longer)\b"
_FOR_GIT = r"(?i)\b(?:commit(?:ted)?|push(?:ed)?|merged?|staged)\b"  # git itself tells of these
_ALL_DONE = (
    r"(?i)\bnothing (?:else |more )?(?:is )?(?:left|remain(?:s|ing)|to do)\b|\bno remaining work\b"
    r"|^(?:all|everything)(?: is|'s)? (?:now )?(?:done|finished|complete)\b"
)
_NO_ITEM = r"(?i)(?:none(?! of)|nothing|n/a)\b"
_ITEM = r"( *)(?:[-*•+]|\d+[.)]) +(?:\[(.)\] +)?(.*)"
_MARKED_OPEN = r" *(?:[-*•+] +|\d+[.)] +)?[☐⬜🔲⏳🚧]"
_OPEN_IN_A_TABLE = (
    r"(?i)\|(?: *\d+ *\|)?([^|]+)\|[^\w|]*(?:not started|not done|to ?do|in progress)[^\w|]*\|.*"
)
_MOST_HEADING_WORDS = 10
_MOST_ITEMS = 20


class LooseEnds(Frozen):
    declared: tuple[str, ...]  # under "Still to do" or the like, or with an empty checkbox
    implied: tuple[str, ...]  # as next steps, or in passing. After mere talk, these are advice.
    says_all_is_done: bool

    @property
    def every(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(self.declared + self.implied))


@lru_cache(maxsize=8)
def of(closing: str) -> LooseEnds:
    rows = [row for row in prose.without_code(closing).replace("’", "'").split("\n") if row.strip()]
    declared: list[str] = []
    implied: list[str] = []
    at = 0
    while at < len(rows):
        row = rows[at]
        at += 1
        box = re.match(_ITEM, row)
        label, rest = _labelled(row)
        if box and box[2] == " ":
            declared.append(_plain(box[3]))
        elif re.match(_MARKED_OPEN, row) and not label:
            implied.append(_plain(row))
        elif open_row := re.fullmatch(_OPEN_IN_A_TABLE, row.strip()):
            implied.append(_plain(open_row[1].strip()))
        elif label:
            items, taken = ([rest], 0) if rest else _listed(rows[at:], row)
            (declared if _declares(label) else implied).extend(items)
            at += taken
        else:
            implied += filter(_tells_of_undone_work, _sentences(row))
    is_done = any(re.search(_ALL_DONE, text) for row in rows for text in _sentences(row))
    return LooseEnds(_distinct(declared), _distinct(implied), is_done)


def listed(text: str) -> tuple[str, ...]:
    """The items of a text that is known to tell only of what is left."""
    return _distinct([_plain(row) for row in text.split("\n")])


def _labelled(row: str) -> tuple[str, str]:
    """The words that announce what is left, if the row has such, and what follows them in it."""
    sentences = list(prose.sentences(row))
    for place, sentence in enumerate(sentences):
        label, colon, rest = sentence.text.partition(":")
        rest = " ".join([rest, *(later.text for later in sentences[place + 1 :])]).strip()
        is_bare = len(sentences) == 1 and not (sentence.is_listed or label.endswith((".", "?")))
        if (colon or sentence.is_heading or is_bare) and _announces(label):
            return label, rest
    return "", ""


def _announces(label: str) -> bool:
    if len(label.split()) > _MOST_HEADING_WORDS or re.search(_OPTIONAL, label):
        return False
    return _declares(label) or bool(re.fullmatch(rf"(?i)(?:the )?(?:{_NEXT})(?: are)?", label))


def _declares(label: str) -> bool:
    lead = rf"(?:(?:the|my|here's|here is|what's|what is|there|is|are|(?:\w+ )?{_WORK}) ){{0,5}}"
    words = re.sub(r" *\(.*\)", "", label).strip()
    pattern = rf"(?i){lead}(?:(?:{_LEFT})(?:$|,| list$| (?:is|are|for|in|on|from|yet|before|and)\b)"
    return bool(re.match(rf"{pattern}|(?:{_ALONE})$)", words))


def _listed(rows: Sequence[str], heading: str) -> tuple[list[str], int]:
    """The items of the list that `rows` begin with, or else their first paragraph; and its rows."""
    is_an_item = re.match(_ITEM, heading)
    above = len(is_an_item[1]) if is_an_item else -1
    first = re.match(_ITEM, rows[0]) if rows else None
    if first is None:
        level = _level(heading)
        if level and rows and _level(rows[0]) > level:  # each item has a heading of its own
            section = list(takewhile(lambda row: not 0 < _level(row) <= level, rows))
            return [_plain(row) for row in section if _level(row)], len(section)
        is_prose = rows and not is_an_item and not rows[0].lstrip().startswith(("#", "|"))
        return ([_plain(rows[0])], 1) if is_prose else ([], 0)
    items: list[str] = []
    is_ticked = False
    for taken, row in enumerate(rows):
        item = re.match(_ITEM, row)
        indent = len(row) - len(row.lstrip())
        if indent <= above or (item is None and indent <= len(first[1])):
            return items, taken
        if item and indent <= len(first[1]):
            is_ticked = item[2] in ("x", "X")
            items += [] if is_ticked else [_plain(item[3])]
        elif not is_ticked:  # it goes on from the item above
            items[-1] += f"{' ' if items[-1].endswith(('.', ':')) else '; '}{_plain(row)}"
    return items, len(rows)


def _level(row: str) -> int:
    """Of a heading, and 0 for any other row."""
    return len(row) - len(row.lstrip("#"))


def _tells_of_undone_work(sentence: str) -> bool:
    if sentence.endswith(("?", ":")) or re.search(_NOT_WORK, sentence):
        return False
    clauses = re.split(r";|\b(?:and|but) (?=the|i\b)", sentence)
    return any(re.search(_UNDONE, each) and not re.search(_FOR_GIT, each) for each in clauses)


def _sentences(row: str) -> list[str]:
    return [sentence.text for sentence in prose.sentences(row)]


def _plain(row: str) -> str:
    return " ".join(_sentences(row))


def _distinct(items: Sequence[str]) -> tuple[str, ...]:
    real = [
        item for item in items if item and not re.match(_NO_ITEM, item) and item[-1] not in "?:"
    ]
    return tuple(dict.fromkeys(real))[:_MOST_ITEMS]
