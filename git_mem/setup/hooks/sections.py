"""A marked section at the top of someone else's script or YAML file, which comes out exactly."""

import re
from pathlib import Path

from git_mem import files
from git_mem.setup.hooks import shims

_BEGIN, _END, _NEW_FILE = b"# >>> git mem >>>", b"# <<< git mem <<<", b" (new file)"
_SECTION = re.compile(rb"%s([^\r\n]*).*?^%s\r?(?:\n|\Z)" % (_BEGIN, _END), re.M | re.S)
# What has to stay first: a byte order mark, and a `#!` line or the start of a YAML document.
_HEAD = re.compile(rb"(?:\xef\xbb\xbf)?(?:#!.*\n|(?:(?:#.*|[ \t\r]*)\n)*---.*\n)?")


def find(data: bytes) -> bytes:
    section = _SECTION.search(data)
    return section[0] if section else b""


def without(data: bytes) -> bytes:
    return _SECTION.sub(b"", data)


def put(path: Path, text: str) -> None:
    """At the top, because a script may exit before its end."""
    data = shims.content(path)
    earlier = _SECTION.search(data)
    note = earlier[1] if earlier else b"" if path.exists() else _NEW_FILE
    section = b"\n".join([_BEGIN + note, text.encode(), _END, b""])
    theirs = without(data)
    head = _HEAD.match(theirs)
    split = head.end() if head else 0
    if (changed := theirs[:split] + section + theirs[split:]) != data:
        files.replace(str(path), changed)


def take_out(path: Path) -> None:
    data = shims.content(path)
    if section := _SECTION.search(data):
        if section[1] == _NEW_FILE and not without(data):
            path.unlink()
        else:
            files.replace(str(path), without(data))
