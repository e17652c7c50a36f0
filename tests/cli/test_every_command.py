"""Other tests call commands in process, where a missing import or a bad exit could go unseen."""

import subprocess

from reference.pages import top_page

from tests.llm.mock import MockModel

# A command, its arguments, and something that it must print. They run in this order.
TOUR = [
    ("init", ["--no-history", "--folders=local"], "Project shop"),
    ("add", ["Sessions leak", "-f", "app.txt"], "Added #1"),
    ("import", ["../notes.jsonl"], "Imported 1"),
    ("log", [], "Carts expire"),
    ("show", [1], "Sessions leak"),
    ("search", ["sessions"], "Sessions leak"),
    ("timeline", [1], "Sessions leak"),
    ("edit", [1, "-m", "A timer holds them."], "Changed the narrative"),
    ("pin", [1], "Pinned #1"),
    ("learn", ["--dry-run"], "no conversation left"),
    ("review", [], "Nothing waits"),
    ("promote", [1, "--dry-run"], "- Sessions leak."),
    ("context", [], "Sessions leak"),
    ("why", ["app.txt"], "Sessions leak"),
    ("recall", ["why do sessions leak?"], "Sessions leak"),
    ("report", [], "Sessions leak"),
    ("export", [], "Sessions leak"),
    ("corpus build", ["all"], "Built all"),
    ("corpus list", [], "2 memories"),
    ("corpus rebuild", ["all"], "Built all"),
    ("corpus prime", ["all"], "A timer"),
    ("corpus reprime", ["all"], "A timer"),
    ("corpus ask", ["all", "What leaks?"], "A timer"),
    ("corpus export", ["all", "../exported"], "Wrote 2 notes"),
    ("corpus delete", ["all"], "Deleted"),
    ("worktree add", ["spare"], "spare"),
    ("worktree list", [], "spare"),
    ("worktree remove", ["spare"], "Removed spare"),
    ("worktree run", ["--", "echo", "inside"], "inside"),
    ("worktree prune", [], "Nothing to prune"),
    ("adopt", [], "Nothing to adopt"),
    ("hook", ["post-commit"], ""),
    ("flush", [], ""),
    ("folders", [], ""),
    ("clean", [], "No blocks"),
    ("sync", ["--yes"], "2 memories"),
    ("archive", [1], "Archived 1"),
    ("forget", ["--yes", 1], "Forgot 1"),
    ("gc", [], "Compacted"),
    ("migrate-names", [], "nothing to migrate"),
    ("index", [], "Nothing was embedded"),
    ("status", [], "shop"),
    ("doctor", [], "hooks"),
    ("mcp", [], ""),
    ("help", ["why"], "Usage: git mem why"),
    ("completion", ["bash"], "_git_mem()"),
    ("uninstall", [], "Removed the git hooks"),
]


def test_the_tour_leaves_no_command_out():
    commands = {" ".join(page.words[2:]) for page in top_page().family() if not page.children}
    assert {command for command, _, _ in TOUR} | {"serve"} == commands


def test_every_command_works_as_a_process(hosted):
    shop, _ = hosted
    shop.write("../notes.jsonl", '{"title": "Carts expire"}\n')
    with MockModel("A timer [#1].") as model:
        model.configure(shop)
        for command, arguments, expected in TOUR:
            assert expected in shop.run("git", "mem", *command.split(), *arguments).stdout, command


def test_serve_works_as_a_process(repo):
    command = ["git-mem", "serve", "--port", "0"]
    with subprocess.Popen(command, cwd=repo.path, stdout=subprocess.PIPE, text=True) as server:
        address = server.stdout.readline()
        server.terminate()
    assert address.startswith("http://127.0.0.1:")
