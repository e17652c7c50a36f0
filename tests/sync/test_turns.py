"""Of an agent's work, only what the remote has commits of reaches teammates."""

import json
import os

import pytest

from git_mem.sync import rule
from tests.capture.agent import Agent, enrolled, flush, no_worker  # noqa: F401
from tests.sandbox import Repo
from tests.sync.team import sync_all

CLOSING = "Totals were rounded twice, because the walrus helper rounded too."


def fix(agent, prompt="Fix the blasted totals", closing=CLOSING, name="app.txt"):
    agent.prompt(prompt)
    agent.repo.write(name, "one\n")
    agent.edit(name, "rounded_twice", "rounded_once")
    agent.run(f"git add {name} && git commit -qm 'Round totals once'")
    agent.stop(closing)
    flush(agent.repo)


def pushed_and_synced(mate, **options):
    mate.git("push", "-q")
    return mate.sync(**options)


def reasons(mate):
    staying = mate.sync(dry_run=True).staying
    return [each.reason for each in staying if each.memory.turns]


def test_a_turn_goes_with_its_commit_as_its_title_closing_words_and_files(hub, ana, ben):
    agent = Agent(ana)
    agent.prompt("Fix the blasted totals")
    agent.tool("Read", file_path=str(ana.write("diary.txt", "x")))
    ana.write("unsaved.txt", "x")
    agent.edit("unsaved.txt")
    fix(agent)
    ana.sync()
    assert "walrus" not in hub.history()

    pushed_and_synced(ana)
    ben.sync()
    (turn,) = [memory for memory in ben.memories() if memory.turns]
    assert (turn.title, turn.body, turn.files) == ("Round totals once", CLOSING, ("app.txt",))
    assert ben.sees() == ["Round totals once"]
    for word in ("blasted", "rounded_twice", "diary", "unsaved"):
        assert word not in hub.history()


def test_it_follows_its_commit_through_a_rebase(hub, ana, ben):
    ben.commit("other.txt")
    ben.git("push", "-q")
    fix(Agent(ana))
    ana.git("pull", "-q", "--rebase")
    pushed_and_synced(ana)
    assert "walrus" in hub.history()


def test_it_waits_for_every_commit_that_it_made(hub, ana):
    agent = Agent(ana)
    agent.prompt("Fix both")
    agent.run("echo a >a.txt && git add . && git commit -qm 'Add the first' && git push -q")
    fix(agent, prompt="")
    agent.prompt("Fix both again")
    agent.run("echo b >b.txt && git add . && git commit -qm 'Add the second' && git push -q")
    agent.run("echo c >c.txt && git add . && git commit -qm 'Close the hole'")
    agent.stop("The login let any okapi in.")
    flush(ana)
    assert ana.sync().waiting == 2
    assert "okapi" not in hub.history()


def test_a_pushed_commit_of_the_same_name_does_not_let_it_go(hub, ana):
    ana.git("commit", "-qm", "Round totals once", "--allow-empty", "--date=1 hour ago")
    ana.git("push", "-q")
    fix(Agent(ana))
    ana.sync()
    assert "walrus" not in hub.history()


def test_a_squashed_branchs_turn_goes_but_not_one_whose_commit_was_dropped(hub, ana):
    ana.git("switch", "-qc", "totals")
    fix(Agent(ana))
    other = Agent(ana, "s2")
    other.prompt("Try it another way")
    other.run("echo x >x.txt && git add . && git commit -qm 'Try a cache'")
    other.stop("The okapi cache makes it quick.")
    flush(ana)
    ana.git("reset", "-q", "--hard", "HEAD~")
    ana.commit("more.txt")
    assert ana.sync().sent.memories == 0
    ana.git("switch", "-q", "main")
    ana.squash("totals")
    pushed_and_synced(ana)
    assert "walrus" in hub.history()
    assert "okapi" not in hub.history()


def test_talk_and_later_edits_that_were_joined_to_it_stay(hub, ana, ben):
    agent = Agent(ana)
    ana.write("app.txt", "one\n")
    agent.turn("Fix the blasted totals", CLOSING)
    agent.prompt("commit the blasted thing")
    agent.run("git commit -qam 'Round totals once' -m 'Auditors count.'")
    agent.stop("Committed.")
    agent.prompt("thanks, go on")
    agent.stop("Sure, and you should resign, okapi?")
    flush(ana)
    (turn,) = [memory for memory in ana.memories() if memory.turns]
    assert "okapi" in turn.narrative
    pushed_and_synced(ana)
    ben.sync()
    shown = ben.json("log")[0]["narrative"]
    assert shown == f"{CLOSING}\n\nCommitted.\n\nAuditors count."


def test_talk_and_a_turn_with_no_commit_go_only_by_id(hub, ana):
    agent = Agent(ana)
    agent.prompt("Help me to word a note to my manager")
    agent.stop("Here is a draft: I am resigning because of the okapi incident.")
    Agent(ana, "s2").turn("Fix the blasted totals", CLOSING)
    flush(ana)
    assert ana.sync().sent.memories == 0
    assert reasons(ana) == [rule.TALK, rule.NO_COMMIT]
    said = ana.mem("sync", "--dry-run")
    assert "1 because it changed no file" in said
    assert "2 because it sums up a conversation" in said

    (turn,) = [memory for memory in ana.memories() if memory.narrative == CLOSING]
    ana.sync(allow=[turn.ref])
    assert "walrus" in hub.history()
    assert "okapi" not in hub.history() and "blasted" not in hub.history()


def test_allowing_a_turn_does_not_also_allow_its_password(hub, ana):
    Agent(ana).turn("Set up staging", "It works now. The admin password is hunter2.")
    flush(ana)
    (ref,) = [memory.ref for memory in ana.memories() if memory.turns]
    assert [each.ref for each in ana.sync(allow=[ref]).held_back] == [ref]
    assert "hunter2" not in hub.history()
    assert ana.sync(allow=[ref]).sent.memories == 1


@pytest.mark.parametrize("place", ["prompt", "earlier prompt", "file", "ignored file"])
def test_private_text_keeps_the_rest_of_its_conversation_here(hub, ana, place):
    agent, secret = Agent(ana), "<private>Globex is sold.</private>"
    ana.write(".git/info/exclude", "ignored.txt\n")
    agent.prompt(secret if "prompt" in place else "Look at it")
    if "file" in place:
        name = "ignored.txt" if "ignored" in place else "app.txt"
        agent.tool("Read", {"file": {"content": secret}}, file_path=str(ana.write(name, secret)))
    if place == "prompt":
        agent.run("echo x >app.txt && git commit -qam 'Round totals once'")
        agent.stop(CLOSING)
        flush(ana)
    else:
        agent.stop("Fine.")
        fix(agent)
    pushed_and_synced(ana)
    assert reasons(ana) == [rule.PRIVATE]
    assert "Round totals once" in hub.history()
    assert "walrus" not in hub.history()


@pytest.mark.parametrize("is_set_up", [True, False])
@pytest.mark.parametrize("how", ["read", "cat", "git -C", "glob", "subagent", "gh"])
def test_a_turn_that_looked_into_another_repository_stays(hub, ana, tmp_path, how, is_set_up):
    other = Repo.create(tmp_path / "payroll")
    if is_set_up:
        other.git("config", "mem.store", ana.workspace.store.home)
        other.mem("init", "--no-history")
    agent = Agent(ana)
    agent.prompt("Do as payroll does")
    if how == "read":
        agent.tool("Read", file_path=str(other.path / "app.txt"))
    elif how == "glob":
        agent.tool("Glob", pattern=f"{other.path}/**/*.txt")
    elif how == "subagent":
        read = {"tool_name": "Read", "tool_input": {"file_path": str(other.path / "app.txt")}}
        folder = str(other.path if is_set_up else ana.path)
        agent.send("PostToolUse", agent_id="a1", cwd=folder, **read)
        agent.send("SubagentStop", agent_id="a1", cwd=folder, last_assistant_message="So.")
    elif how == "gh":
        agent.tool("Bash", command="gh issue view 4 -R globex/payroll")
    else:
        agent.run("cat ../payroll/app.txt" if how == "cat" else "git -C ../payroll log")
    agent.run("echo x >app.txt && git commit -qam 'Round totals once'")
    agent.stop(CLOSING)
    flush(ana)
    pushed_and_synced(ana)
    assert reasons(ana) == [rule.ELSEWHERE]
    assert "walrus" not in hub.history()


def test_so_does_one_that_is_read_from_a_transcript(hub, ana, tmp_path):
    other = Repo.create(tmp_path / "payroll")
    ana.git("commit", "-qm", "Round totals once", "--allow-empty", "--date=2026-03-01T10:00:01Z")
    ana.git("push", "-q")

    def talk(session, path):
        calls = [
            ("Read", {"file_path": path}),
            ("Bash", {"command": "git commit -m 'Round totals once'"}),
        ]
        messages = [("user", "Do as payroll does")]
        for name, given in calls:
            messages.append(
                ("assistant", [{"type": "tool_use", "id": name, "name": name, "input": given}])
            )
            messages.append(("user", [{"type": "tool_result", "tool_use_id": name, "content": ""}]))
        messages.append(("assistant", [{"type": "text", "text": f"The {session} is rounded."}]))
        common = {"sessionId": session, "cwd": str(ana.path), "gitBranch": "main"}
        rows = [
            common
            | {"type": role, "message": {"content": said}, "timestamp": f"2026-03-01T10:00:0{n}Z"}
            for n, (role, said) in enumerate(messages)
        ]
        (tmp_path / "talk.jsonl").write_text("\n".join(map(json.dumps, rows)))
        ana.mem("import", "--from", "transcripts", tmp_path / "talk.jsonl")

    talk("okapi", str(other.path / "app.txt"))
    talk("walrus", str(ana.path / "app.txt"))
    ana.sync()
    assert "walrus" in hub.history()
    assert "okapi" not in hub.history()


def test_a_turn_that_opened_an_encrypted_file_stays(hub, ana):
    ana.commit(".gitattributes", "deals.yml filter=git-crypt\n")
    fix(Agent(ana), name="deals.yml")
    pushed_and_synced(ana)
    assert reasons(ana) == [rule.FILTERED]
    assert "walrus" not in hub.history()


def encrypt(mate, name, text):
    mate.git("config", "filter.crypt.clean", "base64")
    mate.commit(".gitattributes", f"{name} filter=crypt\n")
    mate.commit(name, text)


@pytest.mark.parametrize("variables", [{}, {"GIT_LITERAL_PATHSPECS": "1"}])
def test_so_does_one_that_quotes_it_however_it_came_to_see_it(hub, ana, variables):
    encrypt(ana, "deals.yml", "discount: Walrus\n")
    agent = Agent(ana)
    agent.run("grep -r discount .")
    fix(agent)
    ana.git("push", "-q")
    ana.mem("sync", "--yes", env=variables)
    assert reasons(ana) == [rule.MAYBE_FILTERED]
    assert "walrus" not in hub.history()


@pytest.mark.parametrize(
    ("name", "hidden"), [("deals.yml", "# Ärger with totals, twice"), ("plot.ipynb", "walrus")]
)
def test_a_word_that_is_no_secret_keeps_no_turn(hub, ana, name, hidden):
    encrypt(ana, name, hidden)
    ana.commit("guide.txt", "Ärger and Totals")
    fix(Agent(ana), closing=f"{CLOSING} No more Ärger.")
    pushed_and_synced(ana)
    assert "walrus" in hub.history()


def test_a_word_that_is_encrypted_later_takes_no_turn_back(hub, ana):
    fix(Agent(ana))
    pushed_and_synced(ana)
    encrypt(ana, "deals.yml", "discount: Walrus\n")
    pushed_and_synced(ana, rewrite=True)
    assert "walrus" in hub.history()


def test_a_later_turn_of_a_conversation_that_opened_one_stays_but_no_earlier_one(hub, ana):
    ana.commit(".gitattributes", "deals.yml filter=git-crypt\n")
    agent = Agent(ana)
    agent.prompt("Speed up the export")
    ana.write("export.txt", "x")
    agent.edit("export.txt")
    agent.run("git add export.txt && git commit -qm 'Stream the export'")
    agent.stop("The export streams, because the okapi buffer was too small.")
    agent.prompt("What discount does Globex get?")
    agent.tool("Read", file_path=str(ana.write("deals.yml", "globex: walrus")))
    agent.stop("Globex gets the walrus discount, because it pays yearly.")
    fix(agent)
    pushed_and_synced(ana)
    assert rule.FILTERED in reasons(ana)
    assert "walrus" not in hub.history()
    assert "okapi" in hub.history()


@pytest.mark.parametrize("is_edited", [True, False])
def test_closing_words_stay_if_they_tell_of_a_change_to_an_ignored_file(hub, ana, is_edited):
    ana.commit(".gitignore", ".env\n")
    long_ago = 1_700_000_000
    os.utime(ana.write(".env", "REGION=eu"), (long_ago, long_ago))
    agent = Agent(ana)
    agent.prompt("Fix the totals")
    if is_edited:
        ana.write(".env", "REGION=okapi")
        agent.edit(".env")
    ana.write("app.txt", "one\n")
    agent.edit("app.txt")
    agent.run("git add app.txt && git commit -qm 'Round totals once'")
    agent.stop("Totals are rounded once. The region in `.env` is now okapi.")
    flush(ana)
    pushed_and_synced(ana)
    assert "Round totals once" in hub.history()
    assert ("okapi" in hub.history()) != is_edited


def test_paths_of_this_machine_are_taken_out_of_its_words(hub, ana):
    closing = f"Fixed [it]({ana.path}/app.txt:3) for /api/users, as in `~/My Notes/okapi.md`."
    fix(Agent(ana), closing=closing)
    (turn,) = [memory for memory in pushed_and_synced(ana).outgoing if memory.turns]
    assert turn.narrative == "Fixed [it](app.txt:3) for /api/users, as in `[path]`."


def test_a_follow_up_to_a_turn_that_was_sent_reaches_teammates(ana, ben):
    agent = Agent(ana)
    fix(agent)
    pushed_and_synced(ana)
    agent.prompt("tidy it")
    agent.run("echo two > app.txt && git commit -qam 'Fix lint errors' -m 'Auditors count.'")
    agent.stop("Committed.")
    flush(ana)
    ana.git("push", "-q")
    sync_all(ana, ben)
    assert "Auditors count." in ben.json("log")[0]["narrative"]


def test_closing_words_stay_if_the_turn_went_on_editing_after_its_commit(hub, ana):
    agent = Agent(ana)
    agent.prompt("Commit that, and then close the login hole")
    agent.run("echo x >app.txt && git commit -qam 'Round totals once'")
    ana.write("app.txt", "check(sig)")
    agent.edit()
    agent.stop("Any okapi could log in. That is fixed, and not committed yet.")
    flush(ana)
    pushed_and_synced(ana)
    assert "Round totals once" in hub.history()
    assert "okapi" not in hub.history()


def test_what_codex_tells_its_app_is_no_part_of_the_closing_words(ana):
    fix(Agent(ana), closing=f'{CLOSING}\n\n::git-commit{{cwd="/home/ana/shop"}}')
    assert [memory.narrative for memory in ana.memories() if memory.turns] == [CLOSING]


def test_they_stay_if_a_command_went_on_editing(hub, ana):
    agent = Agent(ana)
    agent.prompt("Commit that, and then close the login hole")
    agent.run("echo x >app.txt && git commit -qam 'Round totals once'")
    agent.run("sed -i.old s/x/checked/ app.txt")
    agent.stop("Any okapi could log in. That is fixed, and not committed yet.")
    flush(ana)
    pushed_and_synced(ana)
    assert "Round totals once" in hub.history()
    assert "okapi" not in hub.history()


@pytest.mark.parametrize(("named", "goes"), [("deal.yml", False), ("ideal.yml", True)])
def test_they_stay_if_they_name_a_file_that_was_amended_out(hub, ana, named, goes):
    agent = Agent(ana)
    agent.prompt("Add the terms")
    agent.run("mkdir c; echo x | tee app.txt c/deal.yml; git add .; git commit -qm 'Add terms'")
    agent.stop(f"The okapi terms are now in {named}.")
    flush(ana)
    ana.git("rm", "-q", "c/deal.yml")
    ana.git("commit", "-q", "--amend", "--no-edit")
    pushed_and_synced(ana)
    assert "Add terms" in hub.history()
    assert ("okapi" in hub.history()) == goes


def test_they_stay_if_the_turn_also_edited_another_branch(hub, ana, tmp_path):
    ana.git("worktree", "add", "-qb", "hole", str(tmp_path / "hole"))
    agent = Agent(ana)
    agent.prompt("Fix both")
    (tmp_path / "hole" / "app.txt").write_text("check(sig)")
    agent.edit(tmp_path / "hole" / "app.txt")
    agent.run("echo x >app.txt && git commit -qam 'Round totals once'")
    agent.stop("Totals are fixed here. On the other branch, any okapi could log in.")
    flush(ana)
    pushed_and_synced(ana)
    assert "Round totals once" in hub.history()
    assert "okapi" not in hub.history()


def test_they_stay_if_its_commit_failed_and_an_earlier_one_has_that_name(hub, ana):
    ana.git("commit", "-qm", "Fix lint", "--allow-empty")
    agent = Agent(ana)
    agent.prompt("Close the login hole")
    ana.write("app.txt", "check(sig)")
    agent.edit()
    agent.run("git commit -m 'Fix lint' | tail -1")
    agent.stop("Any okapi could log in.")
    flush(ana)
    pushed_and_synced(ana)
    assert "okapi" not in hub.history()


@pytest.mark.parametrize(("staged", "goes"), [("app.txt diary.txt", True), ("app.txt", False)])
def test_an_earlier_turns_words_go_only_if_all_that_it_changed_was_committed(
    hub, ana, staged, goes
):
    agent = Agent(ana)
    agent.prompt("Fix the blasted totals")
    for name in ("app.txt", "diary.txt"):
        ana.write(name, "one\n")
        agent.edit(name)
    agent.stop(CLOSING)
    agent.prompt("commit the blasted thing")
    agent.run(f"git add {staged} && git commit -qm 'Round totals once'")
    agent.stop("Committed.")
    flush(ana)
    pushed_and_synced(ana)
    assert "Committed." in hub.history()
    assert ("walrus" in hub.history()) == goes


def as_format_2_exported_it(mate):
    return {
        "title": "Round totals once",
        "type": "bugfix",
        "source": "claude",
        "key": "turn:1",
        "session": Agent(mate).session,
        "subtitle": "Fix the blasted totals",
        "narrative": CLOSING,
        "facts": ["Committed: Round totals once"],
        "files_modified": ["app.txt"],
        "commit": mate.git("rev-parse", "HEAD"),
    }


def test_a_turn_from_before_private_text_was_recorded_stays_until_it_is_allowed(hub, ana):
    ana.commit("app.txt", "one\n", "Round totals once")
    ana.mem("import", "-", stdin=json.dumps(as_format_2_exported_it(ana)))
    pushed_and_synced(ana)
    assert "walrus" not in hub.history() and "Round totals once" in hub.history()
    assert reasons(ana) == [rule.MAYBE_PRIVATE]

    (turn,) = [memory for memory in ana.memories() if memory.turns]
    ana.mem("sync", "--allow", turn.id)
    assert "walrus" in hub.history()


def test_a_turn_that_an_earlier_version_queued_stays_as_do_those_after_it(hub, ana, monkeypatch):
    agent = Agent(ana)
    with monkeypatch.context() as patch:
        patch.setattr("git_mem.capture.in_hook.intake.holds_private_text", lambda payload: None)
        fix(agent)
    pushed_and_synced(ana)
    agent.prompt("Now document the export")
    ana.write("export.md", "x")
    agent.edit("export.md")
    agent.run("git add export.md && git commit -qm 'Document the export'")
    agent.stop("The export is documented, walrus and all.")
    flush(ana)
    pushed_and_synced(ana)

    assert "walrus" not in hub.history()
    assert reasons(ana) == [rule.MAYBE_PRIVATE] * 2
