"""Ranking quality on a set of documents and queries.

The folder holds documents.jsonl, which is imported, and queries.jsonl, each line of which has a
`query` and the `relevant` documents' keys.
"""

import json
from collections.abc import Callable
from pathlib import Path

from benchmarks.scratch import Scratch

_DEPTH = 10


def report(repo: Scratch, folder: Path) -> list[str]:
    repo.git("mem", "import", str(folder.resolve() / "documents.jsonl"))
    return table(repo, folder / "queries.jsonl", lambda hit: hit["key"])


def table(repo: Scratch, file: Path, name_of: Callable[[dict[str, str]], str]) -> list[str]:
    """`name_of` gives a result's name, as the queries in `file` list the relevant ones."""
    queries = [json.loads(row) for row in file.read_bytes().splitlines()]
    repo.git("config", "mem.semantic", "true")
    repo.git("mem", "index")
    heading = f"| Mode, on {len(queries)} queries | First | hit@5 | MRR@{_DEPTH} |"
    rows = [heading, "|---|---|---|---|"]
    asked = "".join(query["query"] + "\n" for query in queries)
    for mode in ("keyword", "semantic", "hybrid"):
        options = ("--stdin", "--json", "--mode", mode, "-n", str(_DEPTH))
        answers = repo.git("mem", "search", *options, stdin=asked).splitlines()
        ranks = []
        for query, hits in zip(queries, answers, strict=True):
            relevant = [name_of(hit) in query["relevant"] for hit in json.loads(hits)]
            if any(relevant):
                ranks.append(relevant.index(True) + 1)
        totals = (ranks.count(1), sum(rank <= 5 for rank in ranks), sum(1 / r for r in ranks))
        cells = [f"{total / len(queries):.3f}" for total in totals]
        rows.append(f"| {mode} | {' | '.join(cells)} |")
    return rows
