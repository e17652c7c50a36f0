"""Hook time and the store's size, over a long run of real commits, adds and agents' turns."""

import argparse
import os
import resource
import statistics
import subprocess
import sys
import tempfile
from collections.abc import Callable
from contextlib import closing
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

from benchmarks.scratch import Scratch
from git_mem.store import maintenance
from git_mem.store.database import Store

_PARTS = 5
_FILES = 40
_MOST_GROWTH = 1.25
_MOST_JOURNAL_BYTES = 5_000_000


@dataclass
class Part:
    """What was measured in one fifth of the run."""

    costs: dict[str, list[float]] = field(default_factory=dict)
    longest_journal: int = 0
    memories: int = 0
    database_bytes: int = 0

    def cost(self, name: str) -> float:
        return statistics.median(self.costs[name])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--size", type=int, default=5000, help="commits, adds and turns in all")
    parser.add_argument("--vectors", action="store_true", help="with search by meaning on")
    options = parser.parse_args()
    each = -(-options.size // (3 * _PARTS))
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        repo = Scratch(Path(folder).resolve())
        repo.git("config", "mem.semantic", str(options.vectors))
        parts = [_run_part(repo, range(n * each, (n + 1) * each)) for n in range(_PARTS)]
    _print(parts, 3 * each)
    # A commit and an add leave one memory each, and a turn leaves one and its summary.
    if parts[-1].memories < 4 * each * _PARTS:
        raise SystemExit("some commits, adds or turns left no memory")
    risen = _risen(parts)
    if risen:
        raise SystemExit(f"not flat: {', '.join(risen)}")


def _run_part(repo: Scratch, numbers: range) -> Part:
    """Each kind has a run of its own, or one that tidies up would hide another that does not."""
    part = Part()

    def measure(name: str, action: Callable[[], object]) -> None:
        ratio = cpu_seconds(action) / cpu_seconds(bare_start)
        part.costs.setdefault(name, []).append(ratio)
        part.longest_journal = max(part.longest_journal, _size(repo.store / "memory.db-wal"))

    for number in numbers:
        name = _file(number)
        (repo.path / name).write_text(f"limit = {number}\n")
        repo.git("add", name)
        measure("Commit", partial(repo.git, "commit", "-qm", f"Set the limit to {number}"))
    for number in numbers:
        title = f"The limit {number} comes from the gateway"
        measure("Add", partial(repo.git, "mem", "add", title, "-f", _file(number)))
    for number in numbers:
        send = partial(repo.event, f"s{number}")
        measure("Agent start", partial(send, "SessionStart", source="startup"))
        measure("Prompt", partial(send, "UserPromptSubmit", prompt=f"Fix the limit {number} crash"))
        measure("Edit", partial(repo.edit_event, f"s{number}", _file(number)))
        closing_words = f"Fixed crash {number}: the limit was read before it was set."
        measure("Turn's end", partial(send, "Stop", last_assistant_message=closing_words))
        repo.wait_for_the_worker()
    with closing(Store(str(repo.store))) as store:
        part.memories = maintenance.count_memories(store)
        part.database_bytes = store.number("PRAGMA page_count") * store.number("PRAGMA page_size")
    return part


def _file(number: int) -> str:
    return f"module{number % _FILES}.py"


def bare_start() -> None:
    subprocess.run([sys.executable, "-c", "pass"], check=True)


def cpu_seconds(action: Callable[[], object]) -> float:
    """Of the processes that `action` waits for. Unlike the clock, other work hardly moves it."""
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    action()
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def _size(path: Path) -> int:
    try:
        return os.path.getsize(path)
    except FileNotFoundError:
        return 0


def _bytes_per_memory(part: Part) -> float:
    return part.database_bytes / part.memories


def _print(parts: list[Part], steps: int) -> None:
    rows = {"After": [f"{steps * (number + 1):,}" for number in range(_PARTS)]}
    for name in parts[0].costs:
        rows[name] = [f"{part.cost(name):.1f} P" for part in parts]
    rows["Memories"] = [f"{part.memories:,}" for part in parts]
    rows["Database, per memory"] = [f"{_bytes_per_memory(part) / 1e3:.1f} KB" for part in parts]
    rows["Longest journal"] = [f"{part.longest_journal / 1e6:.1f} MB" for part in parts]
    lines = [f"| {name} | {' | '.join(cells)} |" for name, cells in rows.items()]
    lines.insert(1, "|---" * (_PARTS + 1) + "|")
    print(*lines, sep="\n")


def _risen(parts: list[Part]) -> list[str]:
    # The first part begins with an empty store, in which there is nothing to recall.
    early, late = parts[1], parts[-1]
    risen = [name for name in early.costs if late.cost(name) > _MOST_GROWTH * early.cost(name)]
    if _bytes_per_memory(late) > _MOST_GROWTH * _bytes_per_memory(early):
        risen.append("the database")
    if max(part.longest_journal for part in parts) > _MOST_JOURNAL_BYTES:
        risen.append("the journal")
    return risen


if __name__ == "__main__":
    main()
