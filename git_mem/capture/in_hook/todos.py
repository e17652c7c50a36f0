"""An agent's writes to its to-do list, from any client, as the lines that an event keeps.

Each line is `STATUS<tab>ID<tab>TEXT`, of which a change to one item may leave out two. They are
plain text so that redaction and `forget` treat them as they do all other words.
"""

import json
import re
from contextlib import suppress

from git_mem.capture.in_hook.payloads import Json, mapping, prose, sanitise, string

PENDING, STARTED, DONE, DROPPED = "pending", "started", "done", "dropped"
AFRESH = "afresh"  # a line of its own, before a list that replaces the last

_STATUSES = {
    "inprogress": STARTED,
    **dict.fromkeys(("completed", "done", "closed"), DONE),
    **dict.fromkeys(("cancelled", "canceled", "deleted"), DROPPED),
}
# Each tool that is given a list, in lower case and without `_`, and the argument that has it.
_LISTS = {
    "todowrite": "todos",  # Claude Code, OpenCode and Cursor
    "writetodos": "todos",  # Gemini CLI
    "updateplan": "plan",  # Codex
    "updatetodo": "todos",  # Copilot CLI
    "managetodolist": "todoList",  # VS Code
}
_CREATORS = ("taskcreate", "trackercreatetask")
_UPDATERS = ("taskupdate", "trackerupdatetask")
_CREATED = r"(?i)\btask #?(\w*\d\w*|[a-f]{6})\b"
_CHECKBOX = r"(?m)^\s*(?:[-*]|\d+\.) \[(.)\] (.+)"
_MOST_ITEMS = 100
_MOST_CHARACTERS = 20_000


def written(tool: str, given: Json, response: object) -> str:
    """Empty unless the tool wrote to the list."""
    name = tool.lower().replace("_", "")
    if name in _LISTS:
        items = _items(given.get(_LISTS[name]))
        if items is None:
            return ""
        lines = [] if given.get("merge") is True else [AFRESH]
        lines += [_line(item, _id(item, "id")) for item in items[:_MOST_ITEMS]]
    elif name in _CREATORS:
        lines = [_line({"status": PENDING, **given}, _id_of_new(response))]
    elif name in _UPDATERS:
        # Such an item has a description beside its title, and a new one does not rename it.
        lines = [_line({**given, "description": ""}, _id(given, "taskId", "id"))]
    else:
        return ""
    # All at once, since a private passage may begin in one item and end in another.
    return sanitise("\n".join(lines), _MOST_CHARACTERS)


def _items(value: object) -> list[Json] | None:
    """None for what is no list, and so says nothing of the items that there were."""
    if isinstance(value, str):
        boxes = re.findall(_CHECKBOX, value)
        if boxes:
            return [{"content": text, "status": DONE * (mark in "xX")} for mark, text in boxes]
        with suppress(ValueError, RecursionError):
            value = json.loads(value)
    return [mapping(item) for item in value] if isinstance(value, list) else None


def _line(item: Json, name: str) -> str:
    status = re.sub("[-_ ]", "", string(item, "status").lower())
    text = string(item, "content", "step", "subject", "title", "description")
    # The mark keeps the line's first tab from being trimmed away.
    known = _STATUSES.get(status, PENDING) if status else "-"
    return "\t".join([known, "".join(name.split()), " ".join(text.split())])


def _id(item: Json, *names: str) -> str:
    for name in names:
        if isinstance(item.get(name), str | int):
            return str(item[name])
    return ""


def _id_of_new(response: object) -> str:
    """A hook is given the item, and a transcript has only the words that the agent was told."""
    members = mapping(response)
    said = prose(response) or string(members, "stdout") or prose(members.get("llmContent"))
    found = re.search(_CREATED, said)
    return _id(mapping(members.get("task")), "id") or (found[1] if found else "")
