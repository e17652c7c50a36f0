import json
import subprocess
from contextlib import contextmanager

import pytest

from git_mem import background, worker
from git_mem.sync import automatic
from tests.sandbox import Repo
from tests.waiting import wait_until

pytestmark = pytest.mark.slow


def turn_on(mate):
    mate.git("config", "mem.autoSync", "true")
    assert "pre-push" in mate.mem("init", "--no-history")
    mate.note(f"Hello from {mate.path.name}")
    mate.mem("sync", "--yes")


def wait(mate):
    wait_until(lambda: background.is_idle(str(mate.path.with_suffix(".store"))))


@contextmanager
def pushing(repo, folder):
    """A push that has run its hook, and reaches the remote only when the block ends."""
    arrived, go = folder / "arrived", folder / "go"
    wait_once = f"touch {arrived}; until [ -e {go} ]; do sleep 0.05; done"
    hook = folder / "shop.git/hooks/pre-receive"
    hook.write_text(f"#!/bin/sh\n[ -e {arrived} ] || {{ {wait_once}; }}\n")
    hook.chmod(0o755)
    with subprocess.Popen(["git", "push", "-q", "origin", "HEAD:main"], cwd=repo.path) as push:
        try:
            wait_until(arrived.exists)
            yield
        finally:
            go.touch()
    assert push.returncode == 0


def test_a_push_sends_and_a_pull_receives(hub, ana, ben):
    turn_on(ana), turn_on(ben)
    ana.note("Prices are cents")
    ana.commit("price.txt", message="Add prices")
    wait(ana)
    assert "Add prices" not in hub.history()
    ana.git("push", "-q")
    wait(ana)
    assert "Add prices" in hub.history()
    ben.git("pull", "-q")
    wait(ben)
    assert {"Add prices", "Prices are cents"} <= set(ben.sees())


@pytest.mark.parametrize("is_flushed", [False, True])
def test_a_slow_push_from_a_worktree_is_followed_by_its_sync(hub, ana, tmp_path, is_flushed):
    turn_on(ana)
    ana.commit("price.txt", message="Add prices")
    tree = Repo(ana.path).worktree("pay")
    wait(ana)
    ana.note("Prices are cents")
    with pushing(tree, tmp_path):
        if is_flushed:
            ana.mem("flush")
        assert "cents" not in hub.history()
    wait(ana)
    assert "Add prices" in hub.history()


def test_a_push_from_another_clone_holds_up_no_sync(hub, ana, ben, tmp_path):
    turn_on(ana)
    wait(ana)
    ana.note("Prices are cents")
    ben.commit("tax.txt")
    with pushing(ben, tmp_path):
        ana.git("push", "-q")
        wait_until(lambda: "cents" in hub.history())
    wait(ana)


def test_a_push_that_begins_as_the_worker_decides_is_followed_too(hub, ana, monkeypatch):
    turn_on(ana)
    wait(ana)
    ana.note("Prices are cents")
    home = ana.workspace.store.home
    automatic.expect_push(ana.workspace)
    background.ask(home, str(ana.path))
    sightings = iter([False, True])
    monkeypatch.setattr(automatic, "_is_pushing", lambda _: next(sightings, False))
    monkeypatch.setattr(background, "resume", lambda _: None)
    monkeypatch.setattr(worker, "_LOW_PRIORITY", 0)
    monkeypatch.setenv("GIT_MEM_HOME", home)
    worker.main()
    assert "cents" in hub.history()


def test_a_credential_is_held_back_and_the_next_hook_says_so(hub, ana):
    turn_on(ana)
    ana.note("The gateway wants Zq7Kx9Lm2Pw8Rt4vB6n")
    ana.note("Prices are cents")
    ana.git("push", "-q")
    wait(ana)
    assert "cents" in hub.history() and "gateway" not in hub.history()
    assert "held back 1 memory" in ana.call("hook", "post-commit").stderr


def test_a_remote_out_of_reach_is_reported_once(hub, ana):
    ana.git("config", "mem.autoSync", "true")
    hub.path.rename(hub.path.with_suffix(".gone"))
    ana.mem("flush"), ana.mem("flush")
    assert ana.call("hook", "post-commit").stderr.count("not synced") == 1


def test_nothing_is_synced_or_hooked_unless_it_is_turned_on(hub, ana):
    assert "pre-push" not in ana.mem("init", "--no-history")
    ana.note("Prices are cents")
    Repo(ana.path).commit("price.txt")
    ana.git("push", "-q")
    ana.mem("flush")
    assert hub.writers() == []


def test_the_setting_is_no_consent_to_a_first_push(hub, ana):
    ana.git("config", "mem.autoSync", "true")
    ana.note("Prices are cents")
    ana.mem("flush")
    assert hub.writers() == []
    assert "first push to origin needs your yes" in ana.call("hook", "post-commit").stderr


def test_a_remote_that_hangs_holds_up_no_turn_and_is_asked_by_one_process(hub, ana, tmp_path):
    turn_on(ana)
    wait(ana)
    asked, go = tmp_path / "asked", tmp_path / "go"
    script = f'echo >>{asked}; until [ -e {go} ]; do sleep 0.05; done; exec git-upload-pack "$@"'
    (tmp_path / "slow").write_text(script)
    ana.git("config", "remote.origin.uploadpack", f"sh {tmp_path / 'slow'}")
    try:
        ana.commit("price.txt", message="Add prices")
        ana.git("push", "-q")
        wait_until(asked.exists)
        ana.commit("tax.txt", message="Add taxes")
        ana.git("push", "-q")
        for name, fields in (
            ("UserPromptSubmit", {"prompt": "Fix rounding"}),
            ("PostToolUse", {"tool_name": "Write", "tool_input": {"file_path": "tax.txt"}}),
            ("Stop", {"last_assistant_message": "Rounding broke because floats were used."}),
        ):
            event = {"session_id": "s", "cwd": str(ana.path), "hook_event_name": name, **fields}
            ana.run("git", "mem", "hook", "claude", stdin=json.dumps(event))
        wait_until(lambda: any("Rounding broke" in title for title in ana.titles()))
        assert asked.read_text() == "\n"
    finally:
        go.touch()
    wait(ana)
    assert "Add taxes" in hub.history()
