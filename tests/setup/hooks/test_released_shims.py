"""An upgrade leaves the installed scripts alone, so those of every release must count as sound."""

import subprocess
from pathlib import Path

import pytest

from git_mem.doctor import repository_checks
from git_mem.doctor.environment import Environment
from git_mem.git import hook_config
from git_mem.git.repository import Repository
from git_mem.setup.hooks import install, shims
from tests.sandbox import Repo, empty_store

ROOT = Path(__file__).parents[3]
NAMES = sorted(path.name for path in (ROOT / "hooks").iterdir())
NEW_LINE = "# A later release added this line.\n"


def released(name):
    return subprocess.check_output(["git", "-C", ROOT, "show", f"543a550:hooks/{name}"], text=True)


def edited(name):
    *lines, last = (ROOT / "hooks" / name).read_text().splitlines(keepends=True)
    return "".join([*lines, NEW_LINE, last])


def statuses():
    return [finding.status for finding in repository_checks.hooks(Environment())]


@pytest.fixture
def upgraded(tmp_path, monkeypatch):
    """It has the hook files of 543a550, and every template has changed since."""
    monkeypatch.setattr(hook_config, "reads_config", lambda *arguments: False)
    monkeypatch.setattr(shims, "_shipped", released)
    empty_store()
    repo = Repo.create(tmp_path / "shop").init()
    monkeypatch.chdir(repo.path)
    monkeypatch.setattr(shims, "_shipped", edited)
    return repo


def test_every_template_has_its_digest_recorded_for_later_releases():
    for name in NAMES:
        assert shims.digest(shims.template(name)) in shims.RELEASED[name], f"add it for {name}"


def test_released_scripts_pass_doctor_and_init_replaces_them(upgraded):
    git_dir = upgraded.path / ".git"
    scripts = [git_dir / "hooks/post-merge", git_dir / "git-mem-hooks/launch"]
    assert statuses() == ["ok"]
    assert not any(NEW_LINE in script.read_text() for script in scripts)
    install.install(Repository.discover())
    assert all(NEW_LINE in script.read_text() for script in scripts)
    assert statuses() == ["ok"]


def test_a_released_script_that_was_changed_fails_doctor(upgraded):
    for name, old, new in [
        ("git-mem-hooks/post-merge", "launch post-merge", "true"),
        ("git-mem-hooks/launch", "in_config=''", "in_config=yes"),
        ("hooks/post-merge", "verdict=0", "exit 0"),
    ]:
        script = upgraded.path / ".git" / name
        text = script.read_text()
        script.write_text(text.replace(old, new))
        assert statuses() == ["failure"], name
        script.write_text(text)
