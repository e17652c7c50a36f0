"""The record of a shared branch's tip, by which any clone can tell that it has landed. Pure."""

import re

from git_mem.errors import InputError
from git_mem.exchange.fields import Fields
from git_mem.exchange.records import label
from git_mem.frozen import Frozen
from git_mem.git.gitdir import is_object_id
from git_mem.git.history import Changes
from git_mem.redact import redact
from git_mem.store.checkpoints import Checkpoint

CHECKPOINT = "checkpoint"
MOST_PATHS = 10_000
MOST_COMMITS = 1_000
_ENTRY = re.compile(r"([0-7]{6} [0-9a-f]{40}([0-9a-f]{24})?)?")
_DIGEST = re.compile(r"[0-9a-f]{32}")


class CheckpointRecord(Frozen, kw_only=True):
    uid: str  # its line's
    branch: str  # as the remote calls it
    checkpoint: Checkpoint  # of no line yet
    changes: Changes
    holds: tuple[str, ...] = ()  # the commits whose work it has, which others' tips may be


def kind_of(tip: str) -> str:
    """What a ref holds of a line by having this checkpoint."""
    return f"{CHECKPOINT} {tip}"


def tip_in(kind: str) -> str | None:
    name, _, tip = kind.partition(" ")
    return tip if name == CHECKPOINT else None


def fields(record: CheckpointRecord) -> dict[str, object]:
    found = record.checkpoint
    return {
        "record": CHECKPOINT,
        "uid": record.uid,
        "version": 1,
        "branch": record.branch,
        "seq": found.seq,
        "tip": found.tip,
        "base": found.base,
        "time": found.time,
        "subject_digest": found.subject,
        "written_after": found.written_after,
        "holds": record.holds,
        "changes": [
            {"path": path, "before": before, "after": after}
            for path, (before, after) in record.changes.items()
        ],
    }


def parse(given: Fields, uid: str) -> CheckpointRecord:
    """Raises InputError for one that is damaged or too large."""
    seq, time = given.number("seq") or 0, given.number("time") or 0
    if seq < 1 or time < 0:
        raise InputError("`seq` must be 1 or more, and `time` 0 or more")
    if not _DIGEST.fullmatch(given.text("subject_digest")):
        raise InputError("`subject_digest` must be a digest")
    tips, bases = _oids(given, "tip"), _oids(given, "base")
    if len(tips) != 1 or len(bases) > 1:
        raise InputError("a checkpoint has one `tip`, and at most one `base`")
    checkpoint = Checkpoint(
        line_id=0,
        seq=seq,
        tip=tips[0],
        base=bases[0] if bases else None,
        time=time,
        subject=given.text("subject_digest"),
        written_after=_oids(given, "written_after"),
    )
    return CheckpointRecord(
        uid=uid,
        branch=label(given, "branch") or "unnamed",
        checkpoint=checkpoint,
        changes=_changes(given),
        holds=_oids(given, "holds"),
    )


def _oids(given: Fields, name: str) -> tuple[str, ...]:
    """These are later handed to git, so they must be nothing but object ids."""
    oids = given.texts(name)
    if len(oids) > MOST_COMMITS or not all(map(is_object_id, oids)):
        raise InputError(f"`{name}` may have only full commit ids, and at most {MOST_COMMITS:,}")
    return oids


def _changes(given: Fields) -> Changes:
    listed = given.children("changes")
    if len(listed) > MOST_PATHS:
        raise InputError(f"a checkpoint may have {MOST_PATHS:,} `changes`")
    changes = {}
    for change in listed:
        before, after = change.text("before"), change.text("after")
        if before == after or not (_ENTRY.fullmatch(before) and _ENTRY.fullmatch(after)):
            raise InputError("`before` and `after` must be two different tree entries")
        changes[redact(change.text("path"))] = (before, after)
    return changes
