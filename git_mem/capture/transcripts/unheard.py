"""What only the transcript tells of a turn that hooks recorded.

No hook fires when the user refuses a tool, nor in every version when they type during a turn.
Claude Code's hooks may not say who sent a prompt, and Codex's give no command's exit status,
nor any sign of a turn that was cut off.
"""

import os
from collections.abc import Iterable, Sequence

from git_mem.capture.events import Event, turn_key
from git_mem.capture.in_hook import intake, kept_out, outcomes, shell, spool, step_places, tool_use
from git_mem.capture.in_hook.payloads import Json, holds_private_text, sanitise, string
from git_mem.capture.transcripts import codex, end_of, lineage
from git_mem.frozen import Frozen, replace
from git_mem.turn import PROGRAM, USER

_MOST_BYTES = 8_000_000
_ENDING_BYTES = 100_000
_MOST_TITLE = 200
_OF_A_MOMENT = ("client", "session", "at", "root", "branch", "commit", "line", "turn")


class Completed(Frozen):
    events: Sequence[Event]
    topic: str = ""
    rewound: Sequence[str] = ()  # the keys of the turns that the user has taken back


def complete(events: Sequence[Event], home: str, skipped: Sequence[str]) -> Completed:
    """A turn's events with the user's remarks among them, and the conversation's title.

    `skipped` are the tools whose use is not captured.
    """
    first = events[0]
    paths = [event.transcript for event in events if event.transcript and not event.agent]
    if not paths or first.client not in ("claude", "codex") or not os.path.isfile(paths[-1]):
        return Completed(events)
    try:
        transcript = end_of(paths[-1], _MOST_BYTES)
    except OSError:
        return Completed(events)
    conversations, messages = kept_out.read([home])
    if conversations and lineage.kept_out([lineage.Lineage(transcript)], conversations, messages):
        return Completed(events)  # its title and its remarks may be of the turns that were kept out
    if first.client == "codex":
        commands = list(codex.commands(transcript))
        events = _with_error(events, transcript)
        events = _with_unwatched(_with_statuses(events, commands), commands, skipped)
        told = list(transcript.events())
        return Completed(_with_senders(events, told), rewound=_rewound(told, first))
    told = list(transcript.events())
    topic = ""
    for payload in told:
        topic = title_in(payload) or topic
    heard = {event.text for event in events if event.is_message}
    remarks = [each for each in _remarks(told, first) if each.text not in heard or each.private]
    events = _with_senders(events, told)
    return Completed([events[0], *remarks, *events[1:]], topic, _rewound(told, first))


def with_ending(events: Sequence[Event]) -> Sequence[Event]:
    """For a turn of Codex, which may seem to be running only because no hook was told otherwise."""
    first = events[0]
    if not os.path.isfile(first.transcript):
        return events
    try:
        return _with_error(events, end_of(first.transcript, _ENDING_BYTES))
    except OSError:
        return events


def _with_error(events: Sequence[Event], rollout: Iterable[Json]) -> Sequence[Event]:
    if events[-1].kind == spool.STOP or not events[0].turn:
        return events
    error = sanitise(codex.error_of(rollout, events[0].turn), _MOST_TITLE)
    work = [event for event in events if event.kind not in (spool.END, spool.CAUTION)]
    if not (error and work):
        return events
    place = {name: getattr(work[-1], name) for name in _OF_A_MOMENT}
    before_end = [event for event in events if event.kind != spool.END]
    return [*before_end, Event.of({**place, "kind": spool.STOP, "error": error})]


def _rewound(told: Iterable[Json], prompt: Event) -> list[str]:
    ids: dict[str, bool] = {}
    for payload in told:
        if intake.kind_of(payload) == spool.PROMPT and not payload.get("copied"):
            ids[string(payload, "prompt_id", "turn_id")] = bool(payload.get("rewound"))
    taken_back = [name for name, is_rewound in ids.items() if name and is_rewound]
    return [turn_key([replace(prompt, kind=spool.PROMPT, turn=name)]) for name in taken_back]


def _with_statuses(events: Sequence[Event], commands: Iterable[Json]) -> list[Event]:
    ended = {outcomes.job_of(payload): payload for payload in commands}
    found = list(events)
    for place, event in enumerate(events):
        if event.action == tool_use.RUN and event.job and event.job in ended:
            step = intake.step_of(ended[event.job])
            found[place] = replace(
                event, outcome=step.outcome, failed=step.failed, output=step.output
            )
    return found


def _with_unwatched(
    events: Sequence[Event], commands: Iterable[Json], skipped: Sequence[str]
) -> list[Event]:
    """No hook fires for a check that Codex left running, unless the agent asks after it."""
    found = list(events)
    heard = {event.job for event in events}
    for payload in commands:
        at = payload.get("at")
        is_this_turns = events[0].turn and payload["turn_id"] == events[0].turn
        if not (is_this_turns and isinstance(at, float)) or outcomes.job_of(payload) in heard:
            continue
        place = max(sum(event.at <= at for event in found if event.kind != spool.STOP), 1)
        check = _check(payload, found[place - 1], skipped)
        if check:
            found.insert(place, check)
    return found


def _check(payload: Json, before: Event, skipped: Sequence[str]) -> Event | None:
    """As its hook would have kept it, if it ran where the event `before` it did."""
    payload = {**payload, "cwd": before.root}
    step = intake.step_of(payload)
    if not shell.is_check(step.text) or holds_private_text(payload):
        return None
    reached = step_places.repositories_of(step_places.paths_named(step, payload))
    trees = [placed.worktree for placed in step_places.place(step, payload)]
    if len(reached) > 1 or [tree.root for tree in trees] != [before.root]:
        return None
    fields = intake.step_fields(
        payload, step, before.root, skipped=skipped, ignores_any=trees[0].ignores_any
    )
    return Event.of(vars(before) | fields | {"kind": spool.STEP}) if fields else None


def _with_senders(events: Sequence[Event], told: Iterable[Json]) -> list[Event]:
    """Where a hook was told nothing, the last record of the same words may say who sent them."""
    senders = {}
    for payload in told:
        if "source" in payload:
            fields = intake.common_fields(events[0].client, spool.PROMPT, payload)
            senders[fields["text"]] = str(fields["sender"])
    found = list(events)
    for place, event in enumerate(events):
        sender = senders.get(event.text, USER)
        if event.kind in spool.MESSAGES and event.sender != PROGRAM and sender != USER:
            found[place] = replace(event, sender=sender)
    return found


def title_in(payload: Json) -> str:
    return sanitise(string(payload, "conversation_title"), _MOST_TITLE)


def _remarks(told: Iterable[Json], prompt: Event) -> list[Event]:
    """Those of the latest turn with this prompt."""
    found: list[Event] = []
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
            fields = intake.common_fields(prompt.client, kind, payload)
            found.append(_remark(prompt, payload, str(fields["text"]), str(fields["sender"])))
        elif is_inside and kind == spool.STEP and "error" in payload:
            step = intake.step_of(payload)
            if step.action == tool_use.REPLY:
                found.append(_remark(prompt, payload, step.text, USER))
    return found


def _remark(prompt: Event, payload: Json, text: str, sender: str) -> Event:
    private = holds_private_text(payload)
    return replace(
        prompt, kind=spool.REMARK, text=text, sender=sender, messages=(), private=private
    )
