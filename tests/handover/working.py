"""An agent that really edits files, keeps a to-do list and may be cut off."""

from tests.capture.agent import Agent, flush

TASK = "Move the export to streaming: the writer, the handler, then the docs."
LIST = (
    ("Stream the writer", "completed"),
    ("Switch the handler to chunks", "in_progress"),
    ("Update the export docs", "pending"),
)
HANDED_OVER = "Hand-over from git mem"


def told(reply):
    return reply.get("hookSpecificOutput", {}).get("additionalContext", "")


def hand_over_in(text):
    return text.partition(HANDED_OVER)[2]


class Worker(Agent):
    def change(self, name="app.txt"):
        file = self.repo.path / name
        self.repo.write(name, (file.read_text() if file.exists() else "") + "more\n")
        self.edit(name)

    def plan(self, *items):
        todos = [{"content": text, "status": status} for text, status in items or LIST]
        self.tool("TodoWrite", todos=todos)

    def passes(self, command):
        self.tool("Bash", {"stdout": "3 passed in 0.1s"}, command=command)

    def fails(self, command, cause="AssertionError: the last chunk is lost"):
        given = {"tool_name": "Bash", "tool_input": {"command": command}}
        self.send("PostToolUseFailure", error=f"Exit code 1\n{cause}", **given)

    def begin_work(self, prompt=TASK):
        self.prompt(prompt)
        self.plan()
        self.change()
        return self

    def hit_the_limit(self):
        self.send("StopFailure", error="rate_limit", last_assistant_message="API Error: 429")
        flush(self.repo)

    def finish(self, closing):
        self.stop(closing)
        flush(self.repo)

    def work(self, prompt, closing, name="app.txt"):
        self.prompt(prompt)
        self.change(name)
        self.finish(closing)

    def leave(self):
        self.send("SessionEnd", reason="other")
        flush(self.repo)

    def after_compaction(self):
        self.send("PreCompact", trigger="auto")
        return told(self.send("SessionStart", source="compact"))


def next_is_told(repo):
    return hand_over_in(repo.mem("context"))


def standing(repo):
    return repo.json("context")["hand_overs"]
