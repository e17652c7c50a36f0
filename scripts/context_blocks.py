#!/usr/bin/env python3
"""The pre-commit framework's git-mem-clean and, with --check, git-mem-check.

Runs from the framework's checkout of this repository on Python 3.7 or later, and installs nothing.
Like any fixer it changes files and not the index: the framework has stashed the unstaged edits, and
could not put them back over an index that had changed.
"""

from __future__ import annotations

import os
import sys

# The project's own modules must not take the place of the standard library's.
if os.environ.get("PYTHONPATH") and not sys.flags.ignore_environment and os.name == "posix":
    os.execv(sys.executable, [sys.executable, "-E", *sys.argv])

import argparse
import subprocess

sys.path.insert(0, os.path.dirname(os.path.dirname(os.path.abspath(__file__))))

from git_mem.folders import blocks, files


def main() -> int:
    parser = argparse.ArgumentParser(description="Remove generated blocks from context files.")
    parser.add_argument("--check", action="store_true", help="only report them")
    parser.add_argument("--tag", default=blocks.TAG, help="the tag of another tool's blocks")
    parser.add_argument("paths", nargs="*")
    options = parser.parse_args()
    status = 0
    for path in options.paths:
        finding = _visit(path, options.tag, check=options.check)
        if finding:
            sys.stdout.buffer.write(os.fsencode(f"{path}: {finding}\n"))
            status = 1
    return status


def _visit(path: str, tag: str, *, check: bool) -> str | None:
    data = files.read(path)
    if data is None or not blocks.holds(data, tag) or _is_hidden_from_git(path, tag):
        return None
    try:
        cleaned = blocks.remove(data, tag)
    except blocks.BlockError as error:
        return str(error)
    if check:
        return f"holds a generated block; delete the lines from <{tag}> to </{tag}>"
    files.swap(path, data, cleaned)
    done = "deleted, as it held only generated text" if cleaned is None else "block removed"
    return f"{done}; stage the change and commit again"


def _is_hidden_from_git(path: str, tag: str) -> bool:
    """For someone who has git mem, a file keeps its block while git is shown it without."""
    if not _git("check-attr", "filter", "--", path).rstrip().endswith(b": git-mem"):
        return False
    staged = _git("cat-file", "blob", f":0:{path}")
    return tag == blocks.TAG and not blocks.holds(staged)


def _git(*arguments: str) -> bytes:
    return subprocess.run(["git", *arguments], capture_output=True).stdout


if __name__ == "__main__":
    sys.exit(main())
