import os
import time

import pytest

from git_mem.git import config_file
from tests.sandbox import Repo


@pytest.fixture
def shop(tmp_path):
    return Repo.create(tmp_path / "shop")


def append(shop, branch, value):
    config_file.append(str(shop.path / ".git"), "branch", branch, "mark", value)


def test_git_reads_renames_and_removes_what_was_appended(shop):
    shop.git("branch", "--track", 'a"b', "main")
    config = shop.path / ".git/config"
    config.write_text(config.read_text().rstrip())
    append(shop, 'a"b', 'x"\\\n[y]')
    shop.git("branch", "-m", 'a"b', "c")
    assert shop.git("config", "branch.c.mark") == 'x"\\\n[y]'
    assert shop.git("config", "branch.c.remote") == "."
    shop.git("branch", "-D", "c")
    assert "branch" not in config.read_text()


def test_neither_change_is_lost_when_the_users_git_is_writing_too(shop, monkeypatch):
    config = shop.path / ".git/config"
    lock = shop.write(".git/config.lock", config.read_text() + "[user]\n\tname = Theirs\n")
    with monkeypatch.context() as patch:
        patch.setattr(time, "sleep", lambda seconds: os.rename(lock, config))
        append(shop, "a", "ours")
    assert shop.git("config", "--get-all", "branch.a.mark") == "ours"
    assert shop.git("config", "user.name") == "Theirs"
