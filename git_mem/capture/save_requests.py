"""Keeping a memory of each thing that the user keeps asking for, in step with their turns."""

import re
from collections.abc import Collection
from itertools import combinations

from git_mem.capture import wishes
from git_mem.capture.wishes import Wish
from git_mem.english import cues
from git_mem.english.asks import NOT
from git_mem.frozen import replace
from git_mem.lesson import ALWAYS, ASKED, QUOTED, Citation, Lesson
from git_mem.model import REQUEST, Draft, Memory, Place, Project
from git_mem.store import erasure, lessons, requests, tombstones, writing
from git_mem.store.database import Store
from git_mem.store.validation import digest, validate
from git_mem.text import count

SOURCE = "count"
_MOST_WORDINGS = 3


def recount(store: Store) -> None:
    """In each project whose turns have changed since the last count."""
    if not requests.are_uncounted(store):
        return
    with store.transaction():
        for project in requests.take_uncounted(store):
            _recount(store, project)


def _recount(store: Store, project: Project) -> None:
    stored = [each for each in lessons.of_project(store, project) if each.kind == REQUEST]
    cited = {c.uid for each in stored if each.lesson for c in each.lesson.citations}
    shown = [each for each in stored if not (each.archived_at or each.superseded_by)]
    # What the user has accepted or put away, and a teammate's, keep any other from being made.
    left = {each.ref: each for each in shown if requests.is_only_counted(each)}
    settled = [each for each in stored if each.ref not in left]
    for wish in wishes.among(requests.own_turns(store, project, cited)):
        keys = _keys(wish)
        draft = _draft(wish)
        same = [each for each in (*settled, *left.values()) if each.key in keys]
        if same:
            _update(store, same[0], draft, is_ours=left.pop(same[0].ref, None) is not None)
        elif not tombstones.cover_any_key(store, project, keys):
            writing.add(store, draft, Place(project_id=project.id, project=project.name))
    if left:
        erasure.discard(store, list(left))


def _update(store: Store, request: Memory, draft: Draft, *, is_ours: bool) -> None:
    if request.received_from or not (request.lesson and draft.lesson):
        return
    if request.lesson.citations != draft.lesson.citations:
        lessons.save(store, request.ref, replace(request.lesson, citations=draft.lesson.citations))
    valid = validate(draft)
    if is_ours and (request.title, request.body) != (valid.title, valid.body):
        writing.rewrite(store, request.ref, draft)
        writing.mark(store, [request.ref], key=draft.key)


def _draft(wish: Wish) -> Draft:
    usual, *others = (ask.said for ask in wish.wordings())
    # One that says when it holds tells the most.
    others.sort(key=lambda said: not re.search(rf"(?i)\b{cues.TIMING}", said))
    latest = wish.askings[-1].memory
    citations = (Citation(each.memory.uid, each.session) for each in wish.askings)
    return Draft(
        kind=REQUEST,
        title=ASKED + re.sub(r"(?i)^give (?:me|us) ", "", usual),
        narrative=f"The user asked for this in {count(wish.conversations, 'conversation')}.",
        facts=tuple(QUOTED + said for said in [usual, *others][:_MOST_WORDINGS]),
        lesson=Lesson(when=ALWAYS).citing(citations),
        key=_key(wish.core.terms),
        created_at=latest.created_at,
        source=SOURCE,
        author=latest.author,
    )


def _keys(wish: Wish) -> set[str]:
    """Each that it may have had when it had been put in fewer ways."""
    terms = wish.core.terms
    keys = {_key(each.ask.terms) for each in wish.askings}
    for size in range(2, len(terms)):
        parts = combinations(terms, size)
        keys.update(_key(part) for part in parts if (NOT in part) == (NOT in terms))
    return keys


def _key(terms: Collection[str]) -> str:
    return "request:" + digest(" ".join(sorted(terms)))
