"""The notes in one of Claude Code's memory files. Pure.

The format is no public contract, so any Markdown is taken: one note if it has front matter, and
otherwise one for each section.
"""

import re

from git_mem.capture import statements
from git_mem.english import prose
from git_mem.model import CLAUDE_MEMORY, Draft
from git_mem.text import one_line

_FRONT_MATTER = r"(?s)---[ \t]*\n(.*?)\n---[ \t]*(?:\n|\Z)"
_FIELD = r"(?m)^ *(\w+): *(?:[>|]-?\n)?(.+(?:\n +(?! |\w+:).+)*)"
# MEMORY.md lists the other files.
_ENTRY = r"(?m)^.{0,6}\[[^\]\n]*\]\((?:\./)?[^/)\n]+\.md\).*\n?"
_SECTION = r"(?ms)^ *```.*?^ *```|^#{1,3} +([^\n]+)"
_TITLE_WIDTH = 200


def notes_in(text: str) -> dict[str, Draft]:
    """By a name that stays the same when the note is edited."""
    text = text.replace("\r\n", "\n").strip()
    front = re.match(_FRONT_MATTER, text)
    if front:
        fields = {name: value.strip(" \"'") for name, value in re.findall(_FIELD, front[1])}
        body = text[front.end() :].strip()
        title = fields.get("description") or prose.first_sentence(body) or fields.get("name")
        kind = "decision" if fields.get("type") == "feedback" else "discovery"
        return {"": _note(title, body, kind, fields.get("originSessionId"))} if title else {}
    found = {}
    for heading, body in _sections(re.sub(_ENTRY, "", text)).items():
        opening = statements.headline(prose.first_sentence(body))
        if body.strip():
            title = ": ".join(filter(None, (heading, opening))) or body
            found[heading] = _note(title, body.strip(), "discovery", None)
    return found


def _sections(text: str) -> dict[str, str]:
    found: dict[str, str] = {}
    heading, start = "", 0
    for mark in re.finditer(_SECTION, text):
        if mark[1]:  # and not a block of code, whose comments look like headings
            found[heading] = found.get(heading, "") + text[start : mark.start()]
            heading, start = mark[1].strip(), mark.end()
    found[heading] = found.get(heading, "") + text[start:]
    return found


def _note(title: str, body: str, kind: str, session: str | None) -> Draft:
    title = one_line(title, _TITLE_WIDTH)
    return Draft(title=title, narrative=body, type=kind, source=CLAUDE_MEMORY, session=session)
