"""What a note or a commit says below its title, as lines. Pure."""

import re

from git_mem.context import kinds
from git_mem.english import prose
from git_mem.model import Memory
from git_mem.recall import passages
from git_mem.recall.passages import Words
from git_mem.text import one_line, printable

_MOST_EXAMINED = 12_000
# Lines of a commit message that credit or cite, and explain nothing.
_TRAILER = (
    r"(?im)^ *(?:[\w-]+-(?:by|to|in|id|on):|(?:refs?|bug|cc|see|link|cve|fixes|closes|source):"
    r"|\w+(?:-\w+)+: (?:\S+ ){0,2}\S+$|\w+: \S*[\d/]\S*$|\W*generated (?:with|by) "
    r"|(?:closes?|fix(?:es|ed)?|refs?|resolves?) +(?:#|gh-|https?:)|https?://\S+$|follow-?up to "
    r"|\(?cherry.picked from|this reverts commit |squashed commit of|commit [0-9a-f]{40}"
    r"|author: |date: |-{3,}$).*\n?"
)
_ADDRESS = r"(?<=\s)https?://\S{40,}"
_WRAP = r"(?<=\S)\n *(?![-*•] |\d+[.)] )(?=\S)"
# "Also:" says nothing once its list is gone.
_DANGLING = r"(?:^|(?<=[.!?]) )\S+(?: \S+){0,2}:$"


def lines(memory: Memory) -> list[str]:
    """All of it. There are none if its title is all that it says."""
    if kinds.is_commit(memory):
        found = [re.sub(_DANGLING, "", one_line(reasons(memory.narrative)))]
    else:
        text = "\n".join([memory.subtitle, memory.narrative, *memory.facts])[:_MOST_EXAMINED]
        found = [printable(line.rstrip()) for line in text.splitlines()]
    title = memory.title.rstrip(".").casefold()
    return [line for line in found if line.strip("*- .").casefold() not in ("", title)]


def reasons(message: str) -> str:
    """A commit message without its trailers, and with each paragraph or item on one line."""
    text = re.sub(_ADDRESS, "", re.sub(_TRAILER, "", message[:_MOST_EXAMINED]))
    return re.sub(_WRAP, " ", text).strip()


def within(whole: list[str], words: Words, width: int) -> list[str]:
    """The lines, or if they are too long, their passages that have the most of the words."""
    if sum(map(len, whole)) <= width:
        return whole
    sentences = []
    for line in whole:
        sentences += prose.split(one_line(line), by_capitals=True)
    return [passages.within(list(filter(None, sentences)), words, width)]
