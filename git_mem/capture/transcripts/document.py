"""Reading a transcript that is one JSON document, a record at a time."""

from collections.abc import Iterator
from typing import IO

from git_mem.exchange.json_stream import JsonStream
from git_mem.streams import TooLongError
from git_mem.text import BYTE_ORDER_MARK

_BETWEEN_VALUES = " \t\r\n,:" + BYTE_ORDER_MARK
_RECORDS = "messages"


def records(file: IO[str]) -> Iterator[object]:
    """A list's items; or an object's messages, and then the rest of it.

    Damage ends with None, and a value over the limit with the error.
    """
    reader = JsonStream(file.read, _BETWEEN_VALUES)
    header = {}
    try:
        if reader.take("["):
            yield from _items(reader)
            return
        reader.take("{")
        while not reader.take("}"):
            name = reader.value()
            if name == _RECORDS and reader.take("["):
                yield from _items(reader)
            else:
                header[str(name)] = reader.value()
    except (ValueError, RecursionError):
        yield None
    except TooLongError as error:
        yield error
    if header:
        yield header


def _items(reader: JsonStream) -> Iterator[object]:
    while not reader.take("]"):
        yield reader.value()
