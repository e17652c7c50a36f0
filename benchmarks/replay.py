"""Measures what a real user's agents are told, by replaying published conversations in order.

Before each one, the store has only the commits and turns that came earlier, and the tree is wound
back. Its prompts and tool uses then go through Claude Code's hooks. None of its commands is run.

LABELS is a JSON object:

  checkpoints   the commit of CLONE that holds the transcripts
  transcripts   each conversation's id, and its path in that commit
  folder        a regular expression for the folder in which they were held
  replayed      those to replay: `id`, `began`, how many `turns`, the `trunk` commit at the time
                and, for one that began on a branch, `branch` and `head`
  needed, useful, stale
                labels: a `conversation`, `what` it is, `keywords` that must all be in one row,
                and perhaps the last `turn` that is in time
"""

import argparse
import json
import re
import shutil
import tempfile
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from benchmarks import transcripts
from benchmarks.scratch import Scratch
from benchmarks.transcripts import Record

_MODEL = ("provider=openai", "llmTimeout=3600", "dailyTokens=10000000")
_TEXT = ("title", "subtitle", "narrative", "facts", "request", "learned", "completed", "next_steps")
_ROW = r"(?m)^#?S?\d+ .*(?:\n +.*)*|^- .*"  # it goes on over the indented lines below it


@dataclass(frozen=True)
class Told:
    turn: int
    moment: str
    about: str
    text: str


@dataclass(frozen=True)
class Replayed:
    conversation: Record
    told: list[Told]
    stored: list[str]  # the text of each memory when it began


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("clone", type=Path)
    parser.add_argument("labels", type=Path)
    parser.add_argument(
        "--learn",
        metavar="URL",
        help="run `git mem learn` before each conversation, with this Chat Completions server",
    )
    parser.add_argument("--show", action="store_true", help="print all that was told, and verdicts")
    options = parser.parse_args()
    try:
        labels = json.loads(options.labels.read_text())
    except (OSError, ValueError) as error:
        parser.error(str(error))
    if not labels.get("replayed"):
        parser.error(f"{options.labels} names no conversation to replay")
    counts = Counter[str]()
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        for replayed in _replays(Path(folder).resolve(), options.clone, labels, options.learn):
            counts.update(_count(replayed, labels))
            if options.show:
                _show(replayed, labels)
    _report(counts, len(labels["replayed"]))


def _replays(root: Path, clone: Path, labels: Record, model_url: str | None) -> Iterator[Replayed]:
    repo = Scratch(root, history=(clone, labels["replayed"][0]["trunk"]))
    repo.lift_recall_timeout()
    every = {
        session: transcripts.read(
            clone, f"{labels['checkpoints']}:{path}", labels["folder"], repo.path
        )
        for session, path in labels["transcripts"].items()
    }
    imported = Counter[str]()
    for conversation in labels["replayed"]:
        repo.git("merge", "-q", "--ff-only", conversation["trunk"])
        news = {}
        for session, records in every.items():
            past = transcripts.before(records, conversation["began"])
            if len(past) > imported[session] and any(map(transcripts.is_reply, past)):
                news[session], imported[session] = past, len(past)
        _import(repo, news)
        if model_url:
            repo.env["OPENAI_BASE_URL"] = model_url
            repo.git(
                *(word for key in _MODEL for word in ("-c", f"mem.{key}")), "mem", "learn", "--yes"
            )
        memories = json.loads(repo.git("mem", "log", "--all", "--json", "-n", "100000"))
        stored = [" ".join(str(memory.get(name) or "") for name in _TEXT) for memory in memories]
        with _leaving_no_trace(repo):
            told = list(_converse(repo, conversation, every[conversation["id"]]))
        yield Replayed(conversation, told, stored)


def _import(repo: Scratch, news: dict[str, list[Record]]) -> None:
    with tempfile.TemporaryDirectory() as folder:
        for session, records in news.items():
            lines = "".join(json.dumps(record) + "\n" for record in records)
            Path(folder, f"{session}.jsonl").write_text(lines)
        if news:
            repo.git("mem", "import", "--from", "transcripts", folder)
    repo.git("mem", "flush")


@contextmanager
def _leaving_no_trace(repo: Scratch) -> Iterator[None]:
    """A replayed conversation reaches later ones as all the others do, from its transcript."""
    places = (repo.store, repo.path / ".git")
    with tempfile.TemporaryDirectory() as folder:
        for place in places:
            shutil.copytree(place, Path(folder, place.name))
        yield
        repo.git("mem", "flush")
        for place in places:
            shutil.rmtree(place)
            shutil.move(Path(folder, place.name), place)
    repo.git("reset", "-q", "--hard")
    repo.git("clean", "-qfd")


def _converse(repo: Scratch, conversation: Record, records: list[Record]) -> Iterator[Told]:
    if conversation.get("head"):
        repo.git("switch", "-qc", conversation["branch"], conversation["head"])
    repo.git("mem", "flush")
    for turn, moment, name, fields in transcripts.events(records, conversation["turns"]):
        if text := repo.told(conversation["id"], name, **fields):
            about = fields.get("prompt") or json.dumps(fields.get("tool_input", ""))
            yield Told(turn, moment, about.replace(f"{repo.path}/", ""), text)


def _holds(text: str, label: Record, turn: int = 0) -> bool:
    is_in_time = turn <= label.get("turn", turn)
    return is_in_time and all(re.search(keyword, text, re.I) for keyword in label["keywords"])


def _labels_of(replayed: Replayed, labels: Record, kind: str) -> list[Record]:
    return [label for label in labels[kind] if label["conversation"] == replayed.conversation["id"]]


def _rows(replayed: Replayed) -> list[tuple[Told, str]]:
    return [(told, row) for told in replayed.told for row in re.findall(_ROW, told.text)]


def _verdict(replayed: Replayed, label: Record) -> str:
    if any(_holds(row, label, told.turn) for told, row in _rows(replayed)):
        return "told"
    return "held" if any(_holds(text, label) for text in replayed.stored) else "missed"


def _count(replayed: Replayed, labels: Record) -> Counter[str]:
    counts = Counter(bytes=sum(len(told.text.encode()) for told in replayed.told))
    helpful = []
    for kind in ("needed", "useful"):
        for label in _labels_of(replayed, labels, kind):
            counts.update([kind, f"{kind} {_verdict(replayed, label)}"])
            helpful.append(label)
    untrue = _labels_of(replayed, labels, "stale")
    for told, row in _rows(replayed):
        counts["stale rows"] += any(_holds(row, label) for label in untrue)
        if told.moment != "start":
            counts["rows"] += 1
            counts["helpful rows"] += any(_holds(row, label, told.turn) for label in helpful)
    return counts


def _show(replayed: Replayed, labels: Record) -> None:
    print(f"\n=== {replayed.conversation['id']} {replayed.conversation['began']}")
    for told in replayed.told:
        print(f"--- turn {told.turn}, {told.moment}: {told.about[:200]!r}\n{told.text}")
    for kind in ("needed", "useful"):
        for label in _labels_of(replayed, labels, kind):
            print(f"  {kind} {_verdict(replayed, label):6} {label['what']}")


def _report(counts: Counter[str], conversations: int) -> None:
    figures = {
        "Told in time": f"{counts['needed told']} of {counts['needed']}",
        "Useful facts told": f"{counts['useful told']} of {counts['useful']}",
        "Rows that help": f"{counts['helpful rows']} of {counts['rows']}",
        "Stale rows": str(counts["stale rows"]),
        "Tokens a conversation": f"{counts['bytes'] / 4 / conversations:,.0f}",
    }
    print(f"| {' | '.join(figures)} |\n{'|---' * len(figures)}|")
    print(f"| {' | '.join(figures.values())} |")
    print(f"\nThe store held {counts['needed held']} more of what was needed, and did not tell it.")


if __name__ == "__main__":
    main()
