"""The trunk is known through renames, forks and single-branch clones, or doctor says otherwise."""

import pytest

from tests.sandbox import Repo, empty_store, pointer

pytestmark = pytest.mark.slow


def trunk(repo):
    return repo.json("status")["trunk"]


def doubt(repo):
    (finding,) = [each for each in repo.json("doctor", check=False) if each["check"] == "trunk"]
    return None if finding["status"] == "ok" else finding["message"]


def host(repo):
    return Repo(repo.path.parent / "shop.git")


def test_a_local_rename_is_followed_and_the_hosts_name_still_counts(hosted):
    shop, forge = hosted
    shop.feature("a").git("push", "-q", "origin", "a")
    shop.git("branch", "-m", "main", "stable")
    shop.git("push", "-qu", "origin", "stable")
    assert shop.add("meanwhile")["project"] == "shop"
    shop.git("branch", "-m", "stable", "final")
    shop.git("branch", "-c", "final", "copy")
    forge.git("fetch", "-q")
    forge.squash("origin/a")
    forge.git("push", "-q")
    shop.git("fetch", "-q")
    assert (trunk(shop), pointer("note-a"), doubt(shop)) == ("final", "shop", None)


def test_a_rename_is_followed_whichever_branch_init_ran_on(tmp_path):
    empty_store()
    repo = Repo.create(tmp_path / "shop")
    repo.git("branch", "master")
    repo.git("switch", "-qc", "a")
    repo.init().git("branch", "-m", "main", "stable")
    assert trunk(repo) == "stable"


def test_a_trunk_that_was_only_set_aside_gives_way_for_good(hosted):
    shop, _ = hosted
    shop.git("branch", "-m", "main", "oops")
    assert trunk(shop) == "oops"
    shop.git("switch", "-q", "main")
    assert trunk(shop) == "main"
    shop.git("switch", "-q", "oops")
    shop.git("branch", "-qD", "main")
    assert trunk(shop) == "main"


@pytest.mark.parametrize("asks", [False, True])
def test_a_rename_on_the_host_is_followed_before_and_after_the_local_one(hosted, asks):
    shop, forge = hosted
    shop.feature("a").git("push", "-q", "origin", "a")
    shop.titles()
    host(shop).git("branch", "-m", "main", "stable")
    shop.git("fetch", "-q", "--prune")
    if asks:
        shop.git("remote", "set-head", "origin", "--auto")
    assert shop.add("on the old name")["project"] == "shop"
    forge.git("fetch", "-q")
    forge.squash("origin/a")
    forge.git("push", "-q", "origin", "HEAD:stable")
    shop.git("fetch", "-q")
    assert "note-a" in shop.titles()
    shop.git("switch", "-q", "stable")
    assert (trunk(shop), doubt(shop)) == ("stable", None)


def test_an_unclear_rename_is_reported_withdraws_nothing_and_keeps_notes_made_meanwhile(hosted):
    shop, forge = hosted
    shop.feature("a").git("push", "-q", "origin", "a")
    forge.git("fetch", "-q")
    forge.squash("origin/a")
    forge.git("push", "-q", "origin", "main", "main:other")
    shop.git("fetch", "-q")
    shop.titles()
    host(shop).git("branch", "-m", "main", "stable")
    shop.git("fetch", "-q")
    assert doubt(shop) == "the trunk is main, which origin no longer has"
    shop.git("switch", "-q", "stable")
    assert shop.add("meanwhile")["project"] == "shop/stable"
    shop.git("fetch", "-q", "--prune")
    assert (trunk(shop), pointer("note-a")) == ("main", "shop")
    assert doubt(shop) == "the trunk is main, which origin no longer has"
    shop.git("remote", "set-head", "origin", "--auto")
    assert (trunk(shop), pointer("meanwhile"), doubt(shop)) == ("stable", "shop", None)
    assert "meanwhile" not in shop.mem("gc", "--dry-run")


def test_a_branch_that_was_named_the_trunk_by_mistake_takes_its_notes_back(repo):
    tree = repo.feature("a")
    tree.add("last")
    repo.git("config", "mem.trunk", "a")
    assert {"note-a", "last"} <= set(repo.titles())
    repo.git("config", "--unset", "mem.trunk")
    assert not {"note-a", "last"} & set(repo.titles())
    repo.squash("a")
    assert {"note-a", "last"} <= set(repo.titles())


@pytest.mark.parametrize(
    ("default", "chosen", "counts"),
    [("develop", None, True), ("master", None, True), ("develop", "release", False)],
)
def test_the_default_branch_of_upstream_counts_under_any_name(hosted, default, chosen, counts):
    shop, forge = hosted
    shop.git("branch", "release")
    shop.git("config", "mem.trunk", chosen or "")
    tree = shop.feature("a")
    forge.git("branch", "-m", default)
    forge.git("fetch", "-q", tree.path, "a")
    forge.squash("FETCH_HEAD")
    shop.git("remote", "add", "-f", "upstream", forge.path)
    if default == "develop":
        shop.git("remote", "set-head", "upstream", "--auto")
    assert ("note-a" in shop.titles()) == counts


def test_a_single_branch_clones_feature_is_no_trunk_and_lands_once_that_arrives(hosted, tmp_path):
    _, forge = hosted
    forge.git("switch", "-qc", "a")
    forge.set_line(3, "three")
    forge.git("push", "-q", "origin", "a")
    thin = host(forge).clone(tmp_path / "thin", "--single-branch", "-b", "a")
    assert "Check the trunk: this clone has no main" in thin.mem("init", "--no-history")
    assert thin.add("note-a")["project"] == "shop/a"
    forge.git("switch", "-q", "main")
    forge.git("rm", "README")
    forge.commit("x.txt")
    forge.squash("a")
    forge.git("push", "-q")
    thin.git("remote", "set-branches", "origin", "*")
    thin.git("fetch", "-q")
    assert (trunk(thin), pointer("note-a"), doubt(thin)) == ("main", "shop", None)
    filed = [(memory["title"], memory["project"]) for memory in thin.json("log")]
    assert ("Set line 3 to three", "shop/a") in filed
    assert [project for title, project in filed if title == "Start"] == ["shop"]


def test_a_single_branch_clone_of_the_default_branch_has_its_trunk(tmp_path):
    empty_store()
    seed = Repo.create(tmp_path / "seed", "-b", "develop")
    thin = seed.clone(tmp_path / "thin", "--single-branch").init()
    assert (trunk(thin), doubt(thin)) == ("develop", None)


def test_a_single_branch_clone_of_the_first_release_keeps_its_trunk_with_a_warning(tmp_path):
    empty_store()
    seed = Repo.create(tmp_path / "seed")
    seed.git("switch", "-qc", "a")
    seed.commit("a.txt")
    seed.git("switch", "-q", "main")
    thin = seed.clone(tmp_path / "thin", "--single-branch", "-b", "a")
    thin.git("config", "mem.firstbranch", "a")
    assert trunk(thin.init()) == "a"
    assert doubt(thin) == "the trunk is a only because it was the current branch at init"


def test_doctor_reports_a_mistyped_trunk_and_one_that_was_merely_checked_out(repo, tmp_path):
    repo.git("switch", "-qc", "a")
    assert "had it checked out" in doubt(repo.clone(tmp_path / "clone").init())
    repo.git("config", "mem.trunk", "mian")
    assert doubt(repo) == "this clone has no mian, so nothing can land on the trunk"


def test_doctor_reports_a_trunk_that_its_namesake_has_left_behind(hosted):
    shop, forge = hosted
    forge.commit("x.txt")
    forge.git("push", "-q", "origin", "main:master")
    shop.git("fetch", "-q")
    assert doubt(shop) == "the trunk is main, but origin/master has gone on from it"
