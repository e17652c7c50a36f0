"""Makes a set for benchmarks.ranking from a clone's release notes and commits.

A query is the first sentence of a note, and its relevant documents are the commits that cite the
same issue or pull request. Numbers, links and credits are taken out of both.
"""

import argparse
import json
import re
import subprocess
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

_MOST_DOCUMENTS = 1000
_MOST_QUERIES = 200
_MOST_RELEVANT = 5  # a number that more commits cite is a project, and no one change
_LEAST_WORDS = 4

_NUMBER = re.compile(r"(?:#|/issues/|/pull/|:(?:issue|pr):`)(\d+)")
_CITATION = re.compile(
    r"(?:\b(?:refs?|close[sd]?|fix(?:e[sd])?|resolve[sd]|see|pull(?: request)?|pr|issue):? +)?"
    r"(?:[\w./-]*#\d+|:(?:issue|pr):`\d+`|<?https?://\w[^\s)]*)",
    re.IGNORECASE,
)
_CREDIT = re.compile(r"(?im)^[\w-]+-by:.*|\bthanks\b.*|-- by .*|\bby @[\w-]+\b(?!\.\w)")
_NEXT_NOTE = re.compile(r"\n\s*[-*+] +|\n\n(?=\S)")
_SENTENCE_END = re.compile(r"(?<!\be\.g)(?<!\bi\.e)(?<!\.\.)[.!?](?:\s|$)")


@dataclass(frozen=True)
class Commit:
    key: str
    date: str
    message: str
    files: list[str]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("clone", type=Path)
    parser.add_argument("notes", help="the path of the release notes in the clone")
    parser.add_argument("folder", type=Path, help="where to write the set")
    parser.add_argument("--tip", default="HEAD", help="the commit to read back from")
    options = parser.parse_args()
    write(options.clone, options.tip, options.notes, options.folder)


def write(clone: Path, tip: str, notes: str, folder: Path) -> None:
    """Commits that edit the notes are left out, since they may quote them."""
    commits = [commit for commit in _commits(clone, tip) if notes not in commit.files]
    commits = [commit for commit in commits if _document(commit)["title"]][:_MOST_DOCUMENTS]
    queries = _queries(_git(clone, "show", f"{tip}:{notes}"), commits)[:_MOST_QUERIES]
    if not queries:
        raise SystemExit(f"no note in {notes} cites the same number as a commit")
    folder.mkdir(parents=True, exist_ok=True)
    for name, rows in (("documents", map(_document, commits)), ("queries", queries)):
        (folder / f"{name}.jsonl").write_text("".join(json.dumps(row) + "\n" for row in rows))


def _commits(clone: Path, tip: str) -> Iterator[Commit]:
    """Newest first."""
    options = ("--no-merges", "--no-renames", "--name-only", "--format=%x00%H%x00%aI%x00%B%x00")
    fields = _git(clone, "log", *options, tip, "--").split("\0")[1:]
    for start in range(0, len(fields), 4):
        name, date, message, files = fields[start : start + 4]
        yield Commit(name[:10], date, message, files.strip().splitlines())


def _document(commit: Commit) -> dict[str, object]:
    title, _, body = commit.message.partition("\n")
    # A file such as changelog/1234.bugfix.rst is a note that waits for its release.
    files = [file for file in commit.files if not re.search(r"(?:^|/)\d+\.\w+\.\w+$", file)]
    return {
        "key": commit.key,
        "title": _without_citations(title),
        "narrative": _without_citations(body),
        "files_modified": files,
        "created_at": commit.date,
    }


def _queries(notes: str, commits: list[Commit]) -> list[dict[str, object]]:
    citing: dict[str, set[str]] = {}
    for commit in commits:
        for number in _NUMBER.findall(commit.message):
            citing.setdefault(number, set()).add(commit.key)
    found: dict[str, list[str]] = {}
    for note in _NEXT_NOTE.split(notes):
        relevant = {key for number in _NUMBER.findall(note) for key in citing.get(number, ())}
        query = _first_sentence(note)
        if 0 < len(relevant) <= _MOST_RELEVANT and len(query.split()) >= _LEAST_WORDS:
            found.setdefault(query, sorted(relevant))
    return [{"query": query, "relevant": relevant} for query, relevant in found.items()]


def _first_sentence(note: str) -> str:
    """As plain text, from Markdown or reStructuredText."""
    text = " ".join(note.strip().partition("\n\n")[0].split())
    text = re.sub(r":(?:issue|pr):`(\d+)`", r"#\1", text)
    text = re.sub(r"\[([^\]]*)\]\([^)]*\)", r"\1", text)
    text = re.sub(r"(?::[\w:]+:|\{\w+\})`~?([^`<]*?) ?(?:<[^`]*>)?`", r"\1", text)
    text = re.sub(r"`([^`<]*?) ?<http[^`]*>`_+", r"\1", text)
    text = _without_citations(text.replace("`", "").replace("()", ""))
    return _SENTENCE_END.split(text)[0].strip(",: ")


def _without_citations(text: str) -> str:
    text = _CITATION.sub("", _CREDIT.sub("", text))
    text = re.sub(r" +\((?:[ ,]|and)*\)", "", text)
    return re.sub(r"^[-., ]*$|[, ]+$", "", text, flags=re.MULTILINE).lstrip(",: ").strip()


def _git(clone: Path, *arguments: str) -> str:
    done = subprocess.run(["git", "-C", clone, *arguments], capture_output=True)
    if done.returncode:
        raise SystemExit(f"git {arguments[0]}: {done.stderr.decode(errors='replace').strip()}")
    return done.stdout.decode(errors="replace")


if __name__ == "__main__":
    main()
