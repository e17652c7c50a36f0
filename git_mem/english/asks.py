"""The things that a message asks for, a clause at a time, and which of them are the same. Pure."""

import re
from collections.abc import Collection

from git_mem.english import cues, prose, stances
from git_mem.english.vocabulary import (
    DENYING,
    ERRANDS,
    EVERYDAY,
    FILLER,
    GENERAL,
    GO_AHEAD,
    GRAMMAR,
    MANNER,
)
from git_mem.frozen import Frozen, replace

NOT = "not"
_MOST_WORDS = 14  # a longer clause describes a task
_MOST_SENTENCES = 12  # and so does the rest of a longer message
_LEAST_LETTERS = 4  # in any language, most shorter words are grammar
_LEAST_FOREIGN_WORDS = 3
_LEAST_IN_A_REMARK = 3  # words; "no" and "thanks" are none
_ADDRESSING = r"(?i)\b(?:you|we|let|pl)"
_BREAK = r"([,;] | [—–-] |[，；]|,? (?:and then|and|but|then) )"
_OF_A_SHELL = r"^--?\w|\w[:=]\w|/|&&"
_ERRANDS = frozenset(map(stances.term, ERRANDS))
_MANNER = frozenset(map(stances.term, MANNER)) | {NOT}


class Ask(Frozen):
    said: str  # in the user's words, without what leads into them
    terms: frozenset[str]
    # The terms that set it apart from any errand. With none, it is not worth telling.
    marks: frozenset[str]
    is_english: bool = True
    is_a_command: bool = False  # one of the client's, such as `/simplify`

    def is_within(self, terms: Collection[str]) -> bool:
        """Whether words with these terms ask for it too, perhaps with another verb."""
        if not self.marks.issubset(terms):
            return False
        others = self.terms - self.marks - {NOT}
        return len(self.marks) > 1 or not others.isdisjoint(terms)

    def is_repeated_by(self, other: "Ask") -> bool:
        return (self.terms - _MANNER) | self.marks <= other.terms


def of(message: str) -> list[Ask | None]:
    """One for each clause, in order. It is None for a question, a remark or a long task."""
    command = re.fullmatch(r"/([\w:-]+)", message.strip())
    if command:
        name = frozenset(stances.terms(command[1]))
        return [Ask(command[0], name | {"run"}, name, is_a_command=True)]
    words = set(prose.words(message))
    is_english = not (words.isdisjoint(GO_AHEAD) and words.isdisjoint(EVERYDAY))
    found: list[Ask | None] = []
    for sentence in list(prose.sentences(message))[:_MOST_SENTENCES]:
        is_pasted = _is_a_command_line(sentence.text)
        found += [None] if is_pasted else _in_sentence(sentence.text, is_english)
    return found


def _is_a_command_line(sentence: str) -> bool:
    """It begins with no word that a request would, and has a shell's marks and no grammar."""
    program, *arguments = sentence.split()
    plain = (DENYING, EVERYDAY, FILLER, GENERAL, GO_AHEAD)
    if program[0].isupper() or any(program in words for words in plain):
        return False
    has_marks = any(re.search(_OF_A_SHELL, each) for each in arguments)
    return has_marks and GRAMMAR.isdisjoint(arguments)


def _in_sentence(sentence: str, is_english: bool) -> list[Ask | None]:
    found: list[Ask | None] = []
    timing = trailing = ""
    # What follows a question or a remark is more of it, unless it begins as a request does.
    is_asking = not sentence.endswith(("?", "？"))
    pieces = ["", *re.split(_BREAK, sentence.rstrip(".?!:。？！ "))]
    for joint, clause in zip(pieces[::2], pieces[1::2], strict=True):
        lead = re.match(cues.ASKING, clause, re.IGNORECASE)
        gist = clause[lead.end() :] if lead else clause
        last = found[-1] if found else None
        if re.match(cues.TIMING, gist, re.IGNORECASE):
            timing, trailing = f"{gist}, ", joint + clause
        elif last and not timing and _leans_on(last, joint, clause):
            found[-1] = _going_on(last, joint + clause)
        elif re.match(cues.REMARKING, gist, re.IGNORECASE):
            is_asking = is_asking and len(prose.words(gist)) < _LEAST_IN_A_REMARK
            found.append(None)
        elif stances.terms(gist):
            is_asking = is_asking or bool(lead and re.search(_ADDRESSING, lead[0]))
            found.append(_ask(timing, clause, gist, is_english) if is_asking else None)
            timing = ""
    if timing and found and found[-1]:
        found[-1] = replace(found[-1], said=found[-1].said + trailing)
    return found


def _leans_on(last: Ask, joint: str, clause: str) -> bool:
    """As in "use uv, not pip" and in "don't rebase and force push", whose halves mislead."""
    if joint == " and " and not DENYING.isdisjoint(prose.words(last.said)[:2]):
        return DENYING.isdisjoint(prose.words(clause))
    return clause.removeprefix("but ").startswith("not ")


def _going_on(ask: Ask, more: str) -> Ask:
    """It is counted as before, unless it named too little to be counted at all."""
    counted = ask if ask.marks else whole(ask.said + more)
    return replace(counted, said=ask.said + more, is_english=ask.is_english)


def _ask(timing: str, clause: str, gist: str, is_english: bool) -> Ask | None:
    size = len(prose.words(gist))
    if size > _MOST_WORDS or "://" in clause or (not is_english and size < _LEAST_FOREIGN_WORDS):
        return None
    return replace(whole(gist), said=timing + clause if timing else gist, is_english=is_english)


def whole(clause: str) -> Ask:
    """For words that are known to ask for one thing."""
    words = prose.words(clause)
    telling = [word for word in words if stances.is_telling(word) and not word.isdigit()]
    terms = set(map(stances.term, telling))
    if not DENYING.isdisjoint(words):
        terms.add(NOT)
    long = [word for word in telling if len(word) >= _LEAST_LETTERS or not word.isascii()]
    marks = (set(map(stances.term, long)) - _ERRANDS - _MANNER) or terms & _MANNER
    return Ask(clause, frozenset(terms), frozenset(marks if len(terms) > 1 else ()))
