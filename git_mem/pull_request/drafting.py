"""Putting a branch's description together."""

import re
from collections.abc import Collection, Iterator, Sequence

from git_mem.errors import InputError
from git_mem.handover import finding
from git_mem.handover.values import HandOver
from git_mem.model import Ref
from git_mem.pull_request import branch, checks, story
from git_mem.pull_request.discretion import Discretion
from git_mem.pull_request.values import Description
from git_mem.store.progress import Progress
from git_mem.text import some_of
from git_mem.view import View

# Whoever reads the description can see that these were done.
_CHORE = (
    r"(?i)(?:(?:commit|push)(?: (?:the|all|this|these|my))?(?: (?:changes?|work|branch|fix|it))?"
    r"(?: to \w+)?|(?:open|create|draft|submit|write|raise)(?: an?| the)?(?: draft)? "
    r"(?:pr|mr|(?:pull|merge) request)(?: description)?|,? and |, |\.)+"
)
_MOST_NAMED = 5


def draft(view: View, base: str | None = None, allowed: Collection[Ref] = ()) -> Description:
    """Of the work from `base`, or from the trunk, up to HEAD."""
    assert view.workspace
    repo = view.workspace.repo
    work = branch.at_head(view, base)
    for ref in set(allowed).difference(memory.ref for memory in work.memories):
        raise InputError(f"{ref} is no note or turn of this branch")
    hand_overs, records = finding.with_records(view)
    discretion = Discretion(view.workspace, work, records, allowed)
    told = story.of(
        list(filter(None, map(discretion.of_commit, work.commits))),
        list(filter(None, map(discretion.of_memory, work.memories))),
        list(filter(None, map(discretion.of_memory, work.replaced))),
        discretion.of_words,
        allowed,
    )
    left = list(_left(hand_overs, records, discretion))
    cautions = []
    if not work.commits:
        no_commit = f"{work.name or 'HEAD'} has no commit that has yet to land on {work.base}"
        if base is not None or not (left or told.why or told.decisions or told.rejected):
            raise InputError(no_commit)
        cautions.append(no_commit)
    for reason, names in discretion.kept.items():
        cautions.append(f"left out {some_of(names, _MOST_NAMED)}: {reason}")
    if not told.why:
        cautions.append("nothing says why; `git mem add -t feature` or --allow ID would supply it")
    if repo.status("--untracked-files=no") or any(each.uncommitted for each in hand_overs):
        cautions.append("this describes what is committed, and the worktree has further changes")
    return Description(
        branch=work.name,
        base=work.base,
        head=work.head,
        story=told,
        checks=checks.of(repo, work.head, records, discretion),
        left=tuple(filter(None, left)),
        more_left=left.count(""),
        was_cut_off=any(each.cut_off for each in hand_overs),
        cautions=tuple(cautions),
    )


def _left(
    hand_overs: Sequence[HandOver], records: Sequence[Progress], discretion: Discretion
) -> Iterator[str]:
    """Each item, or an empty string for one that may not be published."""
    seen = set()
    for hand_over in reversed(hand_overs):
        record = next(each for each in records if each.session == hand_over.session)
        is_open = discretion.may_draw_on(record) and not record.touched_another_repository
        is_open = is_open and bool(record.files)  # or else it was all talk
        items = [(todo.text, True) for todo in hand_over.open_todos]
        if not discretion.spoke_of_more(record):
            items += [(item, discretion.was_said_of_work(item, record)) for item in hand_over.left]
        for item, is_about_work in items:
            key = item.casefold().rstrip(".")
            if key not in seen and not re.fullmatch(_CHORE, item):
                seen.add(key)
                yield discretion.of_words(item) if is_open and is_about_work else ""
