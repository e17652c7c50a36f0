"""Windows calls a write to a closed pipe an invalid argument, as it does many other faults."""

import errno
import io
from typing import Any


class _Pipe(io.RawIOBase):
    def __init__(self, stream: io.TextIOWrapper) -> None:
        self._stream = stream  # it would close the file if it were dropped
        self._raw: Any = getattr(stream.buffer, "raw", stream.buffer)  # as under `python -u`

    def writable(self) -> bool:
        return True

    def fileno(self) -> int:
        return int(self._raw.fileno())

    def write(self, data: Any) -> Any:
        try:
            return self._raw.write(data)
        except OSError as error:
            if error.errno == errno.EINVAL:
                raise BrokenPipeError(errno.EPIPE, "the pipe is closed") from None
            raise


def as_on_posix(stream: io.TextIOWrapper) -> io.TextIOWrapper:
    """The same output, which raises BrokenPipeError once its reader has gone."""
    return io.TextIOWrapper(io.BufferedWriter(_Pipe(stream)), stream.encoding, stream.errors)
