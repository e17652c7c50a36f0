"""Whether a turn only goes on with an earlier memory's work. Pure."""

import re
from collections.abc import Sequence

from git_mem.capture import facts, titles, undoing
from git_mem.capture.events import TurnWork
from git_mem.capture.in_hook import shell
from git_mem.english import prose, vocabulary
from git_mem.model import Memory
from git_mem.turn import PASTED, LineEdit

_MOST_CHARACTERS = 8000  # beyond this a memory is too long to read, and matches any search
_MOST_RECEIPT_CHARACTERS = 300
_MOST_GO_AHEAD_WORDS = 3
_GOES_ON = r"(?i)(?:\w+[,.] )?(?:also|and|but|still|actually|wait|sorry|oops|no|nope|hm+)\b"
_UNDID = r"(?i)\b(?:reverted|undid|undone|rolled back)\b"
_TIDYING = (
    r"(?i)\b(?:review|pr) (?:feedback|comments?|findings|clean-?up)|\bafter review\b"
    r"|\b(?:lint(?:er|ing)?|ci) (?:errors?|findings|issues|warnings|failures?)|\bfix (?:lint|typo)"
)
_SUPPORTING_FILE = r"(?i)test|spec|changelog|\.(?:md|rst)$"
_MOVES = r"\bgit +(?:pull|switch|checkout)\b"
_PUBLISHES = r"\bgit +(?:push|rebase)\b|\b(?:gh +pr|glab +mr) +(?:create|edit|merge|ready)\b"


def memory_to_join(work: TurnWork, earlier: Sequence[Memory], *, by_words: bool) -> Memory | None:
    """`earlier` are the conversation's memories that may still grow, the latest first.

    Without `by_words`, only a turn that commits or publishes joins one.
    """
    if not earlier:
        return None
    if _only_commits(work):
        return _uncommitted_work(work, earlier)
    latest = earlier[0]
    room = _MOST_CHARACTERS if titles.of(work) else 2 * _MOST_CHARACTERS
    if len(latest.body) + len(work.closing) > room:
        return None
    if _is_an_errand(work):
        return latest
    if by_words and _goes_on_with(work, latest):
        return latest
    return None


def undone_by(work: TurnWork, earlier: Memory) -> set[str]:
    """The files of an earlier memory that this turn put back as they were before it."""
    if _was_committed(earlier, work):
        return set()
    paths = earlier.files_modified
    reversed_edits = []
    for edit in facts.small_edits(work):
        opposite = LineEdit(edit.path, edit.after, edit.before)
        if edit.path in paths and any(opposite in turn.edits for turn in earlier.turns):
            reversed_edits.append(edit.path)
    # Of a larger edit nothing is kept to compare with, so the agent's word is taken.
    says_so = re.search(_UNDID, prose.first_sentence(work.closing))
    git_tells = work.last.uncommitted is not None
    if says_so and (git_tells or set(paths) == set(work.files_modified)):
        reversed_edits += paths
    if not (git_tells or says_so or reversed_edits):
        return set()  # a transcript does not show whether the user had committed them
    return undoing.put_back(work, paths, by_edits=reversed_edits)


def _only_commits(work: TurnWork) -> bool:
    if work.edits or not any(shell.commits(run.text) and not run.failed for run in work.commands):
        return False
    others = [run.text for run in work.commands if not shell.commits(run.text)]
    return work.changed_something and not any(map(shell.writes, others))


def _is_an_errand(work: TurnWork) -> bool:
    """Whether it only published work, or moved between branches and had little to say."""
    if work.changed_something:
        return False
    commands = "\n".join(run.text for run in work.commands)
    is_a_move = re.search(_MOVES, commands) and len(work.closing) < _MOST_RECEIPT_CHARACTERS
    return bool(is_a_move or re.search(_PUBLISHES, commands))


def _uncommitted_work(work: TurnWork, earlier: Sequence[Memory]) -> Memory | None:
    for memory in earlier:
        is_in_it = not work.touched or set(memory.files_modified).intersection(work.touched)
        if memory.files_modified and is_in_it and not _was_committed(memory, work):
            return memory
    return earlier[0] if titles.of(work) is None else None


def _goes_on_with(work: TurnWork, latest: Memory) -> bool:
    shares_files = not set(latest.files_modified).isdisjoint(work.files_modified)
    is_elsewhere = bool(latest.files_modified and work.files_modified) and not shares_files
    if not latest.narrative and not is_elsewhere:
        return True  # the user broke in, to correct or to add
    if undone_by(work, latest):
        return True
    title = titles.of(work)
    if not work.changed_something:
        return title is None or (_is_brief(work) and _names_nothing_new(work, latest))
    if any(turn.undone for turn in latest.turns) and not latest.files_modified:
        return False  # a new attempt must not hide the one that was given up
    if _was_committed(latest, work):
        return shares_files and (title is None or bool(re.search(_TIDYING, title.text)))
    if is_elsewhere:
        only_supports = all(re.search(_SUPPORTING_FILE, path) for path in work.files_modified)
        return (title is None or only_supports) and _names_nothing_new(work, latest)
    if _names_nothing_new(work, latest):
        return True
    if not shares_files:
        return False
    if title is None or _has_a_paste(work):
        return True
    # More work on the same uncommitted files is the same work, unless it was asked for by name.
    is_named = _new_words(work, latest).intersection(prose.words(title.text))
    return not is_named or bool(re.match(_GOES_ON, work.request))


def _has_a_paste(work: TurnWork) -> bool:
    return any(part.speaker == PASTED for part in work.heard)


def _new_words(work: TurnWork, latest: Memory) -> set[str]:
    """The request's subjects that had not come up."""
    new = set(prose.words(work.prompt)) - vocabulary.GO_AHEAD
    return new.difference(prose.words(f"{latest.title} {latest.subtitle}"))


def _names_nothing_new(work: TurnWork, latest: Memory) -> bool:
    """As in a go-ahead, in any language: a few words, none of which the answer takes up."""
    new = _new_words(work, latest)
    if not new:
        return True
    taken_up = new.intersection(prose.words(work.closing))
    is_order = bool(titles.of_request(work.request))
    return _is_brief(work) and not (taken_up or is_order)


def _was_committed(memory: Memory, work: TurnWork) -> bool:
    """By the agent, or going by HEAD, by the user before this turn."""
    has_moved = memory.commit and work.base and memory.commit != work.base
    return bool(memory.made_commits or (memory.files_modified and has_moved))


def _is_brief(work: TurnWork) -> bool:
    return len(prose.words(work.prompt)) <= _MOST_GO_AHEAD_WORDS
