"""Reading records from JSON Lines, or from the JSON array that people also save."""

import codecs
import io
import json
from collections.abc import Iterator
from typing import IO

from git_mem import logbook, text
from git_mem.errors import InputError
from git_mem.exchange import records
from git_mem.exchange.fields import Fields
from git_mem.exchange.json_stream import JsonStream
from git_mem.exchange.records import Record
from git_mem.streams import TooLongError

_BETWEEN_RECORDS = ", \t\r\n\ufeff\x1a"


def read(file: IO[bytes], name: str) -> list[Record]:
    """Every record, or an InputError that names the first bad line."""
    found = []
    unknown: set[str] = set()
    for line, value in _values(file, name):
        where = f"{name}, line {line}"
        try:
            given = Fields(value)
            found.append(records.parse(given, where))
        except InputError as error:
            raise InputError(f"{where}: {error}; nothing was imported") from None
        unknown |= given.values.keys() - records.KNOWN_FIELDS
    if unknown:
        logbook.say(f"{name}: ignoring unknown fields: {', '.join(sorted(unknown)[:10])}")
    return found


def _values(file: IO[bytes], name: str) -> Iterator[tuple[int, object]]:
    """Each value with the line it starts on. A value may span lines, as when pretty-printed."""
    source = JsonStream(_Decoded(file, name).read, _BETWEEN_RECORDS)
    is_open = source.take("[")
    line = 1
    while source.has_more():
        if is_open and source.take("]"):
            is_open = False
            continue
        line = source.line
        try:
            value = source.value()
        except (ValueError, RecursionError, TooLongError) as error:
            raise InputError(
                f"{name}, line {line}: {_cause(error)}; nothing was imported"
            ) from None
        yield line, value
    if is_open:
        raise InputError(f"{name}, line {line}: the array has no closing ]; nothing was imported")


class _Decoded:
    """Unlike a TextIOWrapper, it needs no seeking, and can say in which line a bad byte is."""

    def __init__(self, file: IO[bytes], name: str) -> None:
        self._file = file
        self._name = name
        self._start = file.read(4)
        decoder = codecs.getincrementaldecoder(text.encoding(self._start))()
        self._decoder = io.IncrementalNewlineDecoder(decoder, translate=True)
        self._line = 1

    def read(self, size: int) -> str:
        while True:
            data = self._start + self._file.read(size)
            self._start = b""
            try:
                decoded = self._decoder.decode(data, final=not data)
            except UnicodeDecodeError as error:
                line = self._line + error.object.count(b"\n", 0, error.start)
                raise text.not_unicode(self._name, line) from None
            if decoded or not data:
                self._line += decoded.count("\n")
                return decoded


def _cause(error: Exception) -> str:
    if isinstance(error, json.JSONDecodeError):
        return f"not valid JSON ({error.msg.removesuffix(' at')}, column {error.colno})"
    return "nested too deeply" if isinstance(error, RecursionError) else str(error)
