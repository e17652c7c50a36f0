"""What only the transcript tells of a turn that hooks recorded.

No hook fires when the user refuses a tool, nor in every version when they type during a turn.
"""

import os
from collections.abc import Iterable, Sequence

from git_mem.capture.events import Event
from git_mem.capture.in_hook import intake, kept_out, spool, tool_use
from git_mem.capture.in_hook.payloads import Json, holds_private_text, sanitise, string
from git_mem.capture.transcripts import end_of, lineage
from git_mem.frozen import Frozen, replace

_MOST_BYTES = 8_000_000
_MOST_TITLE = 200


class Completed(Frozen):
    events: Sequence[Event]
    topic: str = ""


def complete(events: Sequence[Event], home: str) -> Completed:
    """A turn's events with the user's remarks among them, and the conversation's title."""
    first = events[0]
    paths = [event.transcript for event in events if event.transcript and not event.agent]
    if not paths or first.client != "claude" or not os.path.isfile(paths[-1]):
        return Completed(events)
    try:
        transcript = end_of(paths[-1], _MOST_BYTES)
    except OSError:
        return Completed(events)
    conversations, messages = kept_out.read([home])
    if conversations and lineage.kept_out([lineage.Lineage(transcript)], conversations, messages):
        return Completed(events)  # its title and its remarks may be of the turns that were kept out
    told = list(transcript.events())
    topic = ""
    for payload in told:
        topic = title_in(payload) or topic
    heard = {event.text for event in events if event.is_users}
    remarks = []
    for text, private in _remarks(told, first):
        if text not in heard or private:
            remarks.append(replace(first, kind=spool.REMARK, text=text, private=private))
    return Completed([first, *remarks, *events[1:]], topic)


def title_in(payload: Json) -> str:
    return sanitise(string(payload, "conversation_title"), _MOST_TITLE)


def _remarks(told: Iterable[Json], prompt: Event) -> list[tuple[str, bool]]:
    """Those of the latest turn with this prompt, each with whether it had a private passage."""
    found: list[tuple[str, bool]] = []
    is_inside = False
    for payload in told:
        kind = intake.kind_of(payload)
        if kind == spool.PROMPT:
            fields = intake.common_fields(prompt.client, kind, payload)
            name = "turn" if prompt.turn and fields["turn"] else "text"
            is_inside = prompt.kind == kind and fields[name] == getattr(prompt, name)
            if is_inside and name == "text":
                found = []
        elif is_inside and kind == spool.REMARK:
            text = str(intake.common_fields(prompt.client, kind, payload)["text"])
            found.append((text, holds_private_text(payload)))
        elif is_inside and kind == spool.STEP and "error" in payload:
            step = intake.step_of(payload)
            if step.action == tool_use.REPLY:
                found.append((step.text, holds_private_text(payload)))
    return found
