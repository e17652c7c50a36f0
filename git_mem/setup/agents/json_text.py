"""Changing JSON in place, so that its layout, spelling and comments stay as they were. Pure."""

import json
import re
from dataclasses import dataclass
from typing import Any

_STRING_OR_COMMENT = re.compile(r'(?s)("(?:[^"\\]++|\\.)*+")|//[^\r\n]*+|/\*.*?\*/')
_SEPARATORS = re.compile(r"[\s,:]*")
_DECODER = json.JSONDecoder()


@dataclass(frozen=True)
class _Member:
    """One member of an object, or item of an array, by its offsets in the text."""

    key: str | None
    value: Any
    start: int
    value_start: int
    end: int


def parse(text: str, *, comments: bool) -> Any:
    """Raises ValueError, naming the line. A blank text is an empty object."""
    return json.loads(
        (_masked(text) if comments else text).rstrip() or "{}", parse_constant=_refuse
    )


def rewrite(text: str, wanted: Any) -> str:
    """`text` with as few changes as make its value `wanted`."""
    if not _masked(text).strip():
        lead = text if text.endswith("\n") or not text else text + _newline(text)
        text = f"{lead}{{}}{_newline(text)}"
    while True:
        masked = _masked(text)
        start = len(masked) - len(masked.lstrip())
        if _DECODER.raw_decode(masked, start)[0] == wanted:
            return text
        text = _step(text, masked, start, wanted)


def _refuse(constant: str) -> None:
    raise ValueError(f"{constant} is not JSON")


def _masked(text: str) -> str:
    """`text` with spaces for its comments, so that offsets hold in both."""
    return _STRING_OR_COMMENT.sub(lambda m: m[1] or re.sub(r"[^\r\n]", " ", m[0]), text)


def _step(text: str, masked: str, start: int, wanted: Any) -> str:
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
                return _step(text, masked, member.value_start, wanted[member.key])
        key = next(key for key in wanted if key not in value)
        return _with(text, masked, members, {key: wanted[key]}, (start, end))
    at = next((n for n, item in enumerate(value[: len(wanted)]) if item != wanted[n]), -1)
    if len(value) > len(wanted):
        return _without(text, masked, members, members[at], (start, end))
    if at >= 0:
        return _step(text, masked, members[at].value_start, wanted[at])
    return _with(text, masked, members, [wanted[len(value)]], (start, end))


def _members(masked: str, start: int) -> list[_Member]:
    found, at = [], _skip(masked, start + 1)
    while masked[at] not in "]}":
        key, value_start = None, at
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
    indented = re.search(r"\n([ \t]+)\S", masked)
    unit = indented[1] if indented else "  "
    margin, closing = _margin(text, start), ""
    is_flat = "\n" not in (text[start:end] if members else text.strip())
    if is_flat and (members or start > len(text) - len(text.lstrip())):
        is_spaced = '": ' in masked
        flat = json.dumps(one, ensure_ascii=False, separators=None if is_spaced else (",", ":"))
        added = " " * bool(members and is_spaced) + flat[1:-1]
    else:
        rows = json.dumps(one, ensure_ascii=False, indent=unit).split("\n")[1:-1]
        added = "".join(_newline(text) + margin + row for row in rows)
        closing = "" if "\n" in text[at:end] else _newline(text) + margin
    comma = members[-1].end if members else at
    return text[:comma] + "," * bool(members) + text[comma:at] + added + closing + text[at:]


def _without(
    text: str, masked: str, members: list[_Member], member: _Member, span: tuple[int, int]
) -> str:
    """The inverse of `_with`, for any member."""
    start, end = span
    lead = len(text[: member.start].rstrip())
    if member is not members[-1]:
        comma = masked.index(",", member.end)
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
    return text[: start + 1] + (inside if inside.strip() else "") + text[end - 1 :]


def _margin(text: str, at: int) -> str:
    row = text[text.rfind("\n", 0, at) + 1 : at]
    return row[: len(row) - len(row.lstrip(" \t"))]


def _newline(text: str) -> str:
    return "\r\n" if "\r\n" in text else "\n"
