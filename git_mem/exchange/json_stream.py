"""Reading JSON values one after another from a text of any length."""

import json
import re
from collections.abc import Callable

from git_mem import streams
from git_mem.streams import TooLongError


class JsonStream:
    def __init__(self, read: Callable[[int], str], separators: str) -> None:
        """`read` gives about so many more characters, and nothing at the end."""
        self._read = read
        self._separators = re.compile(f"[{re.escape(separators)}]*")
        self._decoder = json.JSONDecoder()
        self._text = ""
        self._at = 0
        self._margin = 0  # how much of the line that `_text` begins in has been dropped
        self.line = 1  # where the next value begins, once `has_more` or `take` has been asked

    def has_more(self) -> bool:
        while True:
            gap = self._separators.match(self._text, self._at)
            self._advance(gap.end() if gap else self._at)
            if self._at < len(self._text):
                return True
            if not self._read_more():
                return False

    def take(self, bracket: str) -> bool:
        """Go past it, if it comes next."""
        is_next = self.has_more() and self._text[self._at] == bracket
        self._at += is_next
        return is_next

    def value(self) -> object:
        """Raises TooLongError, RecursionError or ValueError."""
        self.has_more()
        while True:
            try:
                value, end = self._decoder.raw_decode(self._text, self._at)
            except json.JSONDecodeError as error:
                # No token spans lines, so only a fault in the last line may be for want of text.
                if self._text.find("\n", error.pos) < 0 and self._read_more():
                    continue
                error.colno += self._margin if error.lineno == 1 else 0
                raise
            # A number at the end of what has been read may go on.
            if end < len(self._text) or not self._read_more():
                self._advance(end)
                return value

    def _advance(self, to: int) -> None:
        self.line += self._text.count("\n", self._at, to)
        self._at = to

    def _read_more(self) -> bool:
        """As much again, so that a long value is not parsed over and over."""
        unread = len(self._text) - self._at
        room = streams.MOST_RECORD_CHARACTERS + 1 - unread
        if room <= 0:
            raise TooLongError(streams.LIMIT)
        more = self._read(min(max(streams.CHUNK, unread), room))
        if more:
            line_start = self._text.rfind("\n", 0, self._at) + 1
            self._margin = self._at - line_start + (0 if line_start else self._margin)
            self._text = self._text[self._at :] + more
            self._at = 0
        return bool(more)
