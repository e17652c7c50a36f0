"""Reading a transcript that is one JSON document, a record at a time."""

import json
from collections.abc import Iterator
from typing import IO

from git_mem.text import BYTE_ORDER_MARK

_CHUNK = 65_536  # characters
_BETWEEN_VALUES = " \t\r\n,:" + BYTE_ORDER_MARK
_RECORDS = "messages"


def records(file: IO[str]) -> Iterator[object]:
    """A list's items; or an object's messages, and then the rest of it. Damage ends with None."""
    reader = _DocumentReader(file)
    header = {}
    try:
        if reader.take("["):
            yield from reader.items()
            return
        reader.take("{")
        while not reader.take("}"):
            name = reader.value()
            if name == _RECORDS and reader.take("["):
                yield from reader.items()
            else:
                header[str(name)] = reader.value()
    except (ValueError, RecursionError):
        yield None
    if header:
        yield header


class _DocumentReader:
    def __init__(self, file: IO[str]) -> None:
        self._file = file
        self._text = ""
        self._decoder = json.JSONDecoder()

    def take(self, bracket: str) -> bool:
        """Go past it, if it comes next."""
        self._skip()
        is_next = self._text.startswith(bracket)
        self._text = self._text.removeprefix(bracket)
        return is_next

    def items(self) -> Iterator[object]:
        while not self.take("]"):
            yield self.value()

    def value(self) -> object:
        self._skip()
        while True:
            try:
                value, end = self._decoder.raw_decode(self._text)
            except ValueError:
                if not self._read_more():
                    raise
                continue
            # A number at the end of what has been read may go on.
            if end < len(self._text) or not self._read_more():
                self._text = self._text[end:]
                return value

    def _skip(self) -> None:
        self._text = self._text.lstrip(_BETWEEN_VALUES)
        while not self._text and self._read_more():
            self._text = self._text.lstrip(_BETWEEN_VALUES)

    def _read_more(self) -> bool:
        """As much again, so that a long value is not parsed over and over."""
        more = self._file.read(max(_CHUNK, len(self._text)))
        self._text += more
        return bool(more)
