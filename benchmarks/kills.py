"""Kills git mem's processes again and again, with vectors on, and checks that nothing is lost."""

import argparse
import json
import random
import tempfile
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from itertools import count
from pathlib import Path

from benchmarks.scratch import Scratch
from benchmarks.victim import Victim
from git_mem import background

_BATCH = 20
_LEAST_SHARE_WRITING = 0.1


class Trial:
    """Each step sets a scene, runs a victim in it, and notes what must be true at the end.

    Every memory's title has a word of its own, such as `note12x`.
    """

    def __init__(self, repo: Scratch) -> None:
        self.repo = repo
        self.expected: list[str] = []  # each exactly once
        self.all_or_none: list[list[str]] = []
        self.forgotten: list[str] = []
        self._numbers = count()
        # While it is held, no worker starts by itself and does a victim's work.
        self._lock = background.worker_lock(str(repo.store))
        self._lock.acquire()

    def steps(self) -> dict[str, Callable[[Victim], None]]:
        return {
            "`add`": self._add,
            "`import`": self._import,
            "A commit's hook": self._commit,
            "A merge's hook": self._merge,
            "An agent's hook": self._agent_hook,
            "The worker": self._worker,
            "`flush`": self._flush,
            "`index`": self._index,
            "`forget`": self._forget,
        }

    def _word(self, kind: str) -> str:
        return f"{kind}{next(self._numbers)}x"

    def _note(self) -> None:
        self.expected.append(self._word("note"))
        self.repo.git("mem", "add", self.expected[-1])

    def _turn(self, meanwhile: Callable[[str], object] = lambda session: None) -> None:
        word = self._word("turn")
        self.repo.event(word, "UserPromptSubmit", prompt=f"Fix {word}")
        meanwhile(word)
        self.repo.edit_event(word, "app.py")
        self.repo.event(word, "Stop", last_assistant_message=f"Fixed {word}.")
        self.expected.append(word)

    def _tried(self, words: list[str], *, finished: bool) -> None:
        if finished:
            self.expected += words
        else:
            self.all_or_none.append(words)

    def _add(self, victim: Victim) -> None:
        word = self._word("note")
        self._tried([word], finished=victim.run("git_mem", "add", word))

    def _import(self, victim: Victim) -> None:
        words = [self._word("record") for _ in range(_BATCH)]
        rows = "".join(json.dumps({"title": word}) + "\n" for word in words)
        self._tried(words, finished=victim.run("git_mem", "import", "-", stdin=rows))

    def _commit_unhooked(self) -> None:
        word = self._word("commit")
        (self.repo.path / "app.py").write_text(f"{word}\n")
        self.repo.git("add", "app.py")
        self.repo.git(*self.repo.unhooked, "commit", "-qm", word)
        self.expected.append(word)

    def _commit(self, victim: Victim) -> None:
        self._commit_unhooked()
        victim.run("git_mem", "hook", "post-commit")

    def _merge(self, victim: Victim) -> None:
        branch = self._word("branch")
        self.repo.git("switch", "-qc", branch)
        self._commit_unhooked()
        self._note()
        self.repo.git(*self.repo.unhooked, "switch", "-q", "main")
        self.repo.git(*self.repo.unhooked, "merge", "-q", branch)
        victim.run("git_mem", "hook", "post-merge", "0")

    def _agent_hook(self, victim: Victim) -> None:
        def kill_one(session: str) -> None:
            event = self.repo.edit_payload(session, "other.py")
            victim.run("git_mem", "hook", "claude", stdin=event)

        self._turn(kill_one)

    def _worker(self, victim: Victim) -> None:
        self._turn()
        with self._unlocked():
            victim.run("git_mem.worker")

    def _flush(self, victim: Victim) -> None:
        self._turn()
        background.take_requests(str(self.repo.store))
        with self._unlocked():
            victim.run("git_mem", "flush")

    def _index(self, victim: Victim) -> None:
        self._note()
        background.take_requests(str(self.repo.store))
        with self._unlocked():
            victim.run("git_mem", "index")

    def _forget(self, victim: Victim) -> None:
        word = self._word("secret")
        number = str(json.loads(self.repo.git("mem", "add", word, "--json"))["id"])
        # As a user would, repeat one that was killed before the memory went.
        if not victim.run("git_mem", "forget", "--yes", number):
            newest = json.loads(self.repo.git("mem", "search", word, "--mode=keyword", "--json"))
            if any(memory["title"] == word for memory in newest):
                self.repo.git("mem", "forget", "--yes", number)
        self.forgotten.append(word)

    @contextmanager
    def _unlocked(self) -> Iterator[None]:
        self._lock.release()
        yield
        self._lock.acquire()

    def faults(self) -> Iterator[str]:
        """Ends the trial."""
        self._lock.release()
        for command in ("flush", "index"):
            self.repo.git("mem", command)
        self.repo.wait_for_the_worker()
        stored = self._words(self.repo.git("mem", "export").splitlines())
        visible = self.repo.git("mem", "log", "--json", "-n", "1000000")
        shown = self._words([json.dumps(memory) for memory in json.loads(visible)])
        for word in self.expected:
            if (stored[word], shown[word]) != (1, 1):
                yield f"{word} is stored {stored[word]} times, and shown {shown[word]} times"
        for words in self.all_or_none:
            if {stored[word] for word in words} not in ({0}, {1}):
                yield f"the write of {words[0]} was neither kept whole nor dropped"
        files = [file.read_bytes() for file in self.repo.store.rglob("*") if file.is_file()]
        for word in self.forgotten:
            if any(word.encode() in content for content in files):
                yield f"{word} was forgotten, and is still in the store's folder"
        # Doctor fails by itself on a damaged store, index or queue.
        for finding in json.loads(self.repo.git("mem", "doctor", "--json")):
            if finding["status"] != "ok" and finding["check"] != "man":
                yield f"doctor: {finding['message']}"

    @staticmethod
    def _words(records: list[str]) -> Counter[str]:
        words = Counter[str]()
        for memory in map(json.loads, records):
            if memory["type"] != "summary":
                words.update(set(memory["title"].split()))
        return words


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--size", type=int, default=2000, help="kills that must hit")
    parser.add_argument("--seed", type=int, default=1)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        repo = Scratch(Path(folder).resolve())
        repo.git("config", "mem.semantic", "true")
        repo.git("mem", "index")
        trial = Trial(repo)
        moments = random.Random(options.seed)
        victims = {name: Victim(repo, moments) for name in trial.steps()}
        while sum(victim.killed for victim in victims.values()) < options.size:
            for name, step in trial.steps().items():
                step(victims[name])
        faults = list(trial.faults())
    _print(victims)
    print(f"\n{len(trial.expected):,} memories had to survive; faults: {len(faults)}.")
    faults += [f"{name} was never killed" for name, victim in victims.items() if not victim.killed]
    if sum(v.killed_writing for v in victims.values()) < _LEAST_SHARE_WRITING * options.size:
        faults.append("too few kills hit a process that was writing")
    if faults:
        raise SystemExit("\n".join(faults))


def _print(victims: dict[str, Victim]) -> None:
    print("| Process | Killed | Of those, holding the write lock | Finished |\n|---|---|---|---|")
    for name, victim in victims.items():
        print(f"| {name} | {victim.killed} | {victim.killed_writing} | {victim.finished} |")


if __name__ == "__main__":
    main()
