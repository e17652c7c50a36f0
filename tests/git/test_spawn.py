import os

import pytest

from git_mem.git import spawn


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
