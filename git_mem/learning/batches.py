"""The turns that a model has yet to read, in the portions that it is given. Pure."""

from collections.abc import Mapping, Sequence

from git_mem.frozen import Frozen
from git_mem.model import Memory, Ref
from git_mem.text import one_line, tokens
from git_mem.turn import AGENT, EDITOR, FAILED, QUESTION, USER, Turn

# What a model is told of each speaker, and how many characters of each message.
_SHOWN = {
    USER: ("user", 1500),
    AGENT: ("agent", 900),
    QUESTION: ("agent_asked", 400),
    EDITOR: ("corrected_later", 900),
}
_MOST_FILES = 8


class Reading(Frozen):
    """One turn, as a model is told of it."""

    memory: Memory
    place: int  # among the memory's turns
    remedies: Sequence[str]  # the memory's failed commands and what followed, if it is its last

    @property
    def turn(self) -> Turn:
        return self.memory.standing_turns[self.place]

    @property
    def users_words(self) -> list[str]:
        return [part.text for part in self.turn.parts if part.speaker == USER]

    def as_json(self) -> dict[str, object]:
        """What others sent is left out: it must not get to write a lesson."""
        said = []
        for part in self.turn.parts:
            if part.speaker in _SHOWN:
                name, most = _SHOWN[part.speaker]
                said.append({name: _ends(part.text, most)})
            else:
                said.append({"left_out": "text that was pasted, or that a program sent"})
        failed = [
            f"`{run.command}`: {run.cause}" for run in self.turn.runs if run.outcome == FAILED
        ]
        record = {
            "said": said,
            "edited": self.turn.changed[:_MOST_FILES],
            "undone": self.turn.undone[:_MOST_FILES],
            "committed": [made.subject for made in self.turn.commits],
            "still_failing": failed,
            "failures": self.remedies,
        }
        return {name: value for name, value in record.items() if value}


Batch = Sequence[Reading]


def batches(
    unread: Sequence[tuple[Memory, int]], remedies: Mapping[Ref, Sequence[str]], most_tokens: int
) -> list[Batch]:
    """A conversation stays together, and is split only if it alone is too long.

    Several share a request, since the lessons so far are sent with each.
    """
    conversations: dict[str | None, list[Reading]] = {}
    for memory, read in unread:
        for place in range(read, len(memory.turns)):
            its_remedies = remedies.get(memory.ref, ()) if place == len(memory.turns) - 1 else ()
            conversations.setdefault(memory.session, []).append(
                Reading(memory, place, its_remedies)
            )
    found: list[list[Reading]] = []
    room = 0
    for readings in conversations.values():
        sizes = [tokens(str(reading.as_json())) for reading in readings]
        if sum(sizes) > room:
            room = 0
        for reading, size in zip(readings, sizes, strict=True):
            if size > room:
                found.append([])
                room = most_tokens
            found[-1].append(reading)
            room -= size
    return list(found)


def _ends(text: str, most: int) -> str:
    """A message says what it is about first, and what is to be done last."""
    flat = one_line(text)
    if len(flat) <= most:
        return flat
    return f"{flat[: most * 2 // 3]} […] {flat[-(most // 3) :]}"
