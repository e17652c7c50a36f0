"""Recognising forgotten text in other text, by digests of its runs of words. Pure.

An unfinished erasure keeps these in place of the text. A search costs as much as the text that is
searched, however much has been forgotten.
"""

from __future__ import annotations

import re
import zlib
from _blake2 import blake2b
from array import array
from collections.abc import Iterable, Iterator, Sequence
from itertools import accumulate

from git_mem.frozen import replace
from git_mem.model import Memory
from git_mem.store.words import UNSPACED

MARK = "[forgotten]"
# So many words in a row are no coincidence, even where the rest of their line is missing.
_RUN = 8
# A line shorter than this is as likely to be in another text by chance.
_LEAST_CHARACTERS = 12
_LEAST_IN_A_TITLE = 4
# Text is compared token by token, whatever is between them. A path is one word of many tokens.
_TOKEN = rf"{UNSPACED}|[^\W{UNSPACED[1:]}+"
_WORD = rf"{UNSPACED}|[^\s{UNSPACED[1:]}+"


def lines_of(memory: Memory) -> Iterator[str]:
    """The pieces in which a memory's text could turn up elsewhere, from before its edits too."""
    for version in (memory, *memory.earlier_versions()):
        if len(version.title.rstrip("…")) >= _LEAST_IN_A_TITLE:
            yield version.title
        # What a summary "investigated" is a list of the project's files.
        texts = [replace(version, investigated="").body]
        for turn in version.turns:  # a model's account of them has other words
            texts += [part.text for part in turn.parts]
        for line in dict.fromkeys("\n".join(texts).split("\n")):
            # Many of an agent's turns name the same files, and run the same commands on them.
            is_a_path = memory.session is not None and "/" in line and count_words(line) < _RUN
            if len(line.strip(" …")) >= _LEAST_CHARACTERS and not is_a_path:
                yield line


def count_words(line: str) -> int:
    return len(_words(line))


def spelled_runs(line: str) -> Iterator[str]:
    """What `Phrases` looks for, as text for the text index."""
    words = [word for word in re.findall(_WORD, line) if re.search(_TOKEN, word)]
    if words:
        for at in range(max(len(words) - _RUN, 0) + 1):
            yield " ".join(words[at : at + _RUN])


def unescaped(text: str) -> str:
    """Text that may have JSON in it, where `\\n` would run into the word that follows."""
    return re.sub(r"\\[nrt]", " ", text)


class Phrases:
    def __init__(self, lines: Iterable[str] = ()) -> None:
        self._lengths: set[int] = set()  # in tokens
        self._runs: set[int] = set()
        self._openings: set[int] = set()  # the first _RUN tokens of each longer run
        self._vocabulary = _Vocabulary()
        seen: set[str] = set()
        for line in lines:
            for run in _runs(line):
                self._lengths.add(len(run))
                self._runs.add(_digest(run))
                if len(run) > _RUN:
                    self._openings.add(_digest(run[:_RUN]))
                seen.update(run)
        self._vocabulary.codes.update(map(_code, seen))

    @classmethod
    def unpacked(cls, packs: Iterable[bytes]) -> Phrases:
        """All the phrases that are in these results of `packed`."""
        phrases = cls()
        for pack in packs:
            numbers = iter(array("Q", pack))
            for part in phrases._parts():
                part.update([next(numbers) for _ in range(next(numbers, 0))])
        return phrases

    def packed(self) -> bytes:
        numbers = array("Q")
        for part in self._parts():
            numbers.extend([len(part), *part])
        return numbers.tobytes()

    def are_in(self, text: str) -> bool:
        return any(self._places(re.findall(_TOKEN, text)))

    def blanked(self, text: str) -> str:
        places = sorted(self._places(re.findall(_TOKEN, text)))
        if not places:
            return text
        spans = [match.span() for match in re.finditer(_TOKEN, text)]
        kept = []
        resume = 0
        reach = -1
        for first, end in places:
            if first > reach:
                kept += [text[resume : spans[first][0]], MARK]
            reach = max(reach, end)
            resume = spans[reach - 1][1]
        return "".join([*kept, text[resume:]])

    def _parts(self) -> tuple[set[int], ...]:
        return self._lengths, self._vocabulary.codes, self._runs, self._openings

    def _places(self, tokens: list[str]) -> Iterator[tuple[int, int]]:
        """The first token of each match, and the one after its last."""
        if not self._lengths:
            return
        short = sorted({min(length, _RUN) for length in self._lengths})
        # Digests are slow, so they are made only where every token is one of the phrases' own.
        known = bytes(map(self._vocabulary.__getitem__, tokens))
        for stretch in re.finditer(b"\1{%d,}" % short[0], known):
            start, end = stretch.span()
            for length in short:
                for at in range(start, end - length + 1):
                    digest = _digest(tokens[at : at + length])
                    if digest in self._runs:
                        yield at, at + length
                    if digest in self._openings:
                        yield from self._longer(tokens, at, end)

    def _longer(self, tokens: list[str], at: int, end: int) -> Iterator[tuple[int, int]]:
        for length in self._lengths:
            if _RUN < length <= end - at and _digest(tokens[at : at + length]) in self._runs:
                yield at, at + length


class _Vocabulary(dict[str, bool]):
    """Says whether a token may be one of the phrases'. Many tokens have each code."""

    def __init__(self) -> None:
        self.codes: set[int] = set()

    def __missing__(self, token: str) -> bool:
        self[token] = _code(token) in self.codes
        return self[token]


def _words(line: str) -> list[list[str]]:
    """Each word's tokens."""
    found = []
    for word in re.findall(_WORD, line):
        tokens = [word] if word.isalnum() else re.findall(_TOKEN, word)
        if tokens:
            found.append(tokens)
    return found


def _runs(line: str) -> Iterator[list[str]]:
    """The tokens of each _RUN words in a row, or of the whole line if it has fewer."""
    words = _words(line)
    tokens = [token for word in words for token in word]
    starts = list(accumulate(map(len, words), initial=0))
    if 0 < len(words) < _RUN:
        yield tokens
    for start, end in zip(starts, starts[_RUN:], strict=False):
        yield tokens[start:end]


def _code(token: str) -> int:
    return zlib.crc32(token.encode()) & 0xFFFF


def _digest(tokens: Sequence[str]) -> int:
    return int.from_bytes(blake2b(" ".join(tokens).encode(), digest_size=8).digest())
