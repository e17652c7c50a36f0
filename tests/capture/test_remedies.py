"""What is remembered of a command that failed, and of what then worked."""

import pytest

from git_mem.capture import reruns
from git_mem.store import causes, failures
from git_mem.view import View
from tests.capture.agent import Agent, flush, memories, on_disk, workspace
from tests.capture.test_observer import REPLY
from tests.llm.mock import MockModel

MISSING = "ImportError: libpelican.so is missing"
FAILED = f'`make check` failed with "{MISSING}"'


def play(repo, *steps, session="s1"):
    """One turn. A step is a file to edit, a command that passes, or one with its error."""
    agent = Agent(repo, session)
    agent.prompt(f"Carry on with step {len(memories(repo))}")
    for step in steps:
        if isinstance(step, tuple):
            given = {"command": step[0]}
            error = f"Exit code 2\n{step[1]}"
            agent.send("PostToolUseFailure", tool_name="Bash", tool_input=given, error=error)
        elif step == "app.txt":
            agent.edit(step)
        else:
            agent.tool("Bash", {"stdout": "12 passed"}, command=step)
    agent.stop("Done.")
    flush(repo)


def offered(repo, command="make check", output=MISSING):
    scope = View.open(str(repo.path)).scope
    found = failures.matching(workspace(repo).store, scope, command, output, 5)
    return [failure.sentence() for failure in found]


def recurring(repo):
    return failures.recurring(workspace(repo).store, View.open(str(repo.path)).scope, 5)


BROKE = ("make check", MISSING)


@pytest.mark.parametrize(
    ("steps", "ending"),
    [
        (["make deps check"], "then `make deps check` passed."),
        (["ls", "make deps", "make check 2>&1 | tail"], "it passed after running `make deps`."),
        (["make deps && make check"], "it passed after running `make deps`."),
        (["app.txt", "git status", "make check"], "it passed after editing app.txt."),
        (["make clean", BROKE, "make deps", "make check"], "it passed after running `make deps`."),
        (["cd lib && ls", "cd web && make check"], "it passed after running `cd web`."),
        (["gofmt -w a.go", "make check"], "it passed after running `gofmt -w a.go`."),
        (
            ["app.txt", "gofmt -w a.go", 'rg "a|b\\(" src', "make check"],
            "it passed after editing app.txt.",
        ),
        (["make check"], "it passed when run again."),
    ],
)
def test_what_came_between_a_failure_and_its_pass_is_told(repo, steps, ending):
    play(repo, BROKE, *steps)
    assert offered(repo) == [f"{FAILED}; {ending}"]


def test_a_failure_that_was_never_seen_to_pass_is_not_offered(repo, agent):
    agent.prompt("Check it")
    agent.send(
        "PostToolUseFailure", tool_name="Bash", tool_input={"command": "make check"}, error=MISSING
    )
    agent.edit()
    agent.tool("Bash", {"stdout": "ok"}, command="make lint")
    agent.tool("Bash", {"stdout": MISSING}, command="make check || true")
    agent.tool("Bash", {"stdout": "a.c:3:1: expected a brace"}, command="make check | tail")
    agent.tool("Bash", "Process running with session ID 7", command="make check")
    agent.stop("Done.")
    flush(repo)
    assert len(memories(repo)) == 1
    assert offered(repo) == []


@pytest.mark.parametrize(
    ("steps", "ending"),
    [
        (["make deps check"], "then `make deps check` passed."),
        (["app.txt", "make check"], "it passed after editing app.txt."),
    ],
)
def test_the_next_turn_may_find_what_works(repo, steps, ending):
    play(repo, BROKE)
    play(repo, *steps)
    assert offered(repo) == [f"{FAILED}; {ending}"]
    repo.mem("forget", memories(repo)[0].id, "--yes")
    assert offered(repo) == []
    assert on_disk(repo, "libpelican") == []


@pytest.mark.parametrize(
    ("failed", "passed"),
    [
        ("cd web && make check", "cd api && make check"),
        ("git stash && make check; git stash pop", "make check"),
        ("cp old.c new.c && make check", "make check"),
    ],
)
def test_a_pass_of_other_code_is_no_remedy(repo, failed, passed):
    play(repo, (failed, MISSING), passed)
    assert offered(repo) == []


def test_a_command_is_told_so_that_it_works_in_any_worktree(repo):
    play(repo, (f"cd {repo.path} && make check", MISSING), f"{repo.path}/setup && make check")
    assert offered(repo) == [f"{FAILED}; it passed after running `./setup`."]


def test_a_model_that_thinks_the_turn_idle_does_not_lose_the_remedy(repo):
    with MockModel(REPLY | {"observations": []}) as model:
        model.configure(repo)
        play(repo, BROKE, "make deps check")
    assert len(model.requests) == 1
    assert offered(repo) == [f"{FAILED}; then `make deps check` passed."]


def test_a_later_pass_is_no_remedy_if_what_led_to_it_was_not_seen(repo):
    play(repo, BROKE)
    play(repo, "make check")
    play(repo, "app.txt", "make check", session="s2")
    play(repo, "app.txt")
    play(repo, "make deps check")
    assert offered(repo) == []


def test_a_failure_is_seen_only_where_its_memory_is(repo):
    repo.git("switch", "-qc", "deps")
    repo.commit("deps.txt")
    play(repo, BROKE, "make deps check")
    assert len(offered(repo)) == 1
    repo.git("switch", "-q", "main")
    assert offered(repo) == []
    repo.squash("deps")
    assert len(offered(repo)) == 1
    repo.mem("archive", memories(repo)[0].id)
    assert offered(repo) == []


def test_a_secret_in_a_command_or_its_error_is_not_kept(repo):
    token = "ghp_" + "a1B2" * 9
    play(repo, (f"deploy --key {token}", f"error: {token} has expired"), "deploy login")
    assert workspace(repo).store.number("SELECT count(*) FROM failures") == 1
    assert on_disk(repo, token) == []


def test_the_newest_remedy_comes_first_and_only_for_the_same_error(repo):
    play(repo, BROKE, "make deps check")
    play(repo, BROKE, "make vendor check", ("./ship", "Permission denied"), "sudo ./ship")
    assert ["vendor" in sentence for sentence in offered(repo)] == [True, False]
    assert len(offered(repo, "pytest")) == 2
    assert offered(repo, output="ImportError: libheron.so is missing") == []
    assert len(offered(repo, "./ship", "Permission denied")) == 1
    assert offered(repo, "git push", "Permission denied") == []


def test_a_failure_recurs_once_a_second_conversation_meets_it(repo):
    play(repo, BROKE, "make deps check")
    play(repo, BROKE, "make deps check")
    assert recurring(repo) == []
    play(repo, BROKE, session="s2")
    [failure] = recurring(repo)
    assert failure.sentence() == f"{FAILED}; then `make deps check` passed."
    assert (failure.ref, failure.conversations) == (memories(repo)[0].ref, 2)
    repo.mem("archive", memories(repo)[1].id)
    assert recurring(repo) == []


def test_archiving_a_remedy_stops_it_until_it_is_needed_again(repo):
    for session in ("s1", "s2", "s3"):
        play(repo, BROKE, "make deps", "make check", session=session)
    [told] = recurring(repo)
    repo.mem("archive", told.ref)
    assert recurring(repo) == []
    play(repo, BROKE, "make deps", "make check", session="s4")
    assert len(recurring(repo)) == 1


def test_an_edit_to_the_file_that_an_error_names_is_told_only_for_that_file(repo):
    error = "app.txt:3:1: the result is not checked"
    for session in ("s1", "s2"):
        play(repo, ("make lint", error), "app.txt", "make lint", session=session)
    assert len(offered(repo, "make lint", error)) == 1
    assert offered(repo, "make lint", error.replace("app", "web")) == []
    assert recurring(repo) == []


@pytest.mark.parametrize(
    "form",
    [
        "git add {0} && git commit -m \"$(cat <<'EOF'\nAdd {0}\n\nset up\nEOF\n)\" && git push",
        "git commit -F - <<'EOF'\nAdd {0}\nEOF",
        "git commit -qam 'Add {0}'",
    ],
)
def test_a_commit_that_a_hook_refused_is_remembered_whatever_its_message(repo, form):
    play(repo, "app.txt", (form.format("guide"), MISSING), "make deps", form.format("manual"))
    [sentence] = offered(repo, form.format("other"))
    assert sentence.endswith("passed after running `make deps`.")


def test_a_file_that_a_message_would_print_is_still_not_kept(repo):
    play(repo, "app.txt", ('git commit -m "$(cat <<EOF\n$(cat conf)\nEOF\n)"', MISSING))
    assert on_disk(repo, "libpelican") == []


def test_of_a_long_command_the_part_that_changed_is_told(repo):
    long = "pytest " + " ".join(f"tests/test_{n}.py" for n in "abcdefghij")
    play(repo, (f"{long} --db=old", "error: --db=old is unknown"), f"{long} --db=new")
    [sentence] = offered(repo, long, "error: --db=old is unknown")
    assert sentence.endswith("it passed with `--db=new` in place of `--db=old`.")


def test_a_failure_that_needed_other_edits_each_time_has_no_lasting_remedy(repo):
    play(repo, BROKE, "app.txt", "make check")
    play(repo, BROKE, "make check", session="s2")
    assert recurring(repo) == []


def test_amid_edits_the_step_that_conversations_share_is_the_remedy(repo):
    play(repo, BROKE, "app.txt", "make clean", "make deps", "make check")
    play(repo, BROKE, "make docs", "make deps", "app.txt", "make check", session="s2")
    assert [each.sentence() for each in recurring(repo)] == [
        f"{FAILED}; it passed after running `make deps`."
    ]


def test_a_changed_command_is_told_at_the_start_without_what_else_was_run(repo):
    play(repo, BROKE, "make docs", "make deps check")
    play(repo, BROKE, session="s2")
    assert [each.sentence() for each in recurring(repo)] == [
        f"{FAILED}; then `make deps check` passed."
    ]


def test_a_pass_with_the_work_stashed_mends_nothing(repo):
    play(repo, BROKE, "git stash && make check && git stash pop")
    assert offered(repo) == []


def test_looking_failures_up_walks_no_table(repo):
    play(repo, BROKE, "make deps check")
    play(repo, BROKE, session="s2")
    store, scope = workspace(repo).store, View.open(str(repo.path)).scope
    statements = []
    store.connection.set_trace_callback(statements.append)
    assert failures.matching(store, scope, *BROKE, 1)
    assert failures.recurring(store, scope, 1)
    store.connection.set_trace_callback(None)
    steps = [row[3] for sql in statements for row in store.rows(f"EXPLAIN QUERY PLAN {sql}")]
    assert [step for step in steps if step.startswith("SCAN")] == []


def signed(output):
    return causes.signature(causes.of(output)[0])


@pytest.mark.parametrize(
    ("template", "one", "other"),
    [
        ("error: connection to {} refused", "127.0.0.1:5432", "localhost:6001"),
        ("OSError: cannot lock {}/db.lock", "/home/a/shop", "/tmp/x-91/shop"),
        ("OSError: cannot lock /tmp/{}", "tmpab_cdefg", "tmpzzk1q0pw"),
        ("{} error: the pool is drained", "2026-03-01T10:00:07Z", "2027-11-21T09:14:55Z"),
        ("error: the pool timed out after {}", "900ms", "1.5s"),
        ("panic: nil map at {}", "0xc000a1", "0x7ffe"),
        ("fatal: bad object {}", "3d6606d", "a0520b7c9"),
        ("{}: undefined: newServer", "cmd/a.go:26:18", "b.go:3:1"),
        ("\x1b[{}merror\x1b[0m: no linker", "31", "1;33"),
    ],
)
def test_a_failure_is_known_again_when_its_details_change(template, one, other):
    assert signed(template.format(one)) == signed(template.format(other))


@pytest.mark.parametrize(
    ("template", "one", "other"),
    [
        ("ModuleNotFoundError: No module named '{}'\n1 failed", "yaml", "toml"),
        ("error: no such file: conf/{}", "db.yml", "web.yml"),
        ("ld: cannot find {}\ncollect2: error: ld returned 1 exit status", "-lssl", "-lz"),
        ("FAIL src/cart.test.js\n  ● cart {}", "adds tax", "rounds down"),
        ("! [rejected] main ({})\nerror: failed to push some refs", "fetch first", "stale info"),
        ("error: the server answered HTTP {}", "401", "503"),
        ("E   assert 1 == 2\nFAILED a.py::{} - assert 1 == 2", "test_tax", "test_sum"),
        ("{}\nmake: *** [Makefile:3: check] Error 1", "no rule to make x", "pelican is missing"),
    ],
)
def test_different_errors_are_kept_apart(template, one, other):
    assert signed(template.format(one)) != signed(template.format(other))


@pytest.mark.parametrize(
    "output",
    [
        "",
        "Exit code 1",
        "=== 1 failed, 3 passed in 0.21s ===",
        "Tests: 2 failed, 10 total",
        "make: *** [Makefile:3: check] Error 1",
        "FAIL\nFAIL\tshop/cart\t0.2s",
        "error Command failed with exit code 1.",
        "AssertionError: assert 1 == 2",
    ],
)
def test_a_bare_verdict_identifies_nothing(output):
    assert (causes.of(output), causes.last_words(output)) == ([], "")


@pytest.mark.parametrize(
    ("failed", "passed", "is_related"),
    [
        ("wrap npm test", "npm test", True),
        ("pytest -q", "python -m pytest", True),
        ("pytest", ".venv/bin/pytest", True),
        ("python run.py", "python3 run.py", True),
        ("npm test", "TZ=UTC npm test", True),
        ("npm install", "npm install --legacy-peer-deps", True),
        ("go test ./cart -run TestTax", "go test ./...", True),
        ("pytest tests/a.py::test_tax", "pytest tests", True),
        ("go test ./...", "go test ./cart", False),
        ("pytest", "pytest -k 'not tax'", False),
        ("pytest a.py", "pytest b.py", False),
        ("pytest", "pytest --version", False),
        ("python a.py", "python b.py", False),
        ("git push", "git push -u origin tax", True),
        ("pytest", "pip install pytest", False),
        ("./ship", "chmod +x ./ship", False),
        ("cargo test", "cargo test tax", False),
        ("make", "make clean", False),
        ("make check", "make", False),
        ("npm test", "npm install", False),
        ("git push", "git pull", False),
    ],
)
def test_only_a_command_that_does_the_same_job_counts_as_passing(failed, passed, is_related):
    assert reruns.does_the_job(passed, failed, MISSING) == is_related


@pytest.mark.parametrize(("branch", "remedies"), [("main", 1), ("other", 0)])
def test_a_pass_on_another_branch_is_no_remedy(repo, branch, remedies):
    play(repo, BROKE)
    repo.git("switch", "-qC", branch)
    play(repo, "make deps check")
    assert len(offered(repo)) == remedies
