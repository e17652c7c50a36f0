"""Putting users' text into Markdown so that it stays text."""

import re
from collections.abc import Callable

from git_mem.text import one_line, printable

# People write `code` in titles and mean it, and nothing inside such a span is markup.
_CODE_SPAN = re.compile(r"(?<![`\\])(`[^`\n]+`)(?!`)")
_MARKUP = re.compile(r"[\\`*\[\]~|$]|(?<![^\W_])_|_(?![^\W_])|(?<!\S)#(?=#*$)")
_BLOCK_START = re.compile(r"^(\d{1,9}(?=[.)](?: |$))|(?=[-+=>#]))")


def inline(text: str) -> str:
    """`text` on one line that renders as it reads, wherever in a document it is put."""
    escaped = _outside_code(one_line(text), _escape_markup)
    return _BLOCK_START.sub(r"\1\\", escaped)


def paragraphs(text: str) -> str:
    """Several lines of text, each kept as a line."""
    return "\n".join(inline(row) for row in printable(text).strip().split("\n"))


def code(text: str) -> str:
    line = one_line(text)
    longest_run = max(map(len, re.findall("`+", line)), default=0)
    fence = "`" * (longest_run + 1)
    padding = " " if longest_run else ""
    return f"{fence}{padding}{line}{padding}{fence}"


def inert(document: str) -> str:
    """A model's own Markdown, less HTML and images, which would act when it is rendered."""
    return _outside_code(printable(document), _escape_html_and_images)


def _outside_code(text: str, escape: Callable[[str], str]) -> str:
    parts = _CODE_SPAN.split(text)  # the spans are at the odd positions
    for position in range(0, len(parts), 2):
        parts[position] = escape(parts[position])
    return "".join(parts)


def _escape_markup(text: str) -> str:
    escaped = _MARKUP.sub(r"\\\g<0>", text)
    return re.sub(r"&(?=#?\w+;)", "&amp;", escaped).replace("<", "&lt;")


def _escape_html_and_images(text: str) -> str:
    # A stray backtick would pair with a span's own, and let out what is inside it.
    return text.replace("<", "&lt;").replace("![", "!\\[").replace("`", "&#96;")
