"""Installed as users install it, and run away from the checkout."""

import os
import shutil
import subprocess
import sys
import sysconfig
import venv
import zipfile
from pathlib import Path

import pytest

from tests.sandbox import Repo, pointer

ROOT = Path(__file__).parents[1]
SOURCES = ("pyproject.toml", "README.md", "LICENSE", "git_mem", "hooks", "man")
# Installers need the user's own index settings and cache, which tests are otherwise sealed from.
UNSEALED = dict(os.environ)

pytestmark = [pytest.mark.slow, pytest.mark.usefixtures("real_processes")]


def install(*command, **variables):
    environment = UNSEALED | {name: str(value) for name, value in variables.items()}
    subprocess.run([sys.executable, "-m", *map(str, command)], env=environment, check=True)


@pytest.fixture(scope="module")
def wheel(tmp_path_factory):
    """Built from the source archive, as a release is."""
    folder = tmp_path_factory.mktemp("dist")
    install("build", "--no-isolation", "--outdir", folder, ROOT)
    return next(folder.glob("*.whl"))


@pytest.fixture
def source(tmp_path):
    copy = tmp_path / "source"
    copy.mkdir()
    for name in SOURCES:
        if (ROOT / name).is_dir():
            shutil.copytree(ROOT / name, copy / name, ignore=shutil.ignore_patterns("__pycache__"))
        else:
            shutil.copy(ROOT / name, copy)
    return copy


def pip(environment, *arguments):
    install("pip", "--python", environment / "bin/python", "-q", *arguments)


def git_url(source):
    Repo(source).git("init", "-q")
    Repo(source).commit("README.md")
    return f"git+{source.as_uri()}"


def new_environment(folder):
    venv.create(folder, symlinks=True)
    return folder


def install_offline(wheel, folder):
    """A new environment that borrows its libraries from this one."""
    environment = new_environment(folder)
    packages = next(environment.glob("lib/*/site-packages"))
    (packages / "libraries.pth").write_text(sysconfig.get_path("purelib"))
    pip(environment, "install", "--no-deps", "--no-index", "--no-compile", "-I", wheel)
    return environment


def use_only(programs, monkeypatch):
    """Leave one git-mem on PATH, or none if the folder has none."""
    others = [place for place in os.get_exec_path() if not shutil.which("git-mem", path=place)]
    monkeypatch.setenv("PATH", os.pathsep.join([str(programs), *others]))


def adopt_a_squash(tmp_path):
    repo = Repo.create(tmp_path / "shop")
    repo.mem("init", "--no-history")
    repo.feature("a")
    assert "adopted" in repo.squash("a")
    assert pointer("note-a") == "shop"
    return repo


def test_the_wheel_holds_every_source_file_shim_and_man_page(wheel):
    names = set(zipfile.ZipFile(wheel).namelist())
    files = (path for path in (ROOT / "git_mem").rglob("*") if path.is_file())
    assert {path.relative_to(ROOT).as_posix() for path in files if path.suffix != ".pyc"} <= names
    assert {f"git_mem/setup/shims/{path.name}" for path in (ROOT / "hooks").iterdir()} <= names
    pages = {name.rpartition("/")[2] for name in names if "/share/man/man1/" in name}
    assert pages == {path.name for path in (ROOT / "man").iterdir()}


def test_hooks_work_from_the_wheel_and_fall_silent_when_it_goes(wheel, tmp_path, monkeypatch):
    environment = install_offline(wheel, tmp_path / "my énv")
    use_only(environment / "bin", monkeypatch)
    repo = adopt_a_squash(tmp_path)

    def said_by_hooks():
        return repo.run("git", "commit", "-q", "--amend", "--no-edit").stderr

    moved = environment.rename(tmp_path / "moved")
    use_only(moved / "bin", monkeypatch)
    assert said_by_hooks() == ""
    moved.rename(environment)
    pip(environment, "uninstall", "-y", "git-mem")
    assert said_by_hooks() == ""
    shutil.rmtree(environment)
    assert said_by_hooks() == ""


@pytest.mark.full
@pytest.mark.parametrize("way", ["wheel", "git URL", "pipx", "uv"])
def test_a_fresh_install_does_the_whole_job(way, wheel, source, tmp_path, monkeypatch):
    """With the newest libraries that the bounds allow, as a new user would get them."""
    prefix = tmp_path / "prefix"
    if way == "pipx":
        folders = {"PIPX_BIN_DIR": prefix / "bin", "PIPX_MAN_DIR": prefix / "share/man"}
        install("pipx", "install", "--python", sys.executable, source, PIPX_HOME=prefix, **folders)
    elif way == "wheel":
        pip(new_environment(prefix), "install", "--no-compile", wheel)
    elif way == "uv":
        folders = {"UV_TOOL_DIR": prefix / "tools", "UV_TOOL_BIN_DIR": Path.home() / ".local/bin"}
        install("uv", "tool", "install", "--python", sys.executable, git_url(source), **folders)
        prefix = Path.home() / ".local"
    else:
        pip(new_environment(prefix), "install", "--no-compile", git_url(source))
    shutil.rmtree(source)
    use_only(prefix / "bin", monkeypatch)

    repo = adopt_a_squash(tmp_path)
    repo.git("config", "mem.semantic", "true")
    repo.add("The connection pool deadlocks under load")
    repo.mem("index")
    best = repo.json("search", "database hangs when busy", "--mode", "semantic")[0]
    assert best["title"] == "The connection pool deadlocks under load"
    if way == "uv":
        assert repo.json("doctor", "--fix")[-1]["fixed"]  # it leaves the man pages hidden
    assert {finding["status"] for finding in repo.json("doctor")} == {"ok"}
    assert "SETTINGS" in repo.mem("--help")
    assert "uninstall" in repo.mem("-h")


@pytest.mark.full
def test_doctor_links_the_man_pages_that_an_installer_left_hidden(wheel, tmp_path, monkeypatch):
    environment = install_offline(wheel, tmp_path / "tool")
    programs = Path.home() / ".local/bin"
    programs.mkdir(parents=True)
    (programs / "git-mem").symlink_to(environment / "bin/git-mem")
    use_only(programs, monkeypatch)
    here = Repo(tmp_path)
    assert here.json("doctor")[-1]["status"] == "warning"
    assert here.json("doctor", "--fix")[-1]["fixed"]
    assert "SETTINGS" in here.mem("--help")


@pytest.mark.full
@pytest.mark.parametrize("runner", ["uvx", "pipx run"])
def test_init_from_a_runners_cache_needs_a_throwaway_clone(runner, wheel, tmp_path, monkeypatch):
    if runner == "uvx":
        command = ["uv", "tool", "run", "--python", sys.executable, "--from", wheel]
    else:
        command = ["pipx", "run", "--python", sys.executable, "--spec", wheel]
    # git mem itself runs this time, so only the installers' own settings are let in.
    variables = {name: UNSEALED[name] for name in UNSEALED if name.startswith(("UV_", "PIP_"))}
    variables["UV_CACHE_DIR"] = str(tmp_path / "cache")
    init = [sys.executable, "-m", *command, "git-mem", "init", "--no-history"]
    repo = Repo.create(tmp_path / "shop")

    refused = repo.run(*init, env=variables, check=False)
    assert refused.returncode == 1 and "uv tool install" in refused.stderr
    assert not (repo.path / ".git/git-mem-hooks").exists()

    repo.run(*init, "--throwaway", env=variables)
    repo.feature("a")
    use_only(tmp_path, monkeypatch)
    assert "adopted" in repo.squash("a")
