"""Turning a client's event into ours. Live hooks and transcripts both come through here.

This runs on every tool call, so an event is a plain dict until the worker reads it back.
"""

import os
import re
from collections.abc import Callable, Sequence

from git_mem.capture.in_hook import outcomes, senders, shell, speech, spool, tool_use
from git_mem.capture.in_hook.payloads import Json, holds_private_text, sanitise, string
from git_mem.paths import native, real_path

Fields = dict[str, object]

# No client sends this event. A reader of transcripts does, with a `prompt`.
REMARK = "UserRemark"
# An adapter sends this one, with a `last_assistant_message`, as often as the agent speaks.
RESPONSE = "AgentResponse"
# A turn was ended by its `error`, such as a usage limit. Any words are the client's own.
CUT_OFF = "StopFailure"
INTERRUPTED = "interrupted"  # the error of one that the user stopped

_FAILURE = "PostToolUseFailure"
_KINDS = {
    "UserPromptSubmit": spool.PROMPT,
    "BeforeAgent": spool.PROMPT,
    REMARK: spool.REMARK,
    "PostToolUse": spool.STEP,
    _FAILURE: spool.STEP,
    "AfterTool": spool.STEP,
    "SubagentStart": spool.SUBAGENT,
    "SubagentStop": spool.REPORT,
    RESPONSE: spool.RESPONSE,
    "Stop": spool.STOP,
    "AfterAgent": spool.STOP,
    CUT_OFF: spool.STOP,
    "SessionEnd": spool.END,
}
_OUR_TOOLS = r"mcp_+(?:plugin_.*_)?(?:git[-_])?mem_"
_FILE = r"(?:[\w.-]+/)+[\w.-]+\.[A-Za-z]\w{0,5}"
_MOST_PROMPT = 4000
_MOST_CLOSING = 8000
_MOST_LABEL = 200
_MOST_PATH = 1000
_MOST_PATHS = 200


def kind_of(payload: Json) -> str | None:
    """What sort of event this is; None for one that says nothing of the work."""
    name = string(payload, "hook_event_name")
    if name == "SessionStart" and payload.get("source") != "compact":
        return spool.END  # of whatever turn the client was killed in
    if name == "SubagentStop" and payload.get("agent_type") == "":
        return None  # compaction's summary, which repeats the turns and our own context
    kind = _KINDS.get(name)
    if kind in (*spool.MESSAGES, spool.STEP) and outcomes.told_later(payload):
        return spool.OUTCOME
    if outcomes.is_notification(string(payload, "prompt")):
        return None
    if name == CUT_OFF and payload.get("agent_id"):
        return None  # a subagent's, whose parent goes on
    if kind == spool.PROMPT and payload.get("agent_id"):
        return spool.REMARK  # a subagent's task, which does not end its parent's turn
    return kind


def common_fields(client: str, kind: str, payload: Json) -> Fields:
    fields: Fields = {
        "session": sanitise(string(payload, "session_id"), _MOST_LABEL),
        "turn": sanitise(string(payload, "prompt_id", "turn_id"), _MOST_LABEL),
        "agent": sanitise(string(payload, "agent_id"), _MOST_LABEL),
        "record": string(payload, "record_id")[:_MOST_LABEL],
        "model": sanitise(string(payload, "model"), _MOST_LABEL),
    }
    if kind in spool.MESSAGES:
        fields["text"] = sanitise(speech.of_user(string(payload, "prompt")), _MOST_PROMPT)
        fields["sender"] = senders.of(payload)
        fields["nested"] = payload.get("nested") is True
        fields["messages"] = [senders.mark(string(payload, "prompt"))]
    elif kind == spool.OUTCOME:
        job, status = outcomes.told_later(payload) or ("", 0)
        fields |= {"job": sanitise(job, _MOST_LABEL), "failed": status != 0}
    elif payload.get("hook_event_name") == CUT_OFF:
        fields["error"] = sanitise(string(payload, "error"), _MOST_LABEL) or "unknown"
    elif kind in (spool.STOP, spool.RESPONSE, spool.REPORT):
        closing = string(payload, "last_assistant_message", "prompt_response")
        fields["text"] = sanitise(speech.of_agent(closing), _MOST_CLOSING)
        fields["error"] = speech.error_in(closing)
    if kind != spool.STEP:
        fields["transcript"] = string(payload, "transcript_path")[:_MOST_PATH]
        fields["private"] = holds_private_text(payload)
    return fields | {"kind": kind, "client": client}


def step_of(payload: Json) -> tool_use.ToolUse:
    return tool_use.read(payload, failed=payload.get("hook_event_name") == _FAILURE)


def step_fields(
    payload: Json,
    step: tool_use.ToolUse,
    root: str,
    *,
    skipped: Sequence[str],
    ignores_any: Callable[[Sequence[str]], bool],
    is_past: bool = False,
) -> Fields | None:
    """What is kept of a step in the worktree at `root`. None if none of it may be."""
    tool = string(payload, "tool_name")
    cwd = string(payload, "cwd")
    if is_skipped(tool, skipped) or (step.action == tool_use.RUN and shell.is_ours(step.text)):
        return None
    paths = files_of(step, cwd, root, is_past=is_past)
    if step.action != tool_use.RUN and len(paths) < len(set(step.paths[:_MOST_PATHS])):
        return None  # a file from outside the repository
    mentioned = [path for path in relative(step.mentions, cwd, root) if _may_be_a_file(root, path)]
    if ignores_any([*paths, *mentioned]):
        return None
    return {
        "tool": sanitise(tool, _MOST_LABEL),
        "action": step.action,
        "text": step.text,
        "paths": [sanitise(path, _MOST_PATH) for path in paths],
        "output": step.output,
        "comments": step.comments,
        "failed": step.failed,
        "outcome": step.outcome,
        "job": sanitise(outcomes.job_of(payload), _MOST_LABEL),
        "messages": step.messages,
    }


def files_of(step: tool_use.ToolUse, cwd: str, root: str, *, is_past: bool = False) -> list[str]:
    """The worktree's files that a step read or edited.

    A command's words must exist as such, or in the past, look like the path of a file.
    """
    paths = relative(step.paths, cwd, root)
    if step.action != tool_use.RUN:
        return paths
    found = []
    for path in paths:
        if os.path.isfile(os.path.join(root, path)) or (is_past and re.fullmatch(_FILE, path)):
            found.append(path)
    return found


def relative(paths: Sequence[str], cwd: str, root: str) -> list[str]:
    """Those of `paths`, as typed in `cwd`, that are inside `root`; relative to it and with `/`."""
    top = os.path.join(root, "")
    found = []
    for path in dict.fromkeys(paths[:_MOST_PATHS]):
        if len(path) <= _MOST_PATH and "\0" not in path:
            real = real_path(os.path.join(cwd, native(path)))
            if real.startswith(top):
                found.append(real.removeprefix(top).replace(os.sep, "/"))
    return found


def _may_be_a_file(root: str, path: str) -> bool:
    """`build` in `npm run build` is not one, though a folder of that name is ignored."""
    full = os.path.join(root, path)
    looks_like_one = "." in os.path.basename(path) or "*" in path
    return os.path.isfile(full) or (looks_like_one and not os.path.exists(full))


def is_skipped(tool: str, patterns: Sequence[str]) -> bool:
    if tool.startswith("mcp") and re.match(_OUR_TOOLS, tool):
        return True
    if not patterns:
        return False
    from fnmatch import fnmatchcase

    return any(fnmatchcase(tool.lower(), pattern.lower()) for pattern in patterns)
