"""A turn's title: from its plan, its commit or its conversation, or else from its words. Pure."""

import re
from collections.abc import Sequence

from git_mem.capture import loose_ends, statements
from git_mem.capture.events import TurnWork
from git_mem.capture.in_hook import tool_use
from git_mem.capture.statements import Statement
from git_mem.english import prose
from git_mem.frozen import Frozen
from git_mem.model import Draft
from git_mem.text import count, one_line
from git_mem.turn import USER

UNDID = "Undid the edits to"
CHANGED = "Changed"

_LOOKED_INTO = "Looked into"
_PLAN_HEADING = r"\A(?:.{0,200}\n+){0,2}?(# .+)"
_PLAN_LABEL = r"(?i)^(?:\w+ )?plan(?::| [—–-]| for| to) +|(?::| [—–-])? (?:implementation )?plan$"
_PLACEHOLDER_COMMIT = r"(?i)(?:fixup|squash|amend)! |wip\b"
_ORDER = (
    r"(?i)(?:add|fix|implement|remove|delete|drop|rename|move|replace|update|create|make|write"
    r"|change|convert|migrate|refactor|extract|split|merge|support|allow|enable|disable|use|bump"
    r"|document|show|hide|speed|simplify|cap|round|sort|swap|switch|upgrade|handle|stop|set) "
)
_OFFER = r"(?i)\b(?:(?:want|like) me to|sh(?:all|ould) i|if you want, i can) (.+)"
_LEANS_ON_THE_REST = r"\b(?:or|it|them|this|that|these|those|both)\b"
_ORDER_SCORE = 1.8  # what a statement must score to be preferred to a plain order


class Title(Frozen):
    text: str
    is_prompt_free: bool = True


def of(work: TurnWork) -> Title | None:
    """None if nothing in the turn says what it was about."""
    changed = work.changed_something
    asked = work.request
    named = _of_plan(work) or _of_commit(work)
    if named and named.text not in work.titles_taken:
        return named
    said = _said(work)
    score = said.score if said else 0.0
    topic = of_conversation(work)
    if topic and not work.titles_taken and (changed or score < _ORDER_SCORE):
        return topic
    if said and score >= _ORDER_SCORE:
        return Title(said.text)
    if _subjects(work):
        return Title(_subjects(work)[0])
    order = statements.opening(asked)
    is_order = changed and re.match(_ORDER, order) and order not in work.titles_taken
    says_what_it_did = said and re.match(statements.DID, said.text) and score >= statements.FAIR
    if is_order and not says_what_it_did:
        return Title(order, is_prompt_free=False)
    if said and score >= statements.FAIR:
        return Title(said.text)
    return None


def last_resort(work: TurnWork) -> Title:
    """For a turn that has no title of its own, and no earlier memory to join."""
    asked = work.request
    said = _said(work)
    # What a turn was asked is no title for it, unless it did that.
    if said and (said.score > 0 or not work.changed_something):
        return Title(said.text)
    opening = statements.opening(asked)
    if not opening and re.match(_ORDER, asked) and len(asked) <= statements.WIDTH:
        opening = statements.gist(asked)
    if opening and opening not in work.titles_taken:
        return Title(opening, is_prompt_free=False)
    if said and len(list(prose.sentences(work.closing))) == 1:
        return Title(said.text)
    return _of_steps(work) or _of_any_words(work)


def of_conversation(work: TurnWork) -> Title | None:
    """The client's own title, which may be no more than the first prompt."""
    topic = one_line(work.topic)
    if len(prose.words(topic)) < 2 or len(topic) > statements.WIDTH:
        return None
    return Title(statements.headline(topic), topic.casefold() not in work.prompt.casefold())


def of_request(request: str) -> str:
    """A plan's heading, or a plain order; else nothing."""
    order = statements.opening(request)
    return _heading(request) or (order if re.match(_ORDER, order) else "")


def is_an_order(request: str) -> bool:
    """Whether it begins by asking for a change to the code."""
    return bool(re.match(_ORDER, statements.bare(request)))


def of_offer(closing: str) -> str:
    """What the agent offered to do, if that is how its message ends."""
    for sentence in list(prose.sentences(closing))[-2:]:
        offer = re.search(_OFFER, sentence.text)
        if offer and not re.search(_LEANS_ON_THE_REST, offer[1]):
            return statements.opening(offer[1].rstrip("?"))
    return ""


def of_files(verb: str, files: Sequence[str]) -> str:
    others = f" and {count(len(files) - 1, 'other file')}" if len(files) > 1 else ""
    whole = f"{verb} {files[0]}{others}"
    if len(whole) > statements.WIDTH:
        whole = f"{verb} {files[0].rpartition('/')[2]}{others}"
    return statements.headline(whole)


def is_poor(memory: Draft) -> bool:
    """Whether any title that a later turn has of its own would be better."""
    if only_names_files(memory):
        return True
    return not memory.files_modified and not statements.stands_alone(memory.title)


def only_names_files(memory: Draft) -> bool:
    for verb, files in ((CHANGED, memory.files_modified), (_LOOKED_INTO, memory.files_read)):
        if files and memory.title == of_files(verb, files):
            return True
    return False


def _said(work: TurnWork) -> Statement | None:
    return statements.best(
        work.closing,
        about=work.request,
        changed=work.changed_something,
        taken=work.titles_taken,
        left=loose_ends.of(work.closing).every if work.changed_something else (),
    )


def _of_steps(work: TurnWork) -> Title | None:
    for verb, files in (
        (CHANGED, work.files_modified),
        (UNDID, work.undone),
        (_LOOKED_INTO, work.files_read),
    ):
        if files:
            return Title(of_files(verb, files))
    failed = [run.text for run in work.commands if run.failed and run.text.strip()]
    if failed:
        return Title(statements.headline(f"Ran {one_line(failed[-1])}"))
    return None


def _of_any_words(work: TurnWork) -> Title:
    for text in (*work.said, work.closing):
        gist = statements.gist(text)
        if gist:
            return Title(gist, is_prompt_free=text == work.closing)
    return Title("Worked on the project")


def _of_plan(work: TurnWork) -> Title | None:
    for step in reversed(work.steps):
        if step.action == tool_use.PLAN and not step.failed and _heading(step.text):
            return Title(_heading(step.text))
    # A person may send a plan with no word of their own.
    is_only_a_plan = work.prompt.startswith("# ") and work.messages[0].sender == USER
    heading = _heading(work.prompt if is_only_a_plan else work.request)
    if work.changed_something and heading:
        return Title(heading, is_prompt_free=False)
    return None


def _heading(plan: str) -> str:
    found = re.match(_PLAN_HEADING, plan)
    if not found:
        return ""
    heading = re.sub(_PLAN_LABEL, "", one_line(found[1][2:].replace("**", "")))
    return statements.headline(heading) if len(prose.words(heading)) > 1 else ""


def _of_commit(work: TurnWork) -> Title | None:
    """One commit of several tells only a part of the work."""
    subjects = _subjects(work)
    return Title(subjects[0]) if subjects and len(work.commit_subjects) == 1 else None


def _subjects(work: TurnWork) -> list[str]:
    found = []
    for subject in work.commit_subjects:
        is_telling = len(prose.words(subject)) > 1 and not re.match(_PLACEHOLDER_COMMIT, subject)
        if is_telling and subject not in work.titles_taken:
            found.append(one_line(subject, 2 * statements.WIDTH))
    return found
