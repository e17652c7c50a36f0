"""The filter that shows git a context file without its block.

It speaks git's long-running filter protocol, so one process serves all the files of a command.
"""

import os
import sys

from git_mem.errors import MemError
from git_mem.folders import blocks

_FLUSH = b"0000"
_MOST_PAYLOAD = 65516


def run() -> int:
    hidden: dict[str, bytes] = {}  # the files whose blocks this git command has not been shown
    try:
        _receive()
        _send([b"git-filter-server\n", b"version=2\n"])
        _receive()
        _send([b"capability=clean\n", b"capability=smudge\n"])
        while True:
            request = dict(line.removesuffix(b"\n").split(b"=", 1) for line in _receive())
            path = os.fsdecode(request[b"pathname"])
            given = b"".join(_receive())
            if request[b"command"] == b"clean":
                data = _cleaned(path, given)
                if data != given:
                    hidden[path] = given
            elif path in hidden and b"blob" not in request:
                data = _with_block_of(hidden[path], given)
            else:
                data = given
            chunks = [data[at : at + _MOST_PAYLOAD] for at in range(0, len(data), _MOST_PAYLOAD)]
            _send([b"status=success\n"], chunks, [])
    except EOFError:
        return 0


def _cleaned(path: str, data: bytes) -> bytes:
    """A generated file passes whole, or git would take it for an empty one of the user's."""
    try:
        cleaned = blocks.remove(data)
        if cleaned is None or cleaned == data or _is_committed(path):
            return data
        return cleaned
    except MemError:
        return data


def _with_block_of(earlier: bytes, data: bytes) -> bytes:
    """`stash -p` and `apply` patch the cleaned text and write that back, but leave the index.

    Without its block the file would have another size, which git takes for a modification.
    """
    if blocks.mentions(data):
        return data
    try:
        return blocks.write(data, blocks.body(earlier))
    except MemError:
        return data


def _is_committed(path: str) -> bool:
    """Where a branch has committed a block, hiding it would make the file look modified."""
    from git_mem.git import process

    ambient = {
        name: os.environ[name] for name in process.REPOSITORY_VARIABLES if name in os.environ
    }
    asked = ["cat-file", "blob", f":0:{path}"]
    return blocks.holds(process.run(".", asked, env=ambient, allow=[128], timeout=5).stdout)


def _receive() -> list[bytes]:
    """The packets up to the next flush."""
    packets: list[bytes] = []
    while True:
        length = sys.stdin.buffer.read(4)
        if length == _FLUSH:
            return packets
        if not length:
            raise EOFError
        packets.append(sys.stdin.buffer.read(int(length, 16) - 4))


def _send(*lists: list[bytes]) -> None:
    for packets in lists:
        framed = b"".join(b"%04x%b" % (len(each) + 4, each) for each in packets)
        sys.stdout.buffer.write(framed + _FLUSH)
    sys.stdout.flush()
