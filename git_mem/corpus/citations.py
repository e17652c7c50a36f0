"""Checking the memory ids in a model's text against what it was given. Pure."""

import re
from collections.abc import Collection
from dataclasses import dataclass

from git_mem.model import Ref

UNVERIFIED = "unverified"
_ID = r"(?<![\w&/#])[#S]\d{1,15}(?!\w)"
_IN_BRACKETS = rf"\[(?:{_ID}[,; ]*)+\]"


@dataclass(frozen=True)
class Checked:
    text: str  # with a mark in place of each invented id
    cited: tuple[Ref, ...]
    invented: tuple[str, ...]


def check(text: str, given: Collection[Ref], source: str) -> Checked:
    """`source` is all that the model read, which may speak of issue `#7` or of `S3` storage."""
    cited: dict[Ref, None] = {}
    invented: dict[str, None] = {}
    quotable = set(re.findall(_ID, source))

    def judge(word: str, *, is_citation: bool) -> str:
        is_plain_word = not is_citation and word.startswith("S")
        if (ref := Ref.parse(word)) in given and not is_plain_word:
            cited[ref] = None
        elif is_citation or not (is_plain_word or word in quotable):
            invented[word] = None
            return UNVERIFIED
        return word

    def judge_all(found: re.Match[str]) -> str:
        is_citation = found[0].startswith("[")
        return re.sub(_ID, lambda each: judge(each[0], is_citation=is_citation), found[0])

    marked = re.sub(f"{_IN_BRACKETS}|{_ID}", judge_all, text)
    return Checked(marked, tuple(cited), tuple(invented))
