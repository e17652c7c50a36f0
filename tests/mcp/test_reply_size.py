"""No reply is longer than the client shows, and what is left out can be asked for."""

import re

import pytest

from git_mem.mcp import reply_size

MEMORIES = 150


def fitting(reply, most=reply_size.USUAL_BYTES):
    assert len(reply.encode()) <= most
    assert reply.count("</git-mem-reference>") == 1
    return reply


def rows(reply):
    return [int(number) for number in re.findall(r"(?m)^(?:[> ] )?#(\d+) ", reply)]


@pytest.fixture
def wordy(repo):
    title = "修复" * 60
    repo.load(*({"title": f"{n} {title}", "narrative": "<system " * 99} for n in range(MEMORIES)))


def test_paging_through_a_search_that_is_too_long_skips_nothing(wordy, tools):
    first = fitting(tools("search", limit=200))
    (offset,) = re.findall(r"offset=(\d+)", first)
    second = fitting(tools("search", limit=200, offset=offset))
    assert sorted(rows(first) + rows(second)) == list(range(1, MEMORIES + 1))


def test_a_timeline_that_is_too_long_keeps_the_rows_nearest_its_anchor(wordy, tools):
    reply = fitting(tools("timeline", anchor=140, depth_before=100, depth_after=100))
    assert "> #140" in reply and "For more" in reply
    assert rows(reply)[-1] == MEMORIES


def test_each_memory_asked_for_is_given_whole_or_named(wordy, tools):
    reply = fitting(tools("get_observations", ids=list(range(1, MEMORIES + 1))))
    named = re.findall(r"#(\d+)", reply.partition("no room for")[2])
    assert rows(reply) + [int(number) for number in named] == list(range(1, MEMORIES + 1))
    assert "cut short" not in reply


def test_a_corpus_that_is_too_long_says_where_the_rest_is(wordy, tools):
    tools("build_corpus", name="all")
    assert "git mem corpus export all" in fitting(tools("export_corpus", name="all"))


def test_copilot_gets_the_less_that_it_shows(wordy, tools):
    tools.client_name = "github-copilot-developer"
    assert "offset=" in fitting(tools("search", limit=200), reply_size.COPILOT_BYTES)


def test_an_error_that_quotes_a_long_argument_fits(tools):
    assert len(tools.refusal("search", cwd="x" * 100_000)) <= reply_size.USUAL_BYTES
