import pytest

from tests.capture.agent import Agent, no_worker  # noqa: F401

GOTCHA = {
    "title": "Migrations lock the orders table",
    "narrative": "Add columns as nullable, or checkout stalls for minutes.",
    "concepts": ["gotcha"],
    "files_modified": ["db/migrate.py"],
    "created_at": "2020-05-01T00:00:00Z",
}


class Listener(Agent):
    """An agent whose every event returns what the hook added to its context."""

    def send(self, name, **fields):
        reply = super().send(name, **(getattr(self, "always", {}) | fields))
        return reply.get("hookSpecificOutput", {}).get("additionalContext", "")

    def subagent(self, name):
        other = Listener(self.repo, self.session)
        other.always = {"agent_id": name}
        return other

    def read(self, name="db/migrate.py"):
        return self.tool("Read", file_path=str(self.repo.path / name))

    def replace(self, old, new, name="app.txt"):
        file = self.repo.path / name
        file.write_text(file.read_text().replace(old, new, 1))
        return self.edit(name, old, new)

    def fail(self, command, error):
        given = {"command": command}
        return self.send("PostToolUseFailure", tool_name="Bash", tool_input=given, error=error)


@pytest.fixture
def shop(repo):
    """A repository with one old gotcha, among newer memories of another file."""
    repo.git("config", "mem.recallTimeout", "60000")
    repo.write("web/main.ts", "main\n")
    repo.commit("db/migrate.py", "def up(): ...\n", "Begin")
    widgets = [
        {"title": f"Widget {n} keeps its own padding", "files_modified": ["web/main.ts"]}
        for n in range(20)
    ]
    repo.load(GOTCHA, *widgets)
    return repo


@pytest.fixture
def agent(shop):
    return Listener(shop)
