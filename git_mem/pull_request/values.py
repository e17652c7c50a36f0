"""A description, before it is Markdown."""

from git_mem.frozen import Frozen
from git_mem.model import Ref
from git_mem.turn import FAILED, PASSED

PASSED_EARLIER = "passed_earlier"  # nothing shows that it ran on the code as it is now
OUTCOMES = (PASSED, PASSED_EARLIER, FAILED)


class Point(Frozen):
    text: str
    detail: str = ""
    ref: Ref | None = None
    commit: str | None = None

    def as_json(self) -> dict[str, object]:
        return {"text": self.text, "detail": self.detail, "ref": self.ref, "commit": self.commit}


class Story(Frozen, kw_only=True):
    why: tuple[str, ...]  # texts, each of any number of paragraphs
    changes: tuple[Point, ...]
    decisions: tuple[Point, ...]
    rejected: tuple[Point, ...]
    notes: tuple[Point, ...]


class Check(Frozen):
    command: str
    outcome: str  # one of OUTCOMES


class Description(Frozen, kw_only=True):
    branch: str | None  # None if HEAD is detached
    base: str
    head: str
    story: Story
    checks: tuple[Check, ...]
    left: tuple[str, ...]
    more_left: int  # items that may not be published
    was_cut_off: bool
    cautions: tuple[str, ...]  # for the author, and no part of the description

    def as_json(self) -> dict[str, object]:
        story = self.story
        return {
            "branch": self.branch,
            "base": self.base,
            "head": self.head,
            "why": "\n\n".join(story.why),
            "changes": [point.as_json() for point in story.changes],
            "decisions": [point.as_json() for point in story.decisions],
            "rejected": [point.as_json() for point in story.rejected],
            "notes": [point.as_json() for point in story.notes],
            "checks": [{"command": each.command, "outcome": each.outcome} for each in self.checks],
            "left": list(self.left),
            "more_left": self.more_left,
            "cut_off": self.was_cut_off,
        }
