"""A project's Python variables never reach the programs that git and agents start for us."""

import json
import os
import sys
import sysconfig
import venv
from pathlib import Path

import pytest

from git_mem import background, isolation
from tests.sandbox import pointer, sql

ROOT = Path(__file__).parents[1]
WRONG = "import os\nos.write(2, b'Traceback: the wrong module')\nos._exit(9)\n"


@pytest.fixture
def modules(tmp_path):
    """A project's folder of modules, some of which Python would load before any of ours."""
    folder = tmp_path / "modules"
    folder.mkdir()
    for name in ("select", "json", "types", "sitecustomize", "click"):
        (folder / f"{name}.py").write_text(WRONG)
    return folder


def test_hooks_filter_server_and_worker_ignore_the_projects_variables(repo, modules):
    repo.commit("src/CLAUDE.md", "Mine.\n")
    repo.init("--folders", "--agent", "claude")
    repo.feature("a")
    repo.add("In the block", "-f", "src/CLAUDE.md")
    hostile = {"PYTHONPATH": str(modules), "PYTHONHOME": "/nowhere", "PYTHONVERBOSE": "1"}

    repo.git("merge", "-q", "a", env=hostile)
    assert pointer("note-a") == "shop"
    os.utime(repo.path / "src/CLAUDE.md", (0, 0))
    assert repo.git("status", "--porcelain", env=hostile) == ""

    hooks = json.loads((repo.path / ".claude/settings.local.json").read_text())["hooks"]
    event = {"session_id": "s", "cwd": str(repo.path), "hook_event_name": "SessionStart"}
    command = hooks["SessionStart"][0]["hooks"][0]["command"]
    assert "note-a" in repo.run("sh", "-c", command, stdin=json.dumps(event), env=hostile).stdout

    state = json.loads((Path.home() / ".claude.json").read_text())
    server = state["projects"][str(repo.path)]["mcpServers"]["git-mem"]
    assert "Usage" in repo.run(server["command"], *server["args"], "-h", env=hostile).stdout


@pytest.mark.parametrize("installed", [[], [ROOT]], ids=["apart", "on the path"])
def test_the_worker_starts_without_the_projects_modules(repo, modules, monkeypatch, installed):
    monkeypatch.setenv("PYTHONPATH", os.pathsep.join(map(str, [modules, *installed])))
    home = os.environ["GIT_MEM_HOME"]
    started = []
    with monkeypatch.context() as patch:
        patch.setattr("subprocess.Popen", lambda command, **how: started.append((command, how)))
        background.wake(home, str(repo.path))
    ((command, how),) = started
    repo.run(*command, env=how["env"])
    assert not background.has_requests(home)


@pytest.mark.parametrize("way", ["PYTHONPATH", "PYTHONUSERBASE"])
def test_an_installation_that_relies_on_a_variable_has_working_hooks(repo, tmp_path, way):
    libraries = [str(ROOT), sysconfig.get_path("purelib")]
    venv.create(tmp_path / "bare", symlinks=True, system_site_packages=True)
    # No git-mem on PATH may stand in.
    folders = [f for f in os.environ["PATH"].split(os.pathsep) if not Path(f, "git-mem").exists()]
    environment = {way: os.pathsep.join(libraries), "PATH": os.pathsep.join(folders)}
    if way == "PYTHONUSERBASE":
        environment[way] = str(tmp_path / "user")
        site = sysconfig.get_path("purelib", "posix_user", {"userbase": environment[way]})
        repo.write(f"{site}/libraries.pth", "\n".join(libraries))
    python = tmp_path / "bare/bin/python"
    repo.run(python, "-m", "git_mem", "init", "--no-history", env=environment)
    repo.git("commit", "-q", "--allow-empty", "-m", "Seen by the hook", env=environment)
    assert ("Seen by the hook",) in sql("SELECT title FROM observations")


def test_without_the_flag_pythonpath_is_searched_last(modules, monkeypatch):
    monkeypatch.setenv("PYTHONPATH", str(modules))
    monkeypatch.setattr(sys, "path", [str(modules), "library"])
    isolation.protect()
    assert sys.path == ["library", str(modules)]


def test_the_frameworks_script_ignores_the_projects_modules(repo, modules):
    for name in ("sitecustomize", "types"):
        (modules / f"{name}.py").unlink()
    script = ROOT / "scripts/context_blocks.py"
    repo.run(sys.executable, script, "--check", "app.txt", env={"PYTHONPATH": str(modules)})
