"""Ranking quality on questions that a maintainer would ask of a real history.

The questions, and the commits that answer them, are model-labelled.
"""

import argparse
import tempfile
from pathlib import Path

from benchmarks import ranking
from benchmarks.scratch import Scratch

# The tip of each history when its questions were written.
_TIPS = {
    "datasette": "481df7ff6d78a8ccf919984d27f27201b081bd53",
    "pytest": "df87db7b0462fb764ef73fa00561adf8ad047572",
}
_ID_LENGTH = 8


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("project", choices=_TIPS)
    parser.add_argument("clone", type=Path)
    options = parser.parse_args()
    questions = Path(__file__).with_name(f"{options.project}.jsonl")
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        repo = Scratch(Path(folder).resolve(), (options.clone, _TIPS[options.project]))
        print(*ranking.table(repo, questions, lambda hit: hit["commit"][:_ID_LENGTH]), sep="\n")


if __name__ == "__main__":
    main()
