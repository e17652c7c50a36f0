"""A container and its host share a repository's configuration, and each keeps its own store."""

import shutil
from contextlib import contextmanager

import pytest

from tests.sandbox import Repo, empty_store


@contextmanager
def out_of_reach(folder):
    hidden = folder.rename(folder.with_name("hidden"))
    yield
    assert not folder.exists()
    hidden.rename(folder)


@pytest.mark.parametrize("has_owner", [True, False], ids=["now", "first release"])
def test_a_container_leaves_the_host_its_store(repo, tmp_path, monkeypatch, has_owner):
    monkeypatch.delenv("GIT_MEM_HOME")
    repo.init().add("host")
    if not has_owner:
        repo.git("config", "--unset", "mem.storeOwner")
    guest = {"HOME": str(shutil.copytree(tmp_path / "home", tmp_path / "guest"))}
    with out_of_reach(tmp_path / "store"):
        said = repo.mem("init", "--no-history", env=guest)
        assert f"kept in {tmp_path / 'guest'}" in said
        repo.mem("add", "guest", env=guest)
    assert repo.init().titles() == ["host"]
    assert [memory["title"] for memory in repo.json("log", env=guest)] == ["guest"]
    findings = repo.json("doctor", env=guest, check=False)
    assert [each["status"] for each in findings if each["check"] == "repository"] == ["ok"]
    repo.mem("uninstall")
    assert "store" not in repo.git("config", "--local", "--name-only", "--list")


def test_they_may_have_the_same_home_folder(repo, tmp_path, monkeypatch):
    monkeypatch.delenv("GIT_MEM_HOME")
    repo.init().add("host")
    repo.git("config", "mem.storeOwner", tmp_path / "home")
    empty_store(tmp_path / "volume")
    with out_of_reach(tmp_path / "store"):
        repo.mem("init", "--no-history", env={"GIT_MEM_HOME": str(tmp_path / "volume")})
        assert repo.titles() == []
    with out_of_reach(tmp_path / "volume"):
        assert repo.titles() == ["host"]


def test_a_moved_store_is_recorded_in_its_new_place(tmp_path, monkeypatch):
    empty_store()
    repo = Repo.create(tmp_path / "shop").init()
    repo.add("kept")
    monkeypatch.setenv("GIT_MEM_HOME", str((tmp_path / "store").rename(tmp_path / "moved")))
    assert repo.init().git("config", "mem.store") == str(tmp_path / "moved")
    assert repo.titles() == ["kept"]
