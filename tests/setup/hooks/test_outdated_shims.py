"""After an upgrade that changes a script, `doctor` asks for `init`, which replaces it."""

from pathlib import Path

import pytest

from git_mem.doctor import repository_checks
from git_mem.doctor.environment import Environment
from git_mem.git import hook_config
from git_mem.git.repository import Repository
from git_mem.setup.hooks import install, shims
from tests.sandbox import Repo, empty_store

ROOT = Path(__file__).parents[3]
NEW_LINE = "# A later release added this line.\n"


def edited(name):
    *lines, last = (ROOT / "hooks" / name).read_text().splitlines(keepends=True)
    return "".join([*lines, NEW_LINE, last])


def statuses():
    return [finding.status for finding in repository_checks.hooks(Environment())]


@pytest.fixture
def shop(tmp_path, monkeypatch):
    """It has hook files, whatever the version of git."""
    monkeypatch.setattr(hook_config, "reads_config", lambda *arguments: False)
    empty_store()
    repo = Repo.create(tmp_path / "shop").init()
    monkeypatch.chdir(repo.path)
    return repo


def test_outdated_scripts_fail_doctor_and_init_replaces_them(shop, monkeypatch):
    monkeypatch.setattr(shims, "_shipped", edited)
    git_dir = shop.path / ".git"
    scripts = [git_dir / "hooks/post-merge", git_dir / "git-mem-hooks/launch"]
    assert set(statuses()) == {"failure"}
    assert "git mem init" in shop.mem("doctor", check=False)
    install.install(Repository.discover())
    assert all(NEW_LINE in script.read_text() for script in scripts)
    assert statuses() == ["ok"]


def test_a_script_that_was_changed_fails_doctor(shop):
    for name, old, new in [
        ("git-mem-hooks/post-merge", "launch post-merge", "true"),
        ("git-mem-hooks/launch", "in_config=''", "in_config=yes"),
        ("hooks/post-merge", "verdict=0", "exit 0"),
    ]:
        script = shop.path / ".git" / name
        text = script.read_text()
        script.write_text(text.replace(old, new))
        assert statuses() == ["failure"], name
        script.write_text(text)
