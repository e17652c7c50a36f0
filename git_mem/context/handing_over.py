"""The part of an agent's start-up context that tells of unfinished work."""

from collections.abc import Collection

from git_mem.frozen import Frozen
from git_mem.handover import finding
from git_mem.view import View

TYPE_CHECKING = False
if TYPE_CHECKING:
    from git_mem.handover.values import HandOver


class Reader(Frozen, kw_only=True):
    """Who is starting. By default, a new conversation."""

    session: str = ""
    is_subagent: bool = False  # it has been given its task
    was_compacted: bool = False


ANYONE = Reader()


class Handing(Frozen):
    text: str = ""
    hand_overs: "tuple[HandOver, ...]" = ()  # those that it tells

    @property
    def keys(self) -> list[str]:
        return [hand_over.key for hand_over in self.hand_overs]


def to(
    view: View, reader: Reader, room: int, *, prompt: str = "", told: Collection[str] = ()
) -> Handing:
    """In at most `room` bytes. `prompt` is the user's, if it asks to go on with earlier work."""
    if reader.is_subagent:
        return Handing()
    own = finding.own(view, reader.session) if reader.was_compacted else None
    # An agent that has lost its context would take any other task for its own.
    found = [] if reader.was_compacted else finding.here(view, reader.session, prompt=prompt)
    found = [hand_over for hand_over in found if hand_over.key not in told]
    if not (own or found):
        return Handing()
    from git_mem.handover import render

    if own:
        return Handing(render.of_own(own, room), (own,))
    text, fitted = render.of_others(found, room)
    return Handing(text, tuple(fitted))
