"""Opening a transcript so that it can be read more than once, even if it is piped or compressed."""

import shutil
import sys
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import IO

from git_mem import streams

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

_ZSTD = b"\x28\xb5\x2f\xfd"


@contextmanager
def opened(path: Path) -> Iterator[tuple[IO[bytes], bool]]:
    """Its content, and whether that is whole. Raises OSError."""
    with ExitStack() as stack:
        file: IO[bytes] = stack.enter_context(path.open("rb"))
        if not file.seekable():
            copy = stack.enter_context(tempfile.TemporaryFile())
            shutil.copyfileobj(file, copy)
            file = copy
        file.seek(0)
        is_whole = True
        if file.read(len(_ZSTD)) == _ZSTD:
            file.seek(0)
            plain = stack.enter_context(tempfile.TemporaryFile())
            is_whole = _decompress(file, plain)
            file = plain
        file.seek(0)
        yield file, is_whole


def _decompress(source: IO[bytes], target: IO[bytes]) -> bool:
    """Of a damaged file, what comes before the damage is kept."""
    try:
        with zstd.ZstdFile(source) as reader:
            for chunk in iter(lambda: reader.read1(streams.CHUNK), b""):
                target.write(chunk)
    except (zstd.ZstdError, EOFError):
        return False
    return True
