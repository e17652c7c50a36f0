"""Reading clients' transcripts back into the events that their hooks would have sent.

Each reader goes by an allow-list, and passes over every record that it does not know.
"""

import io
import json
import os
from collections.abc import Callable, Iterable, Iterator
from itertools import islice
from typing import IO

from git_mem import streams, text
from git_mem.capture.in_hook.payloads import Json
from git_mem.capture.transcripts import claude, codex, document, gemini
from git_mem.streams import TooLongError

_Reader = Callable[[Iterable[Json]], Iterator[Json]]
# Each client, what tells one of its records, and its reader.
_CLIENTS: dict[str, tuple[Callable[[Json], bool], _Reader]] = {
    "codex": (codex.recognises, codex.events),
    "gemini": (gemini.recognises, gemini.events),
    "claude": (claude.recognises, claude.events),
}


class Transcript:
    """The records of a file, which are read afresh, one at a time, whenever they are wanted.

    It has JSON Lines, or one JSON document.
    """

    def __init__(self, file: IO[bytes]) -> None:
        """`file` must be seekable."""
        # A client that is killed may stop in the middle of a character.
        self._text = io.TextIOWrapper(file, text.encoding(file.read(4)), errors="replace")
        self._is_document = self._begins_a_document()
        self.bad_lines = self.long_lines = 0  # known once all the events have been read
        self.client = self._client()  # None if it is no client's

    def events(self) -> Iterator[Json]:
        """As a hook gets them, with a `timestamp` and any `branch` and `commit`.

        One with a `conversation_title` is no event, and gives the client's own title.
        """
        if self.client:
            _, reader = _CLIENTS[self.client]
            yield from reader(self)

    def __iter__(self) -> Iterator[Json]:
        self.bad_lines = self.long_lines = 0
        for value in self._values():
            if isinstance(value, dict):
                yield value
            elif isinstance(value, TooLongError):
                self.long_lines += 1
            else:
                self.bad_lines += 1

    def _client(self) -> str | None:
        for record in self:
            for client, (recognises, _) in _CLIENTS.items():
                if recognises(record):
                    return client
        return None

    def _lines(self) -> Iterator[str | None]:
        """None stands for one that is too long."""
        self._text.seek(0)
        for line in streams.lines(self._text):
            content = line and line.lstrip(text.BYTE_ORDER_MARK).strip()
            if content != "":
                yield content

    def _values(self) -> Iterator[object]:
        if not self._is_document:
            return map(_parsed, self._lines())
        self._text.seek(0)
        return document.records(self._text)

    def _begins_a_document(self) -> bool:
        """Whether it begins with a list of records, or with an object that outruns its line."""
        opening = list(islice(self._lines(), 2))
        if not opening or (opening[0] and not opening[0].startswith(("{", "["))):
            return False
        if opening[0] != "[" and any(isinstance(_parsed(line), dict) for line in opening):
            return False
        self._text.seek(0)
        return isinstance(next(document.records(self._text), None), dict)


def end_of(path: str, most_bytes: int) -> Transcript:
    """The last lines of a transcript, so that a long conversation does not slow every turn."""
    with open(path, "rb") as file:
        if os.path.getsize(path) > most_bytes:
            file.seek(-most_bytes, os.SEEK_END)
            file.readline()
        return Transcript(io.BytesIO(file.read()))


def _parsed(source: str | None) -> object:
    if source is None:
        return TooLongError(streams.LIMIT)
    try:
        return json.loads(source)
    except (ValueError, RecursionError):
        return None
