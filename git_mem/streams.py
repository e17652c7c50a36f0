"""Reading input that may be of any size, without ever holding more than one record's limit."""

from __future__ import annotations

from collections.abc import Iterator

from git_mem.errors import InputError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import IO

MOST_RECORD_CHARACTERS = 32_000_000
LIMIT = f"a record may have {MOST_RECORD_CHARACTERS:,} characters"
CHUNK = 65_536


class TooLongError(InputError):
    """A record is over the limit."""


def whole(stream: IO[bytes], name: str) -> bytes:
    """All of a stream that is one record."""
    chunks = []
    size = 0
    for chunk in iter(lambda: stream.read(CHUNK), b""):
        size += len(chunk)
        if size > MOST_RECORD_CHARACTERS:
            raise TooLongError(f"{name} has more than the {MOST_RECORD_CHARACTERS:,} bytes allowed")
        chunks.append(chunk)
    return b"".join(chunks)


def lines(stream: IO[str]) -> Iterator[str | None]:
    """Each line, or None for one that is over the limit, which is then passed over."""
    for line in iter(lambda: stream.readline(MOST_RECORD_CHARACTERS + 1), ""):
        if line.endswith("\n") or len(line) <= MOST_RECORD_CHARACTERS:
            yield line
            continue
        yield None
        for rest in iter(lambda: stream.readline(CHUNK), ""):
            if rest.endswith("\n"):
                break
