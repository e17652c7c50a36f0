import shutil

import pytest

from tests.setup.hooks.rig import calls, script, snapshot, taken

pytestmark = pytest.mark.usefixtures("hook_files")
NOTE = '>>"$HOME/ran"'


def test_a_users_hook_keeps_its_name_arguments_and_input(shop):
    shop.hook("post-rewrite", f'echo "${{0##*/}} $1 $(cat)" {NOTE}', "exec true")
    old = shop.git("rev-parse", "HEAD")
    assert "Your own post-rewrite will still run" in shop.install()
    shop.git("commit", "-q", "--amend", "-m", "Reworded")
    assert taken("ran") == [f"post-rewrite amend {old} {shop.git('rev-parse', 'HEAD')}"]
    assert "post-rewrite" in calls()


def test_a_users_hook_keeps_its_verdict(shop):
    shop.git("config", "mem.folders", "on")
    shop.hook("pre-commit", "exit 1")
    shop.hook("post-checkout", "exit 7")
    shop.install()
    assert shop.run("git", "commit", "--allow-empty", "-m", "No", check=False).returncode
    assert shop.run("git", "switch", "-c", "side", check=False).returncode
    assert calls() == ["post-checkout"]


def test_a_users_hook_still_finds_the_files_around_it(shop):
    script(shop.hooks / "post-merge.d/first", "#!/bin/sh", f"echo first {NOTE}")
    script(shop.path / "tools/second", "#!/bin/sh", f"echo second {NOTE}")
    shop.hook("post-merge", '"$0.d/first"', '"$(dirname "$0")/../../tools/second"')
    shop.install()
    assert shop.merge() == ["post-merge"]
    assert taken("ran") == ["first", "second"]


def test_hooks_that_are_relative_links_work_and_their_targets_are_untouched(shop):
    target = script(shop.path / "tools/any", "#!/bin/sh", f'echo "${{0##*/}}" {NOTE}')
    (shop.hooks / "post-merge").symlink_to("../../tools/any")
    (shop.hooks / "post-commit").symlink_to("post-merge")
    before, content = snapshot(shop.hooks), target.read_bytes()
    shop.install()
    assert shop.merge() == ["post-merge"]
    shop.commit("a.txt")
    assert (calls(), taken("ran")) == (["post-commit"], ["post-merge", "post-commit"])
    shop.uninstall()
    assert (snapshot(shop.hooks), target.read_bytes()) == (before, content)


def test_a_hook_that_an_unrelated_one_links_to_is_left_alone(shop):
    content = shop.hook("post-merge", "true").read_bytes()
    (shop.hooks / "pre-push").symlink_to("post-merge")
    assert "other hooks link to them" in shop.install()
    assert (shop.hooks / "pre-push").read_bytes() == content


@pytest.mark.posix("file modes")
def test_a_disabled_hook_stays_disabled(shop):
    shop.hook("post-merge", f"echo ran {NOTE}").chmod(0o644)
    before = shop.state()
    shop.install()
    assert (shop.merge(), taken("ran")) == (["post-merge"], [])
    shop.uninstall()
    assert shop.state() == before


def test_a_hook_that_calls_git_mem_itself_is_not_doubled(shop):
    content = shop.hook("post-merge", 'git mem hook post-merge "$@"').read_bytes()
    assert "will not run" not in shop.install()
    assert (shop.hooks / "post-merge").read_bytes() == content


def test_lines_appended_to_our_hook_run_and_outlive_it(shop):
    shop.install()
    with (shop.hooks / "post-merge").open("a") as hook:
        hook.write(f"echo appended {NOTE}\n")
    shop.install()
    assert (shop.merge(), taken("ran")) == (["post-merge"], ["appended"])
    shop.uninstall()
    assert (shop.merge(), taken("ran")) == ([], ["appended"])


def test_no_version_of_a_users_hook_is_lost_when_ours_is_overwritten(shop):
    first = shop.hook("post-merge", f"echo first {NOTE}").read_bytes()
    shop.install()
    shop.hook("post-merge", f"echo second {NOTE}")
    assert "post-merge.saved-1" in shop.install()
    assert (shop.merge(), taken("ran")) == (["post-merge"], ["second"])
    assert (shop.hooks / "post-merge.saved-1").read_bytes() == first


def test_a_users_hook_comes_back_even_if_ours_was_deleted(shop):
    shop.hook("post-merge", "echo mine")
    before = shop.state()
    shop.install()
    (shop.hooks / "post-merge").unlink()
    shop.uninstall()
    assert shop.state() == before


def test_a_repository_without_a_hooks_folder_gets_one(shop):
    shutil.rmtree(shop.hooks)
    shop.install()
    assert shop.merge() == ["post-merge"]


@pytest.mark.parametrize("how", ["setting", "link"])
def test_a_shared_hooks_folder_is_untouched_and_the_printed_line_works(shop, tmp_path, how):
    shared = tmp_path / "shared"
    shared.mkdir()
    if how == "setting":
        shop.git("config", "--global", "core.hooksPath", shared)
    else:
        shutil.rmtree(shop.hooks)
        shop.hooks.symlink_to(shared)
    said = shop.install(consent=True).split("\n")
    assert list(shared.iterdir()) == []
    script(shared / "post-merge", "#!/bin/sh", said[said.index("  post-merge:") + 1])
    assert shop.merge() == ["post-merge"]
    assert "  post-merge:" not in shop.install()
    shop.uninstall()
    assert shop.merge() == []
