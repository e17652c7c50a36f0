from tests.folders.tree import BLOCK, MINE, OPEN


def test_clean_restores_files_and_deletes_generated_ones(tree):
    tree.note("one", "src/a.py", "lib/b.py")
    assert tree.run("git", "mem", "clean", "--check", check=False).returncode == 1
    assert tree.mem("clean") == "Deleted lib/CLAUDE.md\nCleaned src/CLAUDE.md"
    assert tree.read() == MINE
    assert tree.status() == []
    assert tree.json("clean", "--check") == []


def test_a_peers_leftovers_go_from_anywhere_without_setting_up(plain):
    peer = "<claude-mem-context>\n# Recent\n</claude-mem-context>"
    plain.track({".gitignore": "build/\n"})
    plain.write("build/out/CLAUDE.md", peer)
    plain.write("AGENTS.md", f"Rules\n\n{peer}")
    plain.write("lib/CLAUDE.md", BLOCK)
    plain.mem("clean", "--tag", "claude-mem-context")
    assert not plain.has("build/out/CLAUDE.md")
    assert plain.read("AGENTS.md") == "Rules\n"
    assert plain.read("lib/CLAUDE.md") == BLOCK
    assert "not the name of a tag" in plain.refusal("clean", "--tag", "")


def test_a_broken_file_is_named_and_the_rest_are_cleaned(plain):
    plain.write("src/CLAUDE.md", f"{OPEN}\nKeep me.\n")
    plain.write("lib/CLAUDE.md", BLOCK)
    assert "src/CLAUDE.md: line 1: " in plain.refusal("clean")
    assert "Keep me." in plain.read()
    assert not plain.has("lib/CLAUDE.md")


def test_staged_cleans_the_index_alone(plain):
    plain.write("src/CLAUDE.md", "Staged\n" + BLOCK)
    plain.git("add", "src")
    plain.write("src/CLAUDE.md", "Unstaged\n" + BLOCK)
    plain.mem("clean", "--staged")
    assert plain.git("show", ":src/CLAUDE.md") == "Staged"
    assert plain.read() == "Unstaged\n" + BLOCK


def test_a_commit_of_named_paths_is_cleaned_and_leaves_the_rest_staged(hooked):
    hooked.note("second", "lib/b.py")
    hooked.write("lib/b.py", "edited\n")
    hooked.write("src/a.py", "staged\n")
    hooked.git("add", "-A")
    hooked.git("commit", "-qm", "Only lib", "--", "lib")
    assert hooked.git("show", "--format=", "--name-only") == "lib/b.py"
    assert hooked.status() == ["M  src/a.py", "?? lib/CLAUDE.md"]


def test_a_commit_of_nothing_but_generated_text_is_stopped(hooked):
    hooked.note("second", "lib/b.py")
    hooked.git("add", "-N", ".")
    stopped = hooked.run("git", "commit", "-qam", "Nothing", check=False)
    assert stopped.returncode == 1
    assert "nothing to commit" in stopped.stderr


def test_text_typed_into_a_generated_file_is_committed_without_the_block(hooked):
    hooked.note("second", "lib/b.py")
    hooked.commit("lib/CLAUDE.md", "Typed.\n" + hooked.read("lib/CLAUDE.md"))
    assert hooked.committed("lib/CLAUDE.md") == "Typed.\n"
    assert hooked.status() == []


def test_a_file_moved_with_its_block_is_committed_without_it(hooked):
    (hooked.path / "src").rename(hooked.path / "core")
    hooked.commit("README")
    assert hooked.committed("core/CLAUDE.md") == MINE
    assert hooked.status() == []


def test_a_file_moved_by_git_with_its_block_is_unmodified_after_the_commit(hooked):
    hooked.git("mv", "src/CLAUDE.md", "lib")
    hooked.git("commit", "-qm", "Move")
    assert hooked.committed("lib/CLAUDE.md") == MINE
    assert hooked.git("status", "--porcelain", "-uno") == ""


def test_commits_are_cleaned_in_a_mode_that_was_set_with_git_config(plain):
    plain.init()
    plain.git("config", "mem.folders", "on")
    plain.note("one", "lib/b.py")
    plain.mem("folders")
    plain.write("lib/b.py", "edited\n")
    plain.git("add", "-A")
    plain.git("commit", "-qm", "Edit")
    assert plain.status() == ["?? lib/CLAUDE.md"]


def test_with_folders_off_a_stray_block_is_cleaned_and_a_shared_one_kept(plain):
    plain.track({"lib/CLAUDE.md": MINE + BLOCK})
    plain.init()
    plain.write("lib/CLAUDE.md", "More.\n" + MINE + BLOCK)
    plain.commit("src/CLAUDE.md", MINE + BLOCK)
    assert plain.committed() == MINE
    assert OPEN in plain.git("show", "HEAD:lib/CLAUDE.md")


def test_no_verify_leaks_nothing_from_a_tracked_file(hooked):
    hooked.edit("Mine", "Edited")
    hooked.git("commit", "--no-verify", "-qam", "Edit")
    assert hooked.committed() == MINE.replace("Mine", "Edited")


def test_a_merge_keeps_a_block_that_the_other_side_committed(plain):
    plain.git("switch", "-qc", "shares")
    plain.track({"src/CLAUDE.md": MINE + BLOCK})
    plain.git("switch", "-q", "main")
    plain.git("merge", "-q", "--no-ff", "--no-commit", "shares")
    plain.run("git", "mem", "hook", "pre-commit")
    assert plain.git("diff", "--cached", "shares") == ""


def test_the_hooks_own_trouble_does_not_stop_a_commit(plain):
    plain.write(".git/index", "damaged")
    assert "was not checked" in plain.run("git", "mem", "hook", "pre-commit").stderr
