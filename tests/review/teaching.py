"""Lessons and doubts, made by `git mem learn` from a conversation and a scripted reply."""

from itertools import count

from tests.capture.agent import Agent, flush
from tests.llm.mock import MockModel

SAID = "No, we never mock the database here. Use the real Postgres, please."
TITLE = "Test against the real Postgres"


class Teacher(MockModel):
    def __init__(self, repo):
        super().__init__()
        self.repo, self._sessions = repo, count()

    def lesson(self, title=TITLE, said=SAID, **fields):
        change = {"action": "add", "title": title, "why": "A mock hid a bug.", "when": "always"}
        return self._learn(said, change | {"reach": "project"} | fields)

    def doubt(self, memory, why, said=SAID):
        return self._learn(said, {"action": "drop", "id": memory["id"], "why": why})

    def _learn(self, said, change):
        self.repo.git("config", "mem.observe", "false")
        self.configure(self.repo)
        number = next(self._sessions)
        Agent(self.repo, f"s{number}").turn(said, f"The fixture of suite {number} starts a server.")
        flush(self.repo)
        self.replies = [{"changes": [{"turns": [1]} | change]}]
        return self.repo.json("learn", "--yes")["changes"][0]
