import pytest

from git_mem.adoption.past_commits import mark_stale, record_history
from git_mem.api import forget, remember
from git_mem.git import process
from git_mem.model import Draft, Filters
from git_mem.view import View
from git_mem.workspace import Workspace
from tests.sandbox import Repo, empty_store, sql


def lines(word, numbers=range(30)):
    return "".join(f"{word} = {n}\n" for n in numbers)


class Quiet(Repo):
    """Has no hooks: each note or look reconciles, in this process."""

    def enrolled(self):
        empty_store()
        Workspace.enrol(str(self.path))
        return self.look()

    def look(self):
        self.view = View.open(str(self.path), unmerged=True)
        return self

    def note(self, title, *files):
        draft = Draft(title=title, files_modified=files)
        return remember.remember(Workspace.open(str(self.path)), draft)

    def stale(self):
        memories = self.look().view.judged(self.view.recent(Filters(), 100))
        return {memory.title: memory.stale_reason for memory in memories if memory.stale}

    def about(self, path):
        return {memory.title for memory in self.look().view.recent(Filters(files=(path,)))}

    def change(self, *command):
        self.git(*command)
        self.git("commit", "-qam", "Reshape")
        return self.git("rev-parse", "--short=7", "HEAD")


@pytest.fixture
def shop(tmp_path):
    shop = Quiet.create(tmp_path / "shop")
    shop.commit("pool.py", lines("pool"))
    shop.commit("queue.py", lines("queue"))
    shop.enrolled().note("pool", "pool.py")
    return shop


def test_a_hook_marks_a_deleted_files_memory_and_listings_say_why(repo):
    repo.add("note", "-f", "app.txt")
    repo.git("rm", "-q", "app.txt")
    repo.git("commit", "-qm", "Drop the app")
    reason = f"app.txt was deleted in {repo.git('rev-parse', '--short=7', 'HEAD')}"
    assert sql("SELECT title, stale_reason FROM observations") == [
        ("note", reason),
        ("Drop the app", None),
    ]
    assert f"[stale: {reason}]" in repo.mem("log")


def test_one_surviving_file_keeps_a_memory_fresh(shop):
    shop.note("both", "pool.py", "queue.py")
    shop.note("never there", "pool.py", "scratch.py")
    shop.change("rm", "pool.py")
    assert shop.stale().keys() == {"pool"}
    shop.change("rm", "queue.py")
    assert shop.stale().keys() == {"pool", "both"}


def test_small_edits_add_up_to_a_rewrite(shop):
    for kept in (24, 18, 12):
        shop.commit("pool.py", lines("pool", range(kept)) + lines("new", range(kept, 30)))
        assert "pool" not in shop.stale()
    last = shop.commit("pool.py", lines("pool", range(6)) + lines("new", range(6, 30)))
    assert shop.stale() == {"pool": f"pool.py was largely rewritten by {last[:7]}"}


def test_growth_reformatting_and_tiny_files_are_no_rewrite(shop):
    shop.commit("VERSION", "1\n", "One")
    shop.note("version", "VERSION")
    shop.commit("VERSION", "2\n")
    shop.commit("pool.py", lines("    pool ").replace("\n", "\r\n") + lines("more", range(500)))
    assert shop.stale().keys() == {"One"}


def test_a_tiny_file_that_gives_way_to_a_real_one_is_rewritten(shop):
    shop.commit("stub.py", "pass\n", "Stub")
    shop.note("stub", "stub.py")
    shop.commit("stub.py", lines("real"))
    assert "stub" in shop.stale()


@pytest.mark.parametrize("undo", [("revert", "--no-edit", "HEAD"), ("reset", "--hard", "HEAD~")])
@pytest.mark.parametrize("harm", ["delete", "rewrite", "rename"])
def test_a_file_that_comes_back_revives_its_memories(shop, harm, undo):
    if harm == "rewrite":
        shop.commit("pool.py", lines("new"))
    else:
        shop.change(*(("rm", "pool.py") if harm == "delete" else ("mv", "pool.py", "b.py")))
    assert ("pool" in shop.stale()) == (harm != "rename")
    shop.git(*undo)
    assert "pool" not in shop.stale()
    assert "pool" in shop.about("pool.py")


def test_renames_are_followed_through_edits_and_on_to_deletion(shop):
    shop.write("pool.py", lines("pool", range(33)))
    shop.git("add", "-A")
    shop.change("mv", "pool.py", "wörkers.py")
    shop.change("mv", "wörkers.py", "crew.py")
    assert shop.stale() == {}
    assert "pool" in shop.about("crew.py")
    commit = shop.change("rm", "crew.py")
    assert shop.stale()["pool"] == f"crew.py was deleted in {commit}"


def test_a_memory_of_uncommitted_work_survives_its_commit(shop):
    shop.write("pool.py", lines("new"))
    shop.note("the rewrite", "pool.py")
    shop.git("commit", "-qam", "Rewrite")
    assert shop.stale().keys() == {"pool"}
    shop.commit("pool.py", lines("newer"))
    assert shop.stale().keys() == {"pool", "the rewrite", "Rewrite"}


@pytest.mark.parametrize("how", ["--squash", "--no-ff", "--ff-only"])
def test_a_branchs_own_work_does_not_make_its_memories_stale(shop, how):
    shop.git("switch", "-qc", "work")
    shop.note("why we rewrite", "pool.py")
    shop.note("why we drop", "queue.py")
    shop.commit("pool.py", lines("new"))
    shop.change("rm", "queue.py")
    shop.look().git("switch", "-q", "main")
    shop.git("merge", how, "work")
    shop.git("commit", "-qm", "Land", check=False)
    assert shop.stale().keys() == {"pool"}


def test_a_reverted_branch_keeps_its_memories_fresh(shop):
    shop.git("switch", "-qc", "work")
    shop.commit("new.py", lines("new"))
    shop.note("new", "new.py")
    shop.git("switch", "-q", "main")
    shop.squash("work")
    shop.look().git("revert", "--no-edit", "HEAD")
    assert "new" not in shop.stale()


def test_deleting_a_file_on_a_branch_counts_only_there(shop):
    shop.git("switch", "-qc", "work")
    shop.change("rm", "pool.py")
    assert shop.stale().keys() == {"pool"}
    shop.git("switch", "-q", "main")
    assert shop.stale() == {}


def test_a_branch_that_still_has_a_file_is_told_its_memories(shop):
    shop.git("branch", "old")
    shop.change("rm", "pool.py")
    assert shop.stale().keys() == {"pool"}
    shop.git("switch", "-q", "old")
    assert shop.stale() == {}
    assert "pool" in shop.mem("context").split("## Notes")[1]


def test_each_clone_goes_by_its_own_checkout(shop, tmp_path):
    first, second = (Quiet(shop.clone(tmp_path / name).path).enrolled() for name in "ab")
    shop.commit("pool.py", lines("new"))
    first.git("fetch", "-q")
    assert first.stale() == {}
    first.git("pull", "-q")
    assert first.stale().keys() == {"pool"}
    assert second.stale() == {}
    first.note("later", "pool.py")
    second.git("pull", "-q")
    assert second.stale().keys() == {"pool"}


def test_mined_and_imported_memories_are_judged_by_the_past(tmp_path):
    shop = Quiet.create(tmp_path / "shop")
    for name in ("gone", "moved", "redone"):
        shop.commit(f"{name}.py", lines(name), f"Add {name}")
    shop.change("rm", "gone.py")
    shop.change("mv", "moved.py", "here.py")
    shop.commit("redone.py", lines("anew"), "Redo")
    workspace = Workspace.enrol(str(shop.path))
    record_history(workspace)
    mark_stale(workspace)
    shop.load(*({"title": name, "files_read": [f"{name}.py"]} for name in ("gone", "moved", "x")))
    assert shop.stale().keys() == {"Add gone", "Add redone", "gone"}
    assert {"Add moved", "moved"} <= shop.about("here.py")


def test_a_commit_to_files_without_memories_starts_no_more_git(shop, monkeypatch):
    shop.git("rm", "-q", "queue.py")
    shop.commit("other.py")
    asked, run = [], process.run
    monkeypatch.setattr(process, "run", lambda f, a, **k: asked.append(a[0]) or run(f, a, **k))
    shop.look()
    assert "for-each-ref" in asked
    assert not {"diff-tree", "cat-file"} & set(asked)


def test_forgetting_a_memory_forgets_its_watches_and_ties(shop):
    shop.change("rm", "pool.py")
    assert shop.stale()
    assert sql("SELECT * FROM ties")
    memories = shop.look().view.recent(Filters(files=("pool.py",)))
    forget.forget(shop.view, [memory.ref for memory in memories])
    assert sql("SELECT * FROM watches") == sql("SELECT * FROM ties") == []
