"""A description as Markdown. Pure."""

import textwrap
from collections.abc import Sequence

from git_mem import markdown
from git_mem.pull_request.values import PASSED_EARLIER, Description, Point
from git_mem.text import count
from git_mem.turn import FAILED, PASSED

# GitHub takes 65,536 characters.
_MOST_CHANGES = 40
_MOST_EXPLAINED = 12  # a longer list of commits is read by its subjects
_MOST_POINTS = 12


def render(description: Description) -> str:
    story = description.story
    # Without other reasons, a lone commit's subject is all that there is to say.
    changes = story.changes if len(story.changes) > 1 or not story.why else ()
    sections = {
        "Why": [block for text in story.why[:_MOST_POINTS] for block in markdown.blocks(text)],
        "Changes": _listed(changes, _MOST_CHANGES, details=len(changes) <= _MOST_EXPLAINED),
        "Decisions": _listed(story.decisions),
        "Rejected": _listed(story.rejected),
        "Worth knowing": _listed(story.notes),
        "Checks": _checks(description),
        "Left to do": _left(description),
    }
    blocks = []
    for heading, section in sections.items():
        if section:
            blocks += [f"## {heading}", *section]
    return "\n\n".join(blocks) + "\n"


def _listed(points: Sequence[Point], most: int = _MOST_POINTS, details: bool = True) -> list[str]:
    rows = []
    for point in points[:most]:
        below = markdown.blocks(point.detail) if details else []
        if not below:
            rows.append(f"- {_inline(point.text)}")
            continue
        # A list or code must begin a line of its own.
        gap = "\n" if "\n" in below[0] or below[0].startswith(("- ", "1. ")) else "\\\n"
        rows.append(f"- {_inline(point.text)}{gap}" + textwrap.indent("\n\n".join(below), "  "))
    if len(points) > most:
        rows.append(f"- and {len(points) - most} more")
    return ["\n".join(rows)] if rows else []


def _checks(description: Description) -> list[str]:
    labels = {
        PASSED: f"Passed on the code of {description.head[:7]}:",
        PASSED_EARLIER: "Passed earlier, but not seen to pass on the final code:",
        FAILED: "Failed at the last run that was seen:",
    }
    blocks = []
    for outcome, label in labels.items():
        commands = [each.command for each in description.checks if each.outcome == outcome]
        if commands:
            blocks += [label, "\n".join(f"- {markdown.code(command)}" for command in commands)]
    return blocks


def _left(description: Description) -> list[str]:
    rows = [f"- [ ] {_inline(item)}" for item in description.left]
    if description.more_left:
        rows.append(f"- [ ] {count(description.more_left, 'open item')}, not listed here")
    blocks = ["\n".join(rows)] if rows else []
    if description.was_cut_off:
        blocks.append("The last piece of work was interrupted before it was finished.")
    return blocks


def _inline(text: str) -> str:
    return markdown.without_mentions(markdown.inline(text))
