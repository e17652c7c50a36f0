"""Carrying out a model's changes to the lessons, and taking them back."""

from collections.abc import Sequence

from git_mem import dates
from git_mem.adoption.apply import apply_landings
from git_mem.frozen import replace
from git_mem.learning.prompt import CONFIRM, DROP
from git_mem.learning.replies import Proposal
from git_mem.lesson import ALWAYS, AT_A_FAILURE, QUOTED, Citation, Lesson
from git_mem.model import LESSON, Draft, Memory, Place, Ref
from git_mem.redact import redact
from git_mem.store import learning, ledger, lessons, reading, successions, writing
from git_mem.store.learning import (
    ADDED,
    CONFIRMED,
    CORRECTED,
    DOUBTED,
    DROPPED,
    LearningRun,
    Revision,
)
from git_mem.store.validation import validate
from git_mem.text import new_uid
from git_mem.workspace import Workspace

SOURCE = "learn"


def carry_out(workspace: Workspace, trunk: str, run_id: int, proposal: Proposal) -> list[Revision]:
    """Call it in a transaction."""
    store = workspace.store
    # While the model thought, the user may have forgotten, edited or pinned any of these.
    cited = list(dict.fromkeys(each.memory.ref for each in proposal.cited))
    sources = sorted(reading.get(store, cited), key=lambda memory: memory.created_at)
    if len(sources) < len(cited):
        return []
    if proposal.target is None:
        return [Revision(ADDED, ref) for ref in _add(workspace, trunk, proposal, sources, None)]
    for target in reading.get(store, [proposal.target.ref]):
        if not (target.archived_at or target.superseded_by):
            return _revise(workspace, trunk, run_id, proposal, target, sources)
    return []


def undo(workspace: Workspace, run: LearningRun) -> list[Revision]:
    """Returns what was taken back. A lesson that the user has made their own since is left."""
    store = workspace.store
    undone = []
    for change in reversed(run.changes):
        for memory in reading.get(store, [change.ref]):
            if change.action == CONFIRMED and memory.lesson:
                earlier = memory.lesson.citations[: change.citations]
                lessons.save(store, memory.ref, replace(memory.lesson, citations=earlier))
            elif change.action == DROPPED:
                writing.mark(store, [memory.ref], archived_at=None)
            elif change.action in (ADDED, CORRECTED) and memory.is_a_models:
                if not memory.archived_at:
                    # It is no lesson now, so that the next run does not take it for a rejected one.
                    lessons.save(store, memory.ref, None)
                    writing.mark(store, [memory.ref], archived_at=dates.now())
                successions.withdraw(store, [memory.ref])
            elif change.action != DOUBTED:
                continue
            undone.append(change)
    learning.remove_run(store, run)
    return undone[::-1]


def _revise(
    workspace: Workspace,
    trunk: str,
    run_id: int,
    proposal: Proposal,
    target: Memory,
    sources: Sequence[Memory],
) -> list[Revision]:
    store = workspace.store
    if proposal.action == CONFIRM:
        if target.lesson is None or target.received_from:
            return []
        lessons.save(store, target.ref, target.lesson.citing(_citations(sources)))
        return [Revision(CONFIRMED, target.ref, len(target.lesson.citations))]
    unlanded = _unlanded(sources)
    # What one branch did to the code is no reason to hide a lesson from the others.
    is_elsewhere = unlanded and unlanded.line_id != target.line_id and not proposal.holds_everywhere
    if not target.is_a_models or (proposal.action == DROP and is_elsewhere):
        text = redact(". ".join(filter(None, (proposal.title.rstrip("."), proposal.why))))
        lessons.add_doubt(store, run_id, target.ref, sources[-1].ref, text)
        return [Revision(DOUBTED, target.ref)]
    if proposal.action == DROP:
        writing.mark(store, [target.ref], archived_at=dates.now())
        return [Revision(DROPPED, target.ref)]
    added = _add(workspace, trunk, proposal, sources, target)
    for ref in added:
        successions.add(store, [target.ref], ref.id)
    return [Revision(CORRECTED, ref) for ref in added]


def _add(
    workspace: Workspace,
    trunk: str,
    proposal: Proposal,
    sources: Sequence[Memory],
    earlier: Memory | None,
) -> list[Ref]:
    store = workspace.store
    origin = _unlanded(sources) or sources[-1]
    so_far = (earlier and earlier.lesson) or Lesson()
    quoted = earlier.facts if earlier else ()
    if proposal.user_said:
        quoted = (QUOTED + proposal.user_said,)
    draft = Draft(
        kind=LESSON,
        type="decision" if quoted else "discovery",
        title=proposal.title,
        prompt_free_title=True,
        narrative=proposal.why,
        facts=quoted,
        concepts=(*proposal.topics, *(["gotcha"] if proposal.when == AT_A_FAILURE else [])),
        # How the user works does not change with any file.
        files_modified=() if proposal.when == ALWAYS else proposal.files,
        lesson=replace(so_far, when=proposal.when).citing(_citations(sources)),
        created_at=sources[-1].created_at,
        commit=origin.commit,
        uid=new_uid(),  # or its text would be taken for that of a lesson that was undone
        source=SOURCE,
        author=workspace.author,
    )
    line_id = None if proposal.holds_everywhere else origin.line_id
    if _is_repeated(workspace, draft):
        return []
    ref = writing.add_if_new(store, draft, _beside(origin) if line_id else workspace.place(trunk))
    if ref and line_id:
        apply_landings(workspace, [line_id])
        # One that was adopted by hand has no landing to follow.
        if origin.adoption and not reading.require(store, [ref])[0].adoption:
            ledger.adopt(store, [ref], workspace.project, line_id, origin.adoption)
    return [ref] if ref else []


def _is_repeated(workspace: Workspace, draft: Draft) -> bool:
    """Whether these turns have given this lesson already, even one that was then rejected."""
    valid = validate(draft)
    return any(
        (each.title, each.created_at) == (valid.title, valid.created_at) and not each.superseded_by
        for each in lessons.of_project(workspace.store, workspace.project)
        if each.kind == LESSON and each.narrative == valid.narrative
    )


def _unlanded(sources: Sequence[Memory]) -> Memory | None:
    waiting = [memory for memory in sources if memory.line_id and not memory.adoption]
    return waiting[-1] if waiting else None


def _beside(memory: Memory) -> Place:
    return Place(
        project_id=memory.project_id,
        project=memory.project,
        branch=memory.branch,
        line_id=memory.line_id,
        awaits=memory.awaits,
    )


def _citations(sources: Sequence[Memory]) -> list[Citation]:
    return [Citation(memory.uid, memory.session or "") for memory in sources]
