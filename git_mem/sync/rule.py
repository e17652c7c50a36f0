"""Whether a memory may go to a remote. Pure, and the only place that decides it."""

from git_mem.frozen import Frozen
from git_mem.model import CLAUDE_MEMORY, FOREIGN, SUMMARY, TURN, Memory


class Reason(Frozen):
    """Why a memory stays."""

    name: str
    text: str


LOCAL = Reason("local", "it is local")
UNLANDED = Reason("unlanded", "its branch has not landed")
DROPPED = Reason("dropped", "its commit was dropped")
UNPUSHED = Reason("unpushed", "its work is not on the remote's trunk yet")
BRANCH_UNPUSHED = Reason("branch-unpushed", "its work is not on a branch of the remote")
# The user may overrule each of the rest, by id.
FIRM = (LOCAL, UNLANDED, DROPPED, UNPUSHED, BRANCH_UNPUSHED)

COMMIT_UNPUSHED = Reason("commit-unpushed", "the remote lacks a commit that it made")
RECEIVED = Reason("received", "it came from another remote")
WITHHELD = Reason("withheld", "its writer has taken it off the remote")
UNACCEPTED = Reason("unaccepted", "you have not accepted it in `git mem review`")
A_MEMORY_FILE = Reason("memory-file", "it is from Claude Code's own memory")
A_SUMMARY = Reason("summary", "it sums up a conversation")
PRIVATE = Reason("private", "its conversation had private text")
MAYBE_PRIVATE = Reason(
    "maybe-private", "an earlier version did not record whether its conversation had private text"
)
ELSEWHERE = Reason("another-repository", "it touched another repository")
FILTERED = Reason("filtered", "its conversation opened a file that git encrypts or filters")
MAYBE_FILTERED = Reason("maybe-filtered", "it has a word that only an encrypted file has")
TALK = Reason("talk", "it changed no file")
NO_COMMIT = Reason("no-commit", "it made no commit")
NO_RECORD = Reason("no-record", "nothing tells which of its words are about committed work")

WAITING = (UNPUSHED, BRANCH_UNPUSHED, COMMIT_UNPUSHED)  # a push may end these


class Circumstances(Frozen, kw_only=True):
    """What is known of a memory and one remote, beyond the memory itself."""

    # The remote holds its commit or its merge, if it has one: on the trunk, once it has landed.
    is_pushed: bool = True
    is_branch_shared: bool = False  # the user has asked to share the branch that it waits for
    has_been_there: bool = False  # the remote has had it, and all the edits that it received
    is_there: bool = False
    is_withheld: bool = False
    is_forwarded: bool = False  # the user has asked to send what came from other remotes
    is_allowed: bool = False  # the user has named it
    # For a turn:
    commits: tuple[Memory, ...] = ()  # of those that it made, if the remote has them all
    opened_a_filtered_file: bool = False
    has_a_filtered_word: bool = False


def why_it_stays(memory: Memory, known: Circumstances) -> Reason | None:
    """None if it may go."""
    if memory.local:
        return LOCAL
    if not known.is_there and memory.dropped is not None:
        return DROPPED
    if is_unlanded(memory) and not known.is_branch_shared:
        return UNLANDED
    reason = None if known.is_allowed else _by_origin(memory, known)
    if reason is None and not known.is_pushed:
        return BRANCH_UNPUSHED if is_unlanded(memory) else UNPUSHED
    return reason


def is_unlanded(memory: Memory) -> bool:
    return bool(memory.line_id) and not memory.adoption


def _by_origin(memory: Memory, known: Circumstances) -> Reason | None:
    has_others_words = any(edit.received_from for edit in memory.corrections.values())
    is_received = memory.received_from or has_others_words
    if is_received and not (known.has_been_there or known.is_forwarded):
        return RECEIVED
    if memory.received_from:
        return WITHHELD if known.is_withheld and not known.is_there else None
    if memory.awaits_acceptance:
        return UNACCEPTED
    if memory.source == CLAUDE_MEMORY:
        return A_MEMORY_FILE
    if memory.type == SUMMARY:
        return A_SUMMARY
    if memory.kind in (TURN, FOREIGN):
        return _of_a_turn(memory, known)
    return None


def _of_a_turn(memory: Memory, known: Circumstances) -> Reason | None:
    if not memory.turns:
        return NO_RECORD
    if any(turn.had_private_text for turn in memory.turns):
        return PRIVATE
    if any(turn.touched_another_repository for turn in memory.turns):
        return ELSEWHERE
    if not memory.made_commits:
        return NO_COMMIT if memory.files_modified else TALK
    if known.opened_a_filtered_file:
        return FILTERED
    if any(turn.commits and not turn.is_ordered for turn in memory.turns):
        return NO_RECORD
    if not known.commits:
        return COMMIT_UNPUSHED
    if known.is_there:
        return None  # a mere doubt is no reason to take back what has gone
    if known.has_a_filtered_word:
        return MAYBE_FILTERED
    return MAYBE_PRIVATE if memory.may_have_had_private_text else None
