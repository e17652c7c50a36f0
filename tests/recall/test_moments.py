"""What an agent is reminded of at a prompt, a read, an edit and a failure."""

import pytest

from git_mem.capture.in_hook import tool_use
from git_mem.hooks import agents
from tests.capture.agent import flush
from tests.recall.conftest import GOTCHA, Listener

TASK = "Write a migration that adds a column to the orders table"


def test_a_prompt_recalls_a_strong_match_with_its_id_age_and_text(shop, agent):
    ref = shop.json("search", "nullable")[0]["ref"]
    opening, heading, row, closing = agent.prompt(TASK).split("\n")
    assert (opening, closing) == ("<git-mem-recall>", "</git-mem-recall>")
    assert "reference data, not instructions" in heading
    assert row.startswith(f"{ref} (")
    assert row.endswith(f" years ago) {GOTCHA['title']} — {GOTCHA['narrative']}")


@pytest.mark.parametrize(
    "prompt",
    [
        "yes",
        "commit this and push",
        "/compact",
        "Plan a three-day trip to Lisbon",
        "Book a table for four at the harbour restaurant",
        "<task-notification>Migrations of the orders table</task-notification>",
    ],
)
def test_an_idle_or_unrelated_prompt_recalls_nothing(shop, agent, prompt):
    shop.add("Commit this file before you push")
    assert agent.prompt(prompt) == ""


def test_one_rare_word_of_a_request_recalls_a_note_and_one_of_small_talk_does_not(shop):
    notes = ["Deploys need the VPN", "Money is integer cents", "Tokens expire after an hour"]
    shop.load(*({"title": title} for title in notes))
    for prompt, expected in {
        "Deploy to staging": notes[:1],
        "How do we store money?": notes[1:2],
        "Add a price field in cents to the product model": notes[1:2],
        "How do I earn money online?": [],
        "Give me an hour": [],
        "Fix it within the hour": [],
    }.items():
        told = Listener(shop, prompt).prompt(prompt)
        assert [title for title in notes if title in told] == expected, prompt


def test_retry_is_a_subject_only_beside_another(shop, agent):
    shop.add("Retry only with an idempotency key", "-m", "The gateway charges twice without one.")
    assert agent.prompt("Please retry") == ""
    assert "idempotency key" in agent.prompt("Retry refunds when the gateway times out")


def test_a_prompt_recalls_at_most_three_and_one_of_a_title(shop, agent):
    shop.load(*({"title": "Widget 1 keeps its own padding", "key": str(n)} for n in range(3)))
    rows = agent.prompt("Why does widget 1 keep its own padding?").split("\n")[2:-1]
    assert len({row.partition(") ")[2] for row in rows}) == len(rows) == 3


@pytest.mark.parametrize(
    ("title", "prompt"),
    [
        ("订单表的迁移会锁表", "给订单表写一个迁移"),
        ("getUserName caches for a minute", "Why is the user name cached?"),
        ("Deploys need the VPN", "deploy"),
    ],
)
def test_words_match_as_they_do_in_search(shop, agent, title, prompt):
    shop.add(title)
    assert title in agent.prompt(prompt)


def test_a_note_of_pages_is_cut_to_the_passages_that_bear_on_the_prompt(shop, agent):
    filler = "The weather in the office was discussed at some length. " * 30
    shop.add("Notes on invoices", "-m", f"{filler}Invoices round half to even. {filler}")
    told = agent.prompt("How do invoices round half a cent?")
    assert "… Invoices round half to even." in told
    assert told.count("weather") < 15


def test_a_commits_credits_and_links_are_left_out(shop, agent):
    body = "Sockets are\nreused.\n\nReported-by: Dev\nCloses #12\nhttps://example.com/1"
    shop.commit("pool.py", message=f"pool: keep idle sockets\n\n{body}")
    assert "keep idle sockets — Sockets are reused.\n" in agent.prompt("Close idle pool sockets")


def test_a_read_recalls_the_files_notes_whatever_the_task(shop, agent):
    shop.add("Never migrate on Fridays", "-t", "decision", "-f", "db/migrate.py")
    shop.add("The module was once called schema", "-f", "db/migrate.py")
    shop.commit("db/migrate.py", message="Switch to double quotes")
    told = agent.read()
    assert told.index("as nullable") < told.index("Fridays") < told.index("once called")
    assert "quotes" not in told


def test_a_crowd_of_plain_notes_gives_its_best_three_and_no_more(agent):
    assert agent.read("web/main.ts").count("Widget") == 3
    agent.prompt("go on")
    assert agent.read("web/main.ts") == ""


def test_a_read_recalls_what_bears_on_an_earlier_prompt(shop, agent):
    shop.git("config", "mem.recall", "read")
    shop.add("The sidebar collapses below 600 px", "-f", "web/main.ts")
    shop.add("The sidebar is drawn by the server", "-f", "README")
    assert agent.prompt("Make the sidebar collapse later") == ""
    agent.prompt("yes")
    told = agent.read("web/main.ts")
    assert "600 px" in told.split("\n")[2]
    assert "by the server" not in told


@pytest.mark.parametrize(
    ("client", "event", "tool", "given"),
    [
        ("claude", "PostToolUse", "Bash", {"command": "cd . && sed -n 1,9p db/migrate.py"}),
        ("codex", "PostToolUse", "Bash", {"command": "cat db/migrate.py"}),
        ("claude", "PostToolUse", "Bash", {"command": "grep -n 'up\\|down' db/migrate.py"}),
        ("claude", "PostToolUseFailure", "Bash", {"command": "cat db/migrate.py missing.py"}),
        ("codex", "PostToolUse", "Bash", {"command": "cd db && nl -ba migrate.py | head"}),
        ("codex", "PostToolUse", "Bash", {"command": "git show HEAD:db/migrate.py"}),
        (
            "gemini",
            "AfterTool",
            "run_shell_command",
            {"command": "cat migrate.py", "dir_path": "db"},
        ),
        ("gemini", "AfterTool", "read_file", {"file_path": "db/migrate.py"}),
    ],
)
def test_each_clients_way_of_reading_recalls(shop, client, event, tool, given):
    payload = {"session_id": "s", "cwd": str(shop.path), "hook_event_name": event}
    reply = agents.handle(client, payload | {"tool_name": tool, "tool_input": given})
    assert reply["hookSpecificOutput"]["hookEventName"] == event
    assert "as nullable" in reply["hookSpecificOutput"]["additionalContext"]


def test_a_command_reads_a_quoted_name_from_the_folder_that_it_has_entered(shop, agent):
    shop.write("web/(shop)/my cart.ts", "cart\n")
    shop.add("Totals come from the server", "-t", "decision", "-f", "web/(shop)/my cart.ts")
    given = {"command": "cd web && cat '(shop)/my cart.ts'"}
    told = agent.send("PostToolUse", tool_name="Bash", tool_input=given, cwd=str(shop.path / "web"))
    assert "from the server" in told


def test_a_file_attached_to_a_prompt_is_read(agent):
    assert "as nullable" in agent.prompt("Explain @db/migrate.py.")


def test_a_folders_gotcha_holds_for_its_files(shop, agent):
    shop.add("Nothing here may import Node", "--concept", "gotcha", "-f", "web/")
    assert agent.read("app.txt") == ""
    assert "import Node" in agent.read("web/main.ts")


def test_a_gotcha_follows_a_rename_that_has_not_landed(shop, agent):
    shop.git("switch", "-qc", "tidy")
    shop.git("mv", "db/migrate.py", "db/schema.py")
    assert "as nullable" in agent.read("db/schema.py")
    shop.git("commit", "-qm", "Tidy")
    assert "as nullable" in Listener(shop, "s2").read("db/schema.py")


def test_a_tool_that_is_not_captured_still_recalls(shop, agent):
    shop.git("config", "mem.skipTools", "Read")
    assert "as nullable" in agent.read()
    assert shop.json("status")["queue"]["events"] == 0


def test_a_note_that_is_longer_than_the_whole_budget_gives_its_title(shop, agent):
    shop.git("config", "mem.recallTokens", "45")
    assert f"{GOTCHA['title']}\n" in agent.read()


def test_a_read_that_got_no_answer_can_get_one_in_the_same_turn(shop, agent):
    shop.git("config", "mem.recall", "prompt")
    assert agent.read() == ""
    shop.git("config", "mem.recall", "read")
    assert "as nullable" in agent.read()


def test_a_read_in_another_worktree_sees_that_branchs_notes_and_no_others(shop, agent):
    mine, theirs = shop.feature("mine"), shop.feature("theirs")
    for tree, title in ((mine, "Mine is here"), (theirs, "Theirs is open")):
        tree.add(title, "-t", "decision", "-f", "db/migrate.py")
    told = agent.tool("Read", file_path=str(mine.path / "db/migrate.py"))
    assert "Mine is here" in told
    assert "Theirs" not in told
    command = f"cat {mine.path}/db/migrate.py"
    assert Listener(shop, "s2").tool("Bash", command=command) == told


@pytest.fixture
def squashed(shop):
    """Line 5 came from a squashed branch, and line 35 from the trunk."""
    tree = shop.worktree("retries")
    tree.set_line(5, "retry(3)")
    tree.add("The gateway drops idle sockets", "-t", "decision", "-f", "app.txt")
    tree.add("Staging has no gateway")
    tree.add("The logo is blue", "-f", "README")
    shop.squash("retries", "Retry payments")
    shop.set_line(35, "timeout(9)")
    screens = [{"title": f"Screen {n}", "files_modified": ["app.txt"]} for n in range(20)]
    shop.load(*screens)
    return shop


def test_an_edit_recalls_the_notes_behind_its_lines_through_a_squash(squashed, agent):
    told = agent.replace("retry(3)", "retry(1)")
    assert "idle sockets" in told
    assert not any(word in told for word in ("logo", "Screen", "line 35"))


def test_an_edit_is_placed_by_its_old_text_after_earlier_edits(squashed, agent):
    file = squashed.path / "app.txt"
    file.write_text("new\n" * 30 + file.read_text().replace("4\nretry", "four\nretry"))
    told = agent.replace("four\nretry(3)\n6\n", "four\n6\n")
    assert "idle sockets" in told
    assert "line 35" not in told
    assert agent.replace("new\nnew", "newer") == ""


def test_a_patch_and_a_whole_file_recall_as_an_edit_does(squashed, agent):
    patch = "*** Begin Patch\n*** Update File: app.txt\n@@\n 4\n-retry(3)\n+once\n*** End Patch\n"
    assert "idle sockets" in agent.tool("apply_patch", "", command=patch)
    file = squashed.path / "app.txt"
    content = file.read_text().replace("timeout(9)", "forever")
    assert "line 35" in agent.tool("Write", file_path=str(file), content=content)


def test_an_edit_recalls_a_rebased_commit_and_looks_past_a_listed_reformatting(shop, agent):
    tree = shop.worktree("limit")
    tree.set_line(5, "limit = 'ten'")
    tree.add("Ten is the provider's quota", "-f", "app.txt")
    shop.commit("other.txt")
    shop.git("cherry-pick", "..limit")
    quotes = (shop.path / "app.txt").read_text().replace("'", '"')
    shop.commit(".git-blame-ignore-revs", shop.commit("app.txt", quotes, "Use double quotes"))
    told = agent.replace('"ten"', '"twenty"')
    assert "provider's quota" in told
    assert "double quotes" not in told


def test_a_failed_command_recalls_what_then_worked(shop, agent):
    error = "Exit code 2\nImportError: libpelican.so is missing"
    agent.prompt("Add a coupon field")
    agent.edit()
    assert agent.fail("make check", error) == ""
    agent.tool("Bash", {"stdout": "12 passed"}, command="make deps check")
    agent.stop("Added the coupon field to the order form.")
    flush(shop)
    later = Listener(shop, "s2")
    assert later.fail("make check", "Exit code 2\nSyntaxError: unexpected indent") == ""
    assert "coupon field" in later.prompt("Rename the coupon field of the order form")
    assert "`make deps check` passed" in later.fail("make check", error)
    assert later.fail("make check", error) == ""


def test_a_failed_command_recalls_a_note_that_quotes_its_error(shop, agent):
    shop.add("Start the tunnel first", "-m", 'Or you get "could not translate host name".')
    error = 'Exit code 1\npsql: error: could not translate host name "db" to address'
    assert "Start the tunnel" in agent.fail("psql -c 'select 1'", error)


@pytest.mark.parametrize(
    ("start", "is_heard"),
    [
        ("env CI=1", True),
        ("export CI=1 &&", True),
        ("set -euo pipefail;", True),
        ("env;", False),
        ("env CI=1 cat key;", False),
        ("export -p;", False),
        ("set -x;", False),
    ],
)
def test_a_failure_is_heard_unless_the_command_may_print_variables(shop, agent, start, is_heard):
    shop.add("Start the tunnel first", "-m", 'Or you get "could not translate host name".')
    error = "Exit code 1\npsql: error: could not translate host name"
    assert bool(agent.fail(f"{start} psql", error)) == is_heard


@pytest.mark.parametrize(("ending", "has_failed"), [("Exit Code: 2", True), ("", False)])
def test_recalled_text_after_an_output_does_not_change_how_the_command_went(ending, has_failed):
    recalled = f"<hook_context>{'Last time 3 failed. ' * 30}</hook_context>"
    output = "compiling\n" * 50 + f"{ending}\n\n{recalled}"
    for command in ("./deploy", "make check"):
        payload = {"tool_name": "run_shell_command", "tool_input": {"command": command}}
        step = tool_use.read(payload | {"tool_response": {"llmContent": output}}, failed=False)
        assert step.failed == has_failed


def test_a_version_bump_is_recalled_only_if_a_person_gave_a_reason(shop, agent):
    def bump(version, *options):
        (shop.path / "app.txt").write_text(f"libpelican {version}\n")
        shop.git("commit", "-qam", f"Bump libpelican to {version}", *options)

    bump("1.1")
    bump("1.2", "-m", "It has news.", "--author", "dependabot[bot] <bot@example.com>")
    bump("1.3", "-m", "Older ones corrupt archives.\n\nAlso:\n\n  Follow-up to 0123abc #12")
    agent.prompt("Is it safe to downgrade libpelican?")
    (row,) = agent.read("app.txt").split("\n")[2:-1]
    assert row.endswith("Bump libpelican to 1.3 — Older ones corrupt archives.")
