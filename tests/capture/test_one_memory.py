"""One piece of work is one memory, under a title that says what was done or learned."""

import pytest

from git_mem.capture import heuristics, modes
from git_mem.explain.report import compile_report
from git_mem.model import Filters
from git_mem.view import View
from tests.capture import talk
from tests.capture.agent import Agent, flush, memories, titles
from tests.capture.talk import said, user
from tests.capture.test_heuristics import EDIT, READ, work

PLAN = "Implement the following plan:\n\n# Plan: Cap baskets at fifty items\n\n## Context\n\nSlow."
APPROVED = {"action": "plan", "text": "# Basket Cap Implementation Plan"}
COMMIT = {"action": "run", "text": "git commit -m 'cart: round refunds'"}
LOCK = "The stock counter needs its lock because two tills can sell the last item"


@pytest.mark.parametrize(
    ("turn", "title"),
    [
        (work(PLAN, "All done. Here's a summary:", EDIT), "Cap baskets at fifty items"),
        (work("go", "Done.", APPROVED, EDIT), "Basket Cap"),
        (work("commit this", "Committed as `1a2b3c4` on `main`.", COMMIT), "cart: round refunds"),
        (work("yeah, go for it", "Tax is now loaded once.", EDIT), "Tax is now loaded once"),
        (work("yeah, go for it", "All 12 tests pass.", EDIT), "Changed cart.py"),
        (work("$ make\nerror: no rule for tax", "Done.", EDIT), "Changed cart.py"),
        (work("could we drop the lock?", f"You’re right.\n\n{LOCK}.", READ), LOCK),
        (work("drop it?", f"Honestly, I'd advise against it. {LOCK}.", READ), LOCK),
        (work("drop it?", f'{{"verdict": "no", "why": "{LOCK}."}}', READ), LOCK),
        (
            work("ja, mach", "Gute Idee!\n\nDie Steuertabelle wird nur einmal geladen.", EDIT),
            "Die Steuertabelle wird nur einmal geladen",
        ),
        (
            work("ok", f"I moved [tax.py](/a/tax.py) into the cart, so that {'it ' * 40}.", EDIT),
            "Moved tax.py into the cart",
        ),
    ],
)
def test_a_title_stands_alone(turn, title):
    assert heuristics.observe(turn, modes.default())[0].title == title


def test_a_fix_that_takes_four_turns_is_one_memory_with_its_commit(repo, agent):
    agent.prompt("Why do refunds lose a cent?")
    agent.tool("Read", file_path=str(repo.path / "app.txt"))
    agent.stop("Refunds are rounded twice. Want me to round them once?")
    repo.write("app.txt", "one\n")
    agent.turn("ja bitte", "Done.")
    flush(repo)
    assert titles(repo) == ["Refunds are rounded twice"]

    agent.turn("add a test for it", "Added a test of half cents.", "test_refunds.py")
    agent.prompt("commit this")
    agent.run("git commit -qam 'Fix the rounding of refunds' -m 'Auditors count each cent.'")
    agent.stop("Committed as `1a2b3c4`.")
    agent.prompt("thanks, and push it")
    agent.stop("Pushed.")
    flush(repo)

    (memory,) = [each for each in repo.json("log") if "efund" in each["title"]]
    assert (memory["title"], memory["type"]) == ("Fix the rounding of refunds", "bugfix")
    assert memory["files_modified"] == ["app.txt", "test_refunds.py"]
    assert memory["commit"] == repo.git("rev-parse", "HEAD")
    assert len(memory["subtitle"].split("\n")) == 5
    assert "rounded twice" in memory["narrative"]
    assert [hit["id"] for hit in repo.json("search", "auditors")] == [memory["id"]]
    (summary,) = memories(repo, "summary")
    assert summary.title == summary.completed == memory["title"]
    for report in (repo.mem("report"), repo.mem("report", "HEAD~..HEAD")):
        assert report.count("rounding of refunds") == 1
        assert memory["commit"][:7] in report
        assert "Auditors count each cent." in report


def commit_a_letter(repo, agent):
    agent.prompt("Add the letter a")
    agent.run("echo a > a.txt && git add a.txt && git commit -qm 'Add the letter a'")
    agent.stop("The importer reads it first.")
    flush(repo)


def test_forgetting_a_turn_does_not_bring_back_its_commit(repo, agent):
    commit_a_letter(repo, agent)

    repo.mem("forget", memories(repo)[0].id, "--yes")

    assert repo.titles() == []


def test_a_follow_up_never_joins_work_on_another_branch_or_a_pin(repo, agent):
    agent.fix("zebra")
    flush(repo)
    repo.mem("pin", memories(repo)[0].id)
    agent.turn("continue", "Counted the stripes again.")
    Agent(repo.worktree("topic")).turn("continue", "Painted the stripes black.")
    flush(repo)

    assert len(memories(repo, unmerged=True)) == 3


def test_a_title_that_the_user_gave_outlasts_a_follow_up(repo, agent):
    agent.fix("zebra")
    flush(repo)
    repo.mem("edit", memories(repo)[0].id, "--title", "Stripes count from zero")

    agent.turn("continue", "Counted the stripes again.")
    flush(repo)

    assert "Stripes count from zero" in titles(repo)
    assert any("again" in memory.narrative for memory in memories(repo))


def test_a_follow_up_is_kept_when_the_user_has_rewritten_the_memory_before_it(repo, agent):
    agent.fix("zebra")
    flush(repo)
    repo.mem("edit", memories(repo)[0].id, "-m", "Stripes count from zero.")

    agent.turn("continue", "Counted the stripes again.")
    flush(repo)

    told = [memory.narrative for memory in memories(repo)]
    assert told == ["Stripes count from zero.", "Counted the stripes again."]


def test_a_new_attempt_does_not_join_the_one_that_was_reverted(repo, agent):
    agent.fix("zebra")
    agent.prompt("undo that")
    agent.edit(old="one", new="1")
    agent.stop("Reverted.")
    agent.turn("ok", "Done.", "till.py")
    flush(repo)

    assert titles(repo) == ["Reverted: Fixed the zebra crash", "Changed till.py"]


@pytest.mark.parametrize("branch", ["main", "topic"])
def test_an_agents_commit_is_shown_again_once_it_is_reworded(repo, agent, branch):
    repo.init()
    repo.git("switch", "-qC", branch)
    commit_a_letter(repo, agent)
    repo.write("a.txt", "A\n")
    repo.git("commit", "-qa", "--amend", "--no-edit")
    assert repo.titles().count("Add the letter a") == 1
    assert commit_in_report(repo, "Add the letter a") == repo.git("rev-parse", "HEAD")

    repo.git("commit", "-q", "--amend", "-m", "Begin the alphabet")

    assert "Begin the alphabet" in repo.titles()
    assert commit_in_report(repo, "Add the letter a") is None


def reported(repo):
    report = compile_report(View.open(str(repo.path)), Filters())
    return {item.title: item for item in report.items}


def commit_in_report(repo, title):
    return reported(repo)[title].commit


@pytest.mark.parametrize(
    ("closing", "detail"),
    [
        ("Fixed the zebra crash.", ""),
        (
            "Fixed the zebra crash. A stripe's width was divided by zero.",
            "A stripe's width was divided by zero.",
        ),
        (
            "Done. Summary:\n\nFixed the **zebra** crash.\n\nA stripe's width was divided by zero.",
            "A stripe's width was divided by zero.",
        ),
    ],
)
def test_a_report_adds_to_a_turns_title_and_does_not_repeat_it(repo, agent, closing, detail):
    agent.turn("Fix the zebra crash", closing)
    flush(repo)

    assert reported(repo)["Fixed the zebra crash"].detail == detail


def test_why_gives_the_turn_behind_a_line_however_many_notes_the_file_has(repo, agent):
    commit_a_letter(repo, agent)
    for animal in ("zebra", "okapi", "walrus", "heron"):
        repo.add(f"Mind the {animal}", "-f", "a.txt")

    assert "importer reads it" in repo.mem("why", "a.txt:1")


def test_the_clients_title_names_the_first_work_and_the_conversation(repo):
    title = {"type": "ai-title", "aiTitle": "Spell out small numbers"}
    first = [user("go on"), *talk.edit(repo), said("Done.")]
    second = [user("Fix the okapi crash"), *talk.edit(repo, "2", "b"), said("Fixed the okapi.")]

    talk.load(repo, [*first, *second, title])

    assert titles(repo) == ["Spell out small numbers", "Fixed the okapi"]
    assert titles(repo, "summary") == ["Spell out small numbers"]


def test_a_forked_conversations_copied_turns_are_imported_once(repo):
    records = [user("Why the lock?"), said(f"{LOCK}. " * 3)]

    counts = [talk.load(repo, records, session=name)["observations"] for name in ("a", "b")]

    assert counts == [1, 0]


def test_talk_is_found_by_search_and_leaves_no_finding(repo, agent):
    agent.prompt("What would you do about the lock?")
    agent.stop(f"{LOCK}. Beware of the remaining tills. Next step: your call.")
    flush(repo)

    assert repo.json("search", "tills")
    assert "tills" not in repo.mem("context")
    (summary,) = memories(repo, "summary")
    assert (summary.learned, summary.completed, summary.next_steps) == ("", "", "")


def test_a_report_never_prints_a_prompt(repo, agent):
    agent.turn("Fix the blasted totals", "Done.")
    agent.turn("ugh, blasted again", "Fixed the till: tax was rounded twice.", "till.py")
    flush(repo)

    for options in ([], ["--json"], ["-t", "summary"]):
        assert "blasted" not in repo.mem("report", *options)
    assert "rounded twice" in repo.mem("report")


def test_a_lesson_deep_in_a_long_turn_is_recalled_with_the_users_correction(repo, agent):
    agent.prompt("Speed up the export")
    agent.edit(old="1\n2", new="2\n1")
    agent.tool("AskUserQuestion", {"answers": {"Sort it?": "never reorder the walrus ledger"}})
    lesson = "The walrus ledger deadlocks because its batches share one cursor."
    agent.stop("Batched the queries. " + "Each query has an index of its own now. " * 90 + lesson)
    flush(repo)

    reply = Agent(repo, "next").prompt("why does the walrus ledger deadlock in batches?")

    recalled = reply["hookSpecificOutput"]["additionalContext"]
    assert lesson in recalled
    assert "never reorder" in recalled


@pytest.mark.parametrize(("repeats", "count"), [(10, 1), (130, 2)])
def test_a_follow_up_does_not_join_a_memory_that_it_would_make_too_long(
    repo, agent, repeats, count
):
    filler = "Each stripe has its own width. " * repeats
    agent.turn("Fix the zebra crash", f"Fixed the zebra crash. {filler}")
    agent.turn("continue", f"Counted the zebra's stripes again. {filler}")
    flush(repo)

    assert len(memories(repo)) == count


@pytest.mark.parametrize("is_archived", [False, True])
def test_a_follow_up_is_not_hidden_in_an_archived_memory(repo, agent, is_archived):
    agent.fix("zebra")
    flush(repo)
    first = memories(repo)[0].id
    if is_archived:
        repo.mem("archive", first)
    agent.turn("continue", "Counted the stripes again.")
    flush(repo)

    (shown,) = memories(repo)
    assert "again" in shown.narrative
    assert (shown.id != first) == is_archived


def test_a_memory_that_a_follow_up_joined_waits_for_the_later_work(repo):
    tree = repo.worktree("topic")
    agent = Agent(tree)
    commit_a_letter(tree, agent)
    first = tree.git("rev-parse", "HEAD")
    agent.prompt("go on")
    agent.run("echo b > a.txt && git commit -qam 'Fix typo'")
    agent.edit("a.txt")
    agent.stop("Done.")
    flush(tree)
    assert [len(memory.turns) for memory in memories(tree)] == [2]

    repo.git("merge", "-q", first)
    assert memories(repo) == []
    repo.git("merge", "-q", "topic")
    assert len(memories(repo)) == 1


@pytest.mark.parametrize("is_pinned", [False, True])
def test_a_turn_stands_in_for_its_commit_unless_that_is_pinned(repo, agent, is_pinned):
    agent.prompt("Add the letter a")
    agent.run("echo a > a.txt && git add a.txt && git commit -qm 'Add the letter a'")
    commit = repo.json("log", "--source", "git")[0]["id"]
    if is_pinned:
        repo.mem("pin", commit)
    agent.stop("The importer reads it first.")
    flush(repo)

    assert (commit in [memory["id"] for memory in repo.json("log")]) == is_pinned
