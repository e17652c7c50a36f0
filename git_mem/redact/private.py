"""Passages that their writer marked `<private>`."""

import re

from git_mem.redact.values import QUOTES

_PRIVATE_TAG = r"(?i)<(?P<closing>/?)private(?P<attributes>\s[^<>]{0,200})?>"


def without_private(text: str) -> str:
    tags = list(re.finditer(_PRIVATE_TAG, text))
    kept = []
    depth = 0
    position = 0
    for tag, following in zip(tags, [*tags[1:], None], strict=False):
        is_closed = following and following["closing"]
        if not tag["closing"] and not is_closed and _is_no_tag(tag):
            continue
        if depth == 0:
            kept.append(text[position : tag.start()])
        if tag["closing"]:
            depth = max(depth - 1, 0)
        else:
            depth += 1
        position = tag.end()
    if depth == 0:
        kept.append(text[position:])
    return "".join(kept)


def _is_no_tag(tag: re.Match[str]) -> bool:
    """Tells a passage that was left open from `List<Private>`, `<private key>` or talk of tags."""
    before = tag.string[max(tag.start() - 1, 0) : tag.start()]
    after = tag.string[tag.end() : tag.end() + 6]
    attributes = (tag["attributes"] or "").strip()
    if attributes and "=" not in attributes:
        return True
    if before in QUOTES and after.startswith(before):
        return True
    is_type = tag[0].startswith("<Private") and before.isascii() and before.isalnum()
    return is_type or after.startswith((" tag ", " tags", " tag.", " tag,")) or after == " tag"


def has_private(text: str) -> bool:
    return "<private" in text.lower() and without_private(text) != text
