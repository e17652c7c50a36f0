"""Agents in worktrees, beside a user who rebases, merges and syncs, with default settings.

In each round an agent is due one recall, makes an edit, a commit and a note, and ends its turn.
Fails if more than one recall in 400 is missed, or any memory is lost, doubled or misplaced.
"""

import argparse
import copy
import json
import queue
import re
import tempfile
import threading
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from benchmarks.scratch import Scratch

_MISSES_ALLOWED = 1 / 400
_ROUNDS_ON_A_BRANCH = 10
_MOMENTS = ("read", "prompt", "edit", "own branch")
_SHARED = "shared.py"  # every agent reads it, and every branch has notes about it
_MARK = re.compile(r"\b(?:note|turn|commit)\d+x\d+\b")


class Run:
    def __init__(self, repo: Scratch, agents: int, rounds: int) -> None:
        self.repo, self.agents, self.rounds = repo, agents, rounds
        self.finished: queue.SimpleQueue[str] = queue.SimpleQueue()
        self.is_over = threading.Event()
        self.made_on: dict[str, str] = {}  # the branch of each memory, by the mark in its title
        self.landed: set[str] = set()
        self.missed: list[str] = []
        self.misplaced: list[str] = []
        self.user_rounds = 0

    def prepare(self) -> list[Scratch]:
        """Returns the agents' worktrees."""
        repo = self.repo
        repo.git("config", "--global", "--unset", "mem.semantic")
        repo.fill(0, 2000)
        (repo.path / _SHARED).write_text("SHARED = 1\n")
        notes = []
        for agent in range(self.agents):
            for number in range(self.rounds):
                notes += self._seed(f"{agent}x{number}", _moment(agent, number))
        repo.git("add", ".")
        repo.git("commit", "-qm", "Add the modules")
        repo.git("mem", "import", "-", stdin="".join(json.dumps(note) + "\n" for note in notes))
        remote = str(repo.path.with_name("origin.git"))
        repo.git("init", "-q", "--bare", remote)
        repo.git("remote", "add", "origin", remote)
        repo.git("push", "-qu", "origin", "main")
        repo.git("mem", "sync", "--yes")
        repo.git("mem", "index")
        trees = []
        for agent in range(self.agents):
            tree = copy.copy(repo)
            tree.path = repo.path.with_name(f"agent{agent}")
            repo.git("worktree", "add", "-q", "--detach", str(tree.path))
            trees.append(tree)
        return trees

    def _seed(self, key: str, moment: str) -> list[dict[str, object]]:
        """Write a round's file. Returns the notes that the trunk needs for its recall."""
        file = f"module{key}.py"
        (self.repo.path / file).write_text(f"limit = 1  # of {key}\n")
        if moment == "edit":  # only blame leads to this one
            self.repo.git("add", file)
            reason = f"The gateway drops what is larger, as due{key} showed."
            self.repo.git("commit", "-qm", f"Cap uploads for due{key}", "-m", reason)
        if moment == "read":
            return [{"title": f"Keep due{key} whole", "type": "decision", "files_read": [file]}]
        if moment == "prompt":
            return [{"title": f"The ledger{key} of broker{key} needs due{key}", "type": "decision"}]
        return []

    def agent(self, agent: int, tree: Scratch) -> None:
        branch = ""
        for number in range(self.rounds):
            if number % _ROUNDS_ON_A_BRANCH == 0:
                done, branch = branch, f"work-{agent}-{number}"
                # Git looks a name up twice. If main moved between, this would revert a landing.
                tree.git("switch", "-qc", branch, tree.git("rev-parse", "main").strip())
                if done:
                    self.finished.put(done)
                self._check(branch, tree.told(f"visitor-{branch}", "SessionStart"))
            self._round(tree, branch, f"{agent}x{number}", _moment(agent, number))

    def _round(self, tree: Scratch, branch: str, key: str, moment: str) -> None:
        file = tree.path / f"module{key}.py"
        if moment == "own branch":
            tree.git("mem", "add", f"Keep due{key} whole", "-t", "decision", "-f", file.name)
        prompt = f"Fix the ledger{key} of broker{key}"
        told = tree.told(branch, "UserPromptSubmit", prompt=prompt)
        told += _use(tree, branch, "Read", file)
        file.write_text(file.read_text().replace("limit", "bound"))
        told += _use(tree, branch, "Edit", file, old_string="limit", new_string="bound")
        if not re.search(rf"\bdue{key}\b", told):
            self.missed.append(f"{key} at {moment}")
        self._check(branch, told + _use(tree, branch, "Read", tree.path / _SHARED))

        self.made_on |= {f"{kind}{key}": branch for kind in ("note", "turn", "commit")}
        tree.event(branch, "Stop", last_assistant_message=f"Fixed the overflow in turn{key}.")
        tree.git("commit", "-qam", f"Rename the limit in commit{key}")
        tree.git("mem", "add", f"Mind note{key}", "-t", "decision", "-f", _SHARED)

    def _check(self, branch: str, told: str) -> None:
        for mark in _MARK.findall(told):
            made_on = self.made_on[mark]
            if made_on != branch and made_on not in self.landed:
                self.misplaced.append(f"{mark} of {made_on} was told on {branch}")

    def user(self) -> None:
        repo = self.repo
        while not (self.is_over.is_set() and self.finished.empty()):
            topic = f"topic-{self.user_rounds}"
            repo.git("switch", "-qc", topic, "main~")
            repo.commit(f"{topic}.txt")
            repo.git("rebase", "-q", "main")
            repo.git("switch", "-q", "main")
            repo.git("merge", "-q", "--no-ff", "-m", f"Merge {topic}", topic)
            while not self.finished.empty():
                branch = self.finished.get()
                self.landed.add(branch)
                repo.git("merge", "-q", "--squash", branch)
                repo.git("commit", "-qm", f"Land {branch}")
                repo.git("branch", "-qD", branch)
            repo.git("push", "-q")
            repo.git("mem", "sync", "--yes")
            self.user_rounds += 1

    def audit(self) -> tuple[list[str], list[str]]:
        """Returns what is lost and what is doubled, and adds to what is misplaced."""
        self.repo.git("mem", "flush")
        on_trunk = {mark for mark, _ in self._listed()}
        every = self._listed("--all")
        for mark, branch in every:
            if branch != self.made_on[mark]:
                self.misplaced.append(f"{mark} of {self.made_on[mark]} is filed on {branch}")
            elif (mark in on_trunk) != (branch in self.landed):
                self.misplaced.append(f"{mark} of {branch} is wrongly on or off the trunk")
        copies = Counter(mark for mark, _ in every)
        lost = [mark for mark in self.made_on if not copies[mark]]
        return lost, [mark for mark, count in copies.items() if count > 1]

    def _listed(self, *options: str) -> list[tuple[str, str]]:
        """Each mark with its memory's branch. A turn may join an earlier one, or name a commit."""
        found = []
        for memory in json.loads(self.repo.git("mem", "log", "--json", "-n1000000", *options)):
            kind = {"git": "commit", "claude": "turn"}.get(memory["source"], "note")
            for mark in set(_MARK.findall(json.dumps(memory))):
                if mark.startswith(kind) and memory["type"] != "summary":
                    found.append((mark, memory["branch"]))
        return found


def _moment(agent: int, number: int) -> str:
    return _MOMENTS[(agent + number) % len(_MOMENTS)]


def _use(tree: Scratch, session: str, tool: str, file: Path, **given: str) -> str:
    given["file_path"] = str(file)
    return tree.told(session, "PostToolUse", tool_name=tool, tool_input=given)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--agents", type=int, default=8)
    parser.add_argument("--rounds", type=int, default=50, help="of each agent")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        run = Run(Scratch(Path(folder).resolve()), options.agents, options.rounds)
        trees = run.prepare()
        with ThreadPoolExecutor(options.agents + 1) as threads:
            user = threads.submit(run.user)
            try:
                list(threads.map(run.agent, range(options.agents), trees))
            finally:
                run.is_over.set()
            user.result()
        lost, doubled = run.audit()
        late = json.loads(run.repo.git("mem", "status", "--json"))["recall"]["timed_out"]
        run.repo.wait_for_the_worker()

    expected = options.agents * options.rounds
    print(f"{options.agents} agents, beside {run.user_rounds} rebases, merges and syncs,")
    print(f"with {len(run.landed)} of their branches squashed and {len(run.made_on)} memories.\n")
    print("| Expected recalls | Missed | Ran out of time | Lost | Doubled | Misplaced |")
    print("|---|---|---|---|---|---|")
    counts = [expected, len(run.missed), late, len(lost), len(doubled), len(run.misplaced)]
    print(f"| {' | '.join(map(str, counts))} |")
    faults = {"Missed": run.missed, "Lost": lost, "Doubled": doubled, "Misplaced": run.misplaced}
    for name, which in faults.items():
        if which:
            print(f"\n{name}: {'; '.join(which)}")
    if lost or doubled or run.misplaced or len(run.missed) > expected * _MISSES_ALLOWED:
        raise SystemExit(1)


if __name__ == "__main__":
    main()
