import pytest

from tests.pull_request.authors import Author, checks, section, stamp


@pytest.fixture
def agent(repo):
    """It has changed a file, and seen the tests pass."""
    agent = Author(repo)
    agent.prompt("Stream the export")
    agent.change()
    agent.passes("pytest")
    return agent


def by_hand(repo, name="app.txt"):
    repo.write(name, "by hand\n")
    stamp(repo, name)


def test_a_pass_holds_when_the_user_commits_and_rewords_the_same_code(repo, agent):
    agent.finish("The export now streams.")
    repo.git("commit", "-qam", "Stream")
    repo.git("commit", "-q", "--amend", "-m", "Stream the export")
    repo.write("coverage.out", "left by the tests")

    assert checks(repo) == {"pytest": "passed"}


def test_a_pass_is_marked_after_an_edit_in_the_same_turn_until_it_is_seen_again(repo, agent):
    agent.change()
    agent.commit("Stream the export")
    agent.finish("The export now streams, and all tests pass.")
    assert section(repo, "Checks") == (
        "Passed earlier, but not seen to pass on the final code:\n\n- `pytest`"
    )

    agent.prompt("Test it again")
    agent.passes("pytest")
    agent.finish("They pass.")
    assert checks(repo) == {"pytest": "passed"}


def test_a_pass_is_marked_when_the_agent_commits_what_the_user_changed_since(repo, agent):
    agent.finish("The export now streams.")
    by_hand(repo)
    agent.prompt("Commit it")
    agent.commit("Stream the export")
    agent.finish("Committed.")

    assert checks(repo) == {"pytest": "passed_earlier"}


def test_a_pass_is_marked_after_a_change_that_no_hook_saw_in_its_turn(repo, agent):
    by_hand(repo, "README")
    agent.commit("Stream the export")
    agent.finish("The export now streams.")

    assert checks(repo) == {"pytest": "passed_earlier"}


def test_a_pass_is_marked_after_a_rebase_onto_other_code(repo, agent):
    agent.commit("Stream the export")
    agent.finish("The export now streams.")
    repo.git("switch", "-q", "main")
    repo.commit("other.txt")
    repo.git("rebase", "-q", "main", "export")

    assert checks(repo) == {"pytest": "passed_earlier"}


def test_a_pass_is_marked_if_a_file_that_it_ran_with_was_not_committed(repo, agent):
    agent.change("helper.txt")
    agent.passes("pytest")
    agent.finish("The export now streams.")
    repo.git("commit", "-qam", "Stream the export")
    assert checks(repo) == {"pytest": "passed_earlier"}

    repo.git("clean", "-qf")
    assert checks(repo) == {"pytest": "passed_earlier"}


def test_a_pass_is_marked_if_the_same_command_went_on_to_change_the_code(repo, agent):
    by_hand(repo)
    agent.passes("pytest && sed -i s/1/2/ app.txt")
    agent.commit("Stream the export")
    agent.finish("The export now streams.")

    assert checks(repo) == {"pytest": "passed_earlier"}


def test_a_pass_is_marked_if_the_code_changed_while_it_ran_in_the_background(repo):
    repo.commit("a.txt")
    agent = Author(repo)
    agent.prompt("Test")
    agent.tool("Bash", {"stdout": "", "backgroundTaskId": "b1"}, command="pytest")
    agent.finish("Started.")
    repo.commit("a.txt")
    agent.prompt(
        "<task-notification><task-id>b1</task-id><status>completed</status>"
        "<summary>It completed (exit code 0)</summary></task-notification>"
    )
    agent.finish("The tests pass.")

    assert checks(repo) == {"pytest": "passed_earlier"}


def test_a_later_failure_in_any_conversation_ends_a_pass(repo, agent):
    agent.commit("Stream the export")
    agent.finish("The export now streams.")
    other = Author(repo, "s2")
    other.prompt("Run the tests")
    other.fails("pytest")
    other.finish("They fail.")

    assert checks(repo) == {"pytest": "failed"}


def test_a_claim_or_an_unseen_outcome_is_no_pass(repo):
    agent = Author(repo)
    agent.prompt("Stream the export")
    agent.change()
    agent.tool("Bash", {"stdout": ""}, command="pytest | tail -0")
    agent.commit("Stream the export")
    agent.finish("The export now streams, and `pytest` passes.")

    assert checks(repo) == {}


def test_a_wider_pass_says_it_all_and_commands_hold_nothing_of_this_machine(repo, agent):
    agent.passes("pytest tests/test_export.py -k chunk")
    agent.passes(f"cd {repo.path.as_posix()}/web && DB_HOST=ana-laptop npm test")
    agent.passes("cd /home/ana/other && make check")
    agent.commit("Stream the export")
    agent.finish("The export now streams.")

    assert checks(repo) == {"pytest": "passed", "cd web && DB_HOST=… npm test": "passed"}


def test_one_languages_tests_say_nothing_of_anothers(repo, agent):
    agent.fails("npm test")
    agent.fails("npm run lint")
    agent.passes("pnpm run lint")
    agent.passes("cargo test")
    agent.passes("go test ./...")
    agent.commit("Stream the export")
    agent.finish("The export now streams.")

    passed = ["pytest", "pnpm run lint", "cargo test", "go test ./..."]
    assert checks(repo) == {"npm test": "failed", **dict.fromkeys(passed, "passed")}
