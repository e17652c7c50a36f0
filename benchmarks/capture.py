"""Measures whether the lessons of published conversations are kept, found and recalled.

LABELS is a JSON object with a member for each repository, whose clone has that name in CLONES:

  trunk         a commit, for its .gitignore
  checkpoints   the commit that holds the transcripts
  transcripts   each conversation's id, and its path in that commit
  lessons       labels: a `query` that asks for it, `keywords` that must all be in one memory, and
                the `transcript` that teaches it, or null for any
"""

import argparse
import json
import re
import subprocess
import tempfile
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from benchmarks import transcripts
from benchmarks.scratch import Scratch
from benchmarks.transcripts import Record

_TEXT = ("title", "subtitle", "narrative", "facts", "request", "learned", "completed", "next_steps")


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("clones", type=Path, metavar="CLONES")
    parser.add_argument("labels", type=Path, metavar="LABELS")
    parser.add_argument("--titles", action="store_true", help="print the titles, to be judged")
    options = parser.parse_args()
    total: Counter[str] = Counter()
    for name, labels in json.loads(options.labels.read_text()).items():
        with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
            repo = Scratch(Path(folder).resolve())
            _fill(repo, options.clones / name, labels)
            observations = _listed(repo)
            if options.titles:
                print(*(memory["title"] for memory in observations), sep="\n")
            total.update(conversations=len(labels["transcripts"]), observations=len(observations))
            total.update(_marks(repo, labels["lessons"]))
            repo.wait_for_the_worker()
    for measure in ("conversations", "observations", "lessons", "kept", "found", "recalled"):
        print(f"{measure:14}{total[measure]:4}")


def _fill(repo: Scratch, clone: Path, labels: Record) -> None:
    repo.git("config", "mem.semantic", "true")
    repo.lift_recall_timeout()
    (repo.path / ".gitignore").write_text(_blob(clone, f"{labels['trunk']}:.gitignore"))
    folder = repo.path.with_name("transcripts")
    folder.mkdir()
    for session, path in labels["transcripts"].items():
        blob = f"{labels['checkpoints']}:{path}"
        held_in = re.search(r'"cwd": ?"([^"]+)"', _blob(clone, blob))
        old_folder = re.escape(held_in[1] if held_in else str(repo.path))
        records = transcripts.read(clone, blob, old_folder, repo.path)
        lines = [json.dumps(record) + "\n" for record in records]
        (folder / f"{session}.jsonl").write_text("".join(lines))
    repo.git("mem", "import", "--from", "transcripts", str(folder))
    repo.git("mem", "index")


def _marks(repo: Scratch, lessons: list[Record]) -> Iterator[str]:
    """A lesson is found if its memory is among the first three hits for its query."""
    memories = _listed(repo) + _listed(repo, "--type", "summary")
    queries = "".join(lesson["query"] + "\n" for lesson in lessons)
    answers = repo.git("mem", "search", "--stdin", "--all", "--json", "-n", "3", stdin=queries)
    for number, (lesson, hits) in enumerate(zip(lessons, answers.splitlines(), strict=True)):
        yield "lessons"
        if any(_teaches(memory, lesson) for memory in memories):
            yield "kept"
        if any(_teaches(memory, lesson) for memory in json.loads(hits)):
            yield "found"
        if _has(repo.told(f"query-{number}", "UserPromptSubmit", prompt=lesson["query"]), lesson):
            yield "recalled"


def _teaches(memory: Record, lesson: Record) -> bool:
    if lesson["transcript"] and memory["session"] not in (None, lesson["transcript"]):
        return False
    return _has(" ".join(str(memory.get(field) or "") for field in _TEXT), lesson)


def _has(text: str, lesson: Record) -> bool:
    return all(re.search(keyword, text, re.IGNORECASE) for keyword in lesson["keywords"])


def _listed(repo: Scratch, *filters: str) -> list[Record]:
    return list(json.loads(repo.git("mem", "log", "--all", "--json", "-n", "100000", *filters)))


def _blob(clone: Path, name: str) -> str:
    """Empty if there is none."""
    done = subprocess.run(["git", "-C", clone, "cat-file", "blob", name], capture_output=True)
    return done.stdout.decode(errors="replace")


if __name__ == "__main__":
    main()
