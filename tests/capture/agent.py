"""A coding agent's side of the hooks, played in this process."""

import json
import os
from contextlib import suppress
from pathlib import Path

import pytest

from git_mem import background
from git_mem.adoption.reconcile import reconcile
from git_mem.api import maintain
from git_mem.hooks import agents
from git_mem.model import Filters
from git_mem.view import View
from git_mem.workspace import Workspace
from tests.sandbox import Repo, empty_store

RECORDINGS = Path(__file__).parent / "recordings"


@pytest.fixture(autouse=True)
def no_worker(monkeypatch):
    """Leaves the queue for the test to look at, and to flush."""
    monkeypatch.setattr(background, "_start", lambda home: None)


def enrolled(path):
    """A repository that is set up, less the git hooks that most of these tests can do without."""
    repo = Repo.create(path)
    empty_store()
    reconcile(Workspace.enrol(str(path)))
    return repo


def recorded(name, repo):
    return (
        (RECORDINGS / f"{name}.jsonl").read_text().replace("/home/dev/shop", repo.path.as_posix())
    )


def replay(repo, name):
    client = name if name in ("codex", "gemini") else "claude"
    for line in recorded(f"hooks/{name}", repo).splitlines():
        agents.handle(client, json.loads(line))
    flush(repo)


def workspace(repo):
    return Workspace.open(str(repo.path))


def flush(repo):
    maintain.flush(workspace(repo))


def memories(repo, *types, **scope):
    """What is visible here, apart from commits, oldest first."""
    view = View.open(str(repo.path), **scope)
    return view.recent(Filters(types=types, commits=False), 1000, oldest_first=True)


def titles(repo, *types, **scope):
    return [memory.title for memory in memories(repo, *types, **scope)]


def on_disk(repo, word):
    """The files of the store and of git's directory that hold `word`."""
    folders = (Path(os.environ["GIT_MEM_HOME"]), repo.path / ".git")
    files = [file for folder in folders for file in folder.rglob("*") if file.is_file()]
    return [file.name for file in files if word.encode() in _content(file)]


def _content(file):
    with suppress(FileNotFoundError):  # the journal goes when its last connection does
        return file.read_bytes()
    return b""


class Agent:
    def __init__(self, repo, session="s1", client="claude"):
        self.repo, self.session, self.client = repo, session, client

    def send(self, name, **fields):
        event = {"session_id": self.session, "cwd": str(self.repo.path), "hook_event_name": name}
        return agents.handle(self.client, event | fields)

    def start(self):
        return self.send("SessionStart", source="startup")

    def context(self):
        return self.start()["hookSpecificOutput"]["additionalContext"]

    def prompt(self, text, **fields):
        return self.send("UserPromptSubmit", prompt=text, **fields)

    def tool(self, name, response=None, **given):
        return self.send("PostToolUse", tool_name=name, tool_input=given, tool_response=response)

    def edit(self, name="app.txt", old="1", new="one"):
        return self.tool(
            "Edit", file_path=str(self.repo.path / name), old_string=old, new_string=new
        )

    def run(self, command):
        """Really runs it."""
        output = self.repo.run("sh", "-c", command).stdout
        return self.tool("Bash", {"stdout": output}, command=command)

    def stop(self, closing, **fields):
        return self.send("Stop", last_assistant_message=closing, **fields)

    def turn(self, prompt, closing, name="app.txt"):
        self.prompt(prompt)
        self.edit(name)
        self.stop(closing)

    def fix(self, animal):
        """A whole turn, whose memory has the title `Fixed the <animal> crash`."""
        self.turn(f"Fix the {animal} crash", f"Fixed the {animal} crash.")
