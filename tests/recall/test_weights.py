"""Each weight decides between two cases: without it, the other one is chosen."""

import pytest

from git_mem.api.recall_preview import preview
from git_mem.frozen import replace
from git_mem.model import COMMIT, NOTE
from git_mem.recall import passages, scoring, weights
from git_mem.recall.scoring import Candidate
from git_mem.recall.topic import Topic
from git_mem.view import View
from tests.capture.agent import memories, workspace

TODAY, YESTERDAY = "2026-03-02T00:00:00Z", "2026-03-01T00:00:00Z"
FILLER = "The module was tidied along the way, and its helpers were given plainer names."

# The weight, how many words the prompt has, the better memory, and the one that wins without it.
RANKINGS = [
    ("TASK_MATCH", 16, {"words": 16}, {"words": 12, "kind": NOTE}),
    ("SHARE_OF_BEST_MATCH", 4, {"words": 2}, {"words": 1, "kind": NOTE}),
    ("EDIT_MATCH", 4, {"names_the_edit": True, "created_at": YESTERDAY}, {}),
    ("AGE", 4, {"narrative": FILLER}, {"created_at": "2020-01-01T00:00:00Z"}),
    ("ABOUT_THE_FILE", 4, {"file_rank": 0, "created_at": YESTERDAY}, {}),
    ("LATER_ABOUT_THE_FILE", 4, {"file_rank": 0, "created_at": YESTERDAY}, {"file_rank": 50}),
    ("BEHIND_THE_NEAREST_LINE", 4, {"distances": [0], "created_at": YESTERDAY}, {"distances": [3]}),
    (
        "BEHIND_CLOSE_LINES",
        4,
        {"distances": [0, 1, 2], "created_at": YESTERDAY},
        {"distances": [0]},
    ),
    ("LENGTH", 4, {"created_at": YESTERDAY}, {"narrative": FILLER * 50}),
    ("DELIBERATE", 4, {"kind": NOTE, "created_at": YESTERDAY}, {}),
    ("STALE", 4, {"created_at": YESTERDAY}, {"stale_reason": "its file was deleted"}),
]
# The weight, its value if it made no difference, the older and better memory, and a newer one.
PLACES = [
    (
        "BODY",
        1.0,
        {"title": "Walrus hash salt"},
        {"title": "Tidy", "narrative": "Walrus hash salt"},
    ),
    (
        "PASSAGE",
        weights.BODY,
        {"title": "Walrus one", "narrative": f"The hash has salt. {FILLER * 10}", "key": "turn:1"},
        {"title": "Walrus two", "narrative": f"The hash. {FILLER * 10} Its salt.", "key": "turn:2"},
    ),
    (
        "PATHS",
        0,
        {"title": "Walrus hash one", "files_modified": ["salt.py"]},
        {"title": "Walrus hash"},
    ),
]
# The weight, its value if it made no difference, a text, and the sentence that is lost without it.
PASSAGES = [
    ("OPENING", 0, 100, ["It opens so.", FILLER * 2, "A minor word."], "It opens so."),
    ("GIVES_A_REASON", 1, 100, [FILLER * 2, "A hash.", FILLER * 2, "Never hash."], "Never hash."),
    (
        "LATER_IN_A_PASSAGE",
        1,
        100,
        [FILLER * 2, FILLER, "The hash broke.", "So it was pinned to version two."],
        "So it was pinned to version two.",
    ),
    (
        "SAID_ALREADY",
        1,
        660,
        ["A hash.", *[FILLER] * 9, "More hash.", *[FILLER] * 9, "Some salt."],
        "Some salt.",
    ),
]


def topic(*words):
    made = Topic.__new__(Topic)
    made.weights = dict.fromkeys(words, 1.0)
    made.total = len(words)
    return made


def test_every_weight_has_its_case():
    tested = [case[0] for case in (*RANKINGS, *PLACES, *PASSAGES)] + ["EARLIER_PROMPT"]
    assert sorted(tested) == sorted(name for name in vars(weights) if name.isupper())


@pytest.mark.parametrize(("name", "asked", "better", "worse"), RANKINGS)
def test_a_term_of_the_score(shop, monkeypatch, name, asked, better, worse):
    plain = replace(memories(shop)[-1], kind=COMMIT, created_at=TODAY)
    task = topic(*(f"w{n}" for n in range(asked)))

    def candidate(words=1, names_the_edit=False, file_rank=None, distances=(), **fields):
        made = Candidate(replace(plain, **fields))
        made.words = dict.fromkeys([*list(task.weights)[:words], *["e"] * names_the_edit], 1.0)
        made.file_rank, made.distances = file_rank, list(distances)
        return made

    pair = [candidate(**better), candidate(**worse)]
    assert scoring.rank(pair[::-1], task, topic("e")) == pair
    monkeypatch.setattr(weights, name, 0)
    assert scoring.rank(pair, task, topic("e")) == pair[::-1]


@pytest.mark.parametrize(("name", "neutral", "better", "worse"), PLACES)
def test_where_a_word_stands(shop, monkeypatch, name, neutral, better, worse):
    source = {"source": "claude"} if "key" in better else {}
    shop.load(better | source | {"created_at": YESTERDAY}, worse | source | {"created_at": TODAY})

    def first():
        return preview(View.open(str(shop.path)), "walrus hash salt", []).recalled[0].memory.title

    assert first() == better["title"]
    monkeypatch.setattr(weights, name, neutral)
    assert first() == worse["title"]


def test_the_latest_prompt_counts_most(shop, monkeypatch):
    shop.load({"title": "Walrus"}, {"title": "Narwhal"})
    walrus = shop.json("search", "walrus")[0]["id"] * 2

    def first():
        return Topic(workspace(shop).store, ["walrus", "narwhal"]).best_keys()[0]

    assert first() == walrus
    monkeypatch.setattr(weights, "EARLIER_PROMPT", 1)
    assert first() != walrus


@pytest.mark.parametrize(("name", "neutral", "width", "sentences", "kept"), PASSAGES)
def test_the_worth_of_a_passage(monkeypatch, name, neutral, width, sentences, kept):
    words = {"hash": 1.0, "salt": 0.7, "minor": 0.2}
    assert kept in passages.within(sentences, words, width)
    monkeypatch.setattr(weights, name, neutral)
    assert kept not in passages.within(sentences, words, width)
