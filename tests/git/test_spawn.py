import os
import signal

import psutil
import pytest

from git_mem.git import spawn

pytestmark = pytest.mark.posix("posix_spawn and signals")


@pytest.fixture(params=[spawn.run, spawn._run_portably], ids=["posix", "portable"])
def run(request):
    return lambda script, stdin=b"", timeout=60: request.param(
        ["sh", "-c", script], stdin, os.environ, timeout
    )


def test_more_than_a_pipe_holds_goes_both_ways(run):
    data = os.urandom(1_000_000)
    done = run("tee /dev/stderr; exit 3", data)
    assert (done.returncode, done.stdout, done.stderr) == (3, data, data)


def test_a_program_need_not_read_its_input(run):
    assert run("echo done", bytes(1_000_000)).stdout == b"done\n"


def test_one_that_hangs_is_killed_and_nothing_is_left_open(run):
    before = os.listdir("/dev/fd")
    with pytest.raises(TimeoutError):
        run("exec sleep 60", timeout=0.05)
    assert os.listdir("/dev/fd") == before


@pytest.mark.parametrize("start", [spawn.run, spawn._run_portably])
def test_the_program_is_looked_for_on_the_path_that_it_is_given(start, tmp_path):
    with pytest.raises(FileNotFoundError):
        start(["git"], b"", {"PATH": str(tmp_path)}, 60)


def test_one_that_never_stops_printing_is_ended_too(run):
    with pytest.raises(TimeoutError):
        run("while :; do echo more; done", timeout=0.05)


def test_one_that_is_slow_to_end_is_neither_waited_for_nor_killed(tmp_path, monkeypatch):
    def time_out_once_ready(writer, data, pipes, deadline):
        while not (tmp_path / "pid").exists():
            os.sched_yield()
        raise spawn.UnfinishedError

    monkeypatch.setattr(spawn, "_exchange", time_out_once_ready)
    script = "trap '' TERM; echo $$ >new; mv new pid; exec sleep 60"
    with pytest.raises(TimeoutError):
        spawn.run(["sh", "-c", script], b"", os.environ, 60)
    child = psutil.Process(int((tmp_path / "pid").read_text()))
    assert child.status() != psutil.STATUS_ZOMBIE
    child.send_signal(signal.SIGKILL)
