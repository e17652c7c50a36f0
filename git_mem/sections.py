"""The one editor of a marked section in someone else's file, which comes out without a trace.

A section's first line notes what had to be made to hold it, so that taking it out gives back the
original bytes, or no file at all. Installed files hold these marks, so they must never change.
"""

import os
import re
from collections.abc import Sequence
from contextlib import suppress

from git_mem import files

_NEW_FOLDER = b" (new folder)"
_NEW_FILE = b" (new file)"
_NEW_LINE_END = b" (after a newline)"
# What has to stay first: a byte order mark, and a `#!` line or the start of a YAML document.
_HEAD = rb"(?:\xef\xbb\xbf)?(?:#!.*\n|(?:(?:#.*|[ \t\r]*)\n)*---.*\n)?"


class MarkedSection:
    def __init__(self, begin: bytes, end: bytes, *, at_top: bool) -> None:
        self._begin = begin
        self._end = end
        self._at_top = at_top
        opening = rb"(?:^|(?<=\xef\xbb\xbf))%s(?P<note>[^\r\n]*)\r?\n" % begin
        closing = rb"^%s\r?(?:\n|\Z)" % end
        self._pattern = rb"(?ms)" + opening + rb"(?P<body>.*?)" + closing

    def find(self, data: bytes) -> bytes:
        """The section with its marks, or nothing."""
        match = self._search(data)
        return match[0] if match else b""

    def lines(self, data: bytes) -> list[str]:
        """The lines between the marks."""
        match = self._search(data)
        if not match:
            return []
        return [os.fsdecode(line) for line in match["body"].splitlines() if line]

    def without(self, data: bytes) -> bytes:
        return re.sub(self._pattern, b"", data)

    def put(self, path: str, lines: Sequence[str]) -> None:
        """Make `lines` the section's content, adding the section and the file if need be."""
        data = files.content(path)
        match = self._search(data)
        note = match["note"] if match else self._what_is_missing(path, data)
        if self._at_top:
            before, after = _split_after_head(self.without(data))
        elif match:
            before, after = data[: match.start()], data[match.end() :]
        elif note == _NEW_LINE_END:
            before, after = data + b"\n", b""
        else:
            before, after = data, b""
        rows = [self._begin + note, *map(os.fsencode, lines), self._end]
        changed = before + b"\n".join(rows) + b"\n" + after
        if changed != data:
            os.makedirs(os.path.dirname(path), exist_ok=True)
            files.replace(path, changed)

    def take_out(self, path: str) -> None:
        data = files.content(path)
        match = self._search(data)
        if not match:
            return
        theirs = self.without(data)
        if match["note"] == _NEW_LINE_END and match.end() == len(data):
            theirs = theirs.removesuffix(b"\n")
        if theirs or match["note"] not in (_NEW_FILE, _NEW_FOLDER):
            files.replace(path, theirs)
            return
        os.remove(path)
        if match["note"] == _NEW_FOLDER:
            with suppress(OSError):  # something else lives there now
                os.rmdir(os.path.dirname(path))

    def _search(self, data: bytes) -> re.Match[bytes] | None:
        return re.search(self._pattern, data)

    def _what_is_missing(self, path: str, data: bytes) -> bytes:
        if not os.path.isdir(os.path.dirname(path)):
            return _NEW_FOLDER
        if not os.path.exists(path):
            return _NEW_FILE
        if data and not data.endswith(b"\n") and not self._at_top:
            return _NEW_LINE_END
        return b""


def _split_after_head(data: bytes) -> tuple[bytes, bytes]:
    head = re.match(_HEAD, data)
    split = head.end() if head else 0
    return data[:split], data[split:]


# In a hook or a hook manager's YAML. It goes at the top, because a script may exit before its end.
IN_SCRIPTS = MarkedSection(b"# >>> git mem >>>", b"# <<< git mem <<<", at_top=True)
# In `info/exclude` and `info/attributes`, where the last rule wins.
IN_RULES = MarkedSection(b"# Added by git mem", b"# End of git mem", at_top=False)
