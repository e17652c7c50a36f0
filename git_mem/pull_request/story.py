"""Why a branch exists, what it changes, and what was decided and rejected on the way. Pure.

Commits and notes were written for other people, and are quoted. An agent's closing words were
written for its user, and only fill what those leave open.
"""

import re
from collections.abc import Callable, Collection, Iterator, Sequence

from git_mem.capture import statements
from git_mem.english import choices, prose
from git_mem.explain.report import TEMPORARY_COMMIT, gist_of
from git_mem.model import FOREIGN, TURN, Draft, Memory, Ref
from git_mem.pull_request.discretion import is_made
from git_mem.pull_request.values import Point, Story
from git_mem.text import one_line, shorten

_TRAILERS = r"(?:\A|\n\n)(?:[A-Z]\w*(?:-\w+)+: .*\n*)+\Z"
_SIGNATURE = r"(?m)^\W*Generated with \[.*$"
_REVERT = r'Revert "(.+)"'
_REVERTS = r"This reverts commit \w+\.?"
_DOCS_AND_TESTS = r"(?:^|/)(?:docs?|tests?)/|\.(?:md|rst)$|(?:^|/)test_|[._](?:test|spec)\.\w+$"
_PURPOSES = ("feature", "bugfix", "refactor", "change")  # a note of these types tells of the work
_WHY_WIDTH = 2000
_NOTE_WIDTH = 1000
_MOST_FOUND = 5  # of the decisions, and of the rejections, that no note records

Publish = Callable[[str], str]


def of(
    commits: Sequence[Draft],
    memories: Sequence[Memory],
    replaced: Sequence[Memory],
    publish: Publish,
    named: Collection[Ref],
) -> Story:
    """All of these may be published. An agent's sentences must still pass through `publish`.

    The user has `named` some turns, which then tell why.
    """
    turns = [each for each in memories if each.kind in (TURN, FOREIGN)]
    turns = [each for each in turns if each.ref in named or not each.staleness]
    notes = [each for each in memories if each.kind not in (TURN, FOREIGN)]
    commits, reverted = _without_reverts(commits)
    commits = [each for each in commits if not TEMPORARY_COMMIT.match(each.title)] or commits
    reasons = [_body(commit) or _account(commit, turns, publish) for commit in commits]
    lead = _leading(commits, reasons)
    why = [_whole(note) for note in notes if note.type in _PURPOSES]
    why += [_within(text, _WHY_WIDTH) for text in reasons[lead : lead + 1] if text]
    accounts = [_told_by(turn, "", publish) for turn in turns if turn.ref in named]
    why += [text for text in accounts if text and text not in why]
    changes = []
    for place, commit in enumerate(commits):
        detail = "" if place == lead else _opening(reasons[place])
        changes.append(Point(commit.title, detail, commit=commit.commit))

    decided = [_of_note(note) for note in notes if note.type == "decision"]
    told = [*why, *(f"{point.text} {point.detail}" for point in (*changes, *decided))]
    found = list(_choices(commits, turns, told, publish))
    given_up = [*reverted, *_given_up(replaced, notes)]
    return Story(
        why=tuple(why),
        changes=tuple(changes),
        decisions=(*_sorted_out(decided, False), *_sorted_out(found, False)[:_MOST_FOUND]),
        rejected=(*_sorted_out(decided, True), *given_up, *_sorted_out(found, True)[:_MOST_FOUND]),
        notes=tuple(_of_note(note) for note in notes if note.type not in (*_PURPOSES, "decision")),
    )


def _body(commit: Draft) -> str:
    return re.sub(_SIGNATURE, "", re.sub(_TRAILERS, "", commit.narrative.strip())).strip()


def _account(commit: Draft, turns: Sequence[Memory], publish: Publish) -> str:
    """For a commit that has only a subject, what the agent said of it."""
    for turn in turns:
        if turn.made_commits and is_made(commit, turn.made_commits[0]):
            return _told_by(turn, commit.title, publish)
    return ""


def _told_by(turn: Memory, subject: str, publish: Publish) -> str:
    sentences = statements.beyond(subject, turn.narrative)
    whole = [text for text in sentences if not text.startswith("…")]
    return " ".join(filter(None, map(publish, whole)))


def _leading(commits: Sequence[Draft], reasons: Sequence[str]) -> int:
    """The first commit that explains itself at any length. Those before it only make way.

    Docs and tests that follow the code are not why the branch exists.
    """
    if commits and not _only_supports(commits[0]):
        reasons = ["" if _only_supports(c) else r for c, r in zip(commits, reasons, strict=True)]
    longest = min(max(map(len, reasons), default=0), _WHY_WIDTH // 2)
    return next((place for place, text in enumerate(reasons) if len(text) * 2 >= longest), 0)


def _only_supports(commit: Draft) -> bool:
    return all(re.search(_DOCS_AND_TESTS, path) for path in commit.files_modified)


def _without_reverts(commits: Sequence[Draft]) -> tuple[list[Draft], list[Point]]:
    """A commit that the branch itself takes back is no change, but a way that was tried."""
    kept: list[Draft] = []
    tried = []
    for commit in commits:
        revert = re.fullmatch(_REVERT, commit.title)
        undone = [each for each in kept if revert and each.title == revert[1]]
        if undone:
            kept.remove(undone[-1])
            reason = gist_of(re.sub(_REVERTS, "", _body(commit)))
            tried.append(
                Point(f"Tried and reverted: {undone[-1].title}", reason, None, commit.commit)
            )
        elif again := re.fullmatch(r'Reapply "(.+)"|Revert "Revert "(.+)""', commit.title):
            tried = [each for each in tried if not each.text.endswith(again[1] or again[2])]
            kept.append(commit)
        else:
            kept.append(commit)
    return kept, tried


def _given_up(replaced: Sequence[Memory], notes: Sequence[Memory]) -> Iterator[Point]:
    later = {note.id: note for note in notes if note.type == "decision"}
    for earlier in replaced:
        successor = later.get(earlier.superseded_by or 0)
        is_a_note = earlier.kind not in (TURN, FOREIGN)
        if (
            successor
            and is_a_note
            and earlier.type == "decision"
            and earlier.title != successor.title
        ):
            yield Point(earlier.title, f"Replaced by: {successor.title}", earlier.ref)


def _choices(
    commits: Sequence[Draft], turns: Sequence[Memory], told: Sequence[str], publish: Publish
) -> Iterator[Point]:
    """Those that the messages tell of in passing, and that the description does not have yet."""
    found = [Point(text, commit=c.commit) for c in commits for text in choices.of(_body(c))]
    for turn in turns:
        said = filter(None, map(publish, choices.of(turn.narrative)))
        found += [Point(text, ref=turn.ref) for text in said]
    known = [set(prose.words(row)) for text in told for row in re.split(r"\n\s*\n", text)]
    for point in found:
        words = set(statements.subject_words(point.text))
        if not any(len(words & other) >= len(words) * 0.7 for other in known):
            known.append(words)
            yield point


def _sorted_out(points: Sequence[Point], rejected: bool) -> list[Point]:
    return [point for point in points if _is_a_rejection(point.text) == rejected]


def _is_a_rejection(choice: str) -> bool:
    """Once a text is known to tell of a choice, "Rejected" in it is no server's doing."""
    return choice.lower().startswith("rejected") or choices.tells_of_a_rejection(choice)


def _of_note(note: Memory) -> Point:
    detail = _within(note.body, _NOTE_WIDTH)
    if note.stale_reason:
        detail = f"{detail}\n\n(It may no longer hold: {note.stale_reason}.)".strip()
    return Point(note.title, detail, note.ref)


def _whole(note: Memory) -> str:
    point = _of_note(note)
    title = point.text if point.text.endswith((".", "!", "?", "。")) else f"{point.text}."
    return f"{title} {point.detail}".strip()


def _opening(body: str) -> str:
    """Nothing if it is a list, and never the words that only lead into one."""
    paragraph = re.split(r"(?m)^ *(?:[-*•]|\d+\.) ", body, maxsplit=1)[0]
    sentences = prose.split(gist_of(paragraph))
    return " ".join(sentences[:-1] if sentences[-1].endswith(":") else sentences)


def _within(text: str, width: int) -> str:
    """As many whole paragraphs as fit."""
    if len(text) <= width:
        return text
    paragraphs = re.split(r"\n\s*\n", text[:width])[:-1]
    while paragraphs and paragraphs[-1].endswith(":"):
        paragraphs.pop()
    return "\n\n".join(paragraphs) or shorten(one_line(text), width)
