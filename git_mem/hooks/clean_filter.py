"""The filter that shows git a context file without its block.

It speaks git's long-running filter protocol, so one process serves all the files of a command.
"""

import os
import sys
from contextlib import suppress

from git_mem.errors import MemError
from git_mem.folders import blocks, files, hiding
from git_mem.git import process

_FLUSH = b"0000"
_MOST_PAYLOAD = 65516


def run() -> int:
    hidden: dict[str, bytes] = {}  # the files whose blocks this git command has not been shown
    with suppress(EOFError):
        _receive()
        _send([b"git-filter-server\n", b"version=2\n"])
        _receive()
        _send([b"capability=clean\n", b"capability=smudge\n"])
        while True:
            request = dict(line.removesuffix(b"\n").split(b"=", 1) for line in _receive())
            given = b"".join(_receive())
            try:
                data = _answer(request, given, hidden)
            except (MemError, OSError):
                _send([b"status=error\n"])
                continue
            chunks = [data[at : at + _MOST_PAYLOAD] for at in range(0, len(data), _MOST_PAYLOAD)]
            _send([b"status=success\n"], chunks, [])
    # Git has now written its index, and waits for us before it exits. So what `git add` took of a
    # generated file, which is an empty one, can be taken out again with no hook.
    generated = [path for path, data in hidden.items() if not hiding.shown_to_git(data, b"")]
    if generated:
        from git_mem.folders import cleaning
        from git_mem.git.repository import Repository

        with suppress(MemError, OSError):
            cleaning.unstage_generated(Repository.discover(), generated)
    return 0


def _answer(request: dict[bytes, bytes], data: bytes, hidden: dict[str, bytes]) -> bytes:
    path = os.fsdecode(request[b"pathname"])
    is_cleaning = request[b"command"] == b"clean"
    if is_cleaning and blocks.mentions(data):
        shown = hiding.shown_to_git(data, _staged(path))
        if shown != data:
            hidden[path] = data
        data = shown
    if data and files.has_filter_rules(".", path):
        from git_mem.folders import git_filter  # git is waiting, and most projects have none
        from git_mem.git.repository import Repository

        repo = Repository.discover()
        if git_filter.other_filters(repo, [path]):
            return git_filter.hand_over(repo, path, data, is_cleaning=is_cleaning)
    if not is_cleaning and path in hidden and b"blob" not in request:
        return _with_block_of(hidden[path], data)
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


def _staged(path: str) -> bytes:
    """Nothing, if git cannot say: the block is then hidden whole."""
    ambient = {
        name: os.environ[name] for name in process.REPOSITORY_VARIABLES if name in os.environ
    }
    asked = ["cat-file", "blob", f":0:{path}"]
    try:
        return process.run(".", asked, env=ambient, allow=[128], timeout=5).stdout
    except MemError:
        return b""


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
