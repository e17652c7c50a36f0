"""Cutting a memory into texts that a model reads whole."""

import re
from collections.abc import Iterator

from git_mem.model import Draft
from git_mem.text import shorten

# In UTF-8 bytes, which track tokens across scripts far better than characters do.
CHUNK_BYTES = 500
_HEADING_CHARACTERS = 100
_SENTENCE_END = re.compile(r"(?<=[.!?])\s+|(?<=[。！？])|\n")


def of(memory: Draft) -> list[str]:
    """At least one text. Each begins with the title, which says what the rest is about."""
    heading = shorten(memory.title, _HEADING_CHARACTERS)
    prose = memory.body if heading == memory.title else f"{memory.title}\n{memory.body}"
    passages: list[str] = []
    for piece in _pieces(prose):
        if passages and _size(passages[-1]) + _size(piece) < CHUNK_BYTES:
            passages[-1] += f" {piece}"
        else:
            passages.append(piece)
    if not passages:
        return [heading]
    return [f"{heading}\n{passage}" for passage in passages]


def _pieces(prose: str) -> Iterator[str]:
    """Sentences; for one that is too long, its words; and for such a word, slices."""
    step = CHUNK_BYTES // 4
    for part in _SENTENCE_END.split(prose):
        sentence = part.strip()
        if _size(sentence) > CHUNK_BYTES:
            for word in sentence.split():
                for start in range(0, len(word), step):
                    yield word[start : start + step]
        elif sentence:
            yield sentence


def _size(text: str) -> int:
    return len(text.encode())
