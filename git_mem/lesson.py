"""What a memory knows of itself as a lesson: when to tell it, and what it rests on."""

from __future__ import annotations

from collections.abc import Iterable

from git_mem.frozen import Frozen, replace

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

ALWAYS, AT_A_FILE, AT_A_FAILURE, ON_A_TOPIC = "always", "file", "failure", "topic"
OCCASIONS = (ALWAYS, AT_A_FILE, AT_A_FAILURE, ON_A_TOPIC)
ASKED = "Asked repeatedly: "  # begins the title of a request, so that it is never read as a rule
QUOTED = "The user: "  # begins a fact that has their own words


class Citation(Frozen):
    """A captured memory that bears a lesson out. It has none of that memory's text."""

    uid: str
    session: str


class Lesson(Frozen, kw_only=True):
    when: str = ON_A_TOPIC
    citations: tuple[Citation, ...] = ()
    is_accepted: bool = False  # by the user, in `review`

    @property
    def conversations(self) -> int:
        return len({citation.session for citation in self.citations})

    def citing(self, more: Iterable[Citation]) -> Lesson:
        return replace(self, citations=tuple(dict.fromkeys([*self.citations, *more])))

    def as_json(self) -> dict[str, object]:
        return {
            "when": self.when,
            "conversations": self.conversations,
            "citations": [{"uid": each.uid, "session": each.session} for each in self.citations],
            "accepted": self.is_accepted,
        }

    @classmethod
    def from_json(cls, saved: dict[str, Any]) -> Lesson:
        citations = tuple(Citation(each["uid"], each["session"]) for each in saved["citations"])
        return cls(when=saved["when"], citations=citations, is_accepted=saved["accepted"])
