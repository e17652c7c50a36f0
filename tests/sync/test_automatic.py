import json

import pytest

from git_mem import background
from tests.sandbox import Repo

pytestmark = pytest.mark.slow


def turn_on(mate):
    mate.git("config", "mem.autoSync", "true")
    assert "pre-push" in mate.mem("init", "--no-history")
    mate.note(f"Hello from {mate.path.name}")
    mate.mem("sync", "--yes")


def wait(mate):
    home = str(mate.path.with_suffix(".store"))
    while not background.is_idle(home):
        mate.run("sleep", "0.05")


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
        while not asked.exists():
            ana.run("sleep", "0.05")
        ana.commit("tax.txt", message="Add taxes")
        ana.git("push", "-q")
        for name, fields in (
            ("UserPromptSubmit", {"prompt": "Fix rounding"}),
            ("PostToolUse", {"tool_name": "Write", "tool_input": {"file_path": "tax.txt"}}),
            ("Stop", {"last_assistant_message": "Rounding broke because floats were used."}),
        ):
            event = {"session_id": "s", "cwd": str(ana.path), "hook_event_name": name, **fields}
            ana.run("git", "mem", "hook", "claude", stdin=json.dumps(event))
        while not any("Rounding broke" in title for title in ana.titles()):
            ana.run("sleep", "0.05")
        assert asked.read_text() == "\n"
    finally:
        go.touch()
    wait(ana)
    assert "Add taxes" in hub.history()
