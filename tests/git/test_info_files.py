import shutil
import subprocess
import sys

import pytest

from git_mem.git import info_files
from git_mem.git.repository import Repository
from tests.sandbox import Repo


@pytest.fixture
def repo(tmp_path):
    return Repository.discover(str(Repo.create(tmp_path / "shop").path))


@pytest.fixture
def exclude(tmp_path):
    return tmp_path / "shop/.git/info/exclude"


@pytest.mark.parametrize("before", [b"", b"a\n", b"a", b"a\r\nb\r\n", b"caf\xe9\n", b"one\n"])
def test_removing_what_was_added_gives_back_the_bytes(repo, exclude, before):
    exclude.write_bytes(before)
    for lines in (["one"], ["one", "two"]):
        info_files.add(repo, "exclude", lines)
    assert info_files.added(repo, "exclude") == ["one", "two"]
    assert repo.git("check-ignore", "one", "two") == "one\ntwo"
    for line in ("one", "two", "two"):
        info_files.remove(repo, "exclude", [line])
    assert exclude.read_bytes() == before


def test_a_file_and_folder_made_for_the_lines_go_with_them(repo, exclude):
    shutil.rmtree(exclude.parent)
    info_files.add(repo, "exclude", ["one"])
    info_files.remove(repo, "exclude", ["one"])
    assert not exclude.parent.exists()


def test_lines_that_the_user_adds_meanwhile_stay(repo, exclude):
    exclude.write_bytes(b"a")
    info_files.add(repo, "exclude", ["one"])
    exclude.write_bytes(exclude.read_bytes() + b"b\n")
    info_files.remove(repo, "exclude", ["one"])
    assert exclude.read_bytes() == b"a\nb\n"


def test_eight_processes_lose_no_line(repo):
    program = """
import sys
from git_mem.git import info_files, repository
repo = repository.Repository.discover(sys.argv[1])
for n in range(5):
    info_files.add(repo, "exclude", [f"{sys.argv[2]}-{n}"])
"""
    writers = [subprocess.Popen([sys.executable, "-c", program, repo.root, n]) for n in "abcdefgh"]
    assert [writer.wait() for writer in writers] == [0] * 8
    assert len(info_files.added(repo, "exclude")) == 40
