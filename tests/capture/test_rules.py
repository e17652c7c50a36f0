"""A rule that the user states: where it holds, and what a later one does to it."""

import json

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
        ("a", "Forget the rule about yarn just this once."),
        ("a", "Forget the yarn rule. Just for this one script."),
        ("a", "Please do not\nforget the yarn rule."),
        ("a", "Things you must never do:\n- push to main\n- forget the yarn rule"),
        ("a", "Bob said this in chat. Forget the yarn rule. Is he right?"),
        ("a", "> Hello\n\nForget that rule."),
        ("a", 'Bob wrote "Hello. Forget that rule. Thanks" in the issue.'),
        ("a", "Forget the rule about semicolons."),
    ],
)
def test_a_rule_stands_unless_it_is_plainly_the_one_taken_back(repo, session, prompt):
    state(repo, "a", "use yarn for all packages")
    say(repo, session, prompt)
    assert rules(repo) == [("Use yarn for all packages", 1)]


def test_the_rule_that_replaced_another_is_not_taken_for_it(repo):
    state(repo, "a", "use pnpm, not yarn")
    say(repo, "a", "Forget the yarn rule.")
    assert rules(repo) == [("Use pnpm, not yarn", 1)]


@pytest.mark.parametrize(
    "prompts",
    [
        ["From now on sign all release tags.", "Which lint fails?"],
        ["From now on sign all release tags.\n\nFix the lint errors."],
    ],
)
def test_that_rule_may_be_another_kind_once_anything_else_was_said(repo, prompts):
    for prompt in [*prompts, "No, forget that rule."]:
        say(repo, "a", prompt)
    assert rules(repo) == [("Sign all release tags", 1)]


def test_that_rule_may_be_one_that_was_only_confirmed(repo):
    state(repo, "z", "use yarn for all packages")
    state(repo, "a", "sign all release tags")
    state(repo, "a", "use yarn for all packages")
    say(repo, "a", "Forget that rule.")
    assert rules(repo) == [("Sign all release tags", 1)]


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
        ("Translate new strings into French", "Translate new strings into German", False),
        ("Keep the French docs in step", "Keep the German docs in step", False),
        ("Answer in English", "Also answer in German", False),
        ("Never push to main", "Never push to staging", False),
    ],
)
def test_only_a_rule_that_leaves_nothing_of_another_reverses_it(earlier, later, is_reversed):
    assert stances.reverses(stances.of(later), stances.of(earlier)) == is_reversed


def test_a_transcript_takes_a_rule_back_too(repo, tmp_path):
    prompts = ["From now on sign all release tags.", "From now on use yarn.", "Forget that rule."]
    records = []
    for minute, prompt in enumerate(prompts):
        for role, text in (("user", prompt), ("assistant", "Understood.")):
            message = {"role": role, "content": [{"type": "text", "text": text}]}
            where = {"sessionId": "s", "cwd": str(repo.path), "gitBranch": "main"}
            when = {"uuid": f"{role}-{minute}", "timestamp": f"2026-03-01T10:0{minute}:00Z"}
            records.append(json.dumps({"type": role, "message": message, **where, **when}))
    (tmp_path / "s.jsonl").write_text("\n".join(records) + "\n")
    repo.mem("import", "--from", "transcripts", tmp_path / "s.jsonl")
    assert rules(repo) == [("Sign all release tags", 1)]
