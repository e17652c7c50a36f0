"""Gemini CLI's chat files, which name neither the folder nor the branch."""

from collections.abc import Iterable, Iterator
from itertools import chain

from git_mem.capture.in_hook.payloads import Json, mapping, mappings, prose, string


def recognises(record: Json) -> bool:
    return "sessionId" in record and "projectHash" in record


def events(records: Iterable[Json]) -> Iterator[Json]:
    """Goes through `records` more than once."""
    header = next(filter(recognises, records))
    context = {"session_id": header["sessionId"], "root_hash": header["projectHash"]}
    # A message is written again each time it grows. Older versions list them all in the header.
    listed = mappings(header.get("messages"))
    latest = {string(m, "id"): place for place, m in enumerate(chain(listed, records))}
    rewound = _rewound(chain(listed, records))
    for place, message in enumerate(chain(listed, records)):
        title = string(mapping(message.get("$set")) or header, "summary")
        if title and (place == 0 or "$set" in message):
            yield {**context, "conversation_title": title}
        if latest.get(string(message, "id")) == place:
            time = message.get("timestamp")
            marks = {"record_id": f"{message.get('id')} {time}", "rewound": place in rewound}
            for event in _events(message):
                yield {**context, "timestamp": time, **marks, **event}


def _rewound(records: Iterable[Json]) -> set[int]:
    """The places of the messages that were taken back: the one that is named, and all after it."""
    standing: dict[str, int] = {}
    found: set[int] = set()
    for place, record in enumerate(records):
        target = string(record, "$rewindTo")
        if target:
            names = list(standing)
            # The client empties the conversation if it does not know the message.
            for name in names[names.index(target) if target in standing else 0 :]:
                found.add(standing.pop(name))
        elif string(record, "id"):
            standing[string(record, "id")] = place
    return found


def _events(message: Json) -> Iterator[Json]:
    said = prose(message.get("content"))
    calls = mappings(message.get("toolCalls"))
    if message.get("type") == "user" and said and not said.startswith("<session_context>"):
        prompt = prose(message.get("displayContent")) or said
        yield {"hook_event_name": "BeforeAgent", "prompt": prompt}
    elif message.get("type") == "gemini":
        for call in calls:
            if call.get("status") in ("success", "error"):
                yield _step(call)
        if said and not calls:
            yield {"hook_event_name": "AfterAgent", "prompt_response": said}


def _step(call: Json) -> Json:
    output = []
    for part in mappings(call.get("result")):
        response = mapping(part.get("functionResponse")).get("response")
        output.append(string(mapping(response), "output", "error"))
    return {
        "hook_event_name": "AfterTool",
        "tool_name": call.get("name"),
        "tool_input": call.get("args"),
        "tool_response": {"llmContent": "\n".join(output), "error": call["status"] == "error"},
    }
