"""Findings and changes that their own conversation went on to take back."""

import re

from git_mem.context import kinds
from git_mem.english import cues
from git_mem.model import Memory
from git_mem.store import turns
from git_mem.store.database import Store
from git_mem.turn import AGENT, USER, Turn

_OPENING = 400  # characters of an answer, within which it would take the last one back
_ANOTHER_WAY = r"(?i)\b(?:instead|rather|actually|on second thoughts?|not that|let's not)\b"


def rejects(turn: Turn) -> bool:
    """Whether the user begins it by saying that the answer before was wrong."""
    return any(re.match(cues.REJECTING, said, re.I) for said in turn.said_by(USER)[:1])


def takes_back(turn: Turn) -> bool:
    """Whether the user or the agent says so."""
    answers = turn.said_by(AGENT)
    return rejects(turn) or any(re.search(cues.RETRACTING, a[:_OPENING], re.I) for a in answers)


def was_taken_back(store: Store, memory: Memory) -> bool:
    """Whether its title is the agent's word, and the turn after the one that gave it undid it."""
    if not kinds.is_turn(memory) or "title" in memory.edited_fields:
        return False
    title = memory.title.casefold()
    its = list(memory.turns)
    titled = [n for n, turn in enumerate(its) if title in " ".join(turn.said_by(AGENT)).casefold()]
    if memory.files_modified and (not titled or memory.made_commits):
        return False
    following = its[max(titled, default=0) + 1 :] or turns.after(store, memory)
    if not following:
        return False
    if memory.files_modified:
        # The work stands after a "no" that only answers the agent's question.
        closing = " ".join(its[titled[-1]].said_by(AGENT))
        return rejects(following[0]) and not closing.rstrip("* \n").endswith(("?", "？"))
    return takes_back(following[0]) or (memory.type == "decision" and _overrules(following[0]))


def _overrules(turn: Turn) -> bool:
    """A choice is overruled by asking for another, without a word against it."""
    opening = " ".join(turn.said_by(USER))[:_OPENING].replace("’", "'")
    return cues.corrects(opening) or bool(re.search(_ANOTHER_WAY, opening))


def what_stands(store: Store, summary: Memory) -> Memory | None:
    """A summary without the work that was taken back. None if its title or a finding was."""
    if not (summary.session and (summary.learned or summary.completed)):
        return summary
    told = turns.memories_of(store, summary.project_id, summary.session, summaries=False)
    gist, done = f"{summary.title}\n{summary.learned}", summary.completed.split("\n")
    for each in told:
        if (each.title in gist or each.title in done) and was_taken_back(store, each):
            if each.title in gist:
                return None
            done.remove(each.title)
    return summary.with_fields({"completed": "\n".join(done)})
