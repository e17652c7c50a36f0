import pytest
from reference.pages import top_page

from git_mem.cli.command_list import SECTIONS


def test_every_command_is_listed_once_under_a_heading(repo):
    listed = [name for names in SECTIONS.values() for name in names]
    assert sorted(listed) == [page.words[-1] for page in top_page().children]
    text = repo.mem("-h")
    assert text.index("Everyday:") < text.index("  search ") < text.index("Upkeep:")
    assert "..." not in text.partition("Everyday:")[2]


@pytest.mark.parametrize("words", [[], ["search"], ["worktree", "add"]])
def test_help_is_the_same_as_the_option(repo, words):
    assert repo.mem("help", *words) == repo.mem(*words, "-h")


@pytest.mark.parametrize(
    ("typed", "meant"),
    [("serach", "'search'"), ("Stat", "'status'"), ("remember", "'add'"), ("zzz", "git mem help")],
)
def test_a_mistyped_command_gets_a_suggestion(repo, typed, meant):
    assert meant in repo.refusal(typed)
    assert meant in repo.refusal("help", typed)


def test_a_count_is_checked_though_its_help_gives_no_bounds(repo):
    assert "<=" not in repo.mem("help", "log")
    assert "-1 is not in the range" in repo.refusal("log", "-n", "-1")
