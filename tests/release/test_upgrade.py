"""What a release stored, pushed and installed is taken over by an upgrade in place.

`fill` uses the release, once. Each test then starts from what that left behind, so whatever it does
first is the first thing that today's build does. To cover more, add to `fill` and write a test.
"""

import json
import os
import shutil
from dataclasses import dataclass
from pathlib import Path
from unittest import mock

import pytest

from tests.capture import talk
from tests.release import installing
from tests.release.installing import Checkout, Installation
from tests.sandbox import Repo, cut_down_to, sealed_environment

pytestmark = [pytest.mark.slow, pytest.mark.posix("flock")]

RELEASES = {"0.1.0": "543a550", "0.2.0": "9a01697"}
BLOCK = "<git-mem-context>"
HAND_WRITTEN = "# Src\n\nKeep functions short.\n"
# 0.1.0 kept the password in the first, and removed a word from the second.
REDACTED_DIFFERENTLY = ("Ran redis-cli -a " + "Madeup4Kx9Lm2Pw8", "Add a --password option")
OWN_HOOK = '#!/bin/sh\necho "my own hook ran" >&2\n'


@dataclass
class Team:
    you: Checkout  # upgraded
    teammate: Checkout  # after the upgrade, only through the `teammate` fixture
    release: Path  # its wheel
    # What the release said, or found, before the upgrade:
    files_before_init: dict | None = None
    memories: dict | None = None
    corpus: dict | None = None


def fill(team):
    you, teammate = team.you, team.teammate
    you.commit("src/CLAUDE.md", HAND_WRITTEN, "Describe src")
    you.write(".git/hooks/post-merge", OWN_HOOK).chmod(0o755)
    you.write(".claude/settings.local.json", '{\n\t"model": "mine"\n}\n')
    you.write(".git/info/exclude", ".claude/\n")
    you.write(you.home / ".claude.json", '{"theme": "dark"}\n')
    team.files_before_init = files_that_init_may_touch(you)
    you.mem("init", "--agent", "claude", "--folders=on")

    you.git("switch", "-qc", "queue")
    you.commit("src/jobs.py", message="Add the job queue")
    about_jobs = ("-t", "decision", "-f", "src/jobs.py", "--concept", "gotcha")
    first = you.add("Jobs run on Redis", *about_jobs)
    you.add("Jobs run on Postgres", "-m", "Zoë’s call.", "--supersedes", first["id"], *about_jobs)
    you.git("switch", "-q", "main")
    assert "adopted" in you.squash("queue")

    you.git("switch", "-qc", "coupons")
    you.commit("src/coupons.py", message="Add coupons")
    you.add("Coupons never stack", "-t", "decision", "-f", "src/coupons.py")
    you.git("switch", "-q", "main")

    you.load(
        {"title": "Kept to myself", "local": True},
        {"title": "Put away", "archived_at": "2026-01-02T03:04:05Z"},
        {"title": "Chose a queue", "type": "summary", "request": "Pick a queue"},
        {"title": "From the old name", "project": "webshop"},
    )
    you.mem("migrate-names", "webshop", "shop", "--yes")
    team.corpus = you.json("corpus", "build", "jobs", "-t", "decision", "-f", "src", "-m", "Why")

    you.git("push", "-q")
    you.mem("sync", "--yes")
    teammate.git("pull", "-q")
    teammate.mem("init", "--no-history")
    teammate.add("Deploys stop on Fridays")
    teammate.mem("sync", "--yes")
    you.mem("sync")

    you.installation.wait_for_workers()
    team.memories = you.exported()
    # Last, and with the worker kept away, so that the turn is still queued at the upgrade.
    with (you.store / "worker.lock").open("a") as lock:
        import fcntl

        fcntl.flock(lock, fcntl.LOCK_EX)
        agent_turn(you, "before", "Fix the walrus crash", "Fixed the walrus crash.")
        assert you.json("status")["queue"]["turns"] == 1


def agent_event(checkout, session, name, **fields):
    """Runs the command that init registered with Claude Code, and returns its reply."""
    settings = json.loads((checkout.path / ".claude/settings.local.json").read_text())
    ((hook,),) = (group["hooks"] for group in settings["hooks"][name])
    event = {"session_id": session, "cwd": str(checkout.path), "hook_event_name": name, **fields}
    done = checkout.run("sh", "-c", hook["command"], stdin=json.dumps(event))
    assert done.stderr == ""  # the command ends in `|| exit 0`
    return json.loads(done.stdout or "{}")


def agent_turn(checkout, session, prompt, closing):
    edit = {"file_path": str(checkout.path / "src/jobs.py"), "old_string": "a", "new_string": "b"}
    agent_event(checkout, session, "UserPromptSubmit", prompt=prompt)
    agent_event(checkout, session, "PostToolUse", tool_name="Edit", tool_input=edit)
    agent_event(checkout, session, "Stop", last_assistant_message=closing)


def files_that_init_may_touch(checkout):
    git = checkout.path / ".git"
    files = [*checkout.path.rglob("CLAUDE*.md"), *git.glob("git-mem-hooks/*")]
    for folder in (git / "hooks", git / "info", checkout.path / ".claude", checkout.home):
        files += folder.rglob("*")
    return {file: (file.read_bytes(), file.stat().st_mode) for file in files if file.is_file()}


def block_in_src(checkout):
    return (checkout.path / "src/CLAUDE.md").read_text().partition(BLOCK)[2]


def person(folder, installation, hub):
    folder.mkdir()
    Repo(hub).clone(folder / "shop")
    return Checkout(folder / "shop", installation, sealed_environment(folder))


@pytest.fixture(scope="module", params=RELEASES)
def upgraded(tmp_path_factory, request):
    """The team, the folder that has all their files, and a copy of that as the release left it."""
    root = tmp_path_factory.mktemp("upgrade")
    files, saved = root / "files", root / "saved"
    with mock.patch.dict(os.environ, sealed_environment(root), clear=True):
        release = installing.released_wheel(RELEASES[request.param], root / "release")
        hub = Repo.create(files / "seed").clone(files / "shop.git", "--bare").path
        installation = Installation(root / "environment", release)
        people = [person(files / name, installation, hub) for name in ("you", "teammate")]
        team = Team(*people, release)
        fill(team)
        installation.wait_for_workers()
        shutil.copytree(files, saved, symlinks=True)
        installation.install(installing.build_wheel(installing.ROOT, root / "today"))
    return team, files, saved


@pytest.fixture
def team(upgraded):
    """Put back in the same place, since hooks, settings and the store hold absolute paths."""
    team, files, saved = upgraded
    shutil.rmtree(files)
    shutil.copytree(saved, files, symlinks=True)
    yield team
    team.you.installation.wait_for_workers()
    log = team.you.store / "git-mem.log"
    assert not log.exists() or "Traceback" not in log.read_text()


@pytest.fixture
def you(team):
    return team.you


@pytest.fixture
def teammate(team, tmp_path):
    """Stays on the release. To save an install, `fill` let them share your environment."""
    installation = Installation(tmp_path / "environment", team.release)
    teammate = Checkout(team.teammate.path, installation, team.teammate.environment)
    teammate.mem("init", "--no-history")  # points their hooks at this installation
    yield teammate
    installation.wait_for_workers()


def test_every_memory_is_whole(team, you):
    assert cut_down_to(team.memories, you.exported()) == team.memories
    assert [memory["title"] for memory in you.json("search", "Zoë")] == ["Jobs run on Postgres"]
    visible = set(you.titles())
    assert {"Deploys stop on Fridays", "Kept to myself", "From the old name"} <= visible
    assert not {"Jobs run on Redis", "Put away", "Coupons never stack"} & visible


def test_the_project_store_and_trunk_stay_even_after_a_container_is_set_up(you, tmp_path):
    def identity():
        status = you.json("status")
        return status["project"], status["store"], status["trunk"]

    assert identity() == ("shop", str(you.store), "main")
    hidden = you.store.rename(tmp_path / "hidden")
    guest = {"HOME": str(tmp_path), "GIT_MEM_HOME": str(tmp_path / "guest")}
    you.run("git", "mem", "init", "--no-history", "--folders=off", env=guest)
    hidden.rename(you.store)
    assert you.git("config", "mem.store") == str(you.store)
    assert identity() == ("shop", str(you.store), "main")


def test_a_rename_of_the_trunk_is_followed_from_the_releases_record(you):
    you.git("branch", "-m", "main", "stable")
    assert you.json("status")["trunk"] == "stable"


def test_a_store_that_vanishes_after_the_upgrade_comes_back_whole(team, you):
    you.exported()
    for name in ("memory.db", "memory.db-wal", "memory.db-shm"):
        (you.store / name).unlink(missing_ok=True)
    assert "vanished" in you.refusal("log")
    you.mem("doctor", "--fix")
    assert cut_down_to(team.memories, you.exported()) == team.memories


def test_a_branch_that_was_open_is_adopted(you):
    you.mem("init")
    said = you.run("git", "merge", "-q", "--no-ff", "coupons").stderr
    assert "adopted" in said
    assert "my own hook ran" in said
    assert "Coupons never stack" in block_in_src(you)
    note = you.json("search", "never stack")[0]
    assert (note["project"], note["merged_into_project"]) == ("shop/coupons", "shop")


@pytest.mark.full
def test_text_that_is_now_redacted_differently_is_neither_doubled_nor_brought_back(you, teammate):
    """The store that the teammate fills here is then opened by today's build."""
    kept = [{"title": f"{title} today"} for title in REDACTED_DIFFERENTLY]
    forgotten = [{"title": f"{title} once"} for title in REDACTED_DIFFERENTLY]
    teammate.load(*kept, *forgotten)
    for number, title in enumerate(REDACTED_DIFFERENTLY):
        teammate.commit(f"{number}.txt", message=f"{title} once more")
    teammate.mem("forget", "--yes", *(m["id"] for m in teammate.json("search", "once")))
    before = teammate.titles()
    teammate.installation.wait_for_workers()

    upgraded = Checkout(teammate.path, you.installation, teammate.environment)
    upgraded.load(*kept, *forgotten)
    upgraded.mem("init")
    assert [title for title in upgraded.titles() if "once" in title] == []
    assert len([title for title in upgraded.titles() if "today" in title]) == 2
    assert set(before) <= set(upgraded.titles())


def test_an_old_adoption_can_be_undone(you):
    assert you.json("adopt", "--undo", "--branch", "queue")["withdrawn_observations"]
    assert "Jobs run on Postgres" not in you.titles()


def test_what_the_release_superseded_can_be_restored(team, you):
    ids = {memory["title"]: memory["id"] for memory in team.memories.values()}
    you.mem("archive", "--undo", ids["Jobs run on Redis"])
    assert "Jobs run on Redis" in you.titles()


def test_the_queued_turn_is_filed_once(you):
    you.mem("flush")
    assert you.titles().count("Fixed the walrus crash") == 1
    assert you.json("status")["queue"]["events"] == 0


def test_an_agent_is_told_of_what_was_stored_and_queued(you):
    you.mem("init")
    reply = agent_event(you, "after", "SessionStart", source="startup")
    assert "systemMessage" not in reply
    context = reply["hookSpecificOutput"]["additionalContext"]
    assert "Jobs run on Postgres" in context
    assert "Fixed the walrus crash" in context
    agent_turn(you, "after", "Fix the otter crash", "Fixed the otter crash.")
    you.installation.wait_for_workers()
    assert "Fixed the otter crash" in you.titles()


def test_blocks_are_refreshed_and_stay_out_of_commits(you):
    assert "Jobs run on Postgres" in block_in_src(you)
    you.add("Retries back off", "-t", "decision", "-f", "src/jobs.py")
    assert "Retries back off" in block_in_src(you)
    assert you.git("status", "--porcelain") == ""

    text = (you.path / "src/CLAUDE.md").read_text()
    assert text.count(BLOCK) == 1
    you.commit("src/CLAUDE.md", text.replace("short", "small"))
    committed = you.run("git", "show", "HEAD:src/CLAUDE.md").stdout
    assert committed == HAND_WRITTEN.replace("short", "small")
    assert "Retries back off" in block_in_src(you)


def test_the_corpus_opens_and_is_rebuilt_with_its_filters(team, you):
    assert cut_down_to([team.corpus], you.json("corpus", "list")) == [team.corpus]
    assert "Jobs run on Postgres" in you.json("corpus", "ask", "jobs", "Postgres?")["answer"]
    you.load(
        {"title": "Workers poll", "type": "decision", "files_modified": ["src/jobs.py"]},
        {"title": "Of another type", "type": "bugfix", "files_modified": ["src/jobs.py"]},
        {"title": "About another file", "type": "decision", "files_modified": ["app.txt"]},
    )
    you.mem("corpus", "rebuild", "jobs")
    titles = {memory["title"] for memory in you.json("corpus", "export", "jobs")}
    assert titles == {"Jobs run on Postgres", "Workers poll"}


def test_an_old_migration_of_names_can_be_undone(you):
    assert you.json("migrate-names", "--undo", "--yes")["applied"]
    assert "From the old name" not in you.titles()
    assert you.titles("--project", "webshop") == ["From the old name"]


def test_uninstall_puts_back_every_file(team, you):
    assert files_that_init_may_touch(you) != team.files_before_init
    you.mem("uninstall")
    assert files_that_init_may_touch(you) == team.files_before_init
    assert "filter.git-mem" not in you.git("config", "--list")
    assert you.git("status", "--porcelain") == ""


def test_sync_goes_on_from_where_it_was(team, you):
    you.add("Said after the upgrade")
    report = you.json("sync")
    sent = {memory["uid"]: memory["title"] for memory in report["outgoing"]}
    assert "Said after the upgrade" in sent.values()
    assert not sent.keys() & team.memories.keys()
    assert (report["received"]["memories"], report["skipped"]) == (0, [])


def test_doctor_asks_for_init_which_replaces_the_releases_commands_and_doubles_none(you):
    assert "git mem init" in you.mem("doctor", check=False)
    you.mem("init")
    statuses = {finding["check"]: finding["status"] for finding in you.json("doctor")}
    assert [statuses[check] for check in ("hooks", "agents", "folders")] == ["ok"] * 3
    for file in (you.path / ".claude/settings.local.json", you.home / ".claude.json"):
        assert file.read_text().count("-E") == file.read_text().count("git_mem") > 0
    assert " -E " in you.git("config", "filter.git-mem.process")


@pytest.mark.full
@pytest.mark.parametrize("upgraded", ["0.1.0"], indirect=True)
def test_what_the_releases_gc_archived_returns_when_develop_lands(you, teammate):
    teammate.git("switch", "-qc", "develop")
    teammate.commit("develop.txt")
    teammate.git("switch", "-qc", "refunds")
    teammate.commit("refunds.txt")
    teammate.add("Refunds take a week")
    teammate.git("switch", "-q", "develop")
    teammate.git("merge", "-q", "--no-ff", "refunds")
    teammate.git("branch", "-qd", "refunds")
    teammate.mem("gc", "--yes")
    assert "Refunds take a week" not in teammate.titles()
    teammate.installation.wait_for_workers()

    upgraded = Checkout(teammate.path, you.installation, teammate.environment)
    upgraded.mem("init", "--no-history")
    upgraded.git("switch", "-q", "main")
    assert "adopted" in upgraded.squash("develop")
    assert "Refunds take a week" in upgraded.titles()


@pytest.mark.parametrize("forgets", [False, True], ids=["kept", "forgotten"])
def test_a_transcript_that_the_release_imported_adds_nothing(you, teammate, tmp_path, forgets):
    typed = {"type": "queued_command", "commandMode": "prompt", "prompt": "keep the old name"}
    claude = [
        talk.user("<ide_opened_file>app.txt</ide_opened_file>Spell out the first number"),
        *talk.edit(teammate),
        {"type": "attachment", "attachment": typed},
        talk.said("Done."),
        talk.user("Now spell out the secnod number too"),
        talk.user("Now the second"),
        *talk.edit(teammate, "2", "two"),
        talk.said("No response requested.", model="<synthetic>"),
    ]
    codex = [
        talk.notice("task_started", turn_id="u1"),
        talk.notice("user_message", message="Why is the export slow?"),
        talk.notice("user_message", message="and the import"),
        talk.notice("task_complete", last_agent_message="Each row is a query of its own. " * 8),
    ]
    changed = [
        talk.user("<ide_opened_file>app.txt</ide_opened_file>Spell out the ninth number"),
        *talk.edit(teammate, "9", "nine"),
        talk.said("The ninth number is now written as a word."),
    ]
    for number, prompt in enumerate(REDACTED_DIFFERENTLY):
        edit = talk.edit(teammate, str(number + 3), "more")
        changed += [talk.user(prompt), *edit, talk.said("Done.")]
    folder = tmp_path / "chats"
    folder.mkdir()
    (folder / "a.jsonl").write_text(talk.text(teammate.path, claude))
    (folder / "b.jsonl").write_text(talk.text(teammate.path, codex, "codex", "c1"))
    (folder / "c.jsonl").write_text(talk.text(teammate.path, changed, "claude", "s2"))
    assert teammate.json("import", "--from", "transcripts", folder)["observations"] >= 3
    if forgets:
        # Not the first: a turn with no id and no closing words is known by its memory's time.
        made = [m["ref"] for m in teammate.exported().values() if m["session"] in ("c1", "s2")]
        assert len(made) >= 3
        teammate.mem("forget", "--yes", *made)
    before = teammate.exported()
    teammate.installation.wait_for_workers()

    upgraded = Checkout(teammate.path, you.installation, teammate.environment)
    again = upgraded.json("import", "--from", "transcripts", folder)

    assert [m["title"] for uid, m in upgraded.exported().items() if uid not in before] == []
    assert again["skipped"] >= 6
