"""A conversation as what the agent was told and what it answered, in order. Pure."""

import re
from collections.abc import Sequence
from functools import cached_property

from git_mem.context import retractions
from git_mem.english import cues, prose, vocabulary
from git_mem.model import RULE, Memory
from git_mem.recall import excerpts, passages
from git_mem.text import one_line
from git_mem.turn import AGENT, EDITOR, PASTED, QUESTION, UNKNOWN, USER, Part, Turn

# People often leave out the question mark.
_ASKING = (
    r"(?i)(?:\w+,? )?(?:can|could|would|will|should|do|did) (?:you|we|i)\b"
    r"|(?:how|why|what|where|which) (?:do|does|did|is|are|can|would|should)\b|/\w"
)


class Exchange:
    """One turn."""

    def __init__(self, memory: Memory, turn: Turn) -> None:
        self.memory = memory
        self.turn = turn
        self.heard = [p for p in turn.parts if p.speaker in (USER, QUESTION, UNKNOWN, PASTED)]
        self.said = one_line(" ".join(turn.said_by(USER)))
        self.answer = "\n\n".join(turn.said_by(AGENT) + turn.said_by(EDITOR))
        self.is_a_reply = False  # an answer or a question came before it
        self.follows_talk = False  # the turn before changed nothing, so it may have proposed

    @property
    def text(self) -> str:
        return "\n".join([*(part.text for part in self.heard), self.answer])

    @property
    def did_work(self) -> bool:
        return bool(self.turn.changed or self.turn.commits)

    @cached_property
    def states_something(self) -> bool:
        """Whether the user did more than ask a question or let the agent go on."""
        if self.follows_talk and vocabulary.counters(prose.words(self.said)):
            return True
        for sentence in prose.split(self.said):
            asks = sentence.endswith(("?", "？")) or re.match(_ASKING, sentence)
            if not (asks or set(prose.words(sentence)) <= vocabulary.GO_AHEAD):
                return True
        return retractions.rejects(self.turn)

    @property
    def is_a_ruling(self) -> bool:
        return self.is_a_reply and self.states_something

    @property
    def assents(self) -> bool:
        return bool(re.match(cues.ASSENTING, self.said, re.I)) and not self.takes_back

    @cached_property
    def takes_back(self) -> bool:
        """Whether it shows the answer before it to be wrong."""
        return retractions.takes_back(self.turn)


def of(memories: Sequence[Memory]) -> list[Exchange]:
    found: list[Exchange] = []
    for memory in memories:
        if memory.kind == RULE:
            # A turn that only states a rule leaves no other memory.
            words = memory.narrative or memory.title
            if not any(one_line(words) in each.said for each in found):
                found.append(Exchange(memory, Turn(parts=(Part(USER, words),))))
            continue
        its = [Exchange(memory, turn) for turn in memory.standing_turns or [Turn()]]
        its[-1].answer = "\n\n".join(filter(None, [its[-1].answer, *_unspoken(memory, its)]))
        found += its
    for place, exchange in enumerate(found):
        speakers = [part.speaker for part in exchange.heard]
        exchange.is_a_reply = place > 0 or QUESTION in speakers or speakers.count(USER) > 1
        exchange.follows_talk = place > 0 and not found[place - 1].did_work
    return found


def _unspoken(memory: Memory, exchanges: Sequence[Exchange]) -> list[str]:
    """What a memory says beyond its answers: a plan's or a commit's reasons, a model's account."""
    rest = memory.narrative
    for exchange in exchanges:
        # An edit of the prompt is in the answer too, and the narrative does not have that.
        for said in (exchange.answer, *exchange.turn.said_by(EDITOR)):
            rest = rest.replace(said, "")
    found = [excerpts.reasons(rest) if memory.made_commits else rest.strip()]
    if memory.files_modified:
        documents = [p.text for each in exchanges for p in each.heard if p.speaker != PASTED]
        found += map(passages.reasons_of_a_plan, documents)
    if not any(each.answer for each in exchanges):
        found += memory.facts
    return found
