"""Ranking quality on each project, with the weights that do best on the other projects.

The choice starts with no weights, so the product's own values play no part in it. Search runs in
this process, since no setting changes a weight.
"""

import argparse
import functools
import json
import os
import sys
import tempfile
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path
from statistics import mean
from unittest.mock import patch

from benchmarks.scratch import Scratch
from git_mem.model import Filters, Memory, Ref
from git_mem.search import engine, fusion, reranking, semantic, terms
from git_mem.store import keyword_ranking, matching, reading
from git_mem.store.matching import Eligible
from git_mem.view import View
from git_mem.workspace import Workspace

Weights = dict[str, object]

_DEPTH = 10
_CANDIDATES = 200
_LEAST_GAIN = 0.001  # less is one query's luck
# Each weight's constant, and the values to try. The first value is as if it were not there.
_WEIGHTS = {
    "The query's first words": (terms, "_FIRST_WEIGHTS", ((1, 1), (2, 1), (3, 2))),
    "Words in the title": (keyword_ranking, "_TITLE_WEIGHT", (1, 1.5, 2)),
    "The share of a title asked for": (reranking, "_FOCUS_WEIGHT", (0, 0.25, 0.5)),
    "A change to many files": (reranking, "_BREADTH_WEIGHT", (0, 0.1, 0.2)),
}
_NONE: Weights = {name: values[0] for name, (_, _, values) in _WEIGHTS.items()}
_embed_once = functools.cache(semantic._embed)


class Project:
    """A set, as benchmarks.ranking describes it, and the repository that has its documents."""

    def __init__(self, folder: Path, repo: Scratch) -> None:
        self.name = folder.name
        rows = (folder / "queries.jsonl").read_bytes().splitlines()
        self.answers = [(each["query"], each["relevant"]) for each in map(json.loads, rows)]
        self._repo = repo
        self._estimates: dict[tuple[object, ...], float] = {}
        self._keyword: dict[tuple[object, ...], dict[int, float]] = {}
        self._cosines = {}
        with self._view({}) as view:
            keys = matching.newest(view.store, _all_in(view), sys.maxsize)
            memories = reading.get(view.store, map(Ref.from_key, keys))
            self._memories = {memory.ref.key: memory for memory in memories}
            for text, _ in self.answers:
                search = semantic.SemanticSearch(view, text, _all_in(view), _CANDIDATES)
                self._cosines[text] = search.cosines(also=self._by_keyword(view, text))

    def mrr(self, weights: Weights, mode: str = "hybrid") -> float:
        """Of the whole search, as a user gets it."""
        with self._view(weights) as view:
            return self._mean(lambda text: _search(view, text, mode))

    def estimate(self, weights: Weights) -> float:
        """Of only the steps that have weights, which is several times quicker."""
        key = tuple(weights.items())
        if key not in self._estimates:
            with self._view(weights) as view:
                self._estimates[key] = self._mean(lambda text: self._ranked(view, text))
        return self._estimates[key]

    def _ranked(self, view: View, text: str) -> list[Memory]:
        scores = fusion.fuse(self._by_keyword(view, text), self._cosines[text], 0)
        best = [self._memories[key] for key in fusion.order(scores)[: 2 * _DEPTH]]
        return reranking.rerank(best, scores, text)[0][:_DEPTH]

    def _by_keyword(self, view: View, text: str) -> dict[int, float]:
        key = (text, terms._FIRST_WEIGHTS, keyword_ranking._TITLE_WEIGHT)
        if key not in self._keyword:
            asked = terms.weights(terms.of(text))
            found = keyword_ranking.ranked(view.store, asked, _all_in(view), _CANDIDATES)
            self._keyword[key] = found
        return self._keyword[key]

    def _mean(self, search: Callable[[str], list[Memory]]) -> float:
        return mean(_reciprocal_rank(search(text), keys) for text, keys in self.answers)

    @contextmanager
    def _view(self, weights: Weights) -> Iterator[View]:
        with ExitStack() as stack:
            stack.enter_context(patch.dict(os.environ, self._repo.env, clear=True))
            stack.enter_context(patch.object(semantic, "_embed", _embed_once))
            for name, value in weights.items():
                module, constant, _ = _WEIGHTS[name]
                stack.enter_context(patch.object(module, constant, value))
            yield View.of(stack.enter_context(closing(Workspace.open(str(self._repo.path)))))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="holds a folder with each project's set")
    sets = sorted(file.parent for file in parser.parse_args().folder.glob("*/queries.jsonl"))
    if len(sets) < 2:
        parser.error("the folder needs the sets of at least two projects")
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        report([_imported(each, Scratch(Path(folder).resolve() / each.name)) for each in sets])


def _imported(folder: Path, repo: Scratch) -> Project:
    repo.git("mem", "import", str(folder.resolve() / "documents.jsonl"))
    repo.git("config", "mem.semantic", "true")
    repo.git("mem", "index")
    return Project(folder, repo)


def report(projects: Sequence[Project]) -> None:
    chosen = {}
    for left_out in projects:
        chosen[left_out] = choose([project for project in projects if project is not left_out])
    _print_projects(chosen)
    _print_weights(chosen, choose(projects))


def choose(projects: Sequence[Project]) -> Weights:
    """Each weight in turn takes its best value, given those before it."""
    chosen = dict(_NONE)
    for name, (_, _, values) in _WEIGHTS.items():
        best = 0.0
        for value in values:
            figure = mean(project.estimate(chosen | {name: value}) for project in projects)
            if figure >= best + _LEAST_GAIN:
                best, chosen[name] = figure, value
    return chosen


def _all_in(view: View) -> Eligible:
    return Eligible(view.scope, Filters())


def _search(view: View, query: str, mode: str) -> list[Memory]:
    found = engine.search(view, query, Filters(), mode=mode, limit=_DEPTH)
    if found.mode != mode and found.note:
        raise SystemExit(found.note)
    return found.memories


def _reciprocal_rank(memories: list[Memory], relevant: list[str]) -> float:
    return next((1 / rank for rank, each in enumerate(memories, 1) if each.key in relevant), 0)


def _print_projects(chosen: dict[Project, Weights]) -> None:
    print("| Project left out | Queries | `hybrid` | `keyword` | `semantic` |")
    print("|---|---|---|---|---|")
    rows = []
    for project, weights in chosen.items():
        rows.append([project.mrr(weights, mode) for mode in engine.MODES])
        cells = " | ".join(f"{figure:.3f}" for figure in rows[-1])
        print(f"| {project.name} | {len(project.answers)} | {cells} |")
    cells = " | ".join(f"{mean(column):.3f}" for column in zip(*rows, strict=True))
    print(f"| Mean | | {cells} |")


def _print_weights(chosen: dict[Project, Weights], on_all: Weights) -> None:
    print("\n| Weight | Mean gain | Projects that gain | Value chosen on all |")
    print("|---|---|---|---|")
    for name, without in _NONE.items():
        gains = []
        for project, weights in chosen.items():
            gains.append(project.estimate(weights) - project.estimate(weights | {name: without}))
        gaining = sum(gain > 0 for gain in gains)
        print(f"| {name} | {mean(gains):+.3f} | {gaining} of {len(gains)} | {on_all[name]} |")


if __name__ == "__main__":
    main()
