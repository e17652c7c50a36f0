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
    while background.has_requests(home) or background.worker_lock(home).is_held():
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
