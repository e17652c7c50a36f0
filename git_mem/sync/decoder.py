"""Decoding a long sync's next records in a second process, while the last ones are stored.

Validating and redacting them costs nearly as much as storing them, and a thread would share one
core with that work. The process ends with its input, so it cannot outlive even a killed sync.
"""

import pickle
import subprocess
import sys
from collections.abc import Generator, Iterator, Sequence
from contextlib import contextmanager, suppress
from itertools import chain
from typing import IO, cast

from git_mem import background
from git_mem.errors import InputError, MemError
from git_mem.sync import record_format
from git_mem.sync.record_format import WireRecord
from git_mem.sync.ref_format import RawRecord
from git_mem.sync.result import Skipped

Batch = tuple[str, list[RawRecord]]  # a ref, and some of its lines
DecodedBatch = tuple[str, list[WireRecord], list[Skipped]]


def decode_ahead(
    home: str, slices: Iterator[list[Batch]]
) -> Generator[list[DecodedBatch], None, None]:
    """Each slice, in order. Most syncs have only one, and start no process. Close it after use."""
    first, second = next(slices, []), next(slices, [])
    if not second:
        yield decode(first)
        return
    child = background.start_python(home, __name__, subprocess.PIPE)
    asked, answers = cast(tuple[IO[bytes], IO[bytes]], (child.stdin, child.stdout))
    try:
        decoded = decode(first)
        for batches in chain([second], slices):
            with _explained():
                _send(batches, asked)
            yield decoded
            with _explained():
                decoded = pickle.load(answers)
        yield decoded
    finally:
        child.kill()
        child.wait()
        answers.close()
        with suppress(OSError):  # closing tries again to write what could not be sent
            asked.close()


def decode(batches: Sequence[Batch]) -> list[DecodedBatch]:
    decoded = []
    for ref, lines in batches:
        records, skipped = [], []
        for line in lines:
            try:
                records.append(record_format.decode(line.content))
            except InputError as error:
                skipped.append(Skipped(ref, line.where, str(error)))
        decoded.append((ref, records, skipped))
    return decoded


def _send(message: object, pipe: IO[bytes]) -> None:
    pickle.dump(message, pipe)
    pipe.flush()


@contextmanager
def _explained() -> Iterator[None]:
    try:
        yield
    except (OSError, EOFError, pickle.UnpicklingError):
        raise MemError(
            "the process that decodes records ended early. Nothing is lost; "
            "run `git mem sync` again"
        ) from None


if __name__ == "__main__":
    with suppress(EOFError):
        while True:
            _send(decode(pickle.load(sys.stdin.buffer)), sys.stdout.buffer)
