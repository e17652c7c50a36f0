"""A small project in which every field of every reply has something to show, and a tour of it."""

import json
import subprocess
from collections import defaultdict
from contextlib import contextmanager
from urllib.parse import urlencode

from tests.sandbox import Repo
from tests.web.serving import Server

IMPORTED = (
    {"type": "summary", "title": "Chose a queue", "request": "Pick one", "next_steps": "Ship it"},
    {"title": "Every field", "facts": ["A fact"], "files_read": ["app.txt"], "key": "k"},
    {"title": "From another spelling", "project": "Old-Shop"},
)


def rows(word):
    return "".join(f"{word} {number}\n" for number in range(20))


def make_shop(folder):
    """The branch `queue` was squashed, `merged` holds `inner`, `open` is open, `near` is close."""
    seed = Repo.create(folder / "seed")
    hub = seed.clone(folder / "shop.git", "--bare")
    shop = hub.clone(folder / "shop").init()

    shop.git("switch", "-qc", "queue")
    shop.commit("src/jobs.py", rows("job"), "Add the queue")
    shop.add("Jobs run on Postgres", "-t", "decision", "-f", "src/jobs.py", "--concept", "gotcha")
    shop.git("switch", "-q", "main")
    shop.squash("queue")

    shop.git("switch", "-qc", "inner")
    shop.commit("inner.txt")
    shop.add("On the inner branch")
    shop.git("switch", "-qc", "merged", "main")
    shop.git("merge", "-q", "--no-ff", "inner")
    shop.add("On the merged branch")
    shop.git("switch", "-q", "main")
    shop.git("merge", "-q", "--no-ff", "merged")

    shop.git("switch", "-qc", "near")
    shop.commit("near.txt", rows("near") + "left out\n")
    shop.add("On the branch that nearly landed")
    shop.git("switch", "-qc", "open", "main")
    shop.commit("open.txt")
    shop.add("On the open branch")
    shop.git("switch", "-q", "main")
    (shop.path / "near.txt").write_text(rows("near"))
    shop.git("add", "near.txt")
    shop.git("commit", "-qm", "Take most of it", "--author", "Other <other@example.com>")
    shop.git("push", "-q")

    old = shop.add("Said twice")
    shop.add("Said twice", "--supersedes", old["id"])
    shop.add("Said twice")
    shop.load(*IMPORTED)
    hub.git("update-ref", "refs/git-mem/junk", "main")
    return shop


def command_replies(shop):
    """What each command prints with --json, by the name that it has in the record."""
    replies = defaultdict(list)

    def ask(command, *arguments, **options):
        reply = shop.json(*command.split(), *arguments, **options)
        replies[command].append(reply)
        return reply

    ask("log", "--all")
    ask("search", "Postgres")
    ask("search --stdin", stdin="Postgres\n")
    ask("timeline", "Postgres")
    ask("context")
    ask("why", "src/jobs.py:1")
    ask("why", "inner.txt:1")
    ask("why", "src")
    ask("report")
    ask("report", "HEAD~3..HEAD")
    ask("status")
    with_index = shop.git("-c", "mem.semantic=true", "mem", "status", "--json")
    replies["status"].append(json.loads(with_index))
    ask("index")
    ask("doctor")
    replies["export"] += map(json.loads, shop.mem("export").splitlines())

    note = ask("add", "Soon forgotten")["ref"]
    ask("show", note, "S1")
    ask("archive", note)
    ask("archive --list")
    ask("archive", "--undo", note)
    ask("forget", "--yes", note)
    ask("import", "-", stdin='{"title": "Imported"}\n')
    ask("gc", "--dry-run")
    ask("sync", "--dry-run")
    ask("sync", "--yes")

    ask("adopt")
    ask("adopt", "--dry-run", "--branch", "open")
    ask("adopt", "--dry-run", "--undo", "--branch", "queue")
    gone = Repo.create(shop.path.parent / "gone").init()
    gone.path.rename(gone.path.with_name("moved"))
    ask("adopt --all-projects", check=False)
    ask("migrate-names", "--dry-run", "old-shop", "shop")

    ask("corpus build", "jobs", "-t", "decision", "--concept", "gotcha", "-f", "src")
    ask("corpus rebuild", "jobs")
    ask("corpus list")
    ask("corpus prime", "jobs")
    ask("corpus reprime", "jobs")
    ask("corpus ask", "jobs", "Where do jobs run?")
    ask("corpus export", "jobs")
    to_folder = shop.json("corpus", "export", "jobs", shop.path.parent / "notes")
    replies["corpus export FOLDER"].append(to_folder)
    ask("corpus delete", "jobs")

    ask("worktree add", "agent-0123abcd")
    ask("worktree list")
    ask("worktree prune", "--older-than", 0, "--dry-run")
    ask("worktree remove", "agent-0123abcd")

    shop.git("config", "mem.folders", "local")
    ask("folders")
    ask("clean")
    shop.git("config", "mem.folders", "off")
    return replies


@contextmanager
def serving(repo):
    command = ["git-mem", "serve", "--port", "0"]
    with subprocess.Popen(command, cwd=repo.path, stdout=subprocess.PIPE, text=True) as process:
        try:
            yield Server(process, process.stdout.readline().strip())
        finally:
            process.kill()


def request(server, route, parameters):
    """The status and the reply of a route such as `GET /api/summaries/{id}`."""
    method, path = route.split()
    with server.asked(method, f"{path}?{urlencode(parameters)}") as connection:
        response = connection.getresponse()
        if path == "/stream" and response.status == 200:
            return 200, response.readline().decode()
        return response.status, json.load(response)
