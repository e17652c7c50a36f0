"""What has become of the pins since an agent was told them. Pure."""

from collections.abc import Collection, Sequence

from git_mem import frames
from git_mem.context import pins
from git_mem.model import RULE, Memory
from git_mem.recall.notices import Notice
from git_mem.text import some_of

_MOST_NAMED = 20


def added(new: Sequence[Memory], told: Collection[str]) -> list[Notice]:
    """In the same frames as at a start, so that only the user's own are given as rules."""
    fitted = pins.fit(new)
    others = frames.frame("git-mem-context", f"{frames.PREAMBLE}\n\n{fitted.others.text}")
    notices = []
    for part, text in ((fitted.rules, fitted.rules.text), (fitted.others, others)):
        if part.shown:
            reasons = {str(memory.ref): "it is pinned" for memory in part.shown}
            keys = [*map(pins.key, part.shown), *part.whole]
            earlier = [each for each in _rule_keys(told) if each.split()[0] in reasons]
            notices.append(Notice(text, "new pin", reasons, keys=keys, ends=earlier))
    return notices


def withdrawn(every: Sequence[Memory], told: Collection[str]) -> list[Notice]:
    """An agent would go on following a rule that the user has taken back. Only its id is told."""
    standing = {memory.ref for memory in every if memory.pinned_here}
    ended = [each for each in _rule_keys(told) if each.split()[0] not in standing]
    if not ended:
        return []
    named = some_of([each.split()[0] for each in ended], _MOST_NAMED)
    text = frames.frame(pins.TAG, f"These are no longer the user's standing rules: {named}.")
    return [Notice(text, "withdrawn pin", {}, keys=(), ends=ended)]


def _rule_keys(told: Collection[str]) -> list[str]:
    return sorted(each for each in map(str, told) if each.split()[1:2] == [RULE])
