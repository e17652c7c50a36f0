"""What a tool says. Memories are other people's and other agents' text, and are marked as such."""

from collections.abc import Iterable, Sequence

from git_mem import frames, rendering
from git_mem.model import Memory
from git_mem.text import shorten

# Claude Code refuses a reply of more than 25,000 tokens.
MOST_CHARACTERS = 60_000

_TAG = "git-mem-reference"
_FETCHING = "~N is the tokens to read one in full, with get_observations(ids)."


def framed(body: str, *afterwords: str | None) -> str:
    reference = frames.frame(_TAG, f"{frames.PREAMBLE}\n\n{shorten(body, MOST_CHARACTERS)}")
    return "\n".join([reference, *filter(None, afterwords)])


def index(rows: Iterable[str], *afterwords: str | None) -> str:
    return framed("\n".join(rows), _FETCHING, *afterwords)


def details(memories: Sequence[Memory], *afterwords: str | None) -> str:
    """As many in full as fit in one reply."""
    blocks: list[str] = []
    room = MOST_CHARACTERS
    overflow = None
    for position, memory in enumerate(memories):
        block = "\n".join(rendering.detail(memory))
        if blocks and len(block) > room:
            rest = ", ".join(later.ref for later in memories[position:])
            overflow = f"There was no room for {rest}; ask for those in another call."
            break
        blocks.append(block)
        room -= len(block) + 2
    cut = len(blocks[0]) > MOST_CHARACTERS
    whole = f"{memories[0].ref} was cut short; `git mem show` prints all of it." if cut else None
    return framed("\n\n".join(blocks), whole, overflow, *afterwords)


def note(remark: str | None) -> str | None:
    return f"Note: {remark}." if remark else None
