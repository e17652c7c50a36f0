"""A project is a repository, wherever it is and whatever else shares its name."""

import shutil

import pytest

from git_mem.git.remotes import normalise
from tests.sandbox import Repo, pointer, sql

pytestmark = pytest.mark.usefixtures("real_hooks")


@pytest.mark.parametrize(
    "url",
    [
        "git@example.com:Acme/Shop.git",
        "https://user:madeup@example.com/acme/shop/",
        "ssh://git@example.com:2222/acme/shop.git",
    ],
)
def test_every_spelling_of_a_remote_is_one_address(url):
    assert normalise(url, "/") == "example.com/acme/shop"


def test_the_name_is_the_remotes_and_a_new_clone_finds_the_project(tmp_path):
    for folder, url in (
        ("one", "git@example.com:a/My-Shop.git"),
        ("two", "https://example.com/a/my-shop"),
    ):
        repo = Repo.create(tmp_path / folder)
        repo.git("remote", "add", "origin", url)
        assert repo.init().add(folder)["project"] == "my_shop"
    assert repo.titles() == ["two", "one"]


def test_two_repositories_with_one_name_are_two_projects(repo, tmp_path):
    repo.add("mine")
    other = Repo.create(tmp_path / "elsewhere" / "shop").init()
    assert other.add("theirs")["project"] == "shop_2"
    assert (repo.titles(), other.titles()) == (["mine"], ["theirs"])
    assert Repo(tmp_path).titles("--project", "shop_2") == ["theirs"]
    assert repo.titles("--all-projects") == ["theirs", "mine"]


def test_a_moved_repository_keeps_its_lines(repo, tmp_path):
    repo.git("switch", "-qc", "a")
    repo.commit("a.txt")
    repo.add("note-a")
    moved = Repo(repo.path.rename(tmp_path / "Moved"))
    moved.git("switch", "-q", "main")
    moved.squash("a")
    assert pointer("note-a") == "shop"
    assert sql("SELECT count(*) FROM clones") == [(1,)]


def test_a_copied_repository_is_another_clone_of_the_project(repo, tmp_path):
    repo.feature("a")
    copy = Repo(shutil.copytree(repo.path, tmp_path / "copy"))
    repo.squash("a")
    copy.commit("x.txt")
    assert "note-a" in copy.titles()
    assert sql("SELECT count(*), count(DISTINCT project_id) FROM clones") == [(2, 1)]


def test_a_repository_without_a_commit_has_a_trunk(tmp_path):
    Repo(tmp_path).git("init", "-q", "-b", "trunk", "new")
    repo = Repo(tmp_path / "new").init()
    assert repo.add("first")["project"] == "new"
    repo.commit("x.txt")
    assert repo.titles() == ["Edit x.txt", "first"]


def test_the_remedy_is_named_outside_a_repository_and_before_init(tmp_path):
    assert "not in a git repository" in Repo(tmp_path).refusal("log")
    assert "git mem init" in Repo.create(tmp_path / "new").refusal("add", "x")
