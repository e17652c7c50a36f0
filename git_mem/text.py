"""Measuring, shortening and safely showing users' text.

The pre-commit framework's scripts run this on a teammate's own Python, so it keeps to Python 3.7.
"""

from __future__ import annotations

import os
from collections.abc import Iterable, Sequence

from git_mem.errors import InputError

BYTE_ORDER_MARK = "\ufeff"

# C0 and C1 controls, and the marks that reorder text, would act on a terminal.
_UNPRINTABLE = dict.fromkeys(
    [*range(9), *range(11, 32), *range(127, 160), *range(0x202A, 0x202F), *range(0x2066, 0x206A)],
    "\ufffd",
)
# Unicode's default-ignorable characters. Nothing is drawn for them, and a model reads them.
_INVISIBLE = (
    "\xad\u034f\u061c\u115f\u1160\u17b4\u17b5\u180b-\u180f\u200b-\u200f\u202a-\u202e\u2060-\u206f"
    "\u3164\ufe00-\ufe0f\ufeff\uffa0\ufff0-\ufffb\U0001bca0-\U0001bca3\U0001d173-\U0001d17a"
    "\U000e0000-\U000e0fff"
)
_EMOJI = "\xa9\xae\u203c\u2049\u2122-\u2bff\u3030\u303d\u3297\u3299\U0001f000-\U0001faff"
_RIGHT_TO_LEFT = "\u0590-\u061b\u061d-\u08ff\ufb1d-\ufdff\ufe70-\ufefc"
_JOINING = f"{_RIGHT_TO_LEFT}\u0900-\u109f\u1780-\u17b3\u17b6-\u17ff"
_FLAGS = "|".join(
    "".join(chr(0xE0000 + ord(letter)) for letter in f"{region}\x7f")
    for region in ("gbeng", "gbsct", "gbwls")
)
# What a script or an emoji needs, in the one place where it does. No message fits there.
_NEEDED = (
    f"(?<=[{_EMOJI}])(?:\ufe0f?\u200d(?=[{_EMOJI}])|[\ufe0e\ufe0f])|(?<=[0-9#*])\ufe0f(?=\u20e3)"
    f"|(?<=\U0001f3f4)(?:{_FLAGS})|(?<=[{_JOINING}])[\u200b-\u200d]"
    f"|(?<=[{_RIGHT_TO_LEFT}])[\u200e\u200f\u061c]|[\u200e\u200f\u061c](?=[{_RIGHT_TO_LEFT}])"
    "|(?<=[\u1820-\u18aa])[\u180b-\u180f]"
    "|(?<=[\u3400-\u9fff\U00020000-\U0003ffff])[\ufe00-\ufe02\U000e0100-\U000e011f]"
)


def tokens(text: str) -> int:
    """Roughly what `text` costs a language model to read: four UTF-8 bytes a token."""
    return (len(text.encode(errors="replace")) + 3) // 4


def printable(text: str) -> str:
    """`text` with nothing that a terminal would obey, but for newlines and tabs."""
    return visible(text.replace("\r\n", "\n").translate(_UNPRINTABLE))


def visible(text: str) -> str:
    """`text` without the characters that a model would read and a person would not see."""
    if text.isascii() or not any(map(_may_be_invisible, set(text))):
        return text  # compiling the pattern is what costs a hook
    import re

    return re.sub(f"({_NEEDED})|[{_INVISIBLE}]", lambda found: found[1] or "", text)


def _may_be_invisible(character: str) -> bool:
    """All are unprintable to Python, but for some that it takes for letters or accents."""
    if character.isascii():
        return False
    if not character.isprintable() or character in "\u034f\u115f\u1160\u17b4\u17b5\u3164\uffa0":
        return True
    code = ord(character)
    return 0x180B <= code <= 0x180F or 0xFE00 <= code <= 0xFE0F or code >= 0xE0000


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


def some_of(names: Sequence[str], most: int) -> str:
    """`a, b and 3 more`."""
    named = ", ".join(names[:most])
    return f"{named} and {len(names) - most} more" if len(names) > most else named


def storable(text: str) -> str:
    """`text` without NULs and lone surrogates, which SQLite cannot hold as text."""
    if not text.isascii():
        text = text.encode(errors="backslashreplace").decode()
    return text.replace("\0", "")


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
