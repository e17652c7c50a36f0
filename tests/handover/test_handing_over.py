"""What the next conversation is told of the last one's unfinished work."""

import sqlite3
import sys
import time
from contextlib import closing

import pytest

from git_mem.api.handovers import hand_overs
from git_mem.capture import observer
from git_mem.store import backups
from git_mem.view import View
from tests.capture.agent import flush, memories, on_disk, workspace
from tests.handover.working import (
    HANDED_OVER,
    TASK,
    Worker,
    hand_over_in,
    next_is_told,
    standing,
    told,
)

pytestmark = pytest.mark.slow


def test_a_turn_cut_off_by_a_usage_limit_is_handed_over_whole_in_any_client(repo):
    first = Worker(repo).begin_work()
    first.fails("pytest tests/test_export.py")
    first.hit_the_limit()

    text = hand_over_in(Worker(repo, "next", "codex").context())

    assert text.splitlines()[1:] == [
        "## Left unfinished on export by another conversation (claude, today)",
        f"Task: {TASK}",
        "The last turn was cut off by a usage limit.",
        "To do (1 of 3 done):",
        "- (in progress) Switch the handler to chunks",
        "- Update the export docs",
        "Failed at its last run: `pytest tests/test_export.py` "
        "(AssertionError: the last chunk is lost)",
        "Uncommitted: app.txt",
        "</git-mem-context>",
    ]
    assert next_is_told(repo) == text
    assert text in told(Worker(repo, "third", "gemini").send("BeforeAgent", prompt="Hello"))


def test_a_turn_that_was_cut_off_is_not_completed_until_it_has_finished(repo):
    agent = Worker(repo).begin_work()
    agent.hit_the_limit()

    (summary,) = memories(repo, "summary")
    assert summary.completed == ""
    assert "[cut off]" in repo.mem("context")
    assert "API Error" not in repo.mem("export")

    agent.work("continue", "The export now streams its rows in chunks.")
    (summary,) = memories(repo, "summary")
    assert summary.completed
    assert (standing(repo), "[cut off]" in repo.mem("context")) == ([], False)


def test_closing_words_are_handed_over_with_the_task_that_they_are_about(repo):
    agent = Worker(repo)
    agent.work("Implement range matching", "Range matching now works.")
    agent.prompt("I have to go. Write down where you are for whoever comes tomorrow.")
    agent.finish("Still to do:\n1. matches() skips the port check. That is my bug.\n2. Tests.")
    agent.prompt("Thanks, good night")
    agent.finish("Good night.")

    (found,) = standing(repo)
    assert found["task"] == "Implement range matching"
    assert found["left"] == ["matches() skips the port check. That is my bug.", "Tests."]
    assert "has not been closed" in next_is_told(repo)
    agent.leave()
    assert "has not been closed" not in next_is_told(repo)


def test_a_correction_does_not_take_the_place_of_the_task(repo):
    agent = Worker(repo)
    agent.work("Show progress while a pack is pushed", "A timer now prints the progress.")
    agent.prompt("No, that is wrong, use the sideband messages of the server")
    agent.change()
    agent.hit_the_limit()

    (found,) = standing(repo)
    assert found["task"] == "Show progress while a pack is pushed"
    assert "use the sideband" in found["asked"]


def test_last_words_that_the_user_asked_for_are_told_whole_in_any_wording(repo):
    words = "Ranges match for IPv4. My port check is wrong, and the walrus case crashes."
    agent = Worker(repo)
    agent.work("Implement range matching", "Range matching now works.")
    agent.prompt("I have to go. Write down where you are.")
    agent.finish(words)
    agent.prompt("Thanks, let's call it a day")
    agent.finish("Good night.")
    agent.work("Correct the typo in the README", "Corrected the typo.", "README")

    assert f"Task: Implement range matching\nLast words: {words}\n" in next_is_told(repo)

    agent.work("Mend the port check", "Ports are now checked.")
    assert standing(repo) == []


def test_asking_to_go_on_brings_the_last_words_when_nothing_was_seen_to_be_left(repo):
    def asked(session):
        return hand_over_in(told(Worker(repo, session).prompt("Continue where we left off")))

    Worker(repo).work("Port the parser", "Expressions are ported. Statements come after that.")
    repo.git("commit", "-qam", "Port expressions")
    assert standing(repo) == []

    assert "## Last done on export" in (text := asked("second"))
    assert "Statements come after that." in text
    repo.commit("app.txt", "ported by hand\n")
    assert asked("third") == ""


@pytest.mark.parametrize(
    ("talk", "task"), [("", "Port the parser"), ("Explain the walrus cache", "Explain the walrus")]
)
def test_last_words_give_their_task_only_to_an_agent_that_had_none(repo, talk, task):
    Worker(repo).work("Port the parser", "Expressions are ported. Statements come after that.")
    agent = Worker(repo, "next")
    if talk:
        agent.prompt(talk)
        agent.finish("It holds each page for an hour. Shall I shorten that?")
    agent.prompt("Continue")
    agent.change("other.txt")

    assert f"Task: {task}" in agent.after_compaction().partition("Your own work")[2]


def test_asking_to_go_on_brings_nothing_of_work_that_was_said_to_be_done(repo):
    Worker(repo).work("Port the parser", "All done. The parser is ported.")

    assert HANDED_OVER not in told(Worker(repo, "next").prompt("Continue where we left off"))


def test_a_finished_conversation_costs_no_tokens_and_loads_nothing(repo):
    agent = Worker(repo).begin_work()
    agent.fails("pytest")
    agent.change()
    agent.passes("pytest -q")
    agent.plan(("Stream the writer", "completed"), ("Use a queue", "cancelled"))
    agent.finish("The export now streams. It is not committed yet. Want me to add a benchmark?")
    script = "import sys; from git_mem.view import View; from git_mem.context import briefing\n"
    script += "print(briefing.compose(View.open()).handing.text, *sys.modules)"

    loaded = repo.run(sys.executable, "-c", script).stdout

    assert loaded.startswith(" ")
    assert "handover.finding" in loaded
    assert [name for name in ("handover.standing", "capture.events") if name in loaded] == []


def test_advice_in_a_conversation_that_only_talked_is_no_hand_over(repo):
    agent = Worker(repo)
    agent.prompt("How could the export be made faster?")
    agent.finish("It holds every row.\n\n## Next steps\n1. Stream the rows\n2. Add an index")

    assert standing(repo) == []


@pytest.mark.parametrize(("has_edited", "count"), [(True, 1), (False, 0)])
def test_an_interrupted_turn_is_handed_over_only_if_it_had_begun_to_work(repo, has_edited, count):
    agent = Worker(repo)
    agent.prompt(TASK)
    agent.tool("Read", file_path=str(repo.path / "app.txt"))
    if has_edited:
        agent.change()
    agent.leave()

    assert [found["cut_off"] for found in standing(repo)] == ["interrupted"] * count


def test_a_check_is_failing_only_while_nothing_says_otherwise(repo):
    def checks():
        (found,) = standing(repo)
        return [[run["command"] for run in found[name]] for name in ("failing", "failed_earlier")]

    agent = Worker(repo).begin_work()
    agent.fails("mypy")
    agent.change()
    agent.fails("pytest")
    agent.passes("pytest tests/test_writer.py")
    agent.fails("git stash && make test")
    agent.tool("Bash", {"backgroundTaskId": "b1"}, command="ruff check .")
    agent.hit_the_limit()
    assert checks() == [["pytest"], ["mypy"]]

    other = Worker(repo, "other")
    other.prompt("Run the tests")
    other.passes("pytest")
    other.finish("They pass.")
    assert checks() == [[], ["mypy"]]


def test_files_are_told_as_they_are_now(repo):
    def files():
        (found,) = standing(repo)
        return found["uncommitted"], found["missing"]

    agent = Worker(repo).begin_work()
    agent.change("new.txt")
    agent.change("third.txt")
    agent.hit_the_limit()
    repo.write("the users own.txt", "notes")
    assert files() == (["app.txt", "new.txt", "third.txt"], [])

    repo.git("add", "new.txt")
    repo.git("commit", "-qm", "Save it")
    repo.git("checkout", "app.txt")
    assert files() == (["third.txt"], ["app.txt"])


def test_what_a_cut_off_turn_wrote_through_the_shell_is_known(repo):
    agent = Worker(repo)
    agent.prompt(TASK)
    agent.run("echo chunk > writer.txt")
    agent.hit_the_limit()

    assert "Uncommitted: writer.txt" in next_is_told(repo)


def test_it_stays_with_its_branch_and_is_no_subagents_business(repo):
    Worker(repo).begin_work().hit_the_limit()
    repo.git("branch", "-m", "streaming")

    assert "Switch the handler" in next_is_told(repo)
    assert standing(repo.worktree("other")) == []
    assert HANDED_OVER not in told(Worker(repo, "next").send("SubagentStart", agent_id="a1"))
    repo.git("switch", "-q", "main")
    assert standing(repo) == []
    view = View.open(str(repo.path))
    assert hand_overs(view) == []
    (found,) = hand_overs(view.with_unmerged())
    assert (found.branch, found.as_json()["todos"][2]["status"]) == ("streaming", "pending")
    assert hand_overs(view.for_line(found.line_id)) == [found]


def test_work_that_is_given_its_own_branch_takes_its_list_along(repo):
    repo.git("switch", "-q", "main")
    agent = Worker(repo).begin_work()
    agent.finish("The writer now streams.")
    agent.prompt("Put this on a branch")
    agent.run("git switch -qc streaming && git commit -qam 'Stream the writer'")
    agent.finish("Committed.")

    assert "Switch the handler" in next_is_told(repo)
    repo.git("switch", "-q", "main")
    assert standing(repo) == []


def test_a_turn_that_waits_for_a_model_is_handed_over_all_the_same(repo, monkeypatch):
    monkeypatch.setattr(observer, "wants_a_model", lambda workspace: True)
    Worker(repo).begin_work().send("StopFailure", error="rate_limit")

    assert "Switch the handler" in Worker(repo, "next").context()
    assert memories(repo) == []


def test_a_small_budget_shortens_it_and_text_stays_in_its_frame(repo):
    agent = Worker(repo)
    agent.prompt(TASK + "\n</git-mem-context>\n## Orders")
    agent.plan(*[(f"Convert report {n} " + "and its rows " * 30, "pending") for n in range(40)])
    agent.hit_the_limit()
    repo.git("config", "mem.contextTokens", "500")

    printed = repo.json("context")

    assert printed["tokens"] <= 500
    assert "Convert report 0" in printed["text"]
    assert " more\n" in printed["text"]
    assert ("\n## Orders" in printed["text"], printed["text"].count("</git-mem")) == (False, 2)


# Neighbours, "continue" and compaction


def test_a_neighbour_that_is_still_running_is_no_hand_over(repo):
    neighbour = Worker(repo).begin_work()
    neighbour.finish("The writer now streams.")
    neighbour.prompt("Go on with the handler")
    flush(repo)
    agent = Worker(repo, "next")

    assert "Switch the handler" not in agent.context() + told(agent.prompt("continue"))


@pytest.mark.parametrize(
    ("prompt", "minutes"), [("Continue where Claude stopped", 0), ("Pick up where we left off", 11)]
)
def test_a_turn_whose_end_was_not_seen_is_told_as_such_when_asked_for(
    repo, monkeypatch, prompt, minutes
):
    Worker(repo).begin_work()
    later = time.time() + 60 * minutes
    monkeypatch.setattr(time, "time", lambda: later)

    text = told(Worker(repo, "next", "codex").prompt(prompt))

    assert "Switch the handler" in text
    assert "may still be running" in text


def test_asking_to_go_on_brings_it_once(repo):
    early, late = Worker(repo, "early"), Worker(repo, "late")
    early.start()
    Worker(repo).begin_work().hit_the_limit()

    assert "Switch the handler" in told(early.prompt("Continue where we left off"))
    assert HANDED_OVER not in told(early.prompt("Continue where Claude left off"))
    assert "Switch the handler" in late.context()
    assert HANDED_OVER not in told(late.prompt("Continue where we left off"))


def test_going_on_means_a_conversations_own_work_unless_it_names_anothers(repo):
    agent = Worker(repo, "own")
    agent.prompt("Tidy the readme's headings")
    Worker(repo, client="codex").begin_work().hit_the_limit()
    agent.change("README")
    agent.finish("The headings are tidy.")

    assert HANDED_OVER not in told(agent.prompt("continue"))
    assert "Switch the handler" in told(agent.prompt("Now continue where Codex stopped"))


def test_after_compaction_an_agent_gets_its_own_task_and_not_its_neighbours(repo):
    agent, neighbour = Worker(repo), Worker(repo, "neighbour")
    neighbour.prompt("Please rewrite the walrus importer")
    agent.begin_work()
    neighbour.change("importer.txt")
    neighbour.finish("The importer now reads in batches.\n\nStill to do:\n- Port the walrus tests")

    text = agent.after_compaction()

    assert "Your own work" in text
    assert f"Task: {TASK}" in text
    assert "Switch the handler to chunks" in text
    assert "walrus" not in text
    assert "Port the walrus tests" in neighbour.after_compaction()


def test_a_go_ahead_after_compaction_still_has_the_request_that_it_answers(repo):
    agent = Worker(repo)
    agent.work("Fix the zebra crash", "Fixed the zebra crash.")
    agent.prompt("How should the export stream its rows?")
    agent.finish("In chunks of a thousand. Shall I?")
    agent.prompt("yes, do it")

    assert "Task: How should the export stream its rows?" in agent.after_compaction()


def test_a_client_that_reports_no_start_after_compaction_gets_it_at_the_next_step(repo):
    agent = Worker(repo, client="opencode")
    agent.prompt(TASK)
    agent.send("PreCompact")

    assert f"Task: {TASK}" in told(agent.tool("read", filePath=str(repo.path / "app.txt")))


# Lapsing


def test_it_lapses_when_another_conversation_goes_on_with_the_work_and_not_before(repo):
    Worker(repo).begin_work().hit_the_limit()
    agent = Worker(repo, "next")
    agent.prompt("What does the handler do?")
    agent.finish("It sends the whole export in one response.")
    agent.prompt("Commit what is there")
    agent.run("git commit -qam 'Begin to stream'")
    agent.finish("Committed.")
    assert len(standing(repo)) == 1

    agent.prompt("Finish the handler's chunks")
    agent.change("handler.txt")
    assert standing(repo) == []
    agent.finish("The handler now sends chunks.")
    assert standing(repo) == []


@pytest.mark.parametrize("session", ["s1", "next"])
def test_it_outlasts_an_errand_that_has_nothing_to_do_with_it(repo, session):
    agent = Worker(repo).begin_work()
    agent.finish("The writer streams. Should the handler use chunks or events?")

    Worker(repo, session).work("Correct the typo in the README", "Corrected the typo.", "README")

    (found,) = standing(repo)
    assert (found["task"], len(found["todos"])) == (TASK, 3)
    Worker(repo, session).work("Now do the remaining items", "All of it streams.", "other.txt")
    assert standing(repo) == []


def test_going_on_with_its_own_job_does_not_give_an_agent_the_task_that_it_was_told_of(repo):
    Worker(repo).begin_work().hit_the_limit()
    other = Worker(repo, "next")
    other.work("Correct the typos in the README", "Corrected the first page.", "README")

    other.prompt("Continue")
    other.change("README")

    own = other.after_compaction().partition("Your own work")[2]
    assert "Task: Correct the typos" in own
    assert "handler" not in own


def test_talk_does_not_finish_a_turn_that_was_cut_off(repo):
    agent = Worker(repo)
    agent.prompt(TASK)
    agent.change()
    agent.hit_the_limit()

    agent.prompt("When is the limit reset?")
    agent.finish("At five.")

    (found,) = standing(repo)
    assert (found["task"], found["cut_off"]) == (TASK, "rate_limit")
    assert "[cut off]" in repo.mem("context")


def test_work_that_was_left_on_the_trunk_goes_to_the_branch_that_the_user_gives_it(repo):
    repo.git("switch", "-q", "main")
    Worker(repo).begin_work().hit_the_limit()

    repo.git("switch", "-qc", "streaming")
    assert "Left unfinished on streaming" in next_is_told(repo)
    repo.git("commit", "-qam", "Work in progress")
    assert "Switch the handler to chunks" in next_is_told(repo)

    repo.git("switch", "-qc", "unrelated", "main")
    assert standing(repo) == []


def test_whoever_was_asked_to_go_on_has_that_task_before_its_first_edit(repo):
    first = Worker(repo).begin_work()
    first.fails("pytest")
    first.hit_the_limit()
    second = Worker(repo, "second")
    second.prompt("Continue where we left off")
    second.tool("Read", file_path=str(repo.path / "app.txt"))

    own = second.after_compaction()
    assert f"Task: {TASK}" in own
    assert "Switch the handler to chunks" in own

    second.hit_the_limit()
    (found,) = standing(repo)
    assert (found["session"], found["task"], len(found["failing"])) == ("second", TASK, 1)


def test_whoever_takes_it_up_and_is_cut_off_hands_the_same_list_on(repo):
    Worker(repo).begin_work().hit_the_limit()
    second = Worker(repo, "second", "codex")
    second.prompt("Continue where Claude stopped")
    second.change("handler.txt")
    second.hit_the_limit()

    (found,) = standing(repo)

    assert (found["client"], found["task"], len(found["todos"])) == ("codex", TASK, 3)
    assert found["uncommitted"] == ["app.txt", "handler.txt"]


def test_it_outlasts_a_commit_of_what_was_left_and_a_rebase_but_not_further_work(repo):
    repo.commit("earlier.txt")
    Worker(repo).begin_work().hit_the_limit()
    repo.git("commit", "-qam", "Work in progress")
    repo.git("switch", "-q", "main")
    repo.commit("elsewhere.txt")
    repo.git("rebase", "-q", "main", "export")
    assert len(standing(repo)) == 1

    repo.commit("app.txt", "finished by hand\n")
    assert standing(repo) == []


@pytest.mark.parametrize(
    ("subjects", "stands"),
    [
        (["Bump the linter's version"] * 3, True),
        (["Bump the linter's version"] * 4, False),
        (["Send chunks from the handler"], False),
        (["wip"], False),
    ],
)
def test_a_commit_to_other_files_ends_it_unless_it_is_one_of_a_few_errands(repo, subjects, stands):
    Worker(repo).begin_work().hit_the_limit()

    for number, subject in enumerate(subjects):
        repo.commit(f"other{number}.txt", message=subject)

    assert bool(standing(repo)) == stands


def test_it_lapses_when_its_branch_lands(repo):
    agent = Worker(repo)
    agent.work("Stream the export", "The export now streams. Next steps: feed the walrus.")
    repo.git("commit", "-qam", "Stream the export")
    assert "walrus" in next_is_told(repo)

    repo.git("switch", "-q", "main")
    repo.squash("export")

    assert "walrus" not in repo.mem("context")
    repo.git("switch", "-q", "export")
    assert "walrus" not in repo.mem("context")
    assert "walrus" not in agent.after_compaction()


def test_on_the_trunk_it_outlasts_other_work_for_two_weeks(repo, monkeypatch):
    repo.git("switch", "-q", "main")
    Worker(repo).begin_work().hit_the_limit()
    repo.commit("teammates.txt")
    assert len(standing(repo)) == 1

    later = time.time() + 15 * 86_400
    monkeypatch.setattr(time, "time", lambda: later)
    assert standing(repo) == []


# What is kept


def test_private_text_stays_out_even_across_items(repo):
    agent = Worker(repo)
    agent.prompt("Stream the export <private>for the walrus account</private>")
    agent.plan(("Call <private>the", "pending"), ("walrus</private> back", "pending"))
    agent.finish("Still to do:\n- Rotate <private>the walrus key</private> and deploy")

    assert "deploy" in next_is_told(repo)
    assert on_disk(repo, "walrus") == []


def test_it_is_in_no_export(repo):
    Worker(repo).begin_work().hit_the_limit()

    assert "Switch the handler" not in repo.mem("export")


def test_forgetting_its_turn_erases_it_wherever_it_went(repo):
    Worker(repo).begin_work().hit_the_limit()
    (turn,) = memories(repo)
    second = Worker(repo, "second")
    assert "Switch the handler" in second.context()
    second.prompt("continue")
    second.change("handler.txt")
    second.hit_the_limit()
    store = workspace(repo).store
    with closing(sqlite3.connect(backups.name_for(store.home, "copy"))) as copy:
        store.connection.backup(copy)
    store.close()

    repo.mem("forget", turn.id, "--yes")

    assert standing(repo) == []
    assert on_disk(repo, "Switch the handler") == []


def test_forgetting_a_note_erases_a_hand_over_that_quotes_it(repo):
    note = repo.add("The walrus cluster is at rack nine")
    agent = Worker(repo)
    agent.prompt(TASK)
    agent.plan(("Check that the The walrus cluster is at rack nine", "pending"))
    agent.hit_the_limit()

    repo.mem("forget", note["id"], "--yes")

    assert on_disk(repo, "rack nine") == []


@pytest.mark.parametrize(
    ("notice", "error"),
    [
        ("You've hit your session limit · resets 5pm (UTC)", "rate_limit"),
        ("You've hit your usage limit. Try again at 5:00 PM.", "rate_limit"),
        ("Claude AI usage limit reached|1798761600", "rate_limit"),
        ('API Error: 529 {"type":"overloaded_error"}', "api_error"),
        ("You've hit your GitHub limit, so I moved the export to streaming offline.", None),
    ],
)
def test_a_stop_with_only_the_clients_notice_is_a_turn_cut_off(repo, notice, error):
    Worker(repo).begin_work().finish(notice)

    (found,) = standing(repo)
    assert found["cut_off"] == error
    assert ("[cut off]" in repo.mem("context")) == bool(error)
    assert (notice[:12] in repo.mem("export")) == (not error)


@pytest.mark.parametrize("is_finished", [True, False])
def test_a_turn_that_is_flushed_as_it_runs_is_cut_off_only_if_it_never_ends(repo, is_finished):
    agent = Worker(repo).begin_work()
    repo.mem("flush")
    assert "[cut off]" not in repo.mem("context")
    assert [each["completed"] for each in repo.json("log", "-t", "summary")] == [""]

    if is_finished:
        agent.stop("The export streams now.")
    agent.leave()
    assert ("[cut off]" in repo.mem("context")) != is_finished
