"""Measures how often the memory that a task needs reaches the agent unasked.

CLONE has a linear history whose authors cite the commits that they fix, as curl's do. Each such
commit is a task: the repository is wound back to just before it, and Claude Code's hooks see an
agent get its message as a prompt, read its files and make its edits. The task is met if the hooks
give the memory of a cited commit.
"""

import argparse
import re
import sqlite3
import statistics
import subprocess
import tempfile
from collections import Counter
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path

from benchmarks.scratch import Scratch
from git_mem.text import tokens

_HISTORY = 5000
_LEAST_AGE = 50  # in commits, so that the start-up context does not simply list the answer
_MOST_CITED = 3
_MOST_CHANGED = 5
_MOST_FILES = 3
_MOST_EDITS = 3
_MOST_PROMPT = 400
_COMMIT = r"\b[0-9a-f]{7,40}\b"
# A line that names a commit, an issue or a person would give the answer away.
_REFERENCE = rf"{_COMMIT}|#\d+|https?:|@|^[\w-]+:"
_MOMENTS = {"start": "Start", "prompt": "Prompt", "read": "File read", "edit": "Lines edited"}
_IDLE_PROMPTS = (
    "yes",
    "go on",
    "ok, do that",
    "commit it and push",
    "great, thank you",
    "that failed, have another go",
    "/clear",
    "Suggest a name for a puppy",
    "Plan a weekend in Porto",
    "Make the basket page purple",
)


@dataclass(frozen=True)
class Task:
    commit: str
    prompt: str
    files: list[str]
    cited: set[str]


class Conversation:
    """Plays an agent to the hooks. `told` has what they added, by moment."""

    def __init__(self, repo: Scratch, session: str, prompt: str) -> None:
        self._repo = repo
        self._session = session
        self.told = dict.fromkeys(_MOMENTS, "")
        self._send("start", "SessionStart", source="startup")
        self._send("prompt", "UserPromptSubmit", prompt=prompt)

    def read(self, file: Path) -> None:
        self._send("read", "PostToolUse", tool_name="Read", tool_input={"file_path": str(file)})

    def edit(self, file: Path, start: int, hunk: list[str]) -> None:
        old = [line[1:] for line in hunk if not line.startswith("+")]
        new = [line[1:] for line in hunk if not line.startswith("-")]
        original = file.read_bytes().decode(errors="replace")
        lines = original.split("\n")
        lines[start - 1 : start - 1 + len(old)] = new
        file.write_bytes("\n".join(lines).encode())
        given = {"file_path": str(file), "old_string": "\n".join(old), "new_string": "\n".join(new)}
        patch = {"oldStart": start, "oldLines": len(old), "newStart": start, "newLines": len(new)}
        response = {"originalFile": original, "structuredPatch": [patch | {"lines": hunk}]}
        self._send(
            "edit", "PostToolUse", tool_name="Edit", tool_input=given, tool_response=response
        )

    def _send(self, moment: str, name: str, **fields: object) -> None:
        self.told[moment] += self._repo.told(self._session, name, **fields)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("clone", type=Path)
    parser.add_argument("--tasks", type=int, default=100, help="how many, of the newest")
    options = parser.parse_args()
    if options.tasks < 1:
        parser.error("--tasks must be at least 1")
    tasks = _tasks(options.clone)[-options.tasks :]
    if not tasks:
        raise SystemExit(f"no commit in {options.clone} cites one {_LEAST_AGE} or more before it")
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        start = (options.clone, f"{tasks[0].commit}^")
        repo = Scratch(Path(folder).resolve(), history=start)
        repo.lift_recall_timeout()
        _report(repo, [(task, _attempt(repo, options.clone, task)) for task in tasks])


def _git(clone: Path, *arguments: str) -> str:
    done = subprocess.run(["git", "-C", clone, *arguments], capture_output=True)
    if done.returncode:
        raise SystemExit(done.stderr.decode(errors="replace").strip())
    return done.stdout.decode(errors="replace")


def _tasks(clone: Path) -> list[Task]:
    """Oldest first."""
    layout = ("--name-only", "--format=%x1e%H%x1f%s%x1f%b%x1f")
    log = _git(clone, "log", f"-{_HISTORY}", "--first-parent", "--reverse", *layout)
    earlier: dict[str, tuple[int, str]] = {}
    tasks = []
    for position, record in enumerate(log.split("\x1e")[1:]):
        commit, subject, body, names = record.split("\x1f")
        cited = dict(earlier[name[:7]] for name in re.findall(_COMMIT, body) if name[:7] in earlier)
        earlier[commit[:7]] = (position, commit)
        files = names.split()
        if re.search(f"^Revert|{_COMMIT}", subject) or len(files) > _MOST_CHANGED:
            continue
        if 0 < len(cited) <= _MOST_CITED and position - max(cited) > _LEAST_AGE:
            prompt = _prompt(subject, body)
            tasks.append(Task(commit, prompt, files[:_MOST_FILES], set(cited.values())))
    return tasks


def _prompt(subject: str, body: str) -> str:
    paragraph = re.split(r"\n\s*\n", body.strip())[0]
    lines = [line for line in paragraph.splitlines() if not re.search(_REFERENCE, line)]
    return " ".join([subject.rstrip(".") + ".", *lines])[:_MOST_PROMPT]


def _attempt(repo: Scratch, clone: Path, task: Task) -> dict[str, str]:
    parent = f"{task.commit}^"
    repo.git("merge", "-q", "--ff-only", parent)
    repo.git("mem", "index")
    agent = Conversation(repo, task.commit, task.prompt)
    paths = [path for path in task.files if (repo.path / path).is_file()]
    for path in paths:
        agent.read(repo.path / path)
    for path in paths:
        diff = _git(clone, "diff", "--no-color", "-U1", parent, task.commit, "--", path)
        hunks = re.findall(r"(?m)^@@ -(\d+).*\n((?:[-+ ].*\n)+)", diff)[:_MOST_EDITS]
        for start, lines in reversed(hunks):  # from the bottom, so that line numbers stay true
            agent.edit(repo.path / path, int(start), lines.split("\n")[:-1])
    repo.git("restore", ".")
    return agent.told


def _commits_shown(repo: Scratch, text: str) -> set[str]:
    """A memory counts only with its title, since `#12` may be the number of a pull request."""
    letters = re.sub(r"[\W_]", "", text)
    query = 'SELECT "commit", title FROM observations WHERE id = ?'
    found = set()
    with closing(sqlite3.connect(repo.store / "memory.db", timeout=60)) as store:
        for number in re.findall(r"#(\d{1,15})", text):
            for commit, title in store.execute(query, [number]):
                if re.sub(r"[\W_]", "", title)[:20] in letters:
                    found.add(commit)
    return found


def _report(repo: Scratch, results: list[tuple[Task, dict[str, str]]]) -> None:
    first_met = Counter[str]()
    memories = Counter[str]()
    for task, told in results:
        is_met = False
        for moment, text in told.items():
            shown = _commits_shown(repo, text)
            memories[moment] += len(shown)
            if shown & task.cited and not is_met:
                first_met[moment] += 1
                is_met = True
    total = len(results)
    print(f"| Of {total} tasks | First met here | Memories a task | Tokens a task |")
    print("|---|---|---|---|")
    costs = []
    for moment, name in _MOMENTS.items():
        costs.append(statistics.mean(tokens(told[moment]) for _, told in results))
        figures = f"{first_met[moment] / total:.2f} | {memories[moment] / total:.1f}"
        print(f"| {name} | {figures} | {costs[-1]:,.0f} |")
    figures = f"{first_met.total() / total:.2f} | {memories.total() / total:.1f}"
    print(f"| All | {figures} | {sum(costs):,.0f} |")
    answered = 0
    for number, prompt in enumerate(_IDLE_PROMPTS):
        answered += bool(Conversation(repo, f"idle-{number}", prompt).told["prompt"])
    print(f"\n{answered} of {len(_IDLE_PROMPTS)} prompts that need no memory were given one.")


if __name__ == "__main__":
    main()
