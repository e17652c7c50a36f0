"""Who sent a prompt, by what its client tells. Only what names a person is taken for one."""

from git_mem.capture.in_hook.payloads import Json, mapping, string
from git_mem.capture.in_hook.spool import tag

# As in `turn`, which a hook has no time to import.
USER, RELAYED, UNKNOWN, PROGRAM = "user", "relayed", "unknown", "program"

_PEOPLE = ("user", "human", "typed", "queued", "suggestion_accepted")
_INTERFACE = "sdk"  # which a command line, an editor and a script all use
_MESSAGES = ("prompt", "message")


def of(payload: Json) -> str:
    """An adapter or a reader of transcripts gives any `entrypoint`: how the client was started."""
    claim = string(mapping(payload.get("origin")), "kind") or string(payload, "source")
    entrypoint = string(payload, "entrypoint")
    if payload.get("agent_id") or claim not in ("", _INTERFACE, *_PEOPLE):
        return PROGRAM
    if claim in _PEOPLE:
        return USER
    if entrypoint.startswith(_INTERFACE):
        return RELAYED
    return UNKNOWN if claim and not entrypoint else USER


def messages_in(tool_input: Json) -> list[str]:
    """A mark for each message that the agent gave a tool, which may come back as a prompt."""
    return [mark(string(tool_input, name)) for name in _MESSAGES if string(tool_input, name)]


def mark(message: str) -> str:
    return tag(" ".join(message.split()))
