"""Counts the pairs that `git mem review` would call contradictions in a project's own prose.

Each short sentence of the Markdown and reStructuredText at HEAD is taken as a title. A manual
seldom contradicts itself, so the pairs that are printed are likely to be false alarms.
"""

import argparse
import subprocess
from types import SimpleNamespace
from typing import cast

from git_mem.english import prose
from git_mem.model import Memory
from git_mem.review import contradictions

_WORDS = range(3, 19)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("clones", metavar="CLONE", nargs="+")
    for clone in parser.parse_args().clones:
        titles = _sentences(clone)
        notes = [
            cast(Memory, SimpleNamespace(id=number, created_at="", title=title, files=()))
            for number, title in enumerate(titles)
        ]
        pairs = contradictions.among(notes)
        print(f"{clone}: {len(pairs)} pairs among {len(titles):,} sentences")
        for first, second in pairs:
            print(f"  {first.title} | {second.title}")


def _sentences(clone: str) -> list[str]:
    git = ["git", "-C", clone]
    listing = subprocess.check_output([*git, "ls-tree", "-rz", "--name-only", "HEAD"], text=True)
    found: set[str] = set()
    for path in listing.split("\0"):
        if path.endswith((".md", ".rst")):
            page = subprocess.check_output([*git, "show", f"HEAD:{path}"]).decode(errors="replace")
            for paragraph in prose.without_code(page).split("\n\n"):
                found.update(each.text for each in prose.sentences(" ".join(paragraph.split())))
    return sorted(text for text in found if len(text.split()) in _WORDS)


if __name__ == "__main__":
    main()
