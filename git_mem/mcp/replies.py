"""What a tool says. Memories are other people's and other agents' text, and are marked as such."""

from collections.abc import Iterable, Mapping, Sequence

from git_mem import frames, rendering
from git_mem.mcp import reply_size
from git_mem.model import Memory, Ref

_TAG = "git-mem-reference"
_FETCHING = "~N is the tokens to read one in full, with get_observations(ids)."
# For the frame and what follows it, which may name a few hundred ids.
_SPARE_BYTES = 3_000


def framed(body: str, *afterwords: str | None, if_cut: str = "This was cut short.") -> str:
    body = frames.inert(body, _TAG)
    shown = reply_size.cut(body, _room())
    reference = frames.frame(_TAG, f"{frames.PREAMBLE}\n\n{shown}")
    if shown != body:
        afterwords = (if_cut, *afterwords)
    return "\n".join([reference, *filter(None, afterwords)])


def index(rows: Iterable[str], *afterwords: str | None) -> str:
    return framed("\n".join(rows), _FETCHING, *afterwords)


def timeline(memories: Sequence[Memory], anchor: Memory, *afterwords: str | None) -> str:
    """If they do not all fit, those furthest from the anchor are left out."""
    rows = rendering.timeline(memories, anchor)
    centre = [memory.ref for memory in memories].index(anchor.ref)
    nearest_first = sorted(range(len(rows)), key=lambda position: abs(position - centre))
    kept = nearest_first[: how_many_fit([rows[position] for position in nearest_first])]
    more = "For more, take the first or the last as the anchor." if len(kept) < len(rows) else None
    return index(rows[min(kept) : max(kept) + 1], more, *afterwords)


def details(
    memories: Sequence[Memory], around: Mapping[Ref, Sequence[Ref]], *afterwords: str | None
) -> str:
    """As many in full as fit in one reply, each with the ids `around` it in its conversation."""
    blocks = []
    for memory in memories:
        rows = rendering.detail(memory) + rendering.conversation(memory, around[memory.ref])
        blocks.append("\n".join(rows))
    shown = how_many_fit(blocks)
    rest = ", ".join(memory.ref for memory in memories[shown:])
    return framed(
        "\n\n".join(blocks[:shown]),
        rest and f"There was no room for {rest}; ask for those in another call.",
        *afterwords,
        if_cut=f"{memories[0].ref} was cut short; `git mem show` prints all of it.",
    )


def how_many_fit(parts: Sequence[str]) -> int:
    """From the start, and at least the first."""
    room = _room()
    for position, part in enumerate(parts):
        room -= reply_size.of(frames.inert(f"{part}\n", _TAG))
        if room < 0:
            return max(position, 1)
    return len(parts)


def note(*remarks: str | None) -> str | None:
    return "\n".join(f"Note: {remark}." for remark in remarks if remark) or None


def _room() -> int:
    return reply_size.most() - _SPARE_BYTES
