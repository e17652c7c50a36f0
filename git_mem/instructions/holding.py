"""Whether instructions say what a memory says. Pure.

Only a whole sentence counts: "Use yarn" is not in "Never use yarn". When in doubt, the answer is
no, since a rule that is told twice costs a few tokens, and one that is never told is broken.
"""

import re
from collections.abc import Iterable, Iterator
from functools import cache, cached_property

from git_mem.english import claims, prose
from git_mem.english.claims import Claim
from git_mem.english.vocabulary import DISOWNING
from git_mem.instructions import entries
from git_mem.model import Memory

_HIDDEN = r"(?s)<!--.*?(?:-->|\Z)|~~[^~\n]+~~(?!~)"
_BULLET = r"(?:(?:[-*+>]|\d+[.)]) +)+"
_LABEL = r"(?:\*\*[^*]+(?::\*\*|\*\*:)|\w+:) +"
_SENTENCE_END = r"(?<=[.!?])\** +|[。！？]"
_CODE = "```"


class Instructions:
    def __init__(self, documents: Iterable[str]) -> None:
        self._documents = [document.lower() for document in documents]
        self._blocks = "\n\n".join(self._documents).split("\n\n")

    def hold(self, memory: Memory) -> bool:
        # A hook has no time to parse what lacks the title's words, as nearly everything does.
        if not _having(claims.plain_stems(memory.bare_title), self._blocks):
            return False
        return all(map(self._say, [entries.heading(memory), *entries.substance(memory)]))

    def _say(self, markdown: str) -> bool:
        wanted = [claim for passage in passages(markdown) for claim in _claims(passage)]
        return bool(wanted) and all(map(self._have, wanted))

    def _have(self, claim: Claim) -> bool:
        words = [word for word in claim if word.isalnum() and word not in (claims.NOT, claims.USE)]
        return any(claim in _claims(passage) for passage in _having(words, self._passages))

    @cached_property
    def _passages(self) -> list[str]:
        return [passage for document in self._documents for passage in passages(document)]


def _having(words: list[str], texts: list[str]) -> list[str]:
    for word in words:
        texts = [text for text in texts if word in text]
    return texts


def passages(markdown: str) -> list[str]:
    """Each paragraph, item and line of code, on one line and in lower case."""
    found = []
    disowned_by_heading = disowned_by_lead_in = False
    for passage in _unwrapped(markdown):
        bullet = re.match(_BULLET, passage)
        text = passage[bullet.end() :] if bullet else passage
        if passage.startswith("#"):
            disowned_by_heading, disowned_by_lead_in = _disowns(text), False
            continue
        if not (bullet or passage.startswith(_CODE)):
            disowned_by_lead_in = text.rstrip("*").endswith(":") and _disowns(text)
        label = re.match(_LABEL, text)
        if label and not _disowns(label[0]):
            text = text[label.end() :]
        if not (disowned_by_heading or disowned_by_lead_in):
            found.append(text)
    return found


def _unwrapped(markdown: str) -> Iterator[str]:
    text = re.sub(_HIDDEN, "", markdown).lower()
    text = text.replace("’", "'").replace("&lt;", "<").replace("&amp;", "&")
    rows: list[str] = []
    fence = ""
    for row in map(str.strip, [*text.splitlines(), ""]):
        mark = re.match(r"`{3,}(?=[^`]*$)|~{3,}", row)
        if rows and (mark or not row or rows[0][0] == "#" or re.match(rf"#+ |{_BULLET}", row)):
            yield " ".join(rows)
            rows = []
        if mark and mark[0].startswith(fence):
            fence = "" if fence else mark[0]
        elif fence:
            yield f"{_CODE}{row}"
        elif row:
            rows.append(row)


def _disowns(text: str) -> bool:
    return not DISOWNING.isdisjoint(prose.words(text))


@cache
def _claims(passage: str) -> list[Claim]:
    if passage.startswith(_CODE):
        return [(passage,)]
    sentences = re.split(_SENTENCE_END, passage.replace("\\", ""))
    return [claim for claim in map(claims.of, sentences) if claim]
