"""A sync of many writers and memories, against the syncs that follow it."""

import argparse
import json
import statistics
import tempfile
from pathlib import Path

from benchmarks.scratch import Scratch
from benchmarks.speed import seconds

_RUNS = 5


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--writers", type=int, default=50)
    parser.add_argument("--memories", type=int, default=50_000)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        times = measure(Path(folder).resolve(), options.writers, options.memories)
    first = next(iter(times.values()))
    print(f"| {options.writers} writers, {options.memories:,} memories | Time | Ratio |")
    print("|---|---|---|")
    for name, taken in times.items():
        print(f"| {name} | {taken:.2f} s | {taken / first:.3f} |")


def measure(root: Path, writers: int, memories: int) -> dict[str, float]:
    """Seconds for each kind of sync, as whole processes, with a remote on the same disk."""
    reader, hub = _teammate(root / "reader"), str(root / "hub.git")
    reader.git("init", "-q", "--bare", hub)
    reader.git("remote", "add", "origin", hub)
    for number in range(writers):
        share = range(number * memories // writers, (number + 1) * memories // writers)
        writer = _publish(root / f"writer-{number}", share, hub)
    first = _sync(reader, received=memories)
    writer.git("remote", "add", "origin", hub)
    writer.git("mem", "sync", "--yes")

    sending, receiving, idle = [], [], []
    for number in range(_RUNS):
        writer.git("mem", "add", f"One more memory, number {number}")
        sending.append(_sync(writer, sent=1))
        receiving.append(_sync(reader, received=1))
        idle.append(_sync(reader))
    return {
        "First sync, receiving all": first,
        "Sending one new memory": statistics.median(sending),
        "Receiving one new memory": statistics.median(receiving),
        "Nothing new": statistics.median(idle),
    }


def _teammate(root: Path) -> Scratch:
    """Each has a history of its own, so only the name makes them one project."""
    repo = Scratch(root)
    repo.git("config", "mem.syncName", "shop")
    return repo


def _publish(root: Path, share: range, hub: str) -> Scratch:
    """A writer syncs with a remote of its own, so as not to wait for all the others' memories."""
    writer, own = _teammate(root), str(root / "own.git")
    writer.fill(share.start, share.stop)
    writer.git("init", "-q", "--bare", own)
    writer.git("remote", "add", "own", own)
    writer.git("mem", "sync", "--yes", "own")
    writer.git("-C", own, "push", "-q", hub, "refs/git-mem/*:refs/git-mem/*")
    return writer


def _sync(repo: Scratch, *, sent: int = 0, received: int = 0) -> float:
    printed: list[str] = []
    taken = seconds(lambda: printed.append(repo.git("mem", "sync", "--yes", "--json")))
    report = json.loads(printed[0])
    if (report["sent"]["memories"], report["received"]["memories"]) != (sent, received):
        raise SystemExit(f"expected to send {sent} and receive {received}: {printed[0][:300]}")
    return taken


if __name__ == "__main__":
    main()
