"""What a folder's block says. Pure: the same memories give the same lines, on any day."""

import re
from collections.abc import Sequence
from itertools import groupby

from git_mem import text
from git_mem.folders.blocks import SIGNATURE, TAG
from git_mem.rendering import ICONS, OTHER_ICON
from git_mem.store.folder_queries import Headline

AGENTS_IMPORT = "@AGENTS.md"
_TITLE_WIDTH = 100
_AUTHOR_WIDTH = 40
_LESSONS = ("decision", "bugfix")
_ROUTINE = ("change", "refactor")
_TABLE_HEAD = ("| ID | UTC | Type | Title | Tokens |", "|---|---|---|---|---|")
_FOOT = f"{SIGNATURE} For the detail, run `git mem show ID`."


def choose(headlines: Sequence[Headline], rows: int, tokens: int) -> list[Headline]:
    """The best of a folder's memories that fit in a block.

    Routine commits only fill a block up. Alone they would put a file in every folder, to say what
    `git log` does.
    """
    if all(each.is_commit and each.type not in _LESSONS for each in headlines):
        return []
    chosen = _ranked(headlines, rows)[:rows]
    while chosen and _cost(chosen) > tokens:
        chosen.pop()
    return chosen


def render(chosen: Sequence[Headline], *, imports_agents: bool = False) -> list[str]:
    """The lines between the tags, oldest day first."""
    lines = [""]
    if imports_agents:
        lines += [AGENTS_IMPORT, ""]
    lines.append("## Recently learned here")
    for day, headlines in groupby(sorted(chosen, key=_age), lambda each: each.created_at[:10]):
        lines += ["", f"### {day}", "", *_TABLE_HEAD, *map(_row, headlines)]
    return [*lines, "", _FOOT, ""]


def _ranked(headlines: Sequence[Headline], rows: int) -> list[Headline]:
    """Decisions and fixes come first, but old ones never take more than half from new findings."""
    reserved: list[Headline] = []
    others = []
    for headline in sorted(headlines, key=_age, reverse=True):
        if headline.type in _LESSONS and len(reserved) < (rows + 1) // 2:
            reserved.append(headline)
        else:
            others.append(headline)
    return reserved + sorted(others, key=_routineness)


def _routineness(headline: Headline) -> int:
    if headline.type in _LESSONS:
        return 0
    if headline.is_commit:
        return 2
    if headline.type in _ROUTINE:
        return 1
    return 0


def _age(headline: Headline) -> tuple[str, int]:
    return headline.created_at, headline.id


def _cost(chosen: Sequence[Headline]) -> int:
    return text.tokens("\n".join([f"<{TAG}>", *render(chosen, imports_agents=True), f"</{TAG}>\n"]))


def _row(headline: Headline) -> str:
    icon = ICONS.get(headline.type, OTHER_ICON)
    clock = headline.created_at[11:16]
    title = _escaped(headline.title)
    if headline.teammate:
        title += f" (by {_escaped(text.shorten(headline.teammate, _AUTHOR_WIDTH))})"
    return f"| #{headline.id} | {clock} | {icon} | {title} | ~{headline.tokens} |"


def _escaped(title: str) -> str:
    """A title that cannot end its cell, open a tag or a code span, or import a file."""
    line = text.one_line(title, _TITLE_WIDTH).replace("`", "'").replace("|", "&#124;")
    words = re.sub(r"<(?=\S)", "&lt;", line).split(" ")
    return " ".join(f"`{word}`" if "@" in word else word for word in words)
