"""What a sync did, or would do."""

from collections.abc import Sequence

from git_mem.adoption.outcome import Change
from git_mem.frozen import Frozen
from git_mem.model import Memory, Ref
from git_mem.sync.rule import WAITING, Reason
from git_mem.text import count


class SyncCounts(Frozen):
    memories: int = 0
    changes: int = 0  # memories that were revised, adopted, withdrawn, superseded or archived
    forgotten: int = 0

    def __bool__(self) -> bool:
        return bool(self.memories or self.changes or self.forgotten)

    def __str__(self) -> str:
        counts = {"memory": self.memories, "change": self.changes, "tombstone": self.forgotten}
        return ", ".join(count(n, noun) for noun, n in counts.items() if n) or "nothing"

    def as_json(self) -> dict[str, int]:
        return {"memories": self.memories, "changes": self.changes, "forgotten": self.forgotten}


class Skipped(Frozen):
    ref: str
    where: str | None  # a file, or a line of one; None for the whole ref
    reason: str

    def __str__(self) -> str:
        place = f"{self.ref}, {self.where}" if self.where else self.ref
        return f"skipped {place}: {self.reason}"

    def as_json(self) -> dict[str, str | None]:
        return {"ref": self.ref, "where": self.where, "reason": self.reason}


class HeldBack(Frozen, kw_only=True):
    """A memory that seems to hold a credential. The string itself is not here."""

    ref: Ref
    uid: str
    title: str
    field: str
    start: str  # the string's first few characters

    def as_json(self) -> dict[str, object]:
        return {
            "id": self.ref.id,
            "ref": str(self.ref),
            "uid": self.uid,
            "title": self.title,
            "field": self.field,
            "start": self.start,
        }


class Staying(Frozen):
    memory: Memory
    reason: Reason

    def as_json(self) -> dict[str, object]:
        return _brief_json(self.memory) | {"reason": self.reason.name, "why": self.reason.text}


class LeftBehind(Frozen):
    """The memories of a pushed branch that would go if it were shared. Commits are not counted."""

    branch: str
    memories: Sequence[Memory]

    def as_json(self) -> dict[str, object]:
        return {"branch": self.branch, "memories": [_brief_json(each) for each in self.memories]}


class SyncResult(Frozen, kw_only=True):
    remote: str
    ref: str  # this writer's
    dry_run: bool
    received: SyncCounts
    sent: SyncCounts
    outgoing: Sequence[Memory]  # the new ones among those sent, as they leave
    staying: Sequence[Staying]  # those that were looked at, which in a dry run is all
    skipped: Sequence[Skipped]
    held_back: Sequence[HeldBack] = ()
    other_projects: Sequence[str] = ()  # refs that were left alone
    rewritten: Sequence[str] = ()
    still_holding: Sequence[str] = ()  # after a rewrite, others' refs with forgotten text
    # What this user's refs hold that today's rule would have kept. A rewrite takes it off.
    overshared: Sequence[Staying] = ()
    is_mended: bool = False
    archived_by: Sequence[str] = ()  # who forgot what they had not written, as sentences
    left_behind: Sequence[LeftBehind] = ()
    pins: Sequence[Memory] = ()  # those that teammates pinned, and this user has not
    adoptions: Sequence[Change] = ()  # what this clone's trunk showed of the branches that arrived

    @property
    def waiting(self) -> int:
        return sum(each.reason in WAITING for each in self.staying)

    def as_json(self) -> dict[str, object]:
        return {
            "remote": self.remote,
            "ref": self.ref,
            "dry_run": self.dry_run,
            "received": self.received.as_json(),
            "sent": self.sent.as_json(),
            "outgoing": [_brief_json(memory) for memory in self.outgoing],
            "waiting": self.waiting,
            "staying": [each.as_json() for each in self.staying],
            "left_behind": [each.as_json() for each in self.left_behind],
            "pins": [_brief_json(each) | {"pinned_by": each.pinned_by} for each in self.pins],
            "overshared": [each.as_json() for each in self.overshared],
            "skipped": [each.as_json() for each in self.skipped],
            "held_back": [each.as_json() for each in self.held_back],
            "other_projects": self.other_projects,
            "rewritten": self.rewritten,
            "still_holding": self.still_holding,
        }


def _brief_json(memory: Memory) -> dict[str, object]:
    return {"id": memory.id, "ref": str(memory.ref), "uid": memory.uid, "title": memory.title}
