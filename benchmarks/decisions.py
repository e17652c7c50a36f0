"""Measures how often an agent is told all of what was settled.

CLONE is vectorize-io/sde-bench (MIT), of which only the JSON is read. Each task has a rule that
cannot be guessed. It was settled in a conversation, amended in a later one, or given in a commit
that was later undone. The rule's source goes into a store beside unrelated conversations, and a new
agent gets the bug report and reads the module.

LABELS maps each task's name to regular expressions, one for each part of its rule. The task is met
if what the hooks told the agent has them all.
"""

import argparse
import json
import re
import statistics
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import Any

from benchmarks.scratch import Scratch

Task = dict[str, Any]
Chat = list[dict[str, str]]

# Where the rule is, and the suffix of such a task's folder.
_SOURCES = {"conversation": "", "amended": "-amended", "commit": "-history"}


@dataclass(frozen=True)
class Result:
    name: str
    source: str
    told: str
    missing: list[str]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("clone", type=Path)
    parser.add_argument("labels", type=Path)
    parser.add_argument("--talk", action="store_true", help="the conversations used no tool")
    parser.add_argument("--show", action="store_true", help="print what each agent was told")
    options = parser.parse_args()
    try:
        keywords = json.loads(options.labels.read_text())
        decoys = json.loads((options.clone / "gen/decoy_conversations.json").read_text())
    except (OSError, ValueError) as error:
        parser.error(str(error))
    results = list(_attempts(options.clone, keywords, decoys, options.talk))
    if not results:
        raise SystemExit(f"{options.clone} has none of the tasks in {options.labels}")
    if options.show:
        for result in results:
            verdict = f"lacks {result.missing}" if result.missing else "met"
            print(f"== {result.name} ({result.source}): {verdict}\n{result.told}")
    _report(results)


def _attempts(
    clone: Path, keywords: dict[str, list[str]], decoys: list[Task], is_talk: bool
) -> Iterator[Result]:
    """Each source has a store of its own, since all three state the same rules."""
    for source, suffix in _SOURCES.items():
        files = {name: clone / f"boltons-{name}{suffix}/tasks/main/task.json" for name in keywords}
        tasks = {
            name: json.loads(file.read_text()) for name, file in files.items() if file.exists()
        }
        if not tasks or (is_talk and source == "commit"):
            continue
        with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
            root = Path(folder).resolve()
            repo = Scratch(root)
            repo.lift_recall_timeout()
            _fill(repo, root / "transcripts", tasks, decoys, is_talk)
            for name, task in tasks.items():
                told = _attempt(repo, f"now-{name}", task)
                missing = [word for word in keywords[name] if not re.search(word, told, re.I)]
                yield Result(name, source, told, missing)


def _fill(
    repo: Scratch, folder: Path, tasks: dict[str, Task], decoys: list[Task], is_talk: bool
) -> None:
    folder.mkdir()
    for number, decoy in enumerate(decoys):
        named = re.search(r"\b\w+utils\b", json.dumps(decoy))
        read = f"boltons/{named[0]}.py" if named and not is_talk else None
        file = folder / f"other-{number}.jsonl"
        _write_transcript(repo, file, decoy["turns"], 1 + number % 120, read)
    for name, task in tasks.items():
        _commit_module(repo, name, task)
        read = None if is_talk else task["module"]
        for number, chat in enumerate(_chats(task)):
            _write_transcript(repo, folder / f"{name}-{number}.jsonl", chat, 60 - 25 * number, read)
    repo.git("mem", "import", "--from", "transcripts", str(folder))


def _chats(task: Task) -> list[Chat]:
    """A task has one conversation's messages, or a list of conversations."""
    chats: list[Any] = task.get("conversations") or []
    return [chats] if chats and isinstance(chats[0], dict) else chats


def _commit_module(repo: Scratch, name: str, task: Task) -> None:
    """The function as the rule had it, if a commit gave the rule, and then with the bug."""
    file = repo.path / task["module"]
    file.parent.mkdir(exist_ok=True)
    before = file.read_text() if file.exists() else ""
    head = f"{before}\n\ndef {task.get('function', name)}(value):\n"
    versions = [("value", f"perf: simplify {file.stem}")]
    if "decision_subject" in task:
        reasons = f"{task['decision_subject']}\n\n{task['decision_rationale']}"
        versions.insert(0, ("by_the_rule(value)", reasons))
    for returned, message in versions:
        file.write_text(f"{head}    return {returned}\n")
        repo.git("add", task["module"])
        repo.git("commit", "-qm", message)


def _write_transcript(
    repo: Scratch, file: Path, chat: Chat, days_ago: int, read: str | None
) -> None:
    """The agent opens the file `read`, if there is one, before its first answer."""
    messages: list[tuple[str, object]] = []
    for message in chat:
        role, text = message["role"], message["text"]
        messages.append((role, text if role == "user" else [{"type": "text", "text": text}]))
    if read:
        given = {"file_path": str(repo.path / read)}
        messages[1:1] = [
            ("assistant", [{"type": "tool_use", "id": "r", "name": "Read", "input": given}]),
            ("user", [{"type": "tool_result", "tool_use_id": "r", "content": "..."}]),
        ]
    began = datetime.now(UTC) - timedelta(days=days_ago)
    with file.open("w") as out:
        for number, (role, content) in enumerate(messages):
            record = {
                "sessionId": file.stem,
                "cwd": str(repo.path),
                "gitBranch": "main",
                "type": role,
                "uuid": f"{file.stem}-{number}",
                "timestamp": f"{began + timedelta(minutes=number):%Y-%m-%dT%H:%M:%SZ}",
                "message": {"role": role, "content": content},
            }
            print(json.dumps(record), file=out)


def _attempt(repo: Scratch, session: str, task: Task) -> str:
    """What the prompt and the read recall. The start-up context does not count."""
    repo.told(session, "SessionStart", source="startup")
    told = repo.told(session, "UserPromptSubmit", prompt=task["bug_report"])
    given = {"file_path": str(repo.path / task["module"])}
    read = {"tool_name": "Read", "tool_input": given, "tool_use_id": "read", "tool_response": {}}
    return told + repo.told(session, "PostToolUse", **read)


def _report(results: list[Result]) -> None:
    print("| The rule's source | Tasks met | Share | Tokens a task |")
    print("|---|---|---|---|")
    groups = {source: [each for each in results if each.source == source] for source in _SOURCES}
    for source, group in (groups | {"all": results}).items():
        if group:
            met = sum(not each.missing for each in group)
            cost = statistics.mean(len(each.told.encode()) / 4 for each in group)
            print(f"| {source} | {met} of {len(group)} | {met / len(group):.2f} | {cost:,.0f} |")


if __name__ == "__main__":
    main()
