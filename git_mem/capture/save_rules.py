"""Filing the rules that a user states: for the whole project, once each, and the last word wins."""

from collections.abc import Sequence

from git_mem import dates
from git_mem.capture import rules, stamps
from git_mem.capture.events import Event, TurnWork, by_line
from git_mem.english import stances
from git_mem.english.stances import Stance
from git_mem.frozen import replace
from git_mem.lesson import ALWAYS, Citation, Lesson
from git_mem.model import RULE, Draft, Memory, Ref
from git_mem.store import lessons, reading, successions, writing
from git_mem.store.validation import digest
from git_mem.text import new_uid
from git_mem.workspace import Workspace

_MARKERS = stances.terms("remember keep mind forget note going forward future henceforth")


def save(workspace: Workspace, work: TurnWork, rule: Draft, refs: Sequence[Ref]) -> list[Ref]:
    """Call it in a transaction. `refs` are the memories of its turn. Returns the rule, if new."""
    store = workspace.store
    rule = replace(stamps.stamped(workspace, work, rule, rule.key), uid=new_uid())
    every = _rules(workspace)
    standing = list(filter(_stands, every))
    stance = stances.of(rule.title)
    same = [each for each in standing if stances.are_one(stance, stances.of(each.title))]
    turn = [memory.uid for memory in reading.get(store, refs[:1]) if memory.kind != RULE]
    # A turn that only states a rule has no other memory.
    citation = Citation([*turn, *(each.uid for each in same), rule.uid][0], work.last.session)
    lesson = Lesson(when=ALWAYS)
    for each in same:
        lesson = each.lesson or lesson
        if each.pinned or each.history or not _adds_to(rule, each):
            lessons.save(store, each.ref, lesson.citing([citation]))
            return []
    if any(each.key == rule.key for each in every):  # it was retired, and is stated afresh
        rule = replace(rule, key="rule:" + digest(f"{rule.key} {rule.session} {rule.created_at}"))
    rule = replace(rule, lesson=lesson.citing([citation]))
    ref = writing.add_if_new(store, rule, workspace.place(work.last.branch))
    if ref is None:
        return []
    # Transcripts may be imported in any order.
    for other in standing:
        if other.created_at > rule.created_at:
            if other in same or stances.reverses(stances.of(other.title), stance):
                successions.add(store, [ref], other.id)
        elif not other.pinned and (
            other in same or stances.reverses(stance, stances.of(other.title))
        ):
            successions.add(store, [other.ref], ref.id)
    return [ref]


def withdraw(workspace: Workspace, work: TurnWork, previous: Sequence[Event]) -> None:
    """Archive a rule that the user takes back, if only one can be meant."""
    name = rules.withdrawn_in(work)
    if name is None:
        return
    now = dates.from_epoch(work.last.at)
    # A flush may have filed what this same turn put in its place.
    its_own = {rule.narrative for rule in rules.stated_in(work)}
    named = set(stances.terms(name))
    just_stated = None if named else _all_that_was_said(previous)
    with workspace.store.transaction():
        meant = []
        for rule in filter(_stands, _rules(workspace)):
            is_earlier = rule.created_at <= now and rule.narrative not in its_own
            if is_earlier and _is_meant(stances.of(rule.title), named, just_stated):
                meant.append(rule)
        if len(meant) == 1 and not meant[0].pinned:
            writing.mark(workspace.store, [meant[0].ref], archived_at=now)


def _all_that_was_said(turn: Sequence[Event]) -> Stance | None:
    """The last rule of a turn that was about nothing but rules."""
    for work in by_line(turn) if turn else ():
        stated = rules.stated_in(work)
        if rules.are_all_of(work, stated) and "?" not in work.closing:
            return stances.of(stated[-1].title)
    return None


def _is_meant(rule: Stance, named: set[str], just_stated: Stance | None) -> bool:
    if named:
        # "Use pnpm, not yarn" is not the yarn rule, but "Never use yarn" is.
        return named.issubset(rule.wanted or rule.rejected)
    return just_stated is not None and stances.are_one(rule, just_stated)


def _rules(workspace: Workspace) -> list[Memory]:
    return [m for m in lessons.of_project(workspace.store, workspace.project) if m.kind == RULE]


def _stands(rule: Memory) -> bool:
    return not (rule.archived_at or rule.superseded_by)


def _adds_to(rule: Draft, earlier: Memory) -> bool:
    """As a reason does. Its title says the same."""
    said = stances.terms(rule.narrative)
    return not {*stances.terms(earlier.narrative), *_MARKERS}.issuperset(said)
