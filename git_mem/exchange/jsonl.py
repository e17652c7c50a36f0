"""Reading records from JSON Lines, or from the JSON array that people also save."""

import json
from collections.abc import Iterator

from git_mem import logbook, text
from git_mem.errors import InputError
from git_mem.exchange import records
from git_mem.exchange.fields import Fields
from git_mem.exchange.records import Record

MOST_LINE_CHARACTERS = 32_000_000
_BETWEEN_RECORDS = ", \t\r\n\ufeff\x1a"


def read(data: bytes, name: str) -> list[Record]:
    """Every record, or an InputError that names the first bad line."""
    found = []
    unknown: set[str] = set()
    for line, value in _values(text.decode(data, name), name):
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


def _values(source: str, name: str) -> Iterator[tuple[int, object]]:
    """Each value with the line it starts on. A value may span lines, as when pretty-printed."""
    if "\n" not in source:
        source = source.replace("\r", "\n")
    source = source.rstrip(_BETWEEN_RECORDS)
    at = _skip(source, 0)
    is_array = source.startswith("[", at)
    is_closed = source.endswith("]")
    if is_array:
        source = source.removesuffix("]")
        at = _skip(source, at + 1)
    decoder = json.JSONDecoder()
    line = 1
    counted_to = 0
    while at < len(source):
        line += source.count("\n", counted_to, at)
        counted_to = at
        try:
            value, end = decoder.raw_decode(source, at)
            if end - at > MOST_LINE_CHARACTERS:
                raise ValueError(f"a record may have {MOST_LINE_CHARACTERS:,} characters")
        except (ValueError, RecursionError) as error:
            raise InputError(
                f"{name}, line {line}: {_cause(error)}; nothing was imported"
            ) from None
        yield line, value
        at = _skip(source, end)
    if is_array and not is_closed:
        raise InputError(f"{name}, line {line}: the array has no closing ]; nothing was imported")


def _skip(source: str, at: int) -> int:
    while at < len(source) and source[at] in _BETWEEN_RECORDS:
        at += 1
    return at


def _cause(error: Exception) -> str:
    if isinstance(error, json.JSONDecodeError):
        return f"not valid JSON ({error.msg.removesuffix(' at')}, column {error.colno})"
    return "nested too deeply" if isinstance(error, RecursionError) else str(error)
