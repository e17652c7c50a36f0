"""The comments of a pull request, out of whatever an agent printed to read them. Pure."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress

from git_mem.capture.in_hook.payloads import Json, clipped, mapping, sanitise, string

_READS = (
    r"(?s)\b(?:gh +pr|glab +mr) +view\b[^;&|]*(?:comments|reviews| -c\b)"
    r"|\b(?:gh|glab) +api\b.*(?:/(?:comments|reviews|notes|discussions)\b|reviewThreads)"
)
_WRITES = r"\bmutation\b|\b(?:POST|PATCH|PUT|DELETE)\b|\bbody="
_TOOL = (
    r"(?i)^(?!.*(?:add|create|submit|reply|write))"
    r".*(?:pull|merge)_?request.*(?:comment|review|read)"
)
_RULE = r"(?m)^(?:-{2,}|={3,}).*$"
_FIELD = (
    r"(?im)^ *(author|user|file|path|line|\w*id|thread|date|association|edited|status|state)"
    r":[ \t]*(.*)\n?"
)
# A bot's account of the whole request names everything, and asks for nothing.
_OVERVIEW = r"(?i)(?:\w+ ){0,2}(?:overview|summary|walkthrough)\b"
_MARKUP = r"(?s)<!--.*?(?:-->|\Z)|```.*?(?:```|\Z)|</?[a-z]+\b[^<>]{0,300}>|\*\*|(?m:^[># ]+)"
_MOST_COMMENTS = 30
_MOST_CHARACTERS = 600
_MOST_IN_A_NAME = 200
_LEAST_WORDS = 4


def are_read_by(command: str, tool: str) -> bool:
    if "gh " in command or "glab " in command:
        return bool(re.search(_READS, command)) and not re.search(_WRITES, command)
    return tool.startswith("mcp") and bool(re.search(_TOOL, tool))


def kept_of(output: str) -> str:
    """A line for each: its author, its file and its words, with a tab between them."""
    text = clipped(output).strip()
    comments = _in_json(text) if re.match(r'[\[\s]*\{\s*"', text) else _in_text(text)
    lines = []
    for author, path, body in comments:
        # Redaction comes first, while a key or a private passage still has its marks.
        words = re.sub(_MARKUP, " ", sanitise(body, len(body))).split()
        if len(words) >= _LEAST_WORDS and (path or not re.match(_OVERVIEW, " ".join(words))):
            names = (" ".join(sanitise(name, _MOST_IN_A_NAME).split()) for name in (author, path))
            lines.append("\t".join([*names, " ".join(words)[:_MOST_CHARACTERS]]))
    return "\n".join(list(dict.fromkeys(lines))[-_MOST_COMMENTS:])


def _in_json(text: str) -> Iterator[tuple[str, str, str]]:
    """One value, or several in a row as `--jq` and `--paginate` print them."""
    with suppress(ValueError, RecursionError):
        while text:
            value, end = json.JSONDecoder().raw_decode(text)
            yield from _within(value, "")
            text = text[end:].lstrip()


def _within(value: object, path: str) -> Iterator[tuple[str, str, str]]:
    fields = mapping(value)
    path = (
        string(fields, "path", "file")
        or string(mapping(fields.get("position")), "new_path")
        or path
    )
    is_the_request = not fields.keys().isdisjoint(("title", "comments", "reviews"))
    if string(fields, "body") and not is_the_request:
        yield _author(fields), path, string(fields, "body")
    for inner in value if isinstance(value, list) else fields.values():
        yield from _within(inner, path)


def _author(fields: Json) -> str:
    person = mapping(fields.get("user") or fields.get("author"))
    return string(person, "login", "username") or string(fields, "user", "author")


def _in_text(text: str) -> list[tuple[str, str, str]]:
    found = []
    fields: dict[str, str] = {}
    # A private passage may span several of the pieces.
    for piece in re.split(_RULE, sanitise(text, len(text))):
        fields |= {name.lower(): value for name, value in re.findall(_FIELD, piece)}
        body = re.sub(r"(?i)^body:", "", re.sub(_FIELD, "", piece).strip())
        if body:  # or else these were the fields of the next piece, as `gh pr view` has them
            path = string(fields, "file", "path").partition(":")[0]
            found.append((string(fields, "author", "user"), path, body))
            fields = {}
    return found
