"""The observer that needs no model: a turn's own words, and what its commands showed. Pure."""

from git_mem.capture import facts, statements, titles, wording
from git_mem.capture.events import TurnWork
from git_mem.capture.modes import Mode
from git_mem.english import prose, vocabulary
from git_mem.model import MOST_FILES, Draft
from git_mem.text import one_line

# In words, so that no language is favoured.
_LEAST_TO_JOIN = 3
_LEAST_SAID = 5
_LEAST_UNAIDED = 30


def is_empty(work: TurnWork) -> bool:
    """Whether nothing was changed or found out, and next to nothing was said."""
    return is_slight(work) and _words_said(work) < _LEAST_TO_JOIN


def is_slight(work: TurnWork) -> bool:
    """Whether it is too little for a memory of its own."""
    if work.changed_something or work.undone or _words_said(work) >= _LEAST_SAID:
        return False
    if any(run.failed and facts.matters(run) for run in work.commands):
        return False
    if len(prose.words(work.closing)) >= _LEAST_UNAIDED:
        return False
    is_prompted = bool(work.steps) or _words_said(work) > 1
    return not (is_prompted and statements.best(work.closing))


def may_be_a_ruling(work: TurnWork) -> bool:
    """Whether the user's words, however few, do more than thank the agent or let it go on."""
    said = " ".join(work.said)
    if said.startswith("/"):
        return False
    words = prose.words(said)
    return vocabulary.counters(words) or not set(words) <= vocabulary.GO_AHEAD - vocabulary.REFUSING


def observe(work: TurnWork, mode: Mode) -> list[Draft]:
    """One observation, or none if the mode passes over its type."""
    changed = work.changed_something
    own_title = titles.of(work)
    title = own_title or titles.last_resort(work)
    if changed:
        commit = work.commit_subjects[0] if len(work.commit_subjects) == 1 else ""
        repaired = facts.has_mended_a_failure(work)
        kind = wording.type_of_change(
            work.request, work.closing, commit, title.text, repaired=repaired
        )
    else:
        kind = "decision" if wording.is_decision(work.closing) else "discovery"
    if kind in mode.skip:
        return []
    is_talk = kind == "discovery" and not (work.steps and work.closing)
    concepts = () if is_talk else wording.concepts(kind, work.closing, changed=changed)
    # What a turn read before it was broken off has led to nothing that could be recalled.
    read = work.files_read if work.closing or changed or work.undone else ()
    turn = facts.turn_of(work, has_a_point=changed or own_title is not None)
    observation = Draft(
        type=mode.nearest(kind),
        title=title.text,
        prompt_free_title=title.is_prompt_free,
        subtitle="\n".join(one_line(message.text) for message in work.messages),
        narrative=work.closing,
        facts=facts.worded(turn),
        turns=(turn,),
        concepts=tuple(concept for concept in concepts if concept in mode.concepts),
        files_read=read[:MOST_FILES],
        files_modified=work.files_modified[:MOST_FILES],
    )
    return [observation]


def _words_said(work: TurnWork) -> int:
    return len(prose.words(" ".join(work.given)))
