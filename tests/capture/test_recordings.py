from tests.capture.agent import flush, memories, on_disk, replay, titles


def test_a_bug_fix_is_recorded_with_its_cause_its_evidence_and_a_summary(repo):
    for name in ("bugfix", "resume", "compact"):
        replay(repo, name)

    fix, answer = memories(repo)
    assert (fix.type, fix.source) == ("bugfix", "claude")
    assert fix.title == "Fix session expiry: convert issued_at from ms to s"
    assert "subtracted a millisecond timestamp" in fix.narrative
    assert fix.files_modified == ("src/auth/session.py", "docs/sessions.md")
    assert fix.files_read == ("tests/test_session.py",)
    assert fix.commit == repo.git("rev-parse", "HEAD")
    assert fix.facts[0] == (
        "`python3 -m unittest tests.test_session` failed (AssertionError: False is not true), "
        "then passed."
    )
    assert answer.title == "The cart does not use timestamps"
    (summary,) = memories(repo, "summary")
    assert summary.request.startswith("Sessions never expire")
    assert summary.completed == fix.title
    assert "millisecond" in summary.learned
    assert not on_disk(repo, "whole percents"), "what our own search returned was captured"


def test_codex_and_gemini_give_the_same_record(repo):
    replay(repo, "codex")
    replay(repo, "gemini")

    codex, gemini = memories(repo)
    assert (codex.source, gemini.source) == ("codex", "gemini")
    for memory in (codex, gemini):
        assert (memory.type, memory.files_modified) == ("bugfix", ("src/auth/session.py",))
        assert memory.subtitle == "Sessions never expire. Fix it."
        assert memory.facts[0].endswith("(AssertionError: False is not true), then passed.")
    assert not on_disk(repo, "MK_")


def test_events_that_are_delivered_twice_are_recorded_once(repo):
    for name in ("bugfix", "gemini") * 2:
        replay(repo, name)

    assert len(memories(repo)) == len(memories(repo, "summary")) == 2


def test_an_isolated_subagents_work_stays_on_its_own_branch(repo):
    name = "agent-a0195f92ebee478c1"
    repo.git("worktree", "add", "-qb", f"worktree-{name}", f".claude/worktrees/{name}")

    replay(repo, "subagent_worktree")

    assert titles(repo) == titles(repo, "summary") == []
    (memory,) = memories(repo, unmerged=True)
    assert (memory.branch, memory.title) == (f"worktree-{name}", "Add shipping")


def test_a_subagents_notification_is_not_taken_for_a_prompt(repo):
    replay(repo, "subagent_background")

    assert not on_disk(repo, "task-notification")
    assert titles(repo) == ["The title is shop"]


def test_a_stop_that_fires_twice_gives_one_memory(repo, agent):
    closing = "Fixed the zebra crash. " + "The stripes were counted from one. " * 10
    agent.turn("Fix the zebra crash", closing)
    agent.stop(closing)
    flush(repo)

    assert titles(repo) == ["Fixed the zebra crash"]


def test_failed_reads_and_long_output_leave_nothing_behind(repo):
    replay(repo, "failures")

    (memory,) = memories(repo)
    assert (memory.type, memory.files_read) == ("refactor", ())
    assert memory.facts == ("Committed: Rename prices to amounts",)
    assert not on_disk(repo, "996\\n997")
