"""A conversation's summary, as its turns now stand.

The stored text is left alone, so that undoing an edit, an archiving or a revert brings it back.
"""

from collections.abc import Sequence

from git_mem.frozen import replace
from git_mem.model import FOREIGN, GONE, TURN, Memory
from git_mem.text import one_line
from git_mem.turn import USER

_MOST_LINES = 12
_REQUEST_WIDTH = 500
_CLAIMS = ("title", "subtitle", "narrative", "facts")
NOTHING_LEFT = "all that it told has been archived or superseded"


def told_by(summary: Memory, conversation: Sequence[Memory]) -> list[Memory]:
    """Those of its conversation's observations that it sums up, oldest first."""
    ids = {memory.id for memory in conversation if memory.kind == TURN}
    told = []
    for memory in conversation:
        # The beginning of a turn is superseded by the whole, which says no less.
        is_own = memory.kind in (TURN, FOREIGN) and memory.superseded_by not in ids
        if is_own and memory.line_id == summary.line_id and memory.created_at <= summary.created_at:
            told.append(memory)
    return told


def retold(summary: Memory, told: Sequence[Memory]) -> Memory:
    """Pure. A model may have put a claim in any words, so only those of sound turns are kept."""
    current = [each for each in told if not (each.archived_at or each.superseded_by)]
    standing = [each for each in current if not each.stale]
    sound = [each for each in standing if each.edited_fields.isdisjoint(_CLAIMS)]
    if len(sound) == len(told):
        return summary
    if current and not standing:
        last = current[-1]
        summary = replace(summary, staleness=last.staleness, stale_reason=last.stale_reason)
        if all(each.edited_fields.isdisjoint(_CLAIMS) for each in told) and current == told:
            return summary
    elif not current:
        summary = replace(summary, staleness=GONE, stale_reason=NOTHING_LEFT)
    said = " ".join(one_line(f"{each.title} {each.body}") for each in sound)
    learned = [line for line in summary.learned.split("\n") if line and line.rstrip("…") in said]
    learned += [each.title for each in standing if each not in sound and not each.files_modified]
    completed = [each.title for each in standing if each.files_modified and not each.is_unfinished]
    fields = {
        "title": summary.title if summary.title in said else "",
        "subtitle": "",
        "narrative": "",
        "request": summary.request,
        "learned": "\n".join(learned[-_MOST_LINES:]),
        "completed": "\n".join(completed[-_MOST_LINES:]),
        "next_steps": summary.next_steps if told[-1] in sound else "",
    }
    if told[0] not in standing or "subtitle" in told[0].edited_fields:
        opening = standing[0].standing_turns[:1] if standing else ()
        asked = [text for turn in opening for text in turn.said_by(USER)]
        fields["request"] = one_line(asked[0], _REQUEST_WIDTH) if asked else ""
    fields["title"] = fields["title"] or (standing[0].title if standing else "A conversation")
    # What someone has written in the summary itself is theirs.
    return summary.with_fields({k: v for k, v in fields.items() if k not in summary.edited_fields})
