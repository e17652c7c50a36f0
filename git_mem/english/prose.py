"""The sentences and words of a Markdown message, in any script. Pure."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress

from git_mem.frozen import Frozen
from git_mem.text import one_line

_CODE_BLOCK = r"(?ms)^ *```.*?(?:^ *```|\Z)"
_LINK = r"\[([^\]\n]{1,200})\]\([^)\n]{1,500}\)"
_BULLET = r"^(?:(?:[-*>•+]|#{1,6}|\d+[.)]) +)+"
_BOLD = r"(?<![^\W_])\*\*|\*\*(?!\d)"  # and not the power in 1024**2
_PICTURES = r"[\u23e9-\u23fa\u2600-\u27bf\u2b1c\ufe0f\U0001f300-\U0001faff]"
_SENTENCE_END = r"(?<=[。！？])|(?<!e\.g\.)(?<!i\.e\.)(?<! vs\.)(?<!\.\.\.)(?<=[.!?]) +"
# Chinese, Japanese and Thai put no spaces between words, of which most have two characters.
_UNSPACED = r"\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff"
_FIRST_UNSPACED = "\u0e00"
_SPACED_WORD = r"\w+(?:['./-]\w+)*"  # the same for other scripts, and 20 times as quick to compile
_WORD = rf"[{_UNSPACED}]{{1,2}}|[^\W{_UNSPACED}]+(?:['./-][^\W{_UNSPACED}]+)*"
# A sentence that begins so is more of the rule before it. Any other may be the task of the day.
_QUALIFYING = (
    *("except ", "unless ", "otherwise", "the exception", "the only exception", "only ", "never "),
    *("always ", "but not ", "but never ", "but only ", "not in ", "not on ", "not for "),
)


class Sentence(Frozen):
    text: str
    is_listed: bool = False
    is_heading: bool = False
    number: str = ""  # as "2.", if it opens a numbered item


def sentences(message: str) -> Iterator[Sentence]:
    """Without code blocks, tables and markup."""
    text = without_code(_unpacked(message))
    text = re.sub(_PICTURES, "", re.sub(_LINK, r"\1", text)).replace("’", "'")
    for row in text.split("\n"):
        marked = row.strip()
        if marked.startswith(("|", "[…]")):
            continue
        plain = re.sub(_BOLD, "", marked)
        line = re.sub(_BULLET, "", plain)
        is_heading = marked.startswith("#") or bool(re.fullmatch(r"\*\*[^*]+\*\*", marked))
        is_listed = not is_heading and line != plain
        number = plain.removesuffix(line).strip("-*>•+# ")
        for sentence in split(line):
            if sentence.strip():
                yield Sentence(one_line(sentence), is_listed, is_heading, number)
                number = ""


def split(line: str, *, by_capitals: bool = False) -> list[str]:
    """`by_capitals` is for careful text, in which a small letter never begins a sentence."""
    return re.split(_SENTENCE_END + ("(?![a-z])" if by_capitals else ""), line)


def clauses(line: str) -> list[str]:
    """Its sentences, each cut again after any colon."""
    return re.split(rf"{_SENTENCE_END}|(?<=:) +", one_line(line))


def without_code(text: str) -> str:
    return re.sub(_CODE_BLOCK, "\n", text) if "```" in text else text


def first_sentence(message: str) -> str:
    return next(sentences(message), Sentence("")).text


def whole_rule(title: str, paragraph: str) -> str:
    """A rule's title, with what its paragraph has of the rest: its end, list and exceptions."""
    opening = title.removesuffix("…")
    parts = paragraph.lower().split(". ")
    is_qualified = any(part.lstrip().startswith(_QUALIFYING) for part in parts[1:])
    if opening == title and "\n" not in paragraph and not is_qualified:
        return title  # as is usual, and then no pattern is compiled
    every = list(sentences(paragraph))
    named = set(words(opening))
    place = next((n for n, each in enumerate(every) if named <= set(words(each.text))), None)
    if place is None:  # it was edited
        return title
    own = every[place]
    start = own.text.lower().find(opening.lower())
    if opening != title and start >= 0:
        title = opening + own.text[start + len(opening) :]
    # An item that says "from now on" itself is the only rule of its list.
    has_a_list = own.text.endswith(":") or (own.is_listed and start == 0)
    ending = ":" if own.text.endswith(":") else "."
    for each in every[place + 1 :]:
        if not ((has_a_list and each.is_listed) or each.text.lower().startswith(_QUALIFYING)):
            break
        title += f"{'' if title.endswith(tuple('.!?:;,')) else ending} {each.text}"
        ending = "."
    return title


def words(text: str) -> list[str]:
    is_spaced = text.isascii() or not any(c.isalpha() and c >= _FIRST_UNSPACED for c in text)
    return re.findall(_SPACED_WORD if is_spaced else _WORD, text.lower().replace("’", "'"))


def _unpacked(message: str) -> str:
    """An agent that was asked for JSON has its prose in the values."""
    if message.startswith("{"):
        with suppress(ValueError, RecursionError):
            values = json.loads(message).values()
            return "\n".join(value for value in values if isinstance(value, str))
    return message
