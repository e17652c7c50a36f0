"""Changing JSON in place, so that its layout, spelling and comments stay as they were. Pure."""

import json
import re
from typing import Any

from git_mem.frozen import Frozen

_STRING_OR_COMMENT = re.compile(r'(?s)("(?:[^"\\]++|\\.)*+")|//[^\r\n]*+|/\*.*?\*/')
_STRING_OR_LAST_COMMA = re.compile(r'(?s)("(?:[^"\\]++|\\.)*+")|,(?=\s*+[\]}])')
_SEPARATORS = re.compile(r"[\s,:]*")
_DECODER = json.JSONDecoder()


class _Member(Frozen):
    """One member of an object, or item of an array, by its offsets in the text."""

    key: str | None
    value: Any
    start: int
    value_start: int
    end: int


def parse(text: str, *, comments: bool, last_commas: bool = False) -> Any:
    """Raises ValueError, naming the line. A blank text is an empty object."""
    if comments:
        text = _without_comments(text)
    if last_commas:
        text = _without_last_commas(text)
    return json.loads(text.rstrip() or "{}", parse_constant=_refuse)


def rewrite(text: str, wanted: Any) -> str:
    """`text` with as few changes as make its value `wanted`."""
    if not _masked(text).strip():
        if text and not text.endswith("\n"):
            text += _newline(text)
        text += "{}" + _newline(text)
    while True:
        masked = _masked(text)
        start = len(masked) - len(masked.lstrip())
        if _DECODER.raw_decode(masked, start)[0] == wanted:
            return text
        text = _change_once(text, masked, start, wanted)


def _refuse(constant: str) -> None:
    raise ValueError(f"{constant} is not JSON")


def _masked(text: str) -> str:
    """`text` as plain JSON. What is taken out becomes spaces, so that offsets hold in both."""
    return _without_last_commas(_without_comments(text))


def _without_last_commas(text: str) -> str:
    return _STRING_OR_LAST_COMMA.sub(lambda m: m[1] or " ", text)


def _comma_after(text: str, member: _Member, end: int) -> int:
    """Its offset, or -1 if the container ends without one."""
    return _without_comments(text).find(",", member.end, end)


def _without_comments(text: str) -> str:
    return _STRING_OR_COMMENT.sub(lambda m: m[1] or re.sub(r"[^\r\n]", " ", m[0]), text)


def _change_once(text: str, masked: str, start: int, wanted: Any) -> str:
    """Make one change that brings the value at `start` closer to `wanted`."""
    value, end = _DECODER.raw_decode(masked, start)
    if type(value) is not type(wanted) or not isinstance(value, dict | list):
        return text[:start] + json.dumps(wanted, ensure_ascii=False) + text[end:]
    members = _members(masked, start)
    if isinstance(value, dict):
        # Of two members with one key, the last counts.
        for member in {member.key: member for member in members}.values():
            if member.key not in wanted:
                return _without(text, masked, members, member, (start, end))
            if member.value != wanted[member.key]:
                return _change_once(text, masked, member.value_start, wanted[member.key])
        key = next(key for key in wanted if key not in value)
        return _with(text, masked, members, {key: wanted[key]}, (start, end))
    at = 0
    while at < min(len(value), len(wanted)) and value[at] == wanted[at]:
        at += 1
    if at == len(value):
        return _with(text, masked, members, [wanted[at]], (start, end))
    if at == len(wanted):
        return _without(text, masked, members, members[-1], (start, end))
    if len(value) > len(wanted):
        return _without(text, masked, members, members[at], (start, end))
    return _change_once(text, masked, members[at].value_start, wanted[at])


def _members(masked: str, start: int) -> list[_Member]:
    found = []
    at = _skip(masked, start + 1)
    while masked[at] not in "]}":
        key = None
        value_start = at
        if masked[start] == "{":
            key, after = _DECODER.raw_decode(masked, at)
            value_start = _skip(masked, after)
        value, end = _DECODER.raw_decode(masked, value_start)
        found.append(_Member(key, value, at, value_start, end))
        at = _skip(masked, end)
    return found


def _skip(masked: str, at: int) -> int:
    match = _SEPARATORS.match(masked, at)
    return match.end() if match else at


def _with(text: str, masked: str, members: list[_Member], one: Any, span: tuple[int, int]) -> str:
    """Append the only member of `one` to the container at `span`, after any closing comment."""
    start, end = span
    at = len(text[: end - 1].rstrip())
    is_nested = start > len(masked) - len(masked.lstrip())
    is_flat = is_nested and "\n" not in text.strip()
    last_comma = ""
    if members:
        is_flat = "\n" not in text[start:end]
        if _comma_after(text, members[-1], end) >= 0:
            last_comma = ","
    if is_flat:
        added = _on_one_line(one, masked, follows_member=bool(members)) + last_comma
    else:
        line_start = _newline(text) + _margin(text, start)
        rows = json.dumps(one, ensure_ascii=False, indent=_indent_unit(masked)).split("\n")[1:-1]
        added = line_start + line_start.join(rows) + last_comma
        # The space in an empty container stays after a line end of ours, and so can come back.
        if "\n" not in text[at:end] or (is_nested and at == start + 1):
            added += line_start
    if last_comma or not members:
        return text[:at] + added + text[at:]
    comma = members[-1].end
    return text[:comma] + "," + text[comma:at] + added + text[at:]


def _on_one_line(one: Any, masked: str, *, follows_member: bool) -> str:
    """The only member of `one`, spaced as the rest of the text is."""
    if '": ' not in masked:
        return json.dumps(one, ensure_ascii=False, separators=(",", ":"))[1:-1]
    member = json.dumps(one, ensure_ascii=False)[1:-1]
    return f" {member}" if follows_member else member


def _indent_unit(masked: str) -> str:
    indented = re.search(r"\n([ \t]+)\S", masked)
    return indented[1] if indented else "  "


def _without(
    text: str, masked: str, members: list[_Member], member: _Member, span: tuple[int, int]
) -> str:
    """The inverse of `_with`, for any member."""
    start, end = span
    lead = len(text[: member.start].rstrip())
    comma = _comma_after(text, member, end)
    if comma >= 0:
        rest = text[member.end : comma] + text[comma + 1 :]
        # What follows must not join a line comment that came before.
        if "\n" in text[lead : member.start] and not re.match(r"[ \t]*(\r?\n|//)", rest):
            return text[: member.start] + rest.lstrip(" \t")
        return text[:lead] + rest
    comments_before = text[len(masked[:lead].rstrip()) : lead]
    if "//" in comments_before and "\n" not in text[member.end : end]:
        lead = member.start
    if len(members) > 1:
        comma = masked.index(",", members[-2].end)
        return text[:comma] + text[comma + 1 : lead] + text[member.end :]
    inside = text[start + 1 : lead] + text[member.end : end - 1]
    if inside.isspace():
        inside = inside.removeprefix(_newline(text) + _margin(text, start))
    return text[: start + 1] + inside + text[end - 1 :]


def _margin(text: str, at: int) -> str:
    row = text[text.rfind("\n", 0, at) + 1 : at]
    return row[: len(row) - len(row.lstrip(" \t"))]


def _newline(text: str) -> str:
    return "\r\n" if "\r\n" in text else "\n"
