"""Checking the memory ids in a model's text against what it was given. Pure."""

import re
from collections.abc import Collection

from git_mem.frozen import Frozen
from git_mem.model import Ref

UNVERIFIED = "unverified"
_ID = r"(?<![\w&/#])[#S]\d{1,15}(?!\w)"
_IN_BRACKETS = rf"\[(?:{_ID}[,; ]*)+\]"


class Checked(Frozen):
    text: str  # with a mark in place of each invented id
    cited: tuple[Ref, ...]
    invented: tuple[str, ...]


def check(text: str, given: Collection[Ref], source: str) -> Checked:
    """`source` is all that the model read, which may speak of issue `#7` or of `S3` storage."""
    cited: dict[Ref, None] = {}
    invented: dict[str, None] = {}
    quotable = set(re.findall(_ID, source))

    def check_id(word: str, *, is_citation: bool) -> str:
        if word.startswith("S") and not is_citation:
            return word
        ref = Ref.parse(word)
        if ref in given:
            cited[ref] = None
            return word
        if word in quotable and not is_citation:
            return word
        invented[word] = None
        return UNVERIFIED

    def check_match(found: re.Match[str]) -> str:
        is_citation = found[0].startswith("[")
        return re.sub(_ID, lambda each: check_id(each[0], is_citation=is_citation), found[0])

    marked = re.sub(f"{_IN_BRACKETS}|{_ID}", check_match, text)
    return Checked(marked, tuple(cited), tuple(invented))
