"""Forks and copies are told which project they are in, and can choose another."""

import shutil

import pytest

from tests.sandbox import Repo, empty_store


def with_remote(folder, url):
    empty_store()
    repo = Repo.create(folder)
    repo.git("remote", "add", "origin", url)
    return repo


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("https://example.com/acme/shop.git", "ex:acme/shop"),
        ("ex:acme/shop", "git@example.com:acme/shop.git"),
        ("https://example.com/acme/shop", "acme:shop"),
        ("git@work:acme/shop.git", "https://www.example.com/acme/shop"),
        ("git@ssh.dev.azure.com:v3/acme/web/shop", "https://dev.azure.com/acme/web/_git/shop"),
    ],
)
def test_shorthands_name_the_same_project(tmp_path, first, second):
    home = Repo(tmp_path / "home")
    home.git("config", "--global", "url.https://example.com/.insteadOf", "ex:")
    home.git("config", "--global", "url.https://elsewhere.example/.insteadOf", "acme")
    home.git("config", "--global", "url.git@example.com:acme/.insteadOf", "acme:")
    home.write(".ssh/config", "Host play\n HostName no.example\nHost work\n HostName example.com\n")
    with_remote(tmp_path / "one", first).init()
    said = with_remote(tmp_path / "two", second).mem("init", "--no-history")
    assert "Project shop," in said
    assert f"It has joined {tmp_path / 'one'} in that project" in said


def test_a_fork_is_told_what_it_resembles_and_can_join_it(tmp_path):
    shop = with_remote(tmp_path / "shop", "https://example.com/acme/shop")
    assert "--project" not in shop.mem("init")
    shop.add("theirs")
    fork = shop.clone(tmp_path / "fork")
    fork.git("remote", "set-url", "origin", "https://example.com/me/shop")
    said = fork.mem("init")
    assert "Project shop_2," in said
    assert f"resembles the project shop, whose clone {shop.path} has the same first" in said
    assert "`git mem init --project shop`" in said
    fork.add("mine")
    assert "Project shop," in fork.mem("init", "--project", "shop")
    assert sorted(fork.titles()) == sorted(shop.titles()) == ["Start", "mine", "theirs"]


def test_a_remote_that_is_a_known_project_is_a_likeness(tmp_path):
    with_remote(tmp_path / "shop", "https://example.com/acme/shop").init()
    fork = with_remote(tmp_path / "fork", "https://example.com/me/kiosk")
    assert "resembles" not in fork.mem("init", "--no-history")
    fork.git("remote", "add", "upstream", "git@example.com:acme/shop.git")
    assert "project shop, which is at its remote upstream" in fork.mem("init", "--no-history")


def test_a_copy_can_become_a_project_of_its_own_and_the_original_keeps_its_remote(tmp_path):
    shop = with_remote(tmp_path / "shop", "https://example.com/acme/shop").init()
    shop.add("before")
    copy = Repo(shutil.copytree(shop.path, tmp_path / "kiosk"))
    copy.titles()
    copy.git("remote", "set-url", "origin", "https://example.com/acme/kiosk")
    assert f"joined {shop.path} in" in copy.mem("init", "--no-history")
    assert "cannot name a project" in copy.refusal("init", "--project", "a/b")
    assert "Project kiosk," in copy.mem("init", "--no-history", "--project", "Kiosk")
    copy.feature("a")
    copy.squash("a")
    assert shop.titles() == ["before"]
    assert "note-a" in copy.titles()
    assert "before" not in copy.titles()
    for name in ("shop", "kiosk"):
        again = with_remote(tmp_path / f"{name}-again", f"git@example.com:acme/{name}").init()
        assert again.json("status")["project"] == name


def test_a_lone_clone_takes_its_memories_to_a_new_name(repo):
    repo.add("kept")
    repo.init("--project", "market").init("--project", "market")
    assert (repo.json("status")["project"], repo.titles()) == ("market", ["kept"])
