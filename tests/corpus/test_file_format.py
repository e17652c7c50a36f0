import json

import pytest

from git_mem.corpus.storage import CorpusFiles
from git_mem.errors import StoreError
from git_mem.model import Filters


@pytest.fixture
def released():
    """A corpus file's keys, in the order that 543a550 wrote them."""
    return {
        "format": 1,
        "name": "auth",
        "description": "Sign-in, café included",
        "built_at": "2026-01-02T03:04:05.000Z",
        "recipe": {
            "query": "sessions",
            "mode": "keyword",
            "limit": 5,
            "filters": {
                "types": ["decision"],
                "summaries": True,
                "concepts": ["gotcha"],
                "files": ["src/auth"],
                "since": "2025-01-01T00:00:00.000Z",
                "until": "2026-01-01T00:00:00.000Z",
                "commits": False,
                "stale": False,
                "retired": True,
                "only": [2, 7],
            },
            "project": "shop",
            "unmerged": False,
            "folder": "/src/shop",
        },
        "members": [{"ref": "#1", "uid": "abc", "title": "Sessions last thirty minutes"}],
        "tokens": 12,
        "briefing": "About sessions [#1].",
        "turns": [{"question": "How long?", "answer": "Half an hour [#1].", "cited": ["#1"]}],
    }


@pytest.fixture
def corpus_files(tmp_path):
    corpus_files = CorpusFiles(str(tmp_path))
    corpus_files.folder.mkdir()
    return corpus_files


def load(corpus_files, record):
    corpus_files.path("auth").write_text(json.dumps(record))
    return corpus_files.load("auth")


def test_a_released_file_is_saved_again_with_all_that_it_held(corpus_files, released):
    corpus = load(corpus_files, released)
    assert corpus.recipe.filters.only == ("#1", "S3")
    corpus_files.save(corpus)
    released["recipe"]["filters"] |= {
        "file_endings": [],
        "sources": [],
        "authors": [],
        "personal": True,
        "current": True,
    }
    assert json.loads(corpus_files.path("auth").read_bytes()) == released


def test_a_missing_filter_has_its_default_and_an_unknown_one_is_ignored(corpus_files, released):
    released["recipe"]["filters"] = {"types": ["bugfix"], "moods": ["glad"]}
    assert load(corpus_files, released).recipe.filters == Filters(types=("bugfix",))


def test_a_corpus_keeps_every_field_of_the_filters():
    assert Filters().as_json().keys() == vars(Filters()).keys()


@pytest.mark.parametrize("damage", [{"types": "bugfix"}, {"since": 5}, {"commits": 1}, {"only": 2}])
def test_a_filter_of_the_wrong_kind_is_reported_as_damage(corpus_files, released, damage):
    released["recipe"]["filters"] |= damage
    with pytest.raises(StoreError, match="damaged"):
        load(corpus_files, released)


@pytest.mark.parametrize(
    "damage",
    [
        {"format": "1"},
        {"built_at": 5},
        {"tokens": "many"},
        {"recipe": []},
        {"recipe": {}},
        {"members": ["#1"]},
        {"members": [{"ref": "first", "uid": "abc", "title": ""}]},
        {"turns": [{"question": "Why?", "answer": None, "cited": []}]},
    ],
)
def test_a_value_of_the_wrong_kind_is_reported_as_damage(corpus_files, released, damage):
    with pytest.raises(StoreError, match="damaged"):
        load(corpus_files, released | damage)


@pytest.mark.parametrize("record", [None, [], "text", {}])
def test_json_that_is_no_corpus_is_reported_as_damage(corpus_files, record):
    with pytest.raises(StoreError, match="damaged"):
        load(corpus_files, record)


def test_a_newer_format_asks_for_an_upgrade(corpus_files):
    with pytest.raises(StoreError, match="upgrade git mem"):
        load(corpus_files, {"format": 2})
