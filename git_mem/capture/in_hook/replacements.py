"""The old and new text of an edit, whole, in any client's form. None of it is ever stored."""

import re

from git_mem.capture.in_hook.payloads import Json, mapping, mappings, string
from git_mem.capture.in_hook.tool_use import command_of

_MOST_REPLACEMENTS = 20


class Replacement:
    def __init__(self, old: str | None, new: str) -> None:
        self.old = old  # None if the whole file was written
        self.new = new


def of(payload: Json) -> dict[str, list[Replacement]]:
    """By path, as the agent gave it."""
    given = mapping(payload.get("tool_input"))
    path = string(given, "file_path", "absolute_path", "path")
    if not path:
        return _of_patch(command_of(given))
    if "content" in given:
        return {path: [Replacement(None, string(given, "content"))]}
    edits = mappings(given.get("edits"))[:_MOST_REPLACEMENTS] or [given]
    return {path: [Replacement(string(e, "old_string"), string(e, "new_string")) for e in edits]}


def _of_patch(patch: str) -> dict[str, list[Replacement]]:
    found = {}
    for section in re.split(r"(?m)^\*\*\* (?=\w+ File: )", patch)[1:]:
        header, _, body = section.partition("\n")
        if header.startswith("Update File: "):
            hunks = re.split(r"(?m)^@@.*\n", body)[:_MOST_REPLACEMENTS]
            found[header.removeprefix("Update File: ").strip()] = [_of_hunk(h) for h in hunks if h]
    return found


def _of_hunk(hunk: str) -> Replacement:
    lines = hunk.split("\n")
    old = [line[1:] for line in lines if line.startswith((" ", "-"))]
    new = [line[1:] for line in lines if line.startswith((" ", "+"))]
    return Replacement("\n".join(old), "\n".join(new))
