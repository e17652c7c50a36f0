"""Recognising a line by its digest, however it has since been indented, quoted or wrapped. Pure.

Only a text's words and operators count. No Python runs for each line of a file, since a hook may
look through a few megabytes.
"""

from __future__ import annotations

import re
from bisect import bisect_left
from collections.abc import Collection, Iterable
from functools import cached_property
from itertools import accumulate, compress, repeat
from zlib import crc32

from git_mem.store.ties import Mark

_OPERATORS = b"<>=!+-%&|^~"  # `*` and `/` are left out, because they also frame comments
_BULLETS = b"+->"
_NOISE = bytes(
    byte for byte in range(128) if not (bytes([byte]).isalnum() or byte in _OPERATORS + b"_\n")
)
_NOISE_TO_SPACES = bytes.maketrans(_NOISE, b" " * len(_NOISE))
_COMMENT = re.compile(rb"\n[ \t]*(?:#|//|/\*|<!--|-- |;)[^\n]*")
_CITED = r"`([^`\n]{3,100})`"
_MOST_MENTIONS = 200


class Text:
    """One version of a file."""

    def __init__(self, content: bytes) -> None:
        self.content = content

    @cached_property
    def checksum(self) -> tuple[int, int, bool, bool]:
        """Unlike `version`, it changes with any byte, and takes next to no time."""
        return len(self.content), crc32(self.content), self is ABSENT, self is OPAQUE

    @cached_property
    def version(self) -> int:
        """The same for texts that differ only in layout."""
        return crc32(self._code._flow, crc32(self._flow))

    def has_line(self, mark: Mark) -> bool:
        line = self._lines.get(mark[0])
        if line and mark[3] and _is_a_comment(line):
            return mark[0] in self._code._lines
        return line is not None

    def having(self, marks: Collection[Mark]) -> set[Mark]:
        """Those of the marks whose words are here in a row, on one line or on several.

        What was code is not found in a comment.
        """
        found = {mark for mark in marks if self.has_line(mark)}
        rewrapped = self._in_flow([mark for mark in marks if mark not in found])
        code = {mark for mark in rewrapped if mark[3]}
        return found | (rewrapped - code) | (self._code._in_flow(code) if code else set())

    def has_name(self, name: str) -> bool:
        """`having`, made quick for a name that is spelled as it was."""
        spelled = name.encode()
        at = self.content.find(spelled)
        if at < 0 and len(_words(spelled)) == 1:
            return False
        for _ in range(_MOST_MENTIONS):
            if at < 0:
                break
            edges = self.content[max(at - 1, 0) : at] + self.content[at + len(spelled) :][:1]
            line = self.content[self.content.rfind(b"\n", 0, at) + 1 : at + 1]
            if not (re.search(rb"\w", edges) or _is_a_comment(line)):
                return True
            at = self.content.find(spelled, at + 1)
        return bool(self.having([mark_of(spelled)]))

    def marks(self, most: int, besides: Iterable[Text] = ()) -> list[Mark]:
        """A fair sample of the lines that none of the texts `besides` has."""
        others = list(besides)
        new = self._lines.keys() - {0}
        for other in others:
            new -= other._lines.keys()
        marks = [mark_of(self._lines[digest]) for digest in sorted(new)[: 2 * most]]
        for other in others:
            # Most of the rest are plainly new, and spare `other` being split into words.
            doubtful = [m for m in marks if _squeezed(self._lines[m[0]]) in other._flow]
            rewrapped = other._in_flow(doubtful)
            marks = [mark for mark in marks if mark not in rewrapped]
        return marks[:most]

    @cached_property
    def _lines(self) -> dict[int, bytes]:
        """By digest, which is 0 for a line that says nothing."""
        squeezed = self.content.translate(None, _NOISE).split(b"\n")
        digests = map(crc32, map(bytes.lstrip, squeezed, repeat(_BULLETS)))
        return dict(zip(digests, self.content.split(b"\n"), strict=True))

    @cached_property
    def _code(self) -> Text:
        """Less the lines that are comments."""
        return Text(_COMMENT.sub(b"", b"\n" + self.content))

    @cached_property
    def _flow(self) -> bytes:
        return self.content.translate(None, _NOISE + b"\n")

    @cached_property
    def _index(self) -> tuple[list[bytes], list[int], dict[int, bytes]]:
        """Its words, where in the flow each begins, and each word by its digest."""
        words = _words(self.content)
        distinct = list(set(words))
        by_digest = dict(zip(map(crc32, distinct), distinct, strict=True))
        return words, list(accumulate(map(len, words), initial=0)), by_digest

    def _in_flow(self, marks: Collection[Mark]) -> set[Mark]:
        if not marks:
            return set()
        words, starts, by_digest = self._index
        by_first_word: dict[bytes, list[Mark]] = {}
        for mark in marks:
            if mark[2] in by_digest:
                by_first_word.setdefault(by_digest[mark[2]], []).append(mark)
        found = set()
        for place in compress(range(len(words)), map(by_first_word.__contains__, words)):
            for mark in by_first_word[words[place]]:
                end = starts[place] + mark[1]
                is_same = crc32(self._flow[starts[place] : end]) == mark[0]
                if is_same and end <= starts[-1] and starts[bisect_left(starts, end)] == end:
                    found.add(mark)
        return found


ABSENT = Text(b"")  # there is no such file
OPAQUE = Text(b"")  # it is a folder, a link, binary, too large or not fetched


def mark_of(line: bytes) -> Mark:
    squeezed = _squeezed(line)
    first = next((word for word in _words(line) if word.strip(_BULLETS)), b"")
    return crc32(squeezed), len(squeezed), crc32(first), not _is_a_comment(line)


def names_in(prose: str) -> list[str]:
    """What is cited in backticks, as a file would spell it: `retry`, for `pay.retry(order)`."""
    names = []
    for span in re.findall(_CITED, prose):
        called = re.fullmatch(r"(?:[\w.]+(?:\.|::)(?=\w+\(|\w*[A-Z_]))?(\w{3,})(?:\(.*\))?", span)
        if called:
            names.append(called[1])
        elif re.fullmatch(r"[\w.]+ ?:?= ?\S+|--[\w-]+", span):  # a setting, or an option
            names.append(span)
    return list(dict.fromkeys(names))


def is_distinctive(name: str) -> bool:
    """Whether it could be nothing but a name in code, wherever it is found."""
    return bool(re.search(r"[^\W_]_[^\W_]|[a-z][A-Z]", name))


def _is_a_comment(line: bytes) -> bool:
    return bool(_COMMENT.match(b"\n" + line))


def _squeezed(line: bytes) -> bytes:
    return line.translate(None, _NOISE).lstrip(_BULLETS)


def _words(content: bytes) -> list[bytes]:
    spaced = content.translate(_NOISE_TO_SPACES)
    for operator in _OPERATORS:
        spaced = spaced.replace(bytes([operator]), b" %c " % operator)
    return spaced.split()
