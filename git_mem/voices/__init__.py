"""Whose words a prompt holds. Pure.

A person who sends a prompt has the floor until they give it up: to something enclosed, to a
program's output, or to a text that they hand over. They have it again only where that is seen to
end. What has no visible end is `UNKNOWN`, and so is all that follows it.
"""

import re
from collections.abc import Sequence
from functools import lru_cache
from itertools import groupby

from git_mem.english import cues
from git_mem.text import visible
from git_mem.turn import PASTED, PROGRAM, RELAYED, UNKNOWN, USER, Part
from git_mem.voices import enclosures, forms

_CUT = "[…]"
_MOST_AFTERWORD = 300  # characters
_MOST_LEAD = 200
_MOST_EXAMINED = 5000  # capture keeps less of a prompt than this
_MOST_LINES_AHEAD = 8
_LEAST_LETTER = 3  # paragraphs
_LEAST_ECHO = 8  # words; fewer may be said again by chance, or be an offer that is taken up
# Within a line: `Ana wrote: …`, `the ticket says "…`, `translate this: …`.
_HANDED_OVER_IN_LINE = (
    rf"(?:{cues.REPORTING})(?:[^.:\n\"“]{{0,30}}: +|,? (?=[\"“«][^\"”»]{{25}}))(?=\S)"
    rf"|(?:{cues.READING}|\b(?:message|e-?mail|comment|note) from )[^.:\n]{{0,40}}: +(?=\S)"
    rf"|{cues.LOOKING} ?: +(?=(?-i:[A-Z]))|: +(?=[❯➜] )"
)


@lru_cache(maxsize=64)
def of(prompt: str, sender: str = USER) -> tuple[Part, ...]:
    """Its parts, in order. `sender` is what its client tells of who sent it."""
    text = visible(prompt).strip()
    if sender not in (USER, RELAYED):
        return (Part(sender, text),) if text else ()
    if len(text) > _MOST_EXAMINED:
        return (Part(UNKNOWN, text),)
    pieces = _pieces(text)
    if all(is_enclosed for is_enclosed, _ in pieces):
        return (Part(PROGRAM if text.startswith("<") else PASTED, text),) if text else ()
    floor = _Floor(pieces)
    if sender == RELAYED and _may_hold_piped_text(pieces):
        floor.give_up_after_first_line()
    return floor.parts()


def without_echoes(parts: Sequence[Part], answers: Sequence[str]) -> tuple[Part, ...]:
    """What the person copied from the agent's earlier `answers` is pasted, marked or not."""
    heard = "|".join(map(_in_a_row, answers))
    found: list[Part] = []
    for part in parts:
        if part.speaker != USER or not heard:
            found.append(part)
            continue
        lines: list[tuple[str, str]] = []
        for paragraph in re.split(r"(?<=\n\n)", part.text):
            for line in paragraph.splitlines(keepends=True):
                is_an_echo = _is_echoed(paragraph, heard) or _is_echoed(line, heard)
                speaker = PASTED if is_an_echo else USER
                lines.append((speaker if line.strip() or not lines else lines[-1][0], line))
        for speaker, run in groupby(lines, key=lambda each: each[0]):
            found.append(Part(speaker, "".join(line for _, line in run).strip()))
    return tuple(found)


def _is_echoed(text: str, heard: str) -> bool:
    words = _in_a_row(text)
    return len(words.split()) >= _LEAST_ECHO and words in heard


def _in_a_row(text: str) -> str:
    """Only its words, since a terminal shows Markdown without its marks, and wraps it."""
    return " ".join(["", *re.findall(r"[^\W_]+", text), ""])


def request_in(parts: Sequence[Part]) -> str:
    """A person's own words, with the plan that they hand over to have it carried out."""
    asked: list[str] = []
    for part in parts:
        is_called_a_plan = "plan" in " ".join(asked).lower()
        is_a_plan = part.speaker == UNKNOWN and part.text.startswith("# ") and is_called_a_plan
        if part.speaker == USER or is_a_plan:
            asked.append(part.text)
    return "\n\n".join(asked)


def _pieces(text: str) -> list[tuple[bool, str]]:
    """The enclosures and the paragraphs between them, each with the blank space that follows."""
    found: list[tuple[bool, str]] = []
    position = 0
    for start, end in [*enclosures.spans(text), (len(text), len(text))]:
        loose = re.split(r"(?<=\n\n)", re.sub(r"(?m)^[ \t]+$", "", text[position:start]))
        for is_enclosed, piece in [*((False, each) for each in loose), (True, text[start:end])]:
            if piece.strip():
                found.append((is_enclosed, piece))
            elif found:
                found[-1] = (found[-1][0], found[-1][1] + piece)
        position = end
    return found


def _may_hold_piped_text(pieces: Sequence[tuple[bool, str]]) -> bool:
    """A command line joins its input to its argument with no more than a line break."""
    return "\n" in "".join(text.strip() + "\n" for closed, text in pieces if not closed).strip()


class _Floor:
    """Goes through a prompt, and knows who is speaking."""

    def __init__(self, pieces: Sequence[tuple[bool, str]]) -> None:
        self._pieces = list(pieces)
        self._speaker = USER
        self._lead = ""  # what the person has just said, which may hand over what comes next
        self._may_resume = True
        self._said: list[tuple[str, str]] = []

    def give_up_after_first_line(self) -> None:
        is_enclosed, text = self._pieces[0]
        first, newline, rest = text.partition("\n")
        if not is_enclosed and (_says(cues.POINTING, first) or first.endswith(":")):
            self._say(USER, first + newline)
            self._pieces[0] = (False, rest)
        self._speaker = UNKNOWN
        self._may_resume = False

    def parts(self) -> tuple[Part, ...]:
        for place, (is_enclosed, text) in enumerate(self._pieces):
            later = self._pieces[place + 1 :]
            if self._speaker == UNKNOWN:
                is_afterword = not (later or is_enclosed) and self._is_afterword(text)
                self._say(USER if is_afterword else UNKNOWN, text)
            elif is_enclosed:
                self._say(PASTED, text)
                self._speaker, self._lead = USER, ""
            elif self._speaker == PASTED and not _ends_the_output(text, later):
                self._say(PASTED, text)
            else:
                self._take_paragraph(text, is_last=not later)
        return tuple(Part(speaker, text.strip()) for speaker, text in self._said if text.strip())

    def _take_paragraph(self, paragraph: str, *, is_last: bool) -> None:
        is_in_a_letter = self._lead and self._is_signed()
        self._speaker = UNKNOWN if is_in_a_letter else USER
        lines = paragraph.splitlines(keepends=True)
        for place, line in enumerate(lines):
            if line.strip() == _CUT:
                self._speaker = UNKNOWN
            elif self._speaker == USER and line.strip():
                ahead = lines[place : place + _MOST_LINES_AHEAD]
                self._speaker = self._speaker_of(ahead, begins_a_paragraph=not place)
            elif self._speaker == PASTED and is_last and place == len(lines) - 1:
                self._speaker = USER if _is_a_question(line) else PASTED
            if self._speaker == USER:
                self._take_own_line(line, begins_a_paragraph=not place)
            else:
                self._say(self._speaker, line)

    def _take_own_line(self, line: str, *, begins_a_paragraph: bool) -> None:
        self._lead = (line if begins_a_paragraph else self._lead + line)[-_MOST_LEAD:]
        handing_over = re.search(_HANDED_OVER_IN_LINE, line, re.IGNORECASE)
        if handing_over is None:
            self._say(USER, line)
            return
        self._say(USER, line[: handing_over.end()])
        rest = line[handing_over.end() :]
        quotation = re.match(r"[\"“«`][^\"”»`]*[\"”»`][.,]?", rest)
        if quotation:
            self._say(PASTED, quotation[0])
            self._take_own_line(rest[quotation.end() :], begins_a_paragraph=True)
        else:
            self._speaker = PASTED if forms.is_output(rest) else UNKNOWN
            self._say(self._speaker, rest)

    def _speaker_of(self, lines: Sequence[str], *, begins_a_paragraph: bool) -> str:
        """Of the first of these lines, which are all in one paragraph."""
        line = lines[0].rstrip()
        lead = self._lead.strip()
        has_colon = lead.endswith((":", "："))
        is_set_off = begins_a_paragraph or has_colon or lead.endswith((" below", " below."))
        cue = cues.POINTING if is_set_off else cues.READING
        goes_on = re.match(cues.CONTINUING, line, re.IGNORECASE) and not has_colon
        if _says(cue, lead) and not (goes_on or _states_a_rule(lead)):
            return UNKNOWN
        is_a_lead_in = re.match(r"[^\W\d][\w ,'’?]+: +[❯➜] ", line)
        if not is_a_lead_in and (forms.is_output(line) or forms.is_a_listing("".join(lines))):
            return PASTED
        if forms.begins_a_document(line, "".join(lines[1:2])):
            return UNKNOWN
        if has_colon and not (_states_a_rule(lead) or _says(cues.ANNOUNCING, _last_clause(lead))):
            runs_on = not begins_a_paragraph and line[0].islower()
            return USER if runs_on or forms.is_listed(line) else UNKNOWN
        return USER

    def _is_signed(self) -> bool:
        """Nobody signs a prompt, so all but its opening is a letter that they pass on."""
        last = self._pieces[-1][1].strip()
        is_long = len(self._pieces) >= _LEAST_LETTER
        return is_long and bool(re.match(cues.SIGNING_OFF, last, re.IGNORECASE))

    def _is_afterword(self, paragraph: str) -> bool:
        """Whether a prompt's last paragraph stands out from the text before it, as a remark."""
        speaker, before = self._said[-1] if self._said else (USER, "")
        if not self._may_resume or speaker != UNKNOWN or not before.endswith("\n\n"):
            return False
        is_a_sentence = paragraph[0].isalpha() and forms.is_prose(paragraph)
        if len(paragraph) > _MOST_AFTERWORD or not is_a_sentence:
            return False
        if re.match(cues.SIGNING_OFF, paragraph.strip(), re.IGNORECASE):
            return False
        first_letter = next((each for each in before if each.isalpha()), "")
        is_another_hand = paragraph[0].islower() and first_letter.isupper()
        return is_another_hand or _says(cues.ASKING_AN_OPINION, paragraph)

    def _say(self, speaker: str, text: str) -> None:
        if self._said and (self._said[-1][0] == speaker or not text.strip()):
            self._said[-1] = (self._said[-1][0], self._said[-1][1] + text)
        else:
            self._said.append((speaker, text))
        if speaker != USER:
            self._lead = ""


def _ends_the_output(paragraph: str, later: Sequence[tuple[bool, str]]) -> bool:
    """Output has blank lines too. It is over where only prose follows, or prose brings in more."""
    if not forms.is_prose(paragraph):
        return False
    brings_in_more = paragraph.rstrip().endswith(":") and paragraph[0].islower()
    return brings_in_more or all(closed or forms.is_prose(text) for closed, text in later)


def _is_a_question(line: str) -> bool:
    return line.rstrip().endswith(("?", "？")) and forms.is_prose(line)


def _states_a_rule(lead: str) -> bool:
    """As `From now on:` does, with the rule to follow."""
    clause = _last_clause(lead).rstrip(":： ")
    is_opening = re.match(cues.REMEMBER, f"{clause}: ", re.IGNORECASE)
    return bool(is_opening) or _says(cues.HENCEFORTH, clause)


def _last_clause(text: str) -> str:
    return re.split(r"[.!?] +|\n", text)[-1]


def _says(cue: str, text: str) -> bool:
    return bool(re.search(cue, text.strip(), re.IGNORECASE))
