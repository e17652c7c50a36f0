"""From a memory that was chosen, to the row that tells it."""

from collections.abc import Callable, Sequence

from git_mem.context import kinds
from git_mem.model import Memory
from git_mem.recall import dialogue, episodes, excerpts, strength
from git_mem.recall.dialogue import Dialogue
from git_mem.recall.passages import Words
from git_mem.recall.render import Recalled
from git_mem.recall.scoring import Candidate
from git_mem.view import View

# A row is worded for each size up to its own, and the fullest that the turn has room for is told.
_SIZES = (strength.WHOLE, 2200, strength.BRIEF, 1100, 700, 330)  # bytes

Judge = Callable[[Sequence[Memory]], list[Memory]]


def row_of(view: View, chosen: Candidate, words: Words, judge: Judge) -> Recalled | None:
    """None if nothing of it may be told. `judge` says what has become of memories."""
    sizes = [each for each in _SIZES if each <= chosen.size]
    if kinds.is_turn(chosen.memory):
        return _of_a_conversation(view, chosen, words, judge, sizes)
    (memory,) = judge([chosen.memory])
    if memory.is_withheld:
        return None
    whole = excerpts.lines(memory)
    forms = [excerpts.within(whole, words, each) for each in sizes]
    return Recalled(memory, [*forms, []], covers=[memory], has_more=bool(whole))


def _of_a_conversation(
    view: View, chosen: Candidate, words: Words, judge: Judge, sizes: Sequence[int]
) -> Recalled | None:
    is_for_its_work = chosen.is_cited or chosen.wrote_the_lines
    episode = episodes.around(view, chosen.memory, words, is_for_its_work=is_for_its_work)
    now = {memory.ref: memory for memory in judge(episode.memories)}
    for exchange in episode.exchanges:
        exchange.memory = now[exchange.memory.ref]
    memory = now[chosen.memory.ref]
    forms = []
    # What the user ruled is told whatever has become of the code.
    if sizes and (episode.is_a_decision or not memory.is_withheld):
        worded = Dialogue(episode, words, has_its_lines=chosen.wrote_the_lines)
        forms = list(filter(None, map(worded.within, sizes)))
    if dialogue.title_stands(episode, memory):
        forms.append([])
    if not forms:
        return None
    row = Recalled(memory, forms, covers=list(now.values()), has_more=True)
    row.title = dialogue.title(episode, memory)
    row.episode = episode
    row.is_sure = chosen.size == strength.WHOLE
    return row
