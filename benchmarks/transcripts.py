"""Published transcripts: what they held at a given time, and the events that hooks would hear."""

import json
import re
import subprocess
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

Record = dict[str, Any]

_MOST_STEPS = 30  # of a turn, besides its failures: its budget is long spent by then
_MOMENTS = {"Read": "read", "Grep": "read", "Bash": "read", "Edit": "edit", "Write": "edit"}
_CLIENT_COMMANDS = r"/(?:clear|compact|copy|effort|exit|login|model)\b"  # no hook hears these
_REPLIES = ("assistant", "response_item")  # as Claude Code and Codex write them


def read(clone: Path, blob: str, old_folder: str, folder: Path) -> list[Record]:
    """As if it were held in `folder`, on the trunk. `old_folder` is a regular expression."""
    done = subprocess.run(["git", "-C", clone, "cat-file", "blob", blob], capture_output=True)
    if done.returncode:
        raise SystemExit(f"{clone} lacks the transcript {blob}")
    text = re.sub(old_folder, str(folder), done.stdout.decode(errors="replace"))
    text = re.sub(r'(?<!\\)"(gitBranch|branch)": ?"[^"]*"', r'"\1":"main"', text)
    records = []
    for line in text.split("\n"):
        with suppress(ValueError):
            records.append(json.loads(line))
    return records


def is_reply(record: Record) -> bool:
    return record.get("type") in _REPLIES


def before(records: list[Record], time: str) -> list[Record]:
    """The whole turns that had ended by then."""
    end = 0
    for place, record in enumerate(records):
        if _prompt(record) or record.get("payload", {}).get("type") == "task_started":
            end = place
        if is_reply(record) and record["timestamp"] >= time:
            return records[:end]
    return records


def events(records: list[Record], turns: int) -> Iterator[tuple[int, str, str, Record]]:
    """Each event's turn, moment, name and fields. No turn is ended, so no worker races a hook."""
    turn = steps = 0
    calls: dict[str, Record] = {}
    yield 0, "start", "SessionStart", {"source": "startup"}
    for record in records:
        if prompt := _prompt(record):
            turn, steps = turn + 1, 0
            if turn > turns:
                return
            if not re.match(_CLIENT_COMMANDS, prompt):
                yield turn, "prompt", "UserPromptSubmit", {"prompt": prompt}
        for block in _blocks(record):
            if _is_replayed_call(block):
                calls[block["id"]] = block
            elif call := calls.pop(block.get("tool_use_id", ""), None):
                steps, output = steps + 1, _prose(block.get("content") or "")
                use = {"tool_name": call["name"], "tool_input": call["input"]}
                use |= {"tool_use_id": call["id"], "cwd": record["cwd"]}
                if block.get("is_error"):
                    yield turn, "failure", "PostToolUseFailure", use | {"error": output}
                elif steps <= _MOST_STEPS or re.search(r"FAIL|[Ee]rror|ERR|failed", output[-1500:]):
                    use["tool_response"] = record.get("toolUseResult") or {"stdout": output}
                    yield turn, _MOMENTS[call["name"]], "PostToolUse", use


def _is_replayed_call(block: Record) -> bool:
    if block["type"] != "tool_use" or block["name"] not in _MOMENTS:
        return False
    return "REDACTED" not in block["input"].get("file_path", "")  # many files share that name


def _blocks(record: Record) -> list[Record]:
    content = record.get("message", {}).get("content") or []
    return [{"type": "text", "text": content}] if isinstance(content, str) else content


def _prose(content: str | list[Record]) -> str:
    if isinstance(content, str):
        return content
    return "\n".join(block.get("text", "") for block in content)


def _prompt(record: Record) -> str:
    """What the user typed, if this record of Claude Code's begins a turn."""
    is_aside = record.get("isMeta") or record.get("isCompactSummary") or record.get("isSidechain")
    if record.get("type") != "user" or is_aside:
        return ""
    said = _prose(_blocks(record)).strip()
    if said.startswith("<command-"):
        return " ".join(re.findall(r"<command-(?:name|args)>([^<]*)", said)).strip()
    return "" if said.startswith(("<local-command", "<bash-", "[Request interrupted")) else said
