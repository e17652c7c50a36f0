"""When no memory has the words, every front end says so."""

import json

import pytest

from git_mem import Memories
from git_mem.model import Filters
from tests.mcp.conftest import started_in  # noqa: F401

LOGIN = "Login fails when the auth token expires"
SIGN_IN = "users cannot sign in"
LACK = 'no memory in view has "users", "cannot" or "sign"; these are only the nearest'
MARK = "[neighbour, not a match]"
PARTS = ("cart", "invoice", "search", "mail", "report", "upload", "billing", "export")


@pytest.fixture
def queues(semantic):
    semantic.add(*(f"Use a worker to process {part} events from the stream" for part in PARTS))
    semantic.add("Fix for a security issue", "Closes SHOP-124")
    semantic.index()
    return semantic


@pytest.fixture
def indexed(repo):
    repo.git("config", "mem.semantic", "true")
    repo.load({"title": LOGIN})
    repo.mem("index")
    return repo


@pytest.mark.parametrize("query", ["kafka", "why did we use kafka?"])
def test_an_absent_subject_gets_a_few_neighbours_that_are_called_that(queues, query):
    found = queues.search(query)
    assert 0 < len(found.memories) <= 5
    assert found.neighbours == {memory.ref for memory in found.memories}
    assert found.lack.startswith('no memory in view has "kafka"; these are only the nearest')
    assert queues.titles(query, offset=5) == []


def test_one_match_does_not_bring_a_long_tail_of_neighbours(queues):
    queues.add("A queue for background jobs")
    queues.index()
    found = queues.search("queue")
    assert found.memories[0].ref not in found.neighbours
    assert 0 < len(found.neighbours) == len(found.memories) - 1 <= 5
    assert found.lack is None


def test_a_paraphrase_is_not_crowded_out_by_what_shares_a_general_word(queues):
    queues.add(LOGIN)
    queues.index()
    assert LOGIN in queues.titles("what do we use to sign in?")


def test_matches_of_the_other_words_come_with_the_word_that_is_absent(queues):
    found = queues.search("kafka stream")
    assert (len(found.memories), found.lack) == (len(PARTS), 'no memory in view has "kafka"')


def test_a_word_is_absent_if_only_what_is_filtered_out_has_it(queues):
    queues.add("We run Kafka", type="decision")
    assert '"kafka"' in queues.search("kafka", Filters(types=("discovery",))).lack


def test_by_meaning_alone_every_neighbour_is_listed_and_marked(queues):
    found = queues.search("kafka", mode="semantic")
    assert len(found.neighbours) == len(found.memories) == len(PARTS) + 2


@pytest.mark.parametrize("query", ["getUserName", "expiring", "use OR walrus", "用户登录", "fix"])
def test_a_word_in_another_spelling_is_a_match(library, query):
    library.add("Fix get_user_name: use tokens that expire 用户无法登录")
    found = library.search(query)
    assert (len(found.memories), found.neighbours) == (1, set())
    assert found.lack in (None, 'no memory in view has "walrus"')


@pytest.mark.parametrize("mode", ["hybrid", "semantic"])
def test_an_id_is_never_matched_by_meaning_or_by_a_part(queues, mode):
    uuid = "3e88896a-baa4-426a-abe3-57f5bd63c13a"
    commits = ("7be41d09c2", "`7BE41D0`", "what did commit 7be41d09c2 fix?", "7be41d0 OR 3f9c2ab")
    for query in (*commits, "7be41d", "#4711", "4711", "S99", "SHOP-123", "CVE-2026-1234", uuid):
        assert queues.titles(query, mode=mode) == [], query
    assert queues.titles("SHOP-124", mode=mode) == ["Closes SHOP-124"]


def test_a_commit_is_found_by_a_question_about_it(library):
    library.add("Round the totals", source="git", commit="7be41d09c2" + "0" * 30)
    assert library.titles("what did commit 7be41d0 change?") == ["Round the totals"]


def test_the_command_line_says_so(indexed):
    done = indexed.call("search", SIGN_IN)
    assert LACK in done.stderr
    assert LOGIN in done.stdout
    assert MARK in done.stdout
    done = indexed.call("search", SIGN_IN, "--json")
    assert LACK in done.stderr
    assert [(m["title"], m["neighbour"]) for m in json.loads(done.stdout)] == [(LOGIN, True)]
    assert [m["neighbour"] for m in indexed.json("search", "login")] == [False]
    assert MARK in indexed.mem("search", SIGN_IN, env={"GIT_PAGER_IN_USE": "1"})
    assert LACK in indexed.call("timeline", SIGN_IN).stderr
    assert LACK in indexed.call("corpus", "build", "auth", SIGN_IN).stderr
    assert LACK in indexed.mem("corpus", "ask", "auth", SIGN_IN)


def test_the_mcp_tools_say_so(indexed, started_in):  # noqa: F811
    tools = started_in(indexed.path)
    reply = tools("search", query=SIGN_IN)
    assert MARK in reply
    assert LACK in reply
    assert LACK in tools("timeline", query=SIGN_IN)
    assert LACK in tools("build_corpus", name="auth", query=SIGN_IN)
    assert LACK in tools("query_corpus", name="auth", question=SIGN_IN)


def test_python_says_so(indexed):
    shop = Memories(indexed.path)
    found = shop.find(SIGN_IN)
    assert found == shop.get(1)
    assert found.neighbours == {"#1"}
    assert LACK in found.note
    assert (shop.find("login").neighbours, shop.find("login").note) == (set(), None)
