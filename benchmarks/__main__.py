"""Prints the tables of docs/performance.md."""

import argparse
import statistics
import tempfile
from pathlib import Path

from benchmarks import footprint, ranking, speed
from benchmarks.scratch import Scratch

_AGING_ROUNDS = 100
# Each budget in P, for the small store and the large one.
_BUDGETS: dict[str, tuple[float, float]] = {
    "Agent tool event": (3, 3),
    "A prompt, with recall": (12, 12),
    "A read, with recall": (10, 10),
    "Agent start": (6.5, 6.5),
    "git commit": (7, 7),
    "git merge with adoption": (7.5, 7.5),
    "git merge that rewrites a folder block": (15, 15),
    "Keyword search": (9, 9),
    "Keyword search, a long question": (12, 12),
    "Hybrid search, cold": (32, 55),
    "Hybrid search, warm over MCP": (3, 10),
    "Added to a 100-commit rebase": (75, 75),
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--memories", type=int, default=100_000, help="the large store; 0 skips speed"
    )
    parser.add_argument("--branches", type=int, default=200)
    parser.add_argument(
        "--retrieval", type=Path, help="a folder with documents.jsonl and queries.jsonl"
    )
    options = parser.parse_args()
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        root = Path(folder).resolve()
        if options.retrieval:
            print(
                *ranking.report(Scratch(root / "ranking"), options.retrieval),
                "",
                sep="\n",
                flush=True,
            )
        if options.memories:
            _speed(Scratch(root / "speed"), options.memories, options.branches)


def _speed(repo: Scratch, large: int, branches: int) -> None:
    small = large // 10
    repo.fill(0, small)
    for number in range(branches):
        repo.open_branch(f"open-{number}")
    pace = footprint.embedding_pace(repo)
    repo.age(_AGING_ROUNDS)
    first = speed.measure(repo)
    slowest_add = footprint.slowest_add_during(repo, lambda: repo.fill(small, large))
    repo.age(_AGING_ROUNDS)
    second = speed.measure(repo)

    bare = statistics.median(speed.bare_start() for _ in range(25))
    print(f"P = {bare * 1000:.1f} ms, with {branches} open branches.\n")
    print(f"| Whole process | {small:,} memories | {large:,} memories | Growth | Budget |")
    print("|---|---|---|---|---|")
    for name, (low, high) in _BUDGETS.items():
        figures = f"{_judged(first[name], low)} | {_judged(second[name], high)}"
        budget = f"{high} P" if low == high else f"{low} P; {high} P"
        print(f"| {name} | {figures} | {second[name] / first[name]:.2f} | {budget} |")

    print(f"\n| At {large:,} memories | Measured | Budget |\n|---|---|---|")
    peak = footprint.cold_search_megabytes(repo)
    print(f"| Peak memory of a cold hybrid search | {peak:.0f} MB | 250 MB |")
    rewritten = footprint.share_rewritten_by_one_memory(repo)
    print(f"| Share of the index rewritten for one memory | {rewritten:.1%} | not all |")
    print(f"| Slowest `git mem add` while they are imported | {slowest_add:.1f} s | 30 s |")
    print(f"| Processes left when idle | {footprint.idle_processes(repo)} | 0 |")
    print(
        f"| Pace of `index` against the runtime alone, at {small:,} | {pace:.2f} | at least 0.8 |"
    )


def _judged(cost: float, budget: float) -> str:
    return f"{cost:.1f} P" + (" (missed)" if cost > budget else "")


if __name__ == "__main__":
    main()
