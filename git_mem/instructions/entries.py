"""A memory as an item of an instruction file. Pure."""

import re

from git_mem import markdown
from git_mem.english import prose
from git_mem.model import LESSON, NOTE, REQUEST, RULE, Memory
from git_mem.text import one_line, printable

HEADING = "## Lessons learned"
_FENCED = r"(?ms)^(```[^`\n]*\n.*?^```)[ \t]*$"
# The lines with which tools open and close the blocks that they rewrite.
_OPENING = r"<[\w-]+>|<!--.*\b(?:begin|start)\b.*-->"
_CLOSING = r"</[\w-]+>|<!--(?: */|.*\bend\b).*-->"
_MOST_FILES = 3


def heading(memory: Memory) -> str:
    """Its title as a whole sentence."""
    title = memory.bare_title
    if memory.kind == RULE:
        title = prose.whole_rule(title, memory.narrative)
    return _as_text(title if title.endswith(tuple(".!?。！？")) else f"{title}.")


def substance(memory: Memory) -> list[str]:
    """What an agent must know besides. The title of a rule or a lesson is enough to act on."""
    return [] if memory.kind in (RULE, LESSON, REQUEST) else _paragraphs(memory.body)


def explanation(memory: Memory) -> str:
    """What the user typed to an agent, and what an agent did, are not for the team."""
    return {NOTE: memory.body, LESSON: memory.narrative}.get(memory.kind, "")


def item(memory: Memory) -> list[str]:
    """Its lines."""
    explained = explanation(memory)
    paragraphs = _paragraphs(explained)
    unnamed = [path for path in memory.files if path not in memory.title + explained]
    if unnamed and memory.kind in (NOTE, LESSON):
        paragraphs.append(f"This is about {', '.join(map(markdown.code, unnamed[:_MOST_FILES]))}.")
    rows = [f"- {heading(memory)}"]
    for paragraph in paragraphs:
        rows += [f"  {row}".rstrip() for row in paragraph.split("\n")]
    return rows


def added(document: str, rows: list[str]) -> str:
    """With the rows at the end of the list under HEADING, which is added if need be."""
    first_ending = re.search(r"\r\n|\n|\r", document)
    newline = first_ending[0] if first_ending else "\n"
    lines = re.findall(r"[^\r\n]*(?:\r\n|\n|\r)|[^\r\n]+", document)
    place = _end_of_our_list(lines)
    if place is None:
        place = len(lines)
        rows = [HEADING, "", *rows]
        if lines and lines[-1].strip():
            rows = ["", *rows]
    elif lines[place - 1].strip() == HEADING:
        rows = ["", *rows]
    before = "".join(lines[:place])
    if before and not before.endswith(("\n", "\r")):
        before += newline
    return before + "".join(row + newline for row in rows) + "".join(lines[place:])


def is_generated(document: str) -> bool:
    """Whether it begins by saying that a tool writes all of it."""
    warning = re.match(r"(?i)\s*<!--[^>]*(?:do not edit|generated)[^>]*-->", document)
    return bool(warning) and not re.search(rf"(?im)^(?:{_CLOSING})\s*$", document)


def _end_of_our_list(lines: list[str]) -> int | None:
    starts = [number for number, line in enumerate(lines) if line.rstrip() == HEADING]
    if not starts or _is_enclosed(lines, starts[-1]):
        return None
    end = starts[-1] + 1
    for number in range(end, len(lines)):
        if lines[number].strip():
            if not lines[number].startswith(("- ", "* ", "  ")):
                break
            end = number + 1
    return end


def _is_enclosed(lines: list[str], number: int) -> bool:
    """Whether that line is in a code block, or in a block that some tool rewrites."""
    if sum(line.startswith(("```", "~~~")) for line in lines[:number]) % 2:
        return True
    for line in lines[number:]:
        mark = re.fullmatch(f"({_CLOSING})|{_OPENING}", line.strip(), re.IGNORECASE)
        if mark:
            return bool(mark[1])
    return False


def _paragraphs(text: str) -> list[str]:
    """Code is kept as it is, and each other line becomes a sentence."""
    found = []
    for place, part in enumerate(re.split(_FENCED, printable(text))):
        if place % 2:
            found.append(part)
            continue
        for paragraph in re.split(r"\n(?![a-z])", part):
            sentence = one_line(paragraph).removeprefix("- ")
            if sentence:
                is_ended = sentence.endswith(tuple(".!?:。！？"))
                found.append(_as_text(sentence if is_ended else f"{sentence}."))
    return found


def _as_text(text: str) -> str:
    """Outside a code span, `@path` would have a client import that file."""
    quoted = re.sub(
        r"(`[^`]+`)|(?<!\w)(@[^\s`]*[\w/])", lambda found: found[1] or f"`{found[2]}`", text
    )
    return markdown.inline(quoted)
