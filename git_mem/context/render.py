"""The rows of an agent's start-up index, and the frame around them. Pure."""

import re
from collections.abc import Collection, Sequence

from git_mem import dates, frames
from git_mem.context import kinds
from git_mem.context.later_work import LaterWork
from git_mem.english import cues, prose
from git_mem.lesson import QUOTED
from git_mem.model import REQUEST, RULE, SUMMARY, SUMMARY_FIELDS, TURN, Memory
from git_mem.rendering import PERSONAL, byline, stale_mark
from git_mem.store.failures import FailedCommand
from git_mem.text import count, one_line

_TAG = "git-mem-context"
_FETCHING = (
    "~N is the tokens to read one in full: get_observations(ids) or `git mem show ID`. "
    "For more: search or `git mem search QUERY`."
)
# Talk, and lessons that wait for their occasion, are stored without being listed.
_NOTHING = "No memories to list here. To find others: search or `git mem search QUERY`."
ASKING = (
    "Add to it with the remember tool, or `git mem add TITLE -m WHY -f FILE`, as soon as the user "
    "corrects you, an approach fails, a cause surprises you, or a command finally works. "
    "Make the title the lesson itself. If it replaces a memory, give that id as supersedes."
)
_LATER = "[not in this branch]"
_TITLE_WIDTH = 120
_LESSON_WIDTH = 200
_RULE_WIDTH = 600
_PATH_WIDTH = 60
_FAILURE_WIDTH = 500


def frame(paragraphs: Sequence[str], *, is_empty: bool = False, asks: bool = False) -> str:
    opening = f"{frames.PREAMBLE}\n{_NOTHING if is_empty else _FETCHING}"
    if asks:
        opening += f"\n{ASKING}"
    return frames.frame(_TAG, "\n\n".join([opening, *filter(None, paragraphs)]))


def warning(notice: str) -> str:
    return f"Warning: {_quoted(notice, 400)}" if notice else ""


def behind(later: LaterWork) -> str:
    if not later.commits:
        return ""
    return (
        f"This branch is {count(len(later.commits), 'commit')} behind {_quoted(later.trunk, 60)}. "
        f"A row marked {_LATER} comes from that later work, which these files lack."
    )


def row(memory: Memory, *, is_later: bool = False) -> str:
    """`#12 2026-03-01 gotcha: The pool leaks (db/pool.py) ~40`"""
    words = [memory.ref, dates.local(memory.created_at).date().isoformat()]
    if memory.type != SUMMARY:
        words.append(f"{_kind(memory)}:")
    words.append(_quoted(memory.title, _TITLE_WIDTH))
    files = memory.files
    if files and memory.type != SUMMARY:
        more = f" +{len(files) - 1}" if len(files) > 1 else ""
        words.append(f"({_quoted(files[0], _PATH_WIDTH)}{more})")
    words.append(f"~{memory.tokens}")
    return frames.inert(" ".join([*words, *_marks(memory, is_later)]))


def lesson(memory: Memory, *, is_later: bool = False) -> str:
    """`#12 Lint before each commit (in 3 conversations)`"""
    words = [memory.ref, _quoted(memory.title, _LESSON_WIDTH)]
    if memory.kind == RULE:
        words[1] = f"rule: {_quoted(prose.whole_rule(memory.title, memory.narrative), _RULE_WIDTH)}"
    elif memory.kind == REQUEST and memory.facts and not memory.history:
        words[1] = _wording(memory)
    if memory.files:
        words.append(f"({_quoted(memory.files[0], _PATH_WIDTH)})")
    if memory.confirmations > 1:
        words.append(f"(in {memory.confirmations} conversations)")
    return frames.inert(" ".join([*words, *_marks(memory, is_later)]))


def as_asked(request: Memory) -> str:
    """The line under a lesson that puts this request in other words."""
    return frames.inert(f"  {_wording(request)} (in {request.confirmations} conversations)")


def _wording(request: Memory) -> str:
    """The user's usual words, and any others that say when."""
    usual, *others = (fact.removeprefix(QUOTED) for fact in request.facts)
    timed = [said for said in others[:1] if re.search(rf"(?i)\b{cues.TIMING}", said)]
    return QUOTED + ", ".join(f'"{_quoted(each, _TITLE_WIDTH)}"' for each in [usual, *timed])


def _marks(memory: Memory, is_later: bool) -> list[str]:
    words = []
    if byline(memory):
        words.append(byline(memory))
    if memory.personal:
        words.append(PERSONAL)
    if memory.was_cut_off:
        words.append("[cut off]")
    if is_later:
        words.append(_LATER)
    if memory.stale:
        words.append(f"[{stale_mark(memory)}]")
    return words


def failure(failed: FailedCommand, memory: Memory) -> str:
    """`memory` is that of the turn which mended it."""
    sentence = _quoted(failed.sentence(), _FAILURE_WIDTH)
    if memory.stale and failed.edited:
        sentence += f" [{stale_mark(memory)}]"
    return frames.inert(f"{failed.ref} in {failed.conversations} conversations: {sentence}")


def fields(summary: Memory, width: int, listed: Collection[str]) -> list[str]:
    """A summary's text, cut to `width` a field, less the lines that repeat a `listed` title."""
    rows = []
    for name in ("narrative", *SUMMARY_FIELDS):
        lines = [line.strip() for line in getattr(summary, name).split("\n")]
        fresh = [line for line in lines if line and line.rstrip(".") not in listed]
        is_a_list_of_files = name == "investigated" and summary.kind == TURN
        if fresh and not (is_a_list_of_files or _is_handed_over(summary, name)):
            label = name.replace("_", " ").capitalize()
            text = "; ".join(fresh).replace(".; ", ". ")
            rows.append(frames.inert(f"  {label}: {_quoted(text, width)}"))
    return rows


def _is_handed_over(summary: Memory, name: str) -> bool:
    """What a conversation left to do is told by its hand-over, which knows when to stop."""
    is_captured = summary.kind == TURN and not summary.received_from
    return name == "next_steps" and is_captured and name not in summary.edited_fields


def _kind(memory: Memory) -> str:
    if kinds.is_commit(memory):
        return "commit"
    if "gotcha" in memory.concepts:
        return "gotcha"
    return _quoted(memory.type, 16)


def _quoted(text: str, width: int) -> str:
    """Users' text, unable to start a row of its own."""
    return one_line(text[: 4 * width], width)
