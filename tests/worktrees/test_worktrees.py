import os
import re
import shutil
import signal
import subprocess
import time
from pathlib import Path

import pytest

from git_mem import worktrees
from git_mem.errors import GitError, InputError
from git_mem.workspace import Workspace
from git_mem.worktrees import creation, removal
from git_mem.worktrees.folder import WorktreeFolder
from tests.sandbox import Repo, pointer

pytestmark = pytest.mark.slow


def yard(repo):
    return WorktreeFolder.of(Workspace.open(str(repo.path)))


def add(repo, slug=None, **start):
    return Repo(
        creation.add(Workspace.open(str(repo.path)), yard(repo), slug, **start).path,
        quick=repo.quick,
    )


def prune(repo, days=0, **options):
    return {d.worktree.name: d.kept for d in removal.prune(yard(repo), days, **options)}


def branches(repo):
    return repo.git("branch", "--format=%(refname:short)").split()


def test_add_prints_only_a_path_under_the_main_checkout_and_status_stays_clean(repo):
    first = Repo(repo.mem("worktree", "add", "first"))
    second = first.mem("worktree", "add")
    assert re.fullmatch(rf"{repo.path}/\.claude/worktrees/agent-[0-9a-f]{{8}}", second)
    assert first.git("branch", "--show-current") == "worktree-first"
    assert repo.git("status", "--porcelain") == ""


@pytest.mark.parametrize("slug", ["../up", "a/b", "", "-x", "a b", "a..b", "x.lock", "x" * 65])
def test_a_name_that_cannot_be_a_folder_and_a_branch_is_refused(slug):
    with pytest.raises(InputError, match="cannot name a worktree"):
        WorktreeFolder(None, "yard", None).path(slug)


def test_add_starts_from_a_base_and_checks_out_only_the_sparse_folders(repo):
    for folder in ("src", "tests", "docs"):
        repo.write(f"{folder}/a.txt", folder)
    base = repo.commit("top.txt")
    repo.commit("later.txt")
    tree = Repo(repo.mem("worktree", "add", "x", "--sparse", "src", "tests/", "--base", "HEAD~"))
    assert tree.git("rev-parse", "HEAD") == base
    assert {path.name for path in tree.path.iterdir() if path.is_dir()} == {"src", "tests"}
    assert tree.git("status", "--porcelain") == ""
    assert (repo.path / "docs/a.txt").exists()


@pytest.mark.parametrize(
    "ref",
    [
        "pull/7/head",
        "merge-requests/7/head",
        "pull-requests/7/from",
        "changes/07/7/1",
        "pull/7/merge",
    ],
)
def test_a_pull_request_is_fetched_with_plain_git(hosted, ref):
    shop, forge = hosted
    tip = pushed = forge.commit("theirs.txt")
    if ref.endswith("/merge"):
        pushed = forge.git("commit-tree", "-p", "@~", "-p", "@", "-m", "Trial", "@^{tree}")
    forge.git("push", "-q", "origin", f"{pushed}:refs/{ref}")
    with worktrees.temporary(folder=str(shop.path), pr=7) as lease:
        assert Repo(lease.path).git("rev-parse", "HEAD") == tip
    with pytest.raises(GitError, match="pull request 9 could not be fetched from origin"):
        add(shop, pr=9)
    assert branches(shop) == ["main"]
    assert shop.git("for-each-ref", "refs/git-mem") == ""


@pytest.mark.parametrize("refs", [["refs/pull/3/head"], ["refs/pull/3/head", "refs/heads/theirs"]])
def test_what_is_learned_in_a_review_lands_with_the_request(hosted, refs):
    shop, forge = hosted
    forge.git("switch", "-qc", "theirs")
    forge.commit("gzip.py")
    forge.git("push", "-q", "origin", *(f"HEAD:{ref}" for ref in refs))
    shop.git("fetch", "-q")
    add(shop, "review", pr=3).add("note", "-f", "gzip.py")
    assert pointer("note") is None
    forge.git("switch", "-q", "main")
    forge.squash("theirs", "Decode gzip members (#3)")
    forge.git("push", "-q", "origin", "main")
    shop.git("pull", "-q")
    assert pointer("note") == "shop"
    assert [tree["state"] for tree in shop.json("worktree", "list")] == ["landed"]


def test_a_failed_add_leaves_nothing_and_a_taken_name_is_refused(repo):
    with pytest.raises(InputError, match="'nowhere' is not a commit"):
        add(repo, base="nowhere")
    with pytest.raises(GitError):
        add(repo, sparse=["*"])
    assert branches(repo) == ["main"]
    assert not (repo.path / ".claude").exists()
    add(repo, "x")
    with pytest.raises(InputError, match="exists already"):
        add(repo, "x")


def test_a_lent_worktree_goes_unless_it_holds_work_even_after_an_exception(repo):
    repo.git("switch", "-qc", "feature")
    repo.commit("unlanded.txt")
    repo.git("config", "status.showUntrackedFiles", "no")
    with pytest.raises(KeyError), worktrees.temporary(folder=str(repo.path)) as idle:
        assert prune(repo) == {idle.name: "it is in use"}
        raise KeyError
    assert (idle.kept, branches(repo)) == (None, ["feature", "main"])
    assert not (repo.path / ".claude").exists()
    with worktrees.temporary(folder=str(repo.path)) as dirty:
        Path(dirty.path, "new.txt").touch()
    with worktrees.temporary(folder=str(repo.path)) as committed:
        Repo(committed.path).commit("new.txt")
    assert dirty.kept == "it has 1 uncommitted file"
    assert committed.kept == "its commits have not landed"


def test_run_returns_the_commands_status_and_names_what_it_keeps(repo):
    script = "cat; touch new.txt; exit 7"
    done = repo.run(
        *("git", "mem", "worktree", "run", "--name", "x", "--", "sh", "-c", script),
        stdin="typed",
        check=False,
    )
    assert (done.returncode, done.stdout) == (7, "typed")
    assert f"kept {repo.path}/.claude/worktrees/x on branch worktree-x" in done.stderr
    missing = repo.run("git", "mem", "worktree", "run", "no-such-command", check=False)
    assert (missing.returncode, branches(repo)) == (127, ["main", "worktree-x"])


@pytest.mark.posix("signals")
@pytest.mark.parametrize("name", ["SIGTERM", "SIGHUP"])
def test_run_passes_a_signal_on_and_still_cleans_up(repo, name):
    number = getattr(signal, name)
    command = ["git-mem", "worktree", "run", "--", "sh", "-c", "echo ready; exec sleep 600"]

    def heed():  # even when the tests are run under nohup
        signal.signal(number, signal.SIG_DFL)

    with subprocess.Popen(
        command, cwd=repo.path, stdout=subprocess.PIPE, preexec_fn=heed
    ) as running:
        running.stdout.readline()
        running.send_signal(number)
    assert (running.returncode, branches(repo)) == (128 + number, ["main"])


def test_eight_runs_at_once_do_not_collide(repo):
    scripts = ["true", "git commit -q --allow-empty -m Work"] * 4
    running = [
        subprocess.Popen(
            ["git", "mem", "worktree", "run", "--", "sh", "-c", script],
            cwd=repo.path,
            stderr=subprocess.PIPE,
            text=True,
            env=os.environ | {"GIT_AUTHOR_NAME": f"Agent {number}"},
        )
        for number, script in enumerate(scripts)
    ]
    said = [process.communicate()[1] for process in running]
    assert [process.returncode for process in running] == [0] * 8
    assert [text.count("\n") for text in said] == [0, 1] * 4, said
    assert len(branches(repo)) == 5


def test_prune_removes_only_temporary_worktrees_that_hold_nothing(repo):
    names = ("named", "wf_idle", "job-squashed", "job-unlanded", "agent-dirty", "bridge-locked")
    trees = {name: add(repo, name) for name in (*names, "agent-busy", "agent-detached")}
    trees["job-squashed"].commit("a.txt")
    trees["job-squashed"].add("outlives")
    repo.squash("worktree-job-squashed")
    trees["job-unlanded"].commit("b.txt")
    trees["agent-dirty"].write("app.txt", "edited")
    repo.git("worktree", "lock", trees["bridge-locked"].path)
    trees["agent-detached"].git("switch", "-q", "--detach")
    trees["agent-detached"].commit("c.txt")
    with subprocess.Popen(["cat"], cwd=trees["agent-busy"].path, stdin=subprocess.PIPE):
        planned = prune(repo, dry_run=True)
        assert all(tree.path.exists() for tree in trees.values())
        assert prune(repo) == planned
    assert planned == {
        "wf_idle": None,
        "job-squashed": None,
        "job-unlanded": "its commits have not landed",
        "agent-detached": "its commits have not landed",
        "agent-dirty": "it has 1 uncommitted file",
        "bridge-locked": "it is locked",
        "agent-busy": "it is in use",
    }
    gone = {name for name, tree in trees.items() if not tree.path.exists()}
    assert gone == {"wf_idle", "job-squashed"}
    assert not {f"worktree-{name}" for name in gone} & set(branches(repo))
    assert pointer("outlives") == "shop"


def test_work_that_a_merge_threw_away_has_not_landed(repo):
    add(repo, "job-x").commit("a.txt")
    repo.git("merge", "-q", "-s", "ours", "worktree-job-x")
    assert prune(repo) == {"job-x": "its commits have not landed"}


def test_prune_waits_for_age_and_spares_a_worktree_that_holds_another(repo):
    old, outer = add(repo, "agent-old"), add(repo, "agent-outer")
    add(repo, "agent-new")
    outer.git("worktree", "add", "-q", ".claude/worktrees/inner")
    for tree in (old, outer):
        os.utime(tree.path, (time.time() - 8 * 86_400,) * 2)
    assert prune(repo, 7) == {
        "agent-old": None,
        "agent-new": "it was used within 7 days",
        "agent-outer": f"it contains the worktree {outer.path}/.claude/worktrees/inner",
    }


def test_list_shows_changes_memories_and_landing_until_there_is_newer_work(repo):
    def listed():
        (tree,) = repo.json("worktree", "list")
        return tree["changes"], tree["memories"], tree["state"], tree["landed"]

    tree = add(repo, "x")
    assert listed() == (0, 0, "no commits", False)
    tree.commit("a.txt")
    repo.squash("worktree-x")
    tree.write("b.txt", "")
    assert listed() == (1, 1, "landed", True)
    tree.commit("b.txt")
    assert repo.mem("worktree", "list") == "x  worktree-x  clean  2 memories  unlanded"


def test_remove_refuses_uncommitted_work_and_keeps_an_unlanded_branch(repo):
    tree = add(repo, "x")
    tree.commit("a.txt")
    tree.add("outlives")
    tree.write("b.txt", "")
    assert "1 uncommitted file; pass --force" in repo.refusal("worktree", "remove", "x")
    assert "kept worktree-x" in tree.mem("worktree", "remove", "x", "--force")
    assert not tree.path.exists()
    assert (add(repo, "x").path / "a.txt").exists()
    repo.squash("worktree-x")
    removal.remove(yard(repo), "x")
    assert (branches(repo), pointer("outlives")) == (["main"], "shop")


@pytest.mark.parametrize("mark", ["--assume-unchanged", "--skip-worktree"])
def test_an_edit_that_status_was_told_to_overlook_keeps_its_worktree(repo, mark):
    for name in ("job-edited", "job-untouched"):
        add(repo, name).git("update-index", mark, "app.txt")
    repo.write(".claude/worktrees/job-edited/app.txt", "edited")
    assert prune(repo) == {"job-edited": "it has 1 uncommitted file", "job-untouched": None}


def test_commits_made_without_hooks_have_not_landed_by_being_on_another_branch(repo, real_hooks):
    tree = add(repo, "job-x")
    repo.git("config", "core.hooksPath", os.devnull)
    tree.commit("a.txt")
    tree.git("branch", "copy")
    assert prune(repo) == {"job-x": "its commits have not landed"}
    repo.git("merge", "-q", "copy")
    assert prune(repo) == {"job-x": None}


def test_a_lease_names_the_branch_that_has_the_work(repo):
    with worktrees.temporary(folder=str(repo.path)) as switched:
        Repo(switched.path).git("switch", "-qc", "fix")
        Repo(switched.path).commit("a.txt")
    with worktrees.temporary("left", folder=str(repo.path)) as left:
        Repo(left.path).commit("b.txt")
        Repo(left.path).git("switch", "-q", "--detach", "main")
    assert (switched.branch, left.branch) == ("fix", "worktree-left")
    assert switched.kept == left.kept == "its commits have not landed"


def test_add_says_how_to_reuse_the_name_of_a_folder_deleted_by_hand(repo):
    shutil.rmtree(add(repo, "x").path)
    with pytest.raises(InputError, match="run `git mem worktree remove x`"):
        add(repo, "x")
    removal.remove(yard(repo), "x")
    assert add(repo, "x").path.is_dir()


def test_a_prune_that_git_refuses_is_a_failure(repo, monkeypatch):
    def refuse(*arguments, **options):
        raise GitError("git refused")

    add(repo, "agent-idle")
    monkeypatch.setattr(removal, "_delete", refuse)
    done = repo.call("worktree", "prune", "--older-than", 0, check=False)
    assert (done.returncode, done.stdout) == (1, "Kept agent-idle: git refused.\n")


def test_a_first_worktree_that_cannot_be_made_leaves_the_exclude_file_alone(repo):
    before = (repo.path / ".git/info/exclude").read_bytes()
    repo.write(".claude", "in the way")
    repo.refusal("worktree", "add", "spare")
    assert (repo.path / ".git/info/exclude").read_bytes() == before


IGNORED = "out/\n.env\n*.log\n__pycache__/\nnode_modules\n.venv/\n"


@pytest.mark.parametrize("name", ["out/deep/report.md", "logs/only.log", ".env", "out/.git/HEAD"])
def test_no_removal_takes_an_ignored_file_without_force(repo, name):
    repo.commit(".gitignore", IGNORED)
    repo.write(".env", "KEY=the main checkout's")
    with worktrees.temporary("agent-1", folder=repo.path) as lease:
        made = Repo(lease.path).write(name, "the only copy")
    assert name in lease.kept
    assert prune(repo) == {"agent-1": lease.kept}
    assert "--force" in repo.refusal("worktree", "remove", "agent-1")
    assert made.exists()
    repo.mem("worktree", "remove", "--force", "agent-1")
    assert not made.exists()


def test_caches_copies_links_and_generated_files_keep_no_worktree(repo):
    repo.commit(".gitignore", IGNORED)
    repo.commit("src/a.py")
    repo.write(".env", "KEY=1")
    repo.init("--folders=local").add("A note", "-f", "src/a.py")
    with worktrees.temporary(folder=repo.path) as lease:
        tree = Repo(lease.path)
        for name in ("pkg/__pycache__/a.pyc", "node_modules/a/b.js", ".venv/pyvenv.cfg", ".env"):
            tree.write(name, "KEY=1")
        (tree.path / "out/empty").mkdir(parents=True)
        (tree.path / "out/link").symlink_to(repo.path)
        assert (tree.path / "src/CLAUDE.local.md").exists()
    assert lease.kept is None and not tree.path.exists()


def test_text_typed_into_a_generated_local_file_keeps_its_worktree(repo):
    repo.commit("src/a.py")
    repo.init("--folders=local").add("A note", "-f", "src/a.py")
    with worktrees.temporary(folder=repo.path) as lease:
        file = Path(lease.path, "src/CLAUDE.local.md")
        file.write_text("Mine.\n" + file.read_text())
    assert "src/CLAUDE.local.md" in lease.kept
