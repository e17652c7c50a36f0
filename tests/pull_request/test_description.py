import pytest

from tests.capture.agent import enrolled
from tests.pull_request.authors import Author, description, html, section

WHY = "A large export ran out of memory, because\nevery row was held in one buffer."


def test_it_tells_why_what_was_decided_and_rejected_what_passed_and_what_is_left(repo):
    agent = Author(repo)
    agent.prompt("Ugh, my manager wants big exports to work")
    agent.change()
    agent.commit(f"Stream the export\n\n{WHY}\n\nChange-Note: 12\nAcked-by: Ana")
    agent.change("limits.txt")
    agent.passes("pytest -q")
    agent.commit("Raise the row limit\n\nThe old one only guarded the buffer.")
    agent.finish(
        "The export streams. I considered a temporary file, but the disk is small.\n\n"
        "Still to do:\n- Document the row limit\n- Commit and push"
    )
    repo.add("Chunks are 64 kB", "-t", "decision", "-m", "The proxy buffers anything smaller.")
    repo.add("The proxy drops idle streams")

    done = repo.call("report", "--pr")

    assert done.stderr == ""
    assert done.stdout == (
        "## Why\n\n"
        "A large export ran out of memory, because every row was held in one buffer.\n\n"
        "## Changes\n\n"
        "- Stream the export\n"
        "- Raise the row limit\\\n  The old one only guarded the buffer.\n\n"
        "## Decisions\n\n"
        "- Chunks are 64 kB\\\n  The proxy buffers anything smaller.\n\n"
        "## Rejected\n\n"
        "- I considered a temporary file, but the disk is small.\n\n"
        "## Worth knowing\n\n"
        "- The proxy drops idle streams\n\n"
        "## Checks\n\n"
        f"Passed on the code of {repo.git('rev-parse', 'HEAD')[:7]}:\n\n"
        "- `pytest -q`\n\n"
        "## Left to do\n\n"
        "- [ ] Document the row limit\n"
    )
    told = repo.json("report", "--pr")
    assert told["markdown"] == done.stdout
    assert (told["branch"], told["base"], told["why"]) == ("export", "main", WHY)
    assert told["left"] == ["Document the row limit"]


def test_a_branch_with_only_commits_is_told_by_the_first_that_explains_itself(repo):
    repo.commit("a.txt", message="Move the writer\n\nNo change.")
    repo.commit("b.txt", message=f"Stream the export\n\n{WHY}")
    repo.commit("b.txt", message="fixup! Stream the export")
    reasons = (
        "The pipe is slow.\n\nErrors end the stream deliberately, since\nhalf a file misleads."
    )
    repo.commit("c.txt", message=f"Compress it\n\n{reasons}")

    assert section(repo, "Why") == WHY.replace("\n", " ")
    assert "fixup" not in description(repo)
    assert section(repo, "Decisions") == (
        "- Errors end the stream deliberately, since half a file misleads."
    )
    assert "## Checks" not in description(repo)


def test_an_agents_account_stands_in_for_a_commits_missing_body(repo):
    closing = "Done. Large files no longer exhaust the server's memory. Shall I push?"
    Author(repo).deliver("Make it stream", "Stream the export", closing)

    assert description(repo) == "## Why\n\nLarge files no longer exhaust the server's memory."


def test_a_reverted_commit_and_a_superseded_decision_were_rejected(repo):
    repo.commit("a.txt", message="Stream the export")
    repo.commit("cache.txt", message="Cache the rows")
    repo.git("revert", "-n", "HEAD")
    repo.git(
        "commit", "-qm", 'Revert "Cache the rows"\n\nThis reverts commit abc.\n\nIt went stale.'
    )
    first = repo.add("Chunks are 4 kB", "-t", "decision")
    repo.add("Chunks are 64 kB", "-t", "decision", "--supersedes", first["id"])

    assert section(repo, "Changes") == "- Stream the export"
    assert section(repo, "Decisions") == "- Chunks are 64 kB"
    assert section(repo, "Rejected") == (
        "- Tried and reverted: Cache the rows\\\n  It went stale.\n"
        "- Chunks are 4 kB\\\n  Replaced by: Chunks are 64 kB"
    )


@pytest.mark.parametrize(
    "sentence",
    [
        "The server rejected the pack, and the client tried again.",
        "I tried to run the linter, but it needs the network.",
        "Should we stream instead of buffering, since rows are large?",
    ],
)
def test_a_sentence_that_only_sounds_like_a_choice_is_none(repo, sentence):
    Author(repo).deliver("Make it stream", f"Stream the export\n\n{WHY}", sentence)

    assert description(repo).count("## ") == 1


def test_an_agent_may_draft_it_in_the_middle_of_a_turn(repo):
    agent = Author(repo)
    agent.prompt("Stream it, and open a pull request")
    agent.plan(("Update the docs", "pending"), ("Push and open the PR", "in_progress"))
    agent.change()
    agent.passes("pytest")
    agent.commit("Stream the export")

    assert section(repo, "Checks").startswith("Passed on the code of")
    assert section(repo, "Left to do") == "- [ ] Update the docs"


def test_it_says_that_the_work_was_cut_off_and_that_some_is_uncommitted(repo):
    repo.commit("a.txt")
    Author(repo).begin_work().hit_the_limit()

    assert section(repo, "Left to do") == (
        "- [ ] Switch the handler to chunks\n- [ ] Update the export docs\n\n"
        "The last piece of work was interrupted before it was finished."
    )
    assert "the worktree has further changes" in repo.call("report", "--pr").stderr


def test_only_this_branchs_work_is_in_it(repo):
    repo.commit("a.txt", message="Stream the export")
    repo.add("Rows are streamed", "-t", "decision")
    repo.add("The trunk's own", "-t", "decision", "--all-branches")
    repo.git("switch", "-qc", "gzip")
    repo.commit("b.txt", message="Compress the stream")
    repo.add("Level 6 is enough", "-t", "decision")

    assert section(repo, "Decisions") == "- Rows are streamed\n- Level 6 is enough"
    assert description(repo, "--base", "export") == (
        "## Changes\n\n- Compress the stream\n\n## Decisions\n\n- Level 6 is enough"
    )
    repo.git("switch", "-q", "--detach", "export")
    assert section(repo, "Decisions") == "- Rows are streamed"
    assert repo.json("report", "--pr")["branch"] is None


def test_what_has_landed_by_a_squash_is_not_described_again(repo):
    repo.commit("a.txt", message="Stream the export")
    repo.add("Rows are streamed", "-t", "decision")
    repo.git("switch", "-q", "main")
    repo.squash("export")
    repo.git("switch", "-q", "export")
    assert "no commit that has yet to land on main" in repo.refusal("report", "--pr")

    repo.commit("b.txt", message="Compress the stream")
    assert description(repo) == "## Changes\n\n- Compress the stream"


def test_with_nothing_to_describe_it_prints_no_body(tmp_path):
    repo = enrolled(tmp_path / "shop")
    done = repo.call("report", "--pr", check=False)
    assert (done.returncode, done.stdout) == (1, "")
    assert "main is the trunk" in done.stderr

    repo.git("switch", "-qc", "export")
    assert "export has no commit" in repo.refusal("report", "--pr")
    repo.commit("a.txt")
    for options, complaint in (
        (("--base", "nowhere"), "'nowhere' is no branch"),
        (("--base=--all",), "'--all' is no branch"),
        (("--since", "monday"), "does not take --since"),
        (("main..HEAD",), "does not take a range"),
        (("--allow", "99"), "#99 is no note or turn of this branch"),
    ):
        assert complaint in repo.refusal("report", "--pr", *options)
    assert "goes with --pr" in repo.refusal("report", "--base", "main")


def test_users_text_stays_text(repo):
    markup = "<img src=x> ![a](http://x/a.png) [b](c) **bold** @team"
    body = f"# {markup}\n\n- {markup}\n  ---\n\n    ```\n    <b>\n\nLast\n==="
    repo.commit("a.txt", message=f"{markup}\n\n{body}")
    repo.commit("b.txt", message=f"> {markup}")
    repo.add(markup, "-t", "decision", "-m", body, "-m", "```\n</pre><b>")

    page = html(repo)

    for tag in ("<img", "<a ", "<b>", "<strong", "<h1", "<hr", "<blockquote", "@team"):
        assert tag not in page
    assert page.count("<h2>") == 3
    assert page.count("&lt;img src=x&gt; ![a](http://x/a.png) [b](c) **bold** @\u2060team") == 7


def test_docs_that_follow_the_code_are_not_why_however_well_they_are_explained(repo):
    repo.commit("a.txt", message="Stream the export\n\nIt ran out of memory.")
    repo.commit("guide.md", message=f"Document it\n\n{'People kept asking about it. ' * 4}")

    assert section(repo, "Why") == "It ran out of memory."


def test_it_can_be_drafted_before_the_first_commit(repo):
    Author(repo).begin_work().hit_the_limit()
    repo.add("Rejected a temporary file", "-t", "decision")

    done = repo.call("report", "--pr")

    assert "## Rejected\n\n- Rejected a temporary file\n" in done.stdout
    assert "- [ ] Switch the handler to chunks" in done.stdout
    assert "export has no commit" in done.stderr
