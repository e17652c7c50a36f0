"""Whole processes, timed in P: one bare start of the same interpreter, timed in turn with each."""

import json
import statistics
import subprocess
import sys
import time
from collections.abc import Callable
from itertools import count

from benchmarks.scratch import Scratch

Action = Callable[[], object]

QUERY = "which attribute lookup raises an exception"
_LONG_QUESTION = (
    "Why does the class statement raise an exception when the value of a name in the module is an "
    "object whose method returns a function, and which attribute is used instead?"
)
_RUNS = 15
_REBASED_COMMITS = 100
_serial = count()


def seconds(action: Action) -> float:
    started = time.perf_counter()
    action()
    return time.perf_counter() - started


def bare_start() -> float:
    return seconds(lambda: subprocess.run([sys.executable, "-c", "pass"], check=True))


def cost(action: Action, prepare: Action = lambda: None) -> float:
    """The median ratio."""
    ratios = []
    for _ in range(_RUNS):
        prepare()
        ratios.append(seconds(action) / bare_start())
    return statistics.median(ratios)


def measure(repo: Scratch) -> dict[str, float]:
    def settle() -> None:
        repo.git("mem", "index")
        time.sleep(0.3)  # a worker that has just started finds nothing to do, and goes

    def search(mode: str, query: str = QUERY) -> Action:
        return lambda: json.loads(repo.git("mem", "search", query, "--json", "--mode", mode))[0]

    settle()
    tool = {"tool_name": "Bash", "tool_input": {"command": "ls"}, "tool_response": {"stdout": "a"}}
    return {
        "Keyword search": cost(search("keyword")),
        "Keyword search, a long question": cost(search("keyword", _LONG_QUESTION)),
        "Hybrid search, cold": cost(search("hybrid")),
        "Hybrid search, warm over MCP": _warm_search(repo),
        "Agent start": cost(_event(repo, "SessionStart", source="startup"), settle),
        "Agent tool event": cost(_event(repo, "PostToolUse", **tool)),
        **recall_costs(repo),
        "git commit": cost(lambda: repo.git("commit", "-q", "--allow-empty", "-m", "x"), settle),
        "git merge with adoption": _merge(repo, settle),
        "git merge that rewrites a folder block": _merge_with_blocks(repo, settle),
        "Added to a 100-commit rebase": _rebase(repo, settle),
    }


def recall_costs(repo: Scratch) -> dict[str, float]:
    """Each run is in a new conversation, since a memory is told only once."""
    file = repo.path / "src/part1/module1.py"
    file.parent.mkdir(parents=True, exist_ok=True)
    file.touch()
    sessions: list[str] = []

    def recall(name: str, **fields: object) -> None:
        if "#" not in repo.event(sessions[-1], name, **fields):
            raise SystemExit(f"{name} recalled nothing")

    def begin() -> None:
        sessions.append(f"talk-{next(_serial)}")

    def ask() -> None:
        recall("UserPromptSubmit", prompt=QUERY)

    def begin_and_ask() -> None:
        begin()
        ask()

    def read() -> None:
        recall("PostToolUse", tool_name="Read", tool_input={"file_path": str(file)})

    return {
        "A prompt, with recall": cost(ask, begin),
        "A read, with recall": cost(read, begin_and_ask),
    }


def _event(repo: Scratch, name: str, **fields: object) -> Action:
    return lambda: repo.event("s", name, **fields)


def _merge(repo: Scratch, settle: Action, *files: str) -> float:
    topics = []

    def prepare() -> None:
        topics.append(f"topic-{next(_serial)}")
        repo.open_branch(topics[-1], *files)
        settle()

    def merge() -> None:
        if "adopted" not in repo.git("merge", "-q", topics[-1]):
            raise SystemExit("the merge adopted nothing")

    return cost(merge, prepare)


def _merge_with_blocks(repo: Scratch, settle: Action) -> float:
    """In mode `on`, with a tracked file in a folder that a fortieth of the memories are about."""
    (repo.path / "src/part1/CLAUDE.md").write_text(f"# Part {next(_serial)}\n")
    repo.git("add", "src")
    repo.git("commit", "-qm", "Describe the part")
    repo.git("mem", "init", "--no-history", "--folders=on")
    ratio = _merge(repo, settle, "src/part1/module1.py")
    repo.git("mem", "init", "--no-history", "--folders=off")
    return ratio


def _rebase(repo: Scratch, settle: Action) -> float:
    """The difference from the same rebase in a clone that has no git mem."""
    branch, plain = f"long-{next(_serial)}", repo.path.with_name(f"plain-{next(_serial)}")
    repo.git("switch", "-qc", branch)
    for number in range(_REBASED_COMMITS):
        repo.commit(f"{branch}-{number}")
    repo.git("clone", "-q", ".", str(plain))
    added = []
    for _ in range(5):
        repo.git("switch", "-q", "main")
        repo.commit(f"trunk-{next(_serial)}")
        repo.git("switch", "-q", branch)
        repo.git("-C", str(plain), "fetch", "-q")
        settle()
        hooked = seconds(lambda: repo.git("rebase", "-q", "main"))
        settle()
        unhooked = seconds(lambda: repo.git("-C", str(plain), "rebase", "-q", "origin/main"))
        added.append((hooked - unhooked) / bare_start())
    repo.git("switch", "-q", "main")
    return statistics.median(added)


def _warm_search(repo: Scratch) -> float:
    with subprocess.Popen(
        ["git", "mem", "mcp"],
        cwd=repo.path,
        env=repo.env,
        text=True,
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
    ) as server:

        def send(method: str, **message: object) -> str:
            assert server.stdin and server.stdout
            print(
                json.dumps({"jsonrpc": "2.0", "method": method, **message}),
                file=server.stdin,
                flush=True,
            )
            return str(server.stdout.readline()) if "id" in message else ""

        def search() -> None:
            call = {"name": "search", "arguments": {"query": f"{QUERY} {next(_serial)}"}}
            if "#" not in send("tools/call", id=next(_serial), params=call):
                raise SystemExit("the MCP search found nothing")

        client = {"name": "benchmark", "version": "1"}
        hello = {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": client}
        send("initialize", id=next(_serial), params=hello)
        send("notifications/initialized")
        search()
        return cost(search)
