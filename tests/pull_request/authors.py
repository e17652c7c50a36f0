"""An agent that commits its work, and the description that comes of it."""

import os
import shlex
import time

from markdown_it import MarkdownIt

from tests.handover.working import Worker


class Author(Worker):
    def change(self, name="app.txt"):
        super().change(name)
        stamp(self.repo, name)

    def commit(self, message):
        self.run(f"git add -A && git commit -qm {shlex.quote(message)}")

    def deliver(self, prompt, message, closing, name="app.txt"):
        self.prompt(prompt)
        self.change(name)
        self.commit(message)
        self.finish(closing)


def stamp(repo, name):
    """The file system's own clock is too coarse to order what a test does."""
    now = time.time_ns()
    os.utime(repo.path / name, ns=(now, now))


def description(repo, *options):
    return repo.mem("report", "--pr", *options)


def section(repo, heading, *options):
    return description(repo, *options).partition(f"## {heading}\n\n")[2].partition("\n\n## ")[0]


def checks(repo):
    return {each["command"]: each["outcome"] for each in repo.json("report", "--pr")["checks"]}


def html(repo):
    return MarkdownIt().enable(["table", "strikethrough"]).render(description(repo))
