"""Measures how often a branch's memories are adopted, by replaying real pull requests.

CLONE has merge commits that name their requests, or is a mirror with refs/pull/*.
"""

import argparse
import json
import tempfile
from collections import Counter
from collections.abc import Iterator
from itertools import cycle, islice
from pathlib import Path

from benchmarks.scratch import Scratch
from benchmarks.stories import LANDED, NOT_LANDED, STYLES, Host, Pull, Situation, Story

_NOTE = "A note on the branch"
_PULLS_PER_STORY = 15  # few requests fit the rarest situations


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("clone", type=Path, metavar="CLONE")
    parser.add_argument("-n", type=int, default=20, help="requests for each situation")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        root = Path(folder).resolve()
        host = Host(options.clone, root / "host.git", Scratch(root).env)
        pulls = list(islice(host.pulls(), _PULLS_PER_STORY * options.n))
        for heading, situations in (("Adopted", LANDED), ("Wrongly adopted", NOT_LANDED)):
            print(f"\n| {heading} | By itself | With `--fetch` |\n|---|---|---|")
            total: Counter[str] = Counter()
            for name, situation in situations.items():
                counts: Counter[str] = Counter()
                for pull, story in islice(_stories(host, pulls, situation), options.n):
                    counts.update(_play(host, pull, story))
                _print_row(name, counts)
                total += counts
            _print_row("All", total)


def _stories(host: Host, pulls: list[Pull], situation: Situation) -> Iterator[tuple[Pull, Story]]:
    for pull, style in zip(pulls, cycle(STYLES)):
        story = situation(host, pull, style)
        if story and story.trunk:
            yield pull, story


def _play(host: Host, pull: Pull, story: Story) -> Counter[str]:
    """A new clone makes a note on its pushed branch, the host acts, and the clone fetches."""
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        root = Path(folder).resolve()
        user = Scratch(root)
        site = root / "site.git"
        user.git("init", "-q", "--bare", str(site))
        (site / "objects/info/alternates").write_text(str(host.folder / "objects"))

        def publish(ref: str, oid: str) -> None:
            user.git("-C", str(site), "update-ref", f"refs/{ref}", oid)

        publish("heads/main", host.git("merge-base", story.local, story.trunk))
        publish("heads/topic", story.local)
        # It has no checkout, which keeps this quick.
        user.git("clone", "-qn", "--shared", "-b", "main", str(site), str(root / "clone"))
        user.path = root / "clone"
        user.git("mem", "init", "--no-history")
        user.git("branch", "-q", "topic", "origin/topic")
        user.git("symbolic-ref", "HEAD", "refs/heads/topic")
        user.git("mem", "add", _NOTE)
        user.git("symbolic-ref", "HEAD", "refs/heads/main")

        publish("heads/main", story.trunk)
        publish(f"pull/{pull.number}/head", story.head)
        publish(f"merge-requests/{pull.number}/head", story.head)
        user.git("-C", str(site), "update-ref", "-d", "refs/heads/topic")

        user.git("fetch", "-q", "--prune")
        user.git("update-ref", "refs/heads/main", "origin/main")
        counts = Counter(played=1, by_itself=_visible_notes(user))
        user.git("mem", "adopt", "--fetch")
        counts["fetched"] = _visible_notes(user)
        user.wait_for_the_worker()
        return counts


def _visible_notes(user: Scratch) -> int:
    visible = json.loads(user.git("mem", "log", "--json", "--no-commits"))
    return sum(memory["title"] == _NOTE for memory in visible)


def _print_row(name: str, counts: Counter[str]) -> None:
    adopted = f"{counts['by_itself']} of {counts['played']}"
    print(f"| {name} | {adopted} | {counts['fetched']} |", flush=True)


if __name__ == "__main__":
    main()
