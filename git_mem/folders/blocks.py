"""The one parser of a generated block: putting it in a file's bytes, and taking it out again.

The pre-commit framework's scripts run this on a teammate's own Python, so it keeps to the standard
library and to Python 3.7.
"""

from __future__ import annotations

import codecs
import re
from collections.abc import Iterator

from git_mem.errors import InputError

TAG = "git-mem-context"

_NEWLINE = r"\r\n|\n|\r"
_LINE = re.compile(rf"([^\r\n]*)(?:{_NEWLINE}|\Z)")
_FENCE = re.compile(r"[ \t]*(?:(?:[-*+]|\d+[.)])[ \t]+)?(`{3,}(?=[^`]*$)|~{3,})")
_CONFLICT = ("<<<<<<< ", ">>>>>>> ")
_BOMS = (
    (codecs.BOM_UTF32_LE, "utf-32-le"),
    (codecs.BOM_UTF32_BE, "utf-32-be"),
    (codecs.BOM_UTF16_LE, "utf-16-le"),
    (codecs.BOM_UTF16_BE, "utf-16-be"),
    (codecs.BOM_UTF8, "utf-8"),
)


class BlockError(InputError):
    """A file in which it is not certain which bytes are the user's."""

    def __init__(self, line: int, problem: str) -> None:
        super().__init__(f"line {line}: {problem}")


def mentions(data: bytes, tag: str = TAG) -> bool:
    """Whether a file could hold a block. If not, nothing in it is any concern of ours."""
    return f"{tag}>".encode() in data.replace(b"\0", b"")


def holds(data: bytes | None, tag: str = TAG) -> bool:
    """Whether a file has a block, or the remains of one."""
    try:
        return data is not None and remove(data, tag) != data
    except BlockError:
        return True


def is_generated(data: bytes | None) -> bool:
    """Whether a file holds a block and nothing else."""
    try:
        return data is not None and remove(data) is None
    except BlockError:
        return False


def body(data: bytes) -> list[str]:
    """The lines between the tags."""
    text = _decode(data)[2]
    span = _find(text, TAG)
    return text[span[0] : span[1]].splitlines()[1:-1] if span else []


def remove(data: bytes, tag: str = TAG) -> bytes | None:
    """The file as it was before it had a block; None if it holds nothing else."""
    if not mentions(data, tag):
        return data
    bom, encoding, text = _decode(data)
    span = _find(text, tag)
    if span is None:
        return data
    before, after = text[: span[0]], text[span[1] :]
    ending = re.match(rf"[ \t]*(?:{_NEWLINE})", after)
    rest = after[ending.end() :] if ending else after
    if not before and not rest:
        return None
    # A block that does not end in a newline borrowed the one before it: see `write`.
    kept = before if ending else re.sub(rf"(?:{_NEWLINE})\Z", "", before)
    return bom + _encode(kept + rest, encoding)


def write(data: bytes | None, lines: list[str]) -> bytes:
    """The file with `lines` in its block: where the block was, else at the end. None is no file."""
    bom, encoding, text = _decode(data or b"")
    if "\0" in text:
        raise BlockError(_line_at(text, text.index("\0")), "this is not text; save it as UTF-8")
    first_ending = re.search(_NEWLINE, text)
    newline = first_ending.group() if first_ending else "\n"
    block = newline.join([f"<{TAG}>", *lines, f"</{TAG}>"])
    span = _find(text, TAG, appending=True)
    if span:
        before, after = text[: span[0]], text[span[1] :]
    elif data is None or text.endswith(("\n", "\r")):
        before, after = text, newline
    else:
        before, after = text + newline, ""
    if re.search("[\udc80-\udcff]", before + after):
        # Some legacy encoding. They all agree on ASCII, and Markdown reads character references.
        block = block.encode("ascii", "xmlcharrefreplace").decode()
    return bom + _encode(before + block + after, encoding)


def _find(text: str, tag: str, *, appending: bool = False) -> tuple[int, int] | None:
    """From the start of the opening tag to the end of the closing one."""
    opening, closing = f"<{tag}>", f"</{tag}>"
    start = end = None
    for at, line in _prose(text, must_end_in_prose=appending):
        if line.startswith(_CONFLICT):
            raise BlockError(_line_at(text, at), "a conflict marker; resolve the conflict")
        if line.rstrip(" \t") == opening:
            if start is not None:
                raise BlockError(_line_at(text, at), f"a second {opening}; delete one")
            start = at
        elif line.startswith(closing):
            if start is None or end is not None:
                raise BlockError(_line_at(text, at), f"{closing} closes nothing; delete it")
            end = at + len(closing)
    if start is None:
        return None
    if end is None:
        raise BlockError(_line_at(text, start), f"{opening} is never closed; close or delete it")
    return start, end


def _prose(text: str, *, must_end_in_prose: bool) -> Iterator[tuple[int, str]]:
    """Each line outside code fences, after its offset."""
    fence, opened = "", 0
    for match in _LINE.finditer(text):
        line = match.group(1)
        if fence:
            if line.strip().startswith(fence) and not line.strip().strip(fence[0]):
                fence = ""
            continue
        opener = _FENCE.match(line)
        if opener:
            fence, opened = opener.group(1), match.start()
        else:
            yield match.start(), line
    if fence and must_end_in_prose:
        raise BlockError(_line_at(text, opened), "this code fence is never closed; close it")


def _line_at(text: str, offset: int) -> int:
    return len(re.findall(_NEWLINE, text[:offset])) + 1


def _decode(data: bytes) -> tuple[bytes, str, str]:
    """A file's byte order mark, its encoding, and text that encodes back to the very same bytes."""
    bom, encoding = next((pair for pair in _BOMS if data.startswith(pair[0])), (b"", "utf-8"))
    try:
        return bom, encoding, data[len(bom) :].decode(encoding, _errors(encoding))
    except UnicodeDecodeError:
        raise BlockError(1, f"this is not valid {encoding}; save it as UTF-8") from None


def _encode(text: str, encoding: str) -> bytes:
    return text.encode(encoding, _errors(encoding))


def _errors(encoding: str) -> str:
    return "surrogateescape" if encoding == "utf-8" else "strict"
