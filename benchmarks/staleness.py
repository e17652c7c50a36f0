"""What comparing memories with the checkout costs, the first time and afterwards."""

import argparse
import re
import statistics
import tempfile
import time
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

from benchmarks.scratch import Scratch
from benchmarks.soak import bare_start, cpu_seconds

_NOTES = 20
_TURNS = 8
_QUERIES = 7
_COMMITS_APART = 400


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("clone", type=Path, help="of a Python project with a long history")
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        clone = parser.parse_args().clone
        head = Scratch(Path(folder, "bare").resolve()).git("-C", str(clone), "rev-parse", "HEAD")
        repo = Scratch(Path(folder, "real").resolve(), (clone, head.strip()))
        repo.git("config", "mem.recallTimeout", "20000")
        files = _work_in(repo)
        subjects = repo.git("log", "--no-merges", "--format=%s").splitlines()
        queries = subjects[_COMMITS_APART::_COMMITS_APART][:_QUERIES]
        print("| | The first time | Afterwards |\n|---|---|---|")
        _row("Agent start", lambda s, _: repo.event(s, "SessionStart", source="startup"), [""])
        _row("A prompt", lambda s, q: repo.event(s, "UserPromptSubmit", prompt=q), queries)
        _row("A read", partial(_read, repo), files[:_QUERIES])
        _row("Keyword search", lambda _, q: repo.git("mem", "search", "--", q), queries)


def _work_in(repo: Scratch) -> list[str]:
    """Notes that cite a function, and committed turns, on the largest files. Returns those."""
    files = repo.git("ls-files", "*.py").splitlines()
    files.sort(key=lambda name: -(repo.path / name).stat().st_size)
    for name in files[:_NOTES]:
        for function in re.findall(r"def (\w+)", (repo.path / name).read_text())[-1:]:
            repo.git("mem", "add", f"Mind what `{function}()` returns", "-f", name)
    for number, name in enumerate(files[:_TURNS]):
        repo.event(f"t{number}", "UserPromptSubmit", prompt=f"Add the limit {number}")
        with open(repo.path / name, "a") as file:
            file.write(f"bound = {number}\n")
        repo.edit_event(f"t{number}", name)
        repo.event(f"t{number}", "Stop", last_assistant_message=f"Added the limit {number}.")
        repo.git("mem", "flush")
        repo.git("commit", "-qam", f"Add the limit {number}")
    repo.wait_for_the_worker()
    return files


def _read(repo: Scratch, session: str, name: str) -> str:
    given = {"file_path": str(repo.path / name)}
    return repo.event(session, "PostToolUse", tool_name="Read", tool_input=given)


def _row(name: str, action: Callable[[str, str], object], inputs: Sequence[str]) -> None:
    def cost() -> float:
        ratios = []
        for given in inputs:
            seconds = cpu_seconds(partial(action, f"s{time.time_ns()}", given))
            ratios.append(seconds / min(cpu_seconds(bare_start) for _ in range(3)))
        return statistics.median(ratios)

    first = cost()
    print(f"| {name} | {first:.1f} P | {statistics.median(cost() for _ in range(3)):.1f} P |")


if __name__ == "__main__":
    main()
