"""What a sync did, or would do."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass

from git_mem.model import Memory


@dataclass(frozen=True)
class SyncCounts:
    memories: int = 0
    changes: int = 0  # memories that were revised, adopted, withdrawn, superseded or archived
    forgotten: int = 0

    def __bool__(self) -> bool:
        return any(asdict(self).values())


@dataclass(frozen=True)
class Skipped:
    ref: str
    where: str | None  # a file, or a line of one; None for the whole ref
    reason: str

    def __str__(self) -> str:
        return f"skipped {', '.join(filter(None, (self.ref, self.where)))}: {self.reason}"


@dataclass(frozen=True, kw_only=True)
class SyncResult:
    remote: str
    ref: str  # this writer's
    dry_run: bool
    received: SyncCounts
    sent: SyncCounts
    outgoing: Sequence[Memory]  # the new ones among those sent, as they leave
    waiting: int  # memories whose commit or merge the remote's trunk does not hold yet
    skipped: Sequence[Skipped]
    rewritten: Sequence[str] = ()
    still_holding: Sequence[str] = ()  # after a rewrite, others' refs with forgotten text

    def as_json(self) -> dict[str, object]:
        return vars(self) | {
            "received": asdict(self.received),
            "sent": asdict(self.sent),
            "outgoing": [
                {"id": m.id, "ref": str(m.ref), "uid": m.uid, "title": m.title}
                for m in self.outgoing
            ],
            "skipped": [asdict(each) for each in self.skipped],
        }
