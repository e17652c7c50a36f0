"""Putting users' text into Markdown so that it stays text."""

import re

from git_mem.text import one_line, printable

# People write `code` in titles and mean it, and nothing inside such a span is markup.
_CODE_SPAN = re.compile(r"(?<![`\\])(`[^`\n]+`)(?!`)")
_MARKUP = re.compile(r"[\\`*\[\]~|$]|(?<![^\W_])_|_(?![^\W_])|(?<!\S)#(?=#*$)")
_BLOCK_START = re.compile(r"^(\d{1,9}(?=[.)](?: |$))|(?=[-+=>#]))")


def inline(text: str) -> str:
    """`text` on one line that renders as it reads, wherever in a document it is put."""
    parts = _CODE_SPAN.split(one_line(text))
    parts[::2] = [_without_html(_MARKUP.sub(r"\\\g<0>", part)) for part in parts[::2]]
    return _BLOCK_START.sub(r"\1\\", "".join(parts))


def paragraphs(text: str) -> str:
    """Several lines of text, each kept as a line."""
    return "\n".join(inline(row) for row in printable(text).strip().split("\n"))


def code(text: str) -> str:
    line = one_line(text)
    fence = "`" * (max(map(len, re.findall("`+", line)), default=0) + 1)
    padding = " " * (len(fence) > 1)
    return f"{fence}{padding}{line}{padding}{fence}"


def inert(document: str) -> str:
    """A model's own Markdown, less HTML and images, which would act when it is rendered."""
    parts = _CODE_SPAN.split(printable(document))
    # A stray backtick would pair with a span's own, and let out what is inside it.
    parts[::2] = [
        part.replace("<", "&lt;").replace("![", "!\\[").replace("`", "&#96;") for part in parts[::2]
    ]
    return "".join(parts)


def _without_html(text: str) -> str:
    return re.sub(r"&(?=#?\w+;)", "&amp;", text).replace("<", "&lt;")
