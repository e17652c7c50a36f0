"""Ranking quality on a set of documents and queries.

The folder holds documents.jsonl, which is imported, and queries.jsonl, each line of which has a
`query` and the `relevant` documents' keys.
"""

import json
from pathlib import Path

from benchmarks.scratch import Scratch

_DEPTH = 10


def report(repo: Scratch, folder: Path) -> list[str]:
    queries = [json.loads(row) for row in (folder / "queries.jsonl").read_bytes().splitlines()]
    repo.git("config", "mem.semantic", "true")
    repo.git("mem", "import", str(folder.resolve() / "documents.jsonl"))
    repo.git("mem", "index")
    rows = [f"| Mode, on {len(queries)} queries | hit@5 | MRR@{_DEPTH} |", "|---|---|---|"]
    asked = "".join(query["query"] + "\n" for query in queries)
    for mode in ("keyword", "semantic", "hybrid"):
        options = ("--stdin", "--json", "--mode", mode, "-n", str(_DEPTH))
        answers = repo.git("mem", "search", *options, stdin=asked).splitlines()
        ranks = [
            next(
                (n for n, hit in enumerate(json.loads(hits), 1) if hit["key"] in query["relevant"]),
                0,
            )
            for query, hits in zip(queries, answers, strict=True)
        ]
        top_five = sum(0 < rank <= 5 for rank in ranks) / len(ranks)
        reciprocal = sum(1 / rank for rank in ranks if rank) / len(ranks)
        rows.append(f"| {mode} | {top_five:.3f} | {reciprocal:.3f} |")
    return rows
