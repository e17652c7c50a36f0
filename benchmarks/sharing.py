"""The first sync of many memories, on both sides, against the syncs that follow it."""

import argparse
import json
import os
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

from benchmarks.scratch import Scratch

_RUNS = 3


class Seconds(NamedTuple):
    wall: float
    cpu: float  # of every process, the remote's too


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--writers", type=int, default=50)
    parser.add_argument("--memories", type=int, default=50_000)
    parser.add_argument("--programs", type=Path, help="the folder of another release's git-mem")
    options = parser.parse_args()
    Scratch.programs = options.programs or Scratch.programs
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        times = measure(Path(folder).resolve(), options.writers, options.memories)
    first = next(iter(times.values()))
    print(f"| {options.writers} writers, {options.memories:,} memories | Time | Ratio | CPU time |")
    print("|---|---|---|---|")
    for name, taken in times.items():
        print(
            f"| {name} | {taken.wall:.2f} s | {taken.wall / first.wall:.3f} | {taken.cpu:.2f} s |"
        )


def measure(root: Path, writers: int, memories: int) -> dict[str, Seconds]:
    """What each kind of sync takes, with a remote on the same disk."""
    author, own = _teammate(root / "author")
    author.fill(0, memories)
    sending_all = _sync(author, sent=memories)
    reader, hub = _teammate(root / "reader")
    _deal(author, own, hub, writers)
    receiving_all = _sync(reader, received=memories)

    sending, receiving, idle = [], [], []
    for number in range(_RUNS):
        reader.git("mem", "add", f"The reader's note, number {number}")
        sending.append(_sync(reader, sent=1))
        author.git("mem", "add", f"The author's note, number {number}")
        _sync(author, sent=1)
        _publish(author, hub, {f"late-{number}": _records(author, own)[-1:]}, _message(author, own))
        receiving.append(_sync(reader, received=1))
        idle.append(_sync(reader))
    return {
        "First sync, receiving all": receiving_all,
        "First sync, sending all": sending_all,
        "Sending one new memory": sorted(sending)[_RUNS // 2],
        "Receiving one new memory": sorted(receiving)[_RUNS // 2],
        "Nothing new": sorted(idle)[_RUNS // 2],
    }


def _teammate(root: Path) -> tuple[Scratch, str]:
    """With a remote of its own. Only the name makes their histories one project."""
    repo, remote = Scratch(root), str(root / "remote.git")
    repo.git("config", "mem.syncName", "shop")
    repo.git("init", "-q", "--bare", remote)
    repo.git("remote", "add", "origin", remote)
    return repo, remote


def _deal(repo: Scratch, source: str, hub: str, writers: int) -> None:
    """Share one writer's records out among many."""
    rows = _records(repo, source)
    shares = {}
    for number in range(writers):
        start, stop = (each * len(rows) // writers for each in (number, number + 1))
        shares[f"writer-{number}"] = rows[start:stop]
    _publish(repo, hub, shares, _message(repo, source))


def _records(repo: Scratch, remote: str) -> list[str]:
    ref = repo.git("-C", remote, "rev-parse", "--all").strip()
    blobs = repo.git("-C", remote, "ls-tree", ref).split()[2::4]
    return repo.git("-C", remote, "show", *blobs).split("\n")[:-1]


def _message(repo: Scratch, remote: str) -> str:
    return repo.git("-C", remote, "log", "--all", "-1", "--format=%B")


def _publish(repo: Scratch, hub: str, shares: dict[str, list[str]], message: str) -> None:
    script = ""
    for writer, rows in shares.items():
        script += f"commit refs/git-mem/v1/{writer}\ncommitter Dev <dev@example.com> 0 +0000\n"
        script += f"data <<END\n{message}END\nM 100644 inline 00000001.jsonl\n"
        script += "data <<END\n" + "\n".join(rows) + "\nEND\n"
    # Small pushes leave loose objects, which the remote has to pack for each fetch.
    repo.git(
        "-C", hub, "-c", "fastimport.unpackLimit=100000", "fast-import", "--quiet", stdin=script
    )


def _sync(repo: Scratch, *, sent: int = 0, received: int = 0) -> Seconds:
    start, cpu = time.monotonic(), _childrens_seconds()
    printed = repo.git("mem", "sync", "--yes", "--json")
    taken = Seconds(time.monotonic() - start, _childrens_seconds() - cpu)
    report = json.loads(printed)
    if (report["sent"]["memories"], report["received"]["memories"]) != (sent, received):
        raise SystemExit(f"expected to send {sent} and receive {received}: {printed[:300]}")
    return taken


def _childrens_seconds() -> float:
    times = os.times()
    return times.children_user + times.children_system


if __name__ == "__main__":
    main()
