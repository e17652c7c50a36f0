"""What a folder's block says. Pure: the same memories give the same lines, on any day."""

import re
from collections.abc import Sequence
from itertools import groupby

from git_mem import text
from git_mem.context import kinds
from git_mem.folders.blocks import SIGNATURE, TAG
from git_mem.rendering import ICONS, OTHER_ICON
from git_mem.store import start_up
from git_mem.store.folder_queries import Headline

AGENTS_IMPORT = "@AGENTS.md"
_TITLE_WIDTH = 100
_AUTHOR_WIDTH = 40
_LESSONS = (start_up.WRITTEN_LESSON, start_up.IMPORTED_LESSON)
_ACTIVE = ("@", "](", "][", "![", "://", "www.")  # an import, a link or an image
_ROUTINE = ("change", "refactor")
_TABLE_HEAD = ("| ID | UTC | Type | Title | Tokens |", "|---|---|---|---|---|")
_FOOT = f"{SIGNATURE} For the detail, run `git mem show ID`."


def choose(headlines: Sequence[Headline], rows: int, tokens: int) -> list[Headline]:
    """The best of a folder's memories that fit in a block.

    Commits other than fixes only fill a block up. Alone they would put a file in every folder, to
    say what `git log` does.
    """
    wanted = [headline for headline in headlines if _is_wanted(headline)]
    if all(_only_fills(headline) for headline in wanted):
        return []
    chosen = _ranked(wanted, rows)[:rows]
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


def _is_wanted(headline: Headline) -> bool:
    if headline.is_pinned:
        return True
    if headline.worth == start_up.COMMIT:
        return not kinds.is_routine(headline.title, headline.author)
    return headline.worth != start_up.TALK


def _only_fills(headline: Headline) -> bool:
    is_plain_commit = headline.worth == start_up.COMMIT and headline.type != "bugfix"
    return is_plain_commit and not headline.is_pinned


def _ranked(headlines: Sequence[Headline], rows: int) -> list[Headline]:
    """In the order of an agent's start-up context.

    Old lessons keep only half of the rows from new notes, and notes leave a fifth for other work.
    """
    newest = sorted(headlines, key=_age, reverse=True)
    pins = [each for each in newest if each.is_pinned]
    notes = [each for each in newest if each.worth in start_up.DELIBERATE]
    lessons = [each for each in notes if each.worth in _LESSONS]
    lessons += [each for each in notes if each.worth not in _LESSONS and each.type == "bugfix"]
    notes.sort(key=lambda each: each.type in _ROUTINE)
    notes = list(dict.fromkeys([*pins, *lessons[: (rows + 1) // 2], *notes]))
    noted = {each.id for each in notes}
    others = sorted((each for each in newest if each.id not in noted), key=_place)
    work = [each for each in others if each.worth != start_up.COMMIT][: rows // 5]
    lead = max(rows - len(work), len(pins))
    return list(dict.fromkeys([*notes[:lead], *work, *notes[lead:], *others]))


def _place(headline: Headline) -> tuple[bool, bool, int, bool]:
    """Decisions, this branch's work, turns, and commits with the fixes first."""
    is_decision = headline.worth == start_up.FOUND_DECISION
    return not is_decision, not headline.is_unmerged, headline.worth, _only_fills(headline)


def _age(headline: Headline) -> tuple[str, int]:
    return headline.created_at, headline.id


def _cost(chosen: Sequence[Headline]) -> int:
    return text.tokens("\n".join([f"<{TAG}>", *render(chosen, imports_agents=True), f"</{TAG}>\n"]))


def _row(headline: Headline) -> str:
    icon = ICONS.get(headline.type, OTHER_ICON)
    clock = headline.created_at[11:16]
    title = _escaped(headline.title)
    if headline.is_received:
        title += f" (by {_escaped(text.shorten(headline.author or 'unknown', _AUTHOR_WIDTH))})"
    if headline.is_stale:
        title += " (stale)"
    return f"| #{headline.id} | {clock} | {icon} | {title} | ~{headline.tokens} |"


def _escaped(title: str) -> str:
    """A title that cannot end its cell, open a tag or a code span, link, or import a file."""
    line = text.one_line(title, _TITLE_WIDTH).replace("`", "'").replace("|", "&#124;")
    words = re.sub(r"<(?=\S)", "&lt;", line).split(" ")
    for position, word in enumerate(words):
        if any(mark in word.lower() for mark in _ACTIVE):
            words[position] = f"`{word}`"
    return " ".join(words)
