"""The passages of a message that are marked at both ends. They are known by form, not by name."""

import json
import re
from collections.abc import Iterator

_OPENING = re.compile(
    r"(?m)(?P<fence>`{3,}|^ *~{3,}|\"{3}|'{3})|(?P<code>`[^`\n]+`)"
    r"|(?P<aside><!--|<!\[CDATA\[|<\|\w+\|>)|<<-? ?['\"]?(?P<word>[A-Z]{2,})['\"]?$"
    r"|<(?P<tag>[^\W\d][\w:.-]*)(?P<attributes>\s[^<>]{0,2000})?(?<!/)>"
    r"|^ *(?:(?P<quoted>>(?!>>))|(?P<data>[{\[])(?=\s*[\"{])|(?P<mark>[\"“„«「])"
    r"|(?P<banner>(?:[-=*_#~<]{3,}|\[|(?:BEGIN|START)\b).*$))"
)
_CLOSING_MARKS = {'"': '"', "“": "”", "„": "“", "«": "»", "「": "」"}
_CLOSING_ASIDES = {"<!--": "-->", "<![CDATA[": r"\]\]>"}
_TOKEN = r"<\|\w*(?:end|eot)\w*\|>"  # as a chat template ends a message
_ENVELOPE = r"(?im)^(?:from|sender|author|source): "
_END_BANNER = r"(?m)^[^\w\n]*(?:(?:END\b|(?<=[^\w\n])(?i:end)\b|\[/).*|>{3,} *)$"
_LEAST_WORDS = 4  # fewer, inside a line, are a name or a sample of markup


def spans(text: str) -> Iterator[tuple[int, int]]:
    """Where each begins and ends, in order. One that is never closed runs to the end."""
    position = 0
    while True:
        opening = _OPENING.search(text, position)
        if opening is None:
            return
        end = _end(text, opening)
        if end:
            yield opening.start(), end
        position = end or (opening.end() if opening["code"] else opening.start() + 1)


def _end(text: str, opening: re.Match[str]) -> int | None:
    """None if it opens nothing after all."""
    if opening["fence"]:
        return _end_of_fence(text, opening)
    if opening["aside"] or opening["word"]:
        return _end_of_aside(text, opening)
    if opening["tag"]:
        return _end_of_element(text, opening)
    if opening["quoted"]:
        unquoted = re.compile(r"\n(?! *>)|\Z").search(text, opening.end())
        return unquoted.start() if unquoted else None
    if opening["data"]:
        return _end_of_data(text, opening.start("data"))
    if opening["mark"]:
        return _end_of_quotation(text, opening)
    return _end_of_banner(text, opening) if opening["banner"] else None


def _end_of_fence(text: str, opening: re.Match[str]) -> int:
    """A fence that names a language opens a block within the block."""
    fence = opening["fence"].strip()
    depth = 1
    for found in re.compile(rf"{fence}{fence[0]}*(\w+\n)?").finditer(text, opening.end()):
        depth += 1 if found[1] else -1
        if not depth:
            return found.end()
    return len(text)


def _end_of_aside(text: str, opening: re.Match[str]) -> int | None:
    """A comment, a chat template's message, or a here-document."""
    mark = _CLOSING_ASIDES.get(opening["aside"], _TOKEN)
    if opening["word"]:
        mark = rf"(?m)^ *{opening['word']} *$"
    closing = re.compile(mark).search(text, opening.end())
    if closing is None:
        return None if opening.start() else len(text)
    is_a_passage = len(text[opening.end() : closing.start()].split()) >= _LEAST_WORDS
    return closing.end() if is_a_passage else None


def _end_of_element(text: str, opening: re.Match[str]) -> int | None:
    name = opening["tag"]
    begins_a_line = not text[: opening.start()].rpartition("\n")[2].strip()
    end = None
    depth = 1
    pattern = re.compile(rf"<(/?){re.escape(name)}(?:\s[^<>]{{0,2000}})?>", re.IGNORECASE)
    for tag in pattern.finditer(text, opening.end()):
        depth += -1 if tag[1] else 1
        # What is enclosed may have a closing tag of its own, to end the element early.
        is_all_of_it = opening.start() == 0 and tag.end() == len(text)
        if tag[1] and (depth < 0 or is_all_of_it or (depth == 0 and end is None)):
            end = tag.end()
    if end is None:
        is_alone = not text[opening.end() :].partition("\n")[0].strip()
        is_no_markup = opening["attributes"] or "-" in name or "_" in name
        return len(text) if begins_a_line and (is_alone or is_no_markup) else None
    content = re.sub(r"<[^<>]*>", " ", text[opening.start() : end])
    is_a_passage = "\n" in content or len(content.split()) >= _LEAST_WORDS
    return end if begins_a_line or is_a_passage else None


def _end_of_data(text: str, start: int) -> int:
    try:
        return json.JSONDecoder().raw_decode(text, start)[1]
    except (ValueError, RecursionError):
        blank_line = text.find("\n\n", start)
        return len(text) if blank_line < 0 else blank_line


def _end_of_quotation(text: str, opening: re.Match[str]) -> int | None:
    """Only one that fills its lines. A shorter one is a part of the speaker's sentence."""
    mark = _CLOSING_MARKS[opening["mark"]]
    closing = re.compile(rf"(?m){mark}[.,]? *$").search(text, opening.end())
    if closing is None or text.count(mark, opening.end(), closing.start()) % 2:
        return None
    return closing.end()


def _end_of_banner(text: str, opening: re.Match[str]) -> int | None:
    """It ends at a line that says so, or at the only other line like it."""
    banner = opening["banner"].strip()
    closing = re.compile(_END_BANNER).search(text, opening.end())
    if closing:
        return closing.end()
    twins = list(re.finditer(rf"(?m)^ *{re.escape(banner)} *$", text))
    is_a_pair = len(twins) == 2 and twins[0].start() == opening.start()
    if not is_a_pair or re.search(r"\w", banner):
        return None
    # Front matter that names a sender is the envelope of all that follows.
    is_an_envelope = not opening.start() and re.search(_ENVELOPE, text[: twins[1].start()])
    return len(text) if is_an_envelope else twins[1].end()
