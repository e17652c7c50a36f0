"""A rule that the user states: where it holds, and what a later one does to it."""

import pytest

from git_mem.english import stances
from git_mem.model import RULE
from tests.capture.agent import Agent, flush, memories


def say(repo, session, prompt):
    agent = Agent(repo, session)
    agent.prompt(prompt)
    agent.stop("Understood.")
    flush(repo)


def state(repo, session, rule):
    say(repo, session, f"From now on {rule}.")


def rules(repo):
    return [
        (memory.title, memory.confirmations) for memory in memories(repo) if memory.kind == RULE
    ]


def test_a_rule_holds_on_every_branch_wherever_it_was_said(repo):
    repo.git("switch", "-qc", "chat")
    state(repo, "a", "run walrusfmt before you commit")
    repo.git("switch", "-q", "main")
    repo.git("branch", "-qD", "chat")
    assert "rule: Run walrusfmt before you commit" in repo.mem("context")


def test_one_list_of_rules_does_not_replace_another_under_the_same_heading(repo):
    for session, items in (("a", "- Use uv\n- Pin versions"), ("b", "- Sign tags\n- Squash all")):
        agent = Agent(repo, session)
        agent.prompt(f"Remember these rules:\n{items}")
        agent.stop("Understood.")
        flush(repo)
    told = repo.mem("context")
    assert "Use uv" in told and "Sign tags" in told


def test_a_rewording_confirms_a_rule(repo):
    state(repo, "a", "never use type casts")
    state(repo, "b", "please avoid type casts")
    assert rules(repo) == [("Never use type casts", 2)]


def test_a_rewording_with_a_reason_takes_its_place_and_its_count(repo):
    state(repo, "a", "never use type casts")
    state(repo, "b", "avoid type casts. They hid a crash in billing")
    assert rules(repo) == [("Avoid type casts", 2)]


@pytest.mark.parametrize(
    ("session", "prompt", "left"),
    [
        ("a", "Actually, forget that rule.", ["Sign all release tags"]),
        ("b", "Forget the rule about signing tags, please", ["Use yarn for all packages"]),
        ("b", "Never mind the `yarn` rule. Fix the build.", ["Sign all release tags"]),
        ("a", "Forget that rule. From now on use uv.", ["Sign all release tags", "Use uv"]),
    ],
)
def test_a_rule_that_the_user_takes_back_is_told_no_more(repo, session, prompt, left):
    state(repo, "a", "sign all release tags")
    state(repo, "a", "use yarn for all packages")
    say(repo, session, prompt)
    assert sorted(title for title, _ in rules(repo)) == left


@pytest.mark.parametrize(
    ("session", "prompt"),
    [
        ("b", "Forget that rule."),
        ("a", "Don't forget the yarn rule."),
        ("a", "Did you forget the yarn rule?"),
        ("a", "Forget the yarn rule for this one script."),
        ("a", "Forget the rule about yarn for this one script."),
        ("a", "Forget the rule about yarn for now."),
        ("a", 'Bob wrote "Hello. Forget that rule. Thanks" in the issue.'),
        ("a", "Forget the rule about semicolons."),
    ],
)
def test_a_rule_stands_unless_it_is_plainly_the_one_taken_back(repo, session, prompt):
    state(repo, "a", "use yarn for all packages")
    say(repo, session, prompt)
    assert rules(repo) == [("Use yarn for all packages", 1)]


def test_a_turn_that_is_filed_twice_takes_back_one_rule(repo):
    state(repo, "a", "sign all release tags")
    state(repo, "a", "use yarn for all packages")
    agent = Agent(repo, "a")
    agent.prompt("Forget that rule. From now on use uv.")
    flush(repo)
    agent.stop("Understood.")
    flush(repo)
    assert sorted(rules(repo)) == [("Sign all release tags", 1), ("Use uv", 1)]


def test_the_last_word_wins_however_often_it_changes(repo):
    state(repo, "a", "use yarn to install packages")
    state(repo, "b", "use pnpm to install packages, not yarn")
    assert rules(repo) == [("Use pnpm to install packages, not yarn", 1)]
    state(repo, "c", "use yarn to install packages")
    assert rules(repo) == [("Use yarn to install packages", 1)]


def test_a_pin_is_not_replaced(repo):
    state(repo, "a", "squash your commits")
    repo.mem("pin", memories(repo)[0].id)
    state(repo, "b", "never squash your commits")
    assert len(rules(repo)) == 2


@pytest.mark.parametrize(
    ("earlier", "later", "is_reversed"),
    [
        ("Always squash commits", "Never squash commits", True),
        ("Don't mock the database", "Mock the database", True),
        ("Use yarn to install packages", "Use pnpm instead of yarn", True),
        ("Use yarn to install packages", "Stop using yarn", True),
        ("Use yarn to install packages", "Use pnpm to install packages", True),
        ("Use pnpm, not yarn", "Use yarn, not pnpm", True),
        ("Use pnpm, not yarn", "Use yarn", True),
        ("Wrap lines at 80 columns", "Wrap lines at 100 columns", True),
        ("Indent with tabs", "Indent with spaces instead", True),
        ("Use spaces", "Use tabs in Makefiles, not spaces", False),
        ("Use mocks in unit tests", "Never use mocks in integration tests", False),
        ("Never use mocks", "Use mocks in unit tests", False),
        ("Run the linter before committing", "Run the tests before committing", False),
        ("Run yarn audit before a release", "Use pnpm, not yarn", False),
        ("Use ruff to check the code", "Also use mypy to check the code", False),
        ("Answer in English", "Answer in German", True),
        ("Answer in English", "Write comments in German", False),
        ("Answer in English", "Also answer in German", False),
        ("Never push to main", "Never push to staging", False),
    ],
)
def test_only_a_rule_that_leaves_nothing_of_another_reverses_it(earlier, later, is_reversed):
    assert stances.reverses(stances.of(later), stances.of(earlier)) == is_reversed
