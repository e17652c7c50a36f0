"""Putting users' text into Markdown so that it stays text."""

import re
import textwrap
from collections.abc import Callable

from git_mem.text import one_line, printable

# People write `code` in titles and mean it, and nothing inside such a span is markup.
_CODE_SPAN = re.compile(r"(?<![`\\])(`[^`\n]+`)(?!`)")
_MARKUP = re.compile(r"[\\`*\[\]~|$]|(?<![^\W_])_|_(?![^\W_])|(?<!\S)#(?=#*$)")
_BLOCK_START = re.compile(r"^(\d{1,9}(?=[.)](?: |$))|(?=[-+=>#]))")
_FENCED = re.compile(r"(?ms)^ *```[^`\n]*\n(.*?)(?:^ *```+ *$|\Z)")
_ITEM = re.compile(r"(?m)^ *([-*•]|\d\d?\.) +")
_MENTION = re.compile(r"(?<![A-Za-z\d/])@(?=[A-Za-z\d])")


def inline(text: str) -> str:
    """`text` on one line that renders as it reads, wherever in a document it is put."""
    escaped = _outside_code(one_line(text), _escape_markup)
    return _BLOCK_START.sub(r"\1\\", escaped)


def paragraphs(text: str) -> str:
    """Several lines of text, each kept as a line."""
    return "\n".join(inline(row) for row in printable(text).strip().split("\n"))


def blocks(text: str) -> list[str]:
    """The paragraphs, lists and code of a hard-wrapped text, such as a commit's message.

    A host shows every line break of a description, so each paragraph and item gets one line.
    """
    found = []
    for position, part in enumerate(_FENCED.split(printable(text))):
        if position % 2:
            found.append(_fenced(part))
            continue
        for paragraph in filter(str.strip, re.split(r"\n\s*\n", part)):
            found += _paragraph(paragraph.strip("\n"))
    return found


def without_mentions(escaped: str) -> str:
    """For what `inline` made: a host would notify whoever an `@name` happens to be.

    A word joiner, which is not shown, parts the two.
    """
    return _outside_code(escaped, lambda text: _MENTION.sub("@&#8288;", text))


def code(text: str) -> str:
    line = one_line(text)
    longest_run = max(map(len, re.findall("`+", line)), default=0)
    fence = "`" * (longest_run + 1)
    padding = " " if longest_run else ""
    return f"{fence}{padding}{line}{padding}{fence}"


def inert(document: str) -> str:
    """A model's own Markdown, less HTML and images, which would act when it is rendered."""
    return _outside_code(printable(document), _escape_html_and_images)


def _paragraph(text: str) -> list[str]:
    opening, *listed = _ITEM.split(text)
    if opening.strip() and all(row[:1] in " \t|" for row in opening.rstrip().split("\n")):
        return [_fenced(textwrap.dedent(text))]
    items = []
    for marker, item in zip(listed[::2], listed[1::2], strict=True):
        items.append(f"{marker if marker[0].isdigit() else '-'} {without_mentions(inline(item))}")
    return list(filter(None, [without_mentions(inline(opening)), "\n".join(items)]))


def _fenced(text: str) -> str:
    fence = "`" * max([2, *map(len, re.findall("`+", text))]) + "`"
    return "\n".join([fence, text.strip("\n"), fence])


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
