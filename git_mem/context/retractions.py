"""Findings that their own conversation went on to take back."""

import re

from git_mem.context import kinds
from git_mem.english import cues
from git_mem.model import Memory
from git_mem.store import turns
from git_mem.store.database import Store
from git_mem.turn import AGENT, USER, Turn

_OPENING = 400  # characters of an answer, within which it would take the last one back


def rejects(turn: Turn) -> bool:
    """Whether the user begins it by saying that the answer before was wrong."""
    return any(re.match(cues.REJECTING, said, re.I) for said in turn.said_by(USER)[:1])


def takes_back(turn: Turn) -> bool:
    """Whether the user or the agent says so."""
    answers = turn.said_by(AGENT)
    return rejects(turn) or any(re.search(cues.RETRACTING, a[:_OPENING], re.I) for a in answers)


def was_taken_back(store: Store, memory: Memory) -> bool:
    """Whether it is an agent's finding, and the turn after the one that gave its title undid it."""
    if not kinds.is_turn(memory) or memory.files_modified or "title" in memory.edited_fields:
        return False
    title = memory.title.casefold()
    its = list(memory.turns)
    titled = [n for n, turn in enumerate(its) if title in " ".join(turn.said_by(AGENT)).casefold()]
    following = its[max(titled, default=0) + 1 :] or turns.after(store, memory)
    return bool(following) and takes_back(following[0])


def repeats_one(store: Store, summary: Memory) -> bool:
    """Whether a summary gives as learned something that was taken back."""
    if not (summary.session and summary.learned):
        return False
    told = turns.memories_of(store, summary.project_id, summary.session, summaries=False)
    text = f"{summary.title}\n{summary.learned}"
    return any(each.title in text and was_taken_back(store, each) for each in told)
