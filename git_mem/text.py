"""Measuring, shortening and safely showing users' text.

The pre-commit framework's scripts run this on a teammate's own Python, so it keeps to Python 3.7.
"""

from __future__ import annotations

import os
from collections.abc import Iterable

from git_mem.errors import InputError

BYTE_ORDER_MARK = "\ufeff"

# C0 and C1 controls, and the marks that reorder text, would act on a terminal.
_UNPRINTABLE = dict.fromkeys(
    [*range(9), *range(11, 32), *range(127, 160), *range(0x202A, 0x202F), *range(0x2066, 0x206A)],
    "\ufffd",
)


def tokens(text: str) -> int:
    """Roughly what `text` costs a language model to read: four UTF-8 bytes a token."""
    return (len(text.encode(errors="replace")) + 3) // 4


def printable(text: str) -> str:
    """`text` with nothing that a terminal would obey, but for newlines and tabs."""
    return text.replace("\r\n", "\n").translate(_UNPRINTABLE)


def one_line(text: str, width: int | None = None) -> str:
    """`text` as one printable line, cut to `width` characters."""
    line = printable(" ".join(text.split()))
    return line if width is None else shorten(line, width)


def shorten(text: str, width: int) -> str:
    return text if len(text) <= width else text[: width - 1].rstrip() + "…"


def count(number: int, noun: str) -> str:
    """`1 memory`, `2 memories`."""
    if number == 1:
        return f"1 {noun}"
    if noun.endswith(("ry", "cy")):
        return f"{number:,} {noun[:-1]}ies"
    return f"{number:,} {noun}es" if noun.endswith("ch") else f"{number:,} {noun}s"


def storable(text: str) -> str:
    """`text` without NULs and lone surrogates, which SQLite cannot hold as text."""
    return text.encode(errors="backslashreplace").decode().replace("\0", "")


def words(values: Iterable[str]) -> tuple[str, ...]:
    """Values given by repeating an option or with commas, in lower case."""
    split = (word.strip().lower() for value in values for word in storable(value).split(","))
    return tuple(filter(None, split))


def encoding(data: bytes) -> str:
    """The Unicode encoding of a saved file. It names the byte order, so text encodes back alike."""
    from json import detect_encoding

    name = detect_encoding(data).replace("-sig", "")
    if name in ("utf-16", "utf-32"):
        return name + ("-le" if data.startswith(b"\xff") else "-be")
    return name


def decode(data: bytes, name: str, errors: str = "strict") -> str:
    """The text of a saved file, without its byte order mark."""
    try:
        return data.decode(encoding(data), errors).lstrip(BYTE_ORDER_MARK)
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise not_unicode(name, line) from None


def not_unicode(name: str, line: int) -> InputError:
    return InputError(f"{name}, line {line}: not UTF-8 text; save it as UTF-8")


def new_uid() -> str:
    return os.urandom(16).hex()
