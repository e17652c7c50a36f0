"""One thing that waits for the user, and the ways to settle it. Pure."""

import hashlib
from collections.abc import Sequence

from git_mem.frozen import Frozen
from git_mem.model import LESSON, REQUEST, Memory
from git_mem.text import one_line
from git_mem.turn import USER

CONTRADICTION, DOUBT, CHANGED = "contradiction", "doubt", "changed"
ACCEPT, PIN, REJECT, KEEP, ARCHIVE = "accept", "pin", "reject", "keep", "archive"
FIRST, SECOND, BOTH = "first", "second", "both"
_SAID_WIDTH = 240


class ReviewAction(Frozen):
    name: str
    key: str  # the same on a terminal and in the viewer
    label: str

    def as_json(self) -> dict[str, str]:
        return {"name": self.name, "key": self.key, "label": self.label}


_ACCEPT = ReviewAction(ACCEPT, "a", "Accept")
_PIN = ReviewAction(PIN, "p", "Pin")
_REJECT = ReviewAction(REJECT, "x", "Reject")
_STILL_HOLDS = (ReviewAction(KEEP, "a", "It still holds"), ReviewAction(ARCHIVE, "x", "Archive"))
_PAIR = (
    ReviewAction(FIRST, "1", "Keep the first"),
    ReviewAction(SECOND, "2", "Keep the second"),
    ReviewAction(BOTH, "a", "Both hold"),
)
# In the order of the queue: what may be misleading agents now comes first.
KINDS = {
    CONTRADICTION: ("These contradict each other", _PAIR),
    DOUBT: ("A conversation casts doubt on this", _STILL_HOLDS),
    CHANGED: ("Its code has changed", _STILL_HOLDS),
    REQUEST: ("You keep asking for this", (_PIN, _ACCEPT, _REJECT)),
    LESSON: ("A new lesson", (_ACCEPT, _PIN, _REJECT)),
}
ACTIONS = (ACCEPT, PIN, REJECT, KEEP, ARCHIVE, FIRST, SECOND, BOTH)


class ReviewItem(Frozen):
    kind: str
    memories: Sequence[Memory]  # one, or a pair with the older first
    reason: str = ""
    sources: Sequence[Memory] = ()  # the latest turns that it rests on

    @property
    def id(self) -> str:
        """It changes with the text, so that nothing is settled that the user has not read."""
        parts = [self.reason]
        if self.kind == DOUBT:
            parts += [source.uid for source in self.sources]
        for memory in self.memories:
            parts += [memory.uid, memory.title, memory.body]
        return f"{self.kind}-{hashlib.sha256(repr(parts).encode()).hexdigest()[:10]}"

    @property
    def heading(self) -> str:
        return KINDS[self.kind][0]

    @property
    def actions(self) -> Sequence[ReviewAction]:
        return KINDS[self.kind][1]

    def as_json(self) -> dict[str, object]:
        return {
            "id": self.id,
            "kind": self.kind,
            "heading": self.heading,
            "reason": self.reason,
            "memories": [memory.as_json() for memory in self.memories],
            "sources": self.sources_as_json(),
            "actions": [action.as_json() for action in self.actions],
        }

    def sources_as_json(self) -> list[dict[str, object]]:
        return [
            {"ref": str(each.ref), "created_at": each.created_at, "said": self.said_in(each)}
            for each in self.sources
        ]

    def said_in(self, source: Memory) -> str:
        """The user's message that is most like this item, or else the turn's title."""
        parts = [part for turn in source.standing_turns for part in turn.parts]
        messages = [part.text for part in parts if part.speaker == USER]
        memory = self.memories[0]
        words = set(f"{self.reason} {memory.title} {memory.body}".lower().split())

        def likeness(message: str) -> float:
            its_words = set(message.lower().split())
            return len(words & its_words) / len(words | its_words)

        return one_line(max(messages, key=likeness, default=source.title), _SAID_WIDTH)
