"""A cause in words, and what it means for the memory. Pure."""

from collections.abc import Sequence

from git_mem.frozen import replace
from git_mem.model import CHANGED, GONE, OUTDATED, UNDONE, Memory
from git_mem.redact import redact
from git_mem.staleness import tying
from git_mem.store import ties as stored
from git_mem.store.ties import FILE, Cause, Tie
from git_mem.text import one_line

_SUBJECT_WIDTH = 72
_MEANINGS = {
    stored.CHANGED: (CHANGED, "its lines were changed by {work}"),
    stored.LANDED_WITHOUT: (CHANGED, "its lines were changed before it landed in {work}"),
    stored.OVERWRITTEN: (CHANGED, "its lines are in no branch or worktree"),
    stored.UNNAMED: (CHANGED, "`{name}` was removed by {work}"),
    stored.REVERTED: (UNDONE, "it was undone by {work}"),
    stored.DISCARDED: (UNDONE, "its edits were discarded"),
    stored.READ_CHANGED: (OUTDATED, "{path}, which it read, was changed by {work}"),
    stored.DELETED: (GONE, "{path} was deleted in {commit}{more}"),
    stored.REWRITTEN: (GONE, "{path} was largely rewritten by {commit}{more}"),
}


def marked(
    memory: Memory, ties: Sequence[Tie], cause: Cause, subject: str, are_files_gone: bool
) -> Memory:
    """`subject` is that of the cause's commit."""
    what, tie = cause.what, ties[cause.tie]
    others = sum(each.kind == FILE for each in ties) - 1
    if are_files_gone and cause.commit and what in (stored.CHANGED, stored.UNNAMED):
        what, others = stored.DELETED, len(tying.own_files(memory)) - 1
    work = "uncommitted work"
    if cause.commit:
        said = one_line(redact(subject), _SUBJECT_WIDTH)
        work = f"{cause.commit[:7]}: {said}" if said else cause.commit[:7]
    staleness, wording = _MEANINGS[what]
    reason = wording.format(
        work=work,
        commit=cause.commit[:7],
        path=redact(tie.paths[-1]),
        name=tying.name_of(tie, memory),
        more=f", and {others} more deleted or rewritten" if others > 0 else "",
    )
    return replace(memory, staleness=staleness, stale_reason=reason)
