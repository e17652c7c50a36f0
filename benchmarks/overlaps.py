"""What the search for overlaps adds to an edit, in CPU time, as a multiple of a bare start's."""

import argparse
import inspect
import resource
import shutil
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

from benchmarks.scratch import Scratch

_BUDGET = 2
_RUNS = 15
_LINES = 2000
_OWN_LINES = 100  # at the end of each file, where no neighbour changes anything
_TRUNK_COMMITS = 10
_HOOK = """
import sys
from git_mem.api.hooks.tidings import Tidings
from git_mem.hooks import agents
if sys.argv[1] == "without":
    assert Tidings._find_overlaps
    Tidings._find_overlaps = lambda *_: None
agents.run("claude")
"""


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--branches", type=int, default=200)
    parser.add_argument("--worktrees", type=int, default=8)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        repo = Scratch(Path(folder).resolve())
        _open_work(repo, options.branches, options.worktrees)
        print(f"With {options.branches} open branches and {options.worktrees} other worktrees:\n")
        print("| Added to an edit of | The first time | Afterwards | Budget |\n|---|---|---|---|")
        for name, file in (("no other", "quiet.py"), ("every other", "busy.py")):
            first, later = _added(repo, file)
            print(f"| A file that {name} changes | {first:.1f} P | {later:.1f} P | {_BUDGET} P |")
        if "also changes" not in _edit(repo, "busy.py", 1, "with")[1]:
            raise SystemExit("an edit of a neighbour's line was told nothing")


def _open_work(repo: Scratch, branches: int, worktrees: int) -> None:
    """The branches fork from several versions of the busy file, and each changes it twice."""
    repo.lift_recall_timeout()
    source = inspect.getsource(argparse).splitlines(keepends=True)[:_LINES]
    for name in ("quiet.py", "busy.py"):
        (repo.path / name).write_text("".join(source))
    repo.git("add", ".")
    repo.git("commit", "-qm", "Add the code")
    shared = _LINES - 2 * _OWN_LINES
    for number in range(branches):
        if number % max(branches // _TRUNK_COMMITS, 1) == 0:
            _set_line(repo.path / "busy.py", 500 + number, f"trunk = {number}")
            repo.git("commit", "-qam", f"Change the trunk for the {number}th time")
        repo.git(*repo.unhooked, "switch", "-qc", f"open-{number}")
        for line in (1 + 4 * number % shared, shared - 4 * number % shared):
            _set_line(repo.path / "busy.py", line, f"branch = {number}")
        repo.git("commit", "-qam", f"Change the code on branch {number}")
        repo.git(*repo.unhooked, "switch", "-q", "main")
    for number in range(worktrees):
        tree = repo.path.with_name(f"tree-{number}")
        repo.git("worktree", "add", "-q", str(tree), f"open-{number}")
        _set_line(tree / "busy.py", 900 + number, f"worktree = {number}")
    repo.git("switch", "-qc", "measured")
    # The end of a turn wakes the worker, as any commit does with search by meaning on.
    repo.event("earlier", "UserPromptSubmit", prompt="What is open?")
    repo.event("earlier", "Stop", last_assistant_message="Many branches are.")
    repo.wait_for_the_worker()


def _added(repo: Scratch, file: str) -> tuple[float, float]:
    """The medians of first edits, each with what the worker alone had compared, and later ones."""
    cache, workers = repo.store / "comparisons", repo.store.with_name("workers-comparisons")
    if not workers.exists():
        shutil.copytree(cache, workers)
    _edit(repo, file, _LINES, "without")
    first, later, bare = [], [], []
    for run in range(_RUNS):
        line = _LINES - _OWN_LINES + 6 * run
        shutil.rmtree(cache)
        shutil.copytree(workers, cache)
        without = _edit(repo, file, line, "without")[0]
        first.append(_edit(repo, file, line + 2, "with")[0] - without)
        later.append(_edit(repo, file, line + 4, "with")[0] - without)
        bare.append(_cpu(repo, ["-c", "pass"])[0])
    start = statistics.median(bare)
    return statistics.median(first) / start, statistics.median(later) / start


def _edit(repo: Scratch, file: str, line: int, search: str) -> tuple[float, str]:
    new = f"edited = {line}"
    old = _set_line(repo.path / file, line, new)
    edit = {"file_path": str(repo.path / file), "old_string": old, "new_string": new}
    event = repo.payload(f"{file} {line}", "PostToolUse", tool_name="Edit", tool_input=edit)
    return _cpu(repo, ["-c", _HOOK, search], event)


def _set_line(file: Path, number: int, text: str) -> str:
    """Returns what the line was."""
    lines = file.read_text().split("\n")
    old, lines[number - 1] = lines[number - 1], text
    file.write_text("\n".join(lines))
    return old


def _cpu(repo: Scratch, arguments: list[str], stdin: str = "") -> tuple[float, str]:
    """The seconds that the interpreter and its children took, and what it printed."""
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    done = subprocess.run(
        [sys.executable, *arguments],
        cwd=repo.path,
        env=repo.env,
        input=stdin,
        text=True,
        capture_output=True,
        check=True,
    )
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime, done.stdout


if __name__ == "__main__":
    main()
