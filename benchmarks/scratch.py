"""A sealed repository and store to measure in, and memories to fill them with."""

import json
import os
import random
import re
import subprocess
import sys
import time
from collections.abc import Iterator
from pathlib import Path
from pydoc_data.topics import topics

from git_mem import background
from git_mem.setup.hooks.shims import EVERY

_INHERITED = ("PATH", "HF_", "SSL_CERT", "REQUESTS_CA_BUNDLE", "CURL_CA_BUNDLE")
_TYPES = ("change", "change", "change", "bugfix", "feature", "refactor", "discovery", "decision")
_FIRST_SECOND = 1_600_000_000


class Scratch:
    """A repository with one commit and git mem set up, in a HOME of its own."""

    programs = Path(sys.executable).parent  # the folder of the git-mem to measure

    def __init__(self, root: Path, history: tuple[Path, str] | None = None) -> None:
        """With `history`, a clone and one of its commits, the repository starts there instead."""
        self.path, self.store = root / "shop", root / "store"
        self.path.mkdir(parents=True)
        self.env = {
            name: value for name, value in os.environ.items() if name.startswith(_INHERITED)
        }
        self.env.setdefault("HF_HOME", str(Path.home() / ".cache" / "huggingface"))
        self.env |= {"HOME": str(root), "GIT_MEM_HOME": str(self.store), "GIT_CONFIG_NOSYSTEM": "1"}
        self.env["PATH"] = f"{self.programs}{os.pathsep}{self.env['PATH']}"
        settings = {"user.name": "Dev", "user.email": "dev@example.com", "mem.semantic": "false"}
        for key, value in (settings | {"gc.auto": "0"}).items():
            self.git("config", "--global", key, value)
        # Options for git. From 2.54 it takes hooks from its configuration too.
        self.unhooked = ["-c", "core.hooksPath=/dev/null"]
        for hook in EVERY:
            self.unhooked += ["-c", f"hook.git-mem-{hook}.enabled=false"]
        self.git("init", "-q", "-b", "main")
        if history:
            clone, commit = history
            where = ("rev-parse", "--path-format=absolute", "--git-path", "objects")
            objects = self.git("-C", str(clone.resolve()), *where)
            (self.path / ".git/objects/info/alternates").write_text(objects)
            self.git("reset", "-q", "--hard", commit)
            self.git("mem", "init")
        else:
            self.git("commit", "-q", "--allow-empty", "-m", "Start")
            self.git("mem", "init", "--no-history")

    def git(self, *arguments: str, stdin: str = "") -> str:
        """What git printed, on both streams."""
        done = subprocess.run(
            ["git", *arguments],
            cwd=self.path,
            env=self.env,
            input=stdin,
            text=True,
            capture_output=True,
        )
        if done.returncode:
            raise SystemExit(f"git {' '.join(arguments)}: {done.stderr.strip()}")
        return done.stdout or done.stderr

    def commit(self, name: str) -> None:
        (self.path / name).write_text(name)
        self.git("add", name)
        self.git("commit", "-qm", f"Add {name}")

    def open_branch(self, name: str, *files: str) -> None:
        self.git("switch", "-qc", name)
        self.commit(name)
        self.git("mem", "add", f"Note on {name}", *(f"--file={file}" for file in files))
        self.git("switch", "-q", "main")

    def payload(self, session: str, name: str, **fields: object) -> str:
        event = {"session_id": session, "cwd": str(self.path), "hook_event_name": name}
        return json.dumps(event | fields)

    def edit_payload(self, session: str, file: str) -> str:
        edit = {"file_path": str(self.path / file), "old_string": "limit", "new_string": "bound"}
        return self.payload(session, "PostToolUse", tool_name="Edit", tool_input=edit)

    def event(self, session: str, name: str, **fields: object) -> str:
        """Run the hook for one of Claude Code's events."""
        return self.git("mem", "hook", "claude", stdin=self.payload(session, name, **fields))

    def told(self, session: str, name: str, **fields: object) -> str:
        """What the hook for that event gives the agent."""
        reply = json.loads(self.event(session, name, **fields) or "{}")
        return str(reply.get("hookSpecificOutput", {}).get("additionalContext", ""))

    def lift_recall_timeout(self) -> None:
        """A busy machine must not change what is recalled. The speed table has what it costs."""
        self.git("config", "mem.recallTimeout", "20000")

    def edit_event(self, session: str, file: str) -> str:
        return self.git("mem", "hook", "claude", stdin=self.edit_payload(session, file))

    def wait_for_the_worker(self) -> None:
        home = str(self.store)
        while not background.is_idle(home):
            time.sleep(0.02)

    def age(self, rounds: int) -> None:
        """Real commits, notes and agents' turns, which leave a store as no import does."""
        for _ in range(rounds):
            name = f"aged-{time.time_ns()}.py"
            self.commit(name)
            self.git("mem", "add", f"The limit in {name} comes from the gateway", "-f", name)
            self.event(name, "UserPromptSubmit", prompt=f"Fix the crash in {name}")
            self.edit_event(name, name)
            self.event(name, "Stop", last_assistant_message=f"Fixed the crash in {name}.")
        self.wait_for_the_worker()

    def fill(self, start: int, stop: int) -> None:
        rows = "".join(json.dumps(record) + "\n" for record in _records(start, stop))
        self.git("mem", "import", "-", stdin=rows)


def _records(start: int, stop: int) -> Iterator[dict[str, object]]:
    """Technical English, from the language reference that comes with Python."""
    prose = " ".join(" ".join(topics.values()).split())
    sentences = re.findall(r"[A-Z][a-z][\w ,\"()-]{30,140}\.", prose)
    choose = random.Random(start).choice
    for number in range(start, stop):
        yield {
            "key": str(number),
            "type": choose(_TYPES),
            "title": choose(sentences)[:70],
            "narrative": f"{choose(sentences)} ({number})",
            "files_modified": [f"src/part{number % 40}/module{number % 500}.py"],
            "created_at": _FIRST_SECOND + number * 1000,
        }
