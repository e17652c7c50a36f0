"""Work that was edited on its way to the trunk is adopted, and work that stopped short is not."""

import pytest

from git_mem import worker
from tests.sandbox import UNHOOKED, Repo, pointer, sql

pytestmark = pytest.mark.slow

TEXT = "".join(f"statement {n}\n" for n in range(20))
EDITED = TEXT.replace("statement 7", "edited")
OTHER = "--author=Other <other@example.com>"


@pytest.fixture
def branch(repo):
    """A branch `a` of two commits, with the memory `note` on the second."""
    tree = repo.worktree("a")
    tree.commit("a.txt", TEXT, "Begin")
    tree.commit("b.txt", "last\n", "Finish")
    tree.add("note")
    return tree


def land(repo, message, *options, **files):
    for name, content in files.items():
        repo.write(f"{name}.txt", content)
    repo.git("add", "-A")
    repo.git(*UNHOOKED, "commit", "-qm", message, *options)


def evidence(repo):
    (note,) = [memory for memory in repo.json("log", "--all") if memory["title"] == "note"]
    return note["adoption"] and note["adoption"]["evidence"]


def standing(repo):
    return [(line["state"], line["standing"]) for line in repo.json("status")["lines"]]


@pytest.mark.parametrize(
    ("message", "options", "a", "expected"),
    [
        ("Title (#1)\n\n* Begin\n\n* Finish", [], TEXT[:120], "listed"),
        (
            "T\n\n* Begin\n* Finish\n\nCo-authored-by: D <dev@example.com>",
            [OTHER],
            EDITED,
            "listed",
        ),
        ("Title (#1)\n\n* Begin\n\n* Finish", [OTHER], EDITED, None),
        ("Title (#1)\n\n* Begin", [], TEXT[:120], None),
        ("Title", [], EDITED, "contained"),
    ],
)
def test_an_edited_squash_needs_its_author_and_its_commits(
    repo, branch, message, options, a, expected
):
    land(repo, message, *options, a=a, b="last\n")
    assert evidence(repo) == expected


def test_a_branch_merged_without_its_last_commit_is_partly_landed(repo, branch):
    land(repo, "Title", a=TEXT)
    assert evidence(repo) is None
    assert standing(repo) == [("open", "partly landed")]


def test_work_that_goes_on_after_a_merge_is_open(repo, branch):
    land(repo, "Title", a=TEXT, b="last\n")
    branch.mem("adopt")
    branch.commit("c.txt")
    assert standing(repo) == [("open", "open")]


def test_an_amendment_does_not_land_with_the_version_before_it(repo):
    tree = repo.worktree("a")
    tree.commit("a.txt", TEXT, "Begin")
    tree.write("a.txt", TEXT + "more\n")
    tree.git("commit", "-qa", "--amend", "--no-edit")
    tree.add("note")
    land(repo, "Begin (#1)", a=TEXT)
    assert evidence(repo) is None


def test_picking_the_largest_commit_does_not_land_the_one_before(repo):
    tree = repo.worktree("a")
    tree.commit("b.txt")
    tree.add("note")
    repo.git("cherry-pick", tree.commit("a.txt", TEXT))
    assert evidence(repo) is None


@pytest.mark.parametrize("is_edited", [False, True])
def test_only_the_attempt_that_was_merged_lands_however_like_another(repo, is_edited):
    for name, text in (("first", TEXT + "one way\n"), ("second", TEXT + "another way\n")):
        tree = repo.worktree(name)
        tree.commit("a.txt", text, "Begin")
        tree.add(name)
    land(repo, "Begin (#1)", a=(EDITED if is_edited else TEXT) + "another way\n")
    repo.mem("adopt")
    assert (pointer("first"), pointer("second")) == (None, "shop")


@pytest.mark.parametrize("has_lower", [False, True])
def test_a_small_branch_does_not_land_unseen_beneath_a_large_one(repo, has_lower):
    tree = repo.worktree("lower")
    tree.commit("b.txt", "small\n")
    tree.add("note")
    tree.git(*UNHOOKED, "switch", "-qc", "upper")
    tree.commit("a.txt", TEXT)
    land(repo, "Title", a=EDITED, b="small\n" if has_lower else "")
    assert bool(evidence(repo)) == has_lower


@pytest.mark.parametrize("merged", ["a~2", "a~", "a"])
def test_a_reformatting_that_was_mostly_taken_back_lands_only_with_the_tip(repo, merged):
    calls = "".join(f"call({n})\n" + "\n" * 3 for n in range(10))
    wrapped = calls.replace(")", "\n)")
    repo.commit("a.txt", wrapped)
    tree = repo.worktree("a")
    tree.commit("a.txt", f"{wrapped}{TEXT})\nrough\n", "Write")
    tree.commit("a.txt", f"{calls}{TEXT})\nsmooth\n", "Format")
    tree.commit("a.txt", f"{wrapped}{TEXT})\nsmooth\n", "Format properly")
    tree.add("note")
    repo.git(*UNHOOKED, "merge", "-q", "--squash", merged)
    land(repo, "Title")
    assert bool(evidence(repo)) == (merged == "a")


def test_mailed_patches_land_with_their_whitespace_fixed(repo):
    tree = repo.worktree("a")
    tree.commit("a.txt", "one \ntwo \n")
    tree.commit("b.txt", "three \n")
    tree.add("note")
    repo.git("am", "--whitespace=fix", stdin=tree.git("format-patch", "--stdout", "main") + "\n")
    assert evidence(repo) == "listed"


def test_an_adoption_survives_a_squash_of_the_trunks_own_commits(repo, branch):
    repo.git("merge", "-q", "a")
    repo.commit("a.txt", EDITED)
    repo.git("reset", "-q", "--soft", "HEAD~3")
    land(repo, "All in one")
    assert evidence(repo) == "contained"


@pytest.mark.parametrize("debugged", ["a.txt", "debug.txt"])
@pytest.mark.parametrize("merged", ["a~", "a"])
def test_a_commit_that_takes_something_back_lands_only_if_it_was_merged(repo, debugged, merged):
    tree = repo.worktree("a")
    tree.commit("a.txt", TEXT)
    tree.write("app.txt", "changed\n" + (tree.path / "app.txt").read_text())
    tree.git("commit", "-qam", "Change")
    tree.commit(debugged, TEXT + "debug\n")
    tree.git("revert", "--no-edit", "HEAD")
    tree.add("note")
    repo.squash(merged)
    assert bool(evidence(repo)) == (merged == "a")


@pytest.mark.parametrize("written_first", [False, True])
def test_work_that_a_merge_threw_away_does_not_land_with_the_next(repo, written_first):
    tree = repo.worktree("a")
    thrown = tree.set_line(5, "thrown")
    tree.add("thrown")
    if written_first:
        tree.set_line(30, "kept")
    repo.git("merge", "-q", "-s", "ours", thrown)
    if not written_first:
        tree.set_line(30, "kept")
    tree.add("kept")
    repo.git("merge", "-q", "a")
    assert (pointer("thrown"), pointer("kept")) == (None, "shop")


@pytest.mark.parametrize("cloned_first", [False, True])
def test_any_clone_that_sees_a_revert_withdraws(repo, branch, tmp_path, cloned_first):
    repo.squash("a")
    second = repo.clone(tmp_path / "second")
    if cloned_first:
        second.init()
    second.git("revert", "--no-edit", "HEAD")
    second.init()
    assert pointer("note") is None


class TestRequests:
    @pytest.fixture
    def rewritten(self, hosted):
        """The host has squashed a request in which someone else rewrote the branch's line."""

        def make(message, ref):
            repo, forge = hosted
            repo.git(*UNHOOKED, "switch", "-qc", "a")
            repo.set_line(5, "mine")
            repo.add("note")
            repo.git(*UNHOOKED, "switch", "-q", "main")
            forge.git("pull", "-q", repo.path, "a")
            forge.set_line(5, "rewritten")
            head = "HEAD"
            if ref.endswith("/merge"):
                head = forge.git("commit-tree", "-p", "@~2", "-p", "@", "-m", "Trial", "@^{tree}")
            forge.git("push", "-q", "origin", f"{head}:{ref}")
            forge.git("reset", "-q", "--soft", "HEAD~2")
            land(forge, message, OTHER)
            forge.git("push", "-q")
            return repo

        return make

    @pytest.mark.parametrize(
        ("message", "ref"),
        [
            ("Title (#7)", "refs/pull/7/head"),
            ("Title\n\nSee merge request team/shop!7", "refs/merge-requests/7/head"),
            ("Pull request #7: Title", "refs/pull-requests/7/from"),
            ("Merged PR 7: Title", "refs/pull/7/merge"),
            ("Title\n\nReviewed-on: https://review.example.com/c/shop/+/7", "refs/changes/07/7/2"),
            ("A title that names none", "refs/pull/7/head"),
            ("A title that names none", "refs/pull-requests/7/from"),
        ],
    )
    def test_a_request_is_fetched_when_asked_and_leaves_no_ref(self, rewritten, message, ref):
        repo = rewritten(message, ref)
        repo.git("pull", "-q")
        refs = repo.git("for-each-ref")
        assert evidence(repo) is None
        assert repo.json("adopt", "--fetch", "--dry-run")["adopted_observations"]
        assert evidence(repo) is None
        repo.mem("adopt", "--fetch")
        assert evidence(repo) == "request"
        assert repo.git("for-each-ref") == refs

    def test_a_request_that_was_squashed_into_develop_lands_there(self, hosted, rewritten):
        _, forge = hosted
        forge.git("switch", "-qc", "develop")
        forge.git("push", "-qu", "origin", "develop")
        repo = rewritten("Title (#7)", "refs/pull/7/head")
        repo.git("fetch", "-q")
        assert standing(repo) == [("open", "open")]
        repo.mem("adopt", "--fetch")
        assert standing(repo) == [("open", "landed in develop")]
        assert evidence(repo) is None
        repo.squash("origin/develop")
        assert pointer("note") == "shop"

    def test_a_host_that_cannot_be_reached_is_named(self, rewritten, tmp_path):
        repo = rewritten("Title (#7)", "refs/pull/7/head")
        repo.git("pull", "-q")
        (tmp_path / "shop.git").rename(tmp_path / "gone")
        assert "cannot reach the remote origin" in repo.refusal("adopt", "--fetch")

    @pytest.mark.parametrize("allowed", [False, True])
    def test_only_the_worker_fetches_unasked_and_only_if_allowed(
        self, rewritten, monkeypatch, allowed
    ):
        repo = rewritten("Title (#7)", "refs/pull/7/head")
        repo.git("config", "mem.fetchRequests", str(allowed))
        repo.git(*UNHOOKED, "pull", "-q")
        trace = repo.path.parent / "trace"
        monkeypatch.setattr("git_mem.background.resume", lambda home: None)
        monkeypatch.setattr("os.nice", lambda increment: None)
        repo.mem("hook", "post-merge", "0", env={"GIT_TRACE": str(trace)})
        assert "upload-pack" not in trace.read_text()
        worker.main()
        assert sql("SELECT 1 FROM ledger WHERE evidence = 'request'") == [(1,)] * allowed


@pytest.mark.parametrize("kind", ["blob:none", "tree:0"])
def test_a_hook_in_a_partial_clone_never_reaches_the_host(hosted, tmp_path, kind):
    _, forge = hosted
    Repo(tmp_path / "shop.git").git("config", "uploadpack.allowFilter", "true")
    thin = Repo(tmp_path / "shop.git").clone(tmp_path / "thin", f"--filter={kind}").init()
    thin.git(*UNHOOKED, "switch", "-qc", "a")
    thin.set_line(5, "mine")
    thin.git("push", "-qu", "origin", "a")
    forge.git("pull", "-q", "origin", "a")
    forge.set_line(5, "reviewed")
    forge.git("push", "-q", "origin", "HEAD:a", "HEAD:refs/heads/b")
    forge.git("reset", "-q", "--soft", "HEAD~2")
    land(forge, "Title (#7)")
    forge.git("push", "-q")
    thin.git("fetch", "-q")
    thin.git("branch", "b", "origin/b")
    thin.mem("hook", "post-merge", "0", env={"GIT_TRACE": str(tmp_path / "trace")})
    assert "upload-pack" not in (tmp_path / "trace").read_text()


@pytest.mark.parametrize("merged", ["before", "a"])
@pytest.mark.parametrize("path", ["debug.txt", "app.txt"])
@pytest.mark.parametrize("how", ["reset", "amend"])
def test_what_an_amend_or_a_reset_takes_back_lands_only_if_it_was_merged(repo, how, path, merged):
    tree = repo.worktree("a")
    tree.set_line(3, "wanted")
    tree.commit(path, (tree.path / "app.txt").read_text() + "debugging\n")
    tree.git("tag", "before")
    if how == "amend":
        tree.git("reset", "-q", "--soft", "HEAD~")
        tree.git("commit", "-q", "--amend", "--no-edit")
        tree.git("tag", "-f", "before")
        tree.git("restore", "--staged", "--worktree", "--source", "a@{3}", ".")
        tree.git("commit", "-q", "--amend", "--no-edit")
    else:
        tree.git("reset", "-q", "--hard", "HEAD~")
    tree.add("note")
    repo.squash(merged)
    assert pointer("note") == ("shop" if merged == "a" else None)


@pytest.mark.parametrize(("seconds_before", "expected"), [(60, "contained"), (3600, None)])
def test_a_commit_that_is_older_than_the_work_is_no_squash_of_it(
    repo, branch, monkeypatch, seconds_before, expected
):
    written = int(branch.git("log", "-1", "--format=%ct"))
    monkeypatch.setenv("GIT_COMMITTER_DATE", f"{written - seconds_before} +0000")
    land(repo, "Title", a=EDITED, b="last\n")
    assert evidence(repo) == expected


def insert(tree, after, text, message):
    rows = (tree.path / "app.txt").read_text().splitlines(keepends=True)
    rows.insert(after, text)
    tree.commit("app.txt", "".join(rows), message)


class TestPlace:
    @pytest.mark.parametrize("title", ["Retry mail", "Retry uploads (#4)"])
    @pytest.mark.parametrize(
        ("text", "there"), [("retries = 3\n", 30), ("retries = 3\n", 6), (TEXT[:60], 30)]
    )
    def test_a_small_change_has_not_landed_when_it_is_made_elsewhere(
        self, repo, text, there, title
    ):
        tree = repo.worktree("a")
        insert(tree, 5, text, "Retry uploads")
        tree.add("note")
        insert(repo, there, text, title)
        assert evidence(repo) is None
        assert standing(repo) == [("open", "open")]
        repo.squash("a")
        assert evidence(repo)

    def test_nor_has_the_removal_of_a_line_that_occurs_twice(self, repo):
        repo.commit("a.txt", f"debug()\n{TEXT}debug()\n")
        tree = repo.worktree("a")
        tree.commit("a.txt", f"{TEXT}debug()\n")
        tree.add("note")
        repo.commit("a.txt", f"debug()\n{TEXT}")
        assert evidence(repo) is None

    def test_nor_has_a_last_commit_whose_line_the_squash_has_elsewhere(self, repo):
        tree = repo.worktree("a")
        tree.commit("a.txt", TEXT)
        insert(tree, 5, "retries = 3\n", "Retry uploads")
        tree.add("note")
        repo.write("a.txt", TEXT)
        insert(repo, 30, "retries = 3\n", "Title")
        assert evidence(repo) is None

    def test_a_small_change_lands_in_its_place_though_the_file_has_moved_on(self, repo):
        tree = repo.worktree("a")
        insert(tree, 30, "retries = 3\n", "Retry uploads")
        tree.add("note")
        insert(repo, 0, TEXT, "Other work")
        insert(repo, 50, "# Three is enough.\n    retries = 3\n", "Title")
        assert evidence(repo) == "contained"

    def test_a_long_passage_lands_wherever_the_review_moved_it(self, repo):
        tree = repo.worktree("a")
        insert(tree, 2, TEXT, "Add statements")
        tree.add("note")
        insert(repo, 38, TEXT, "Title")
        assert evidence(repo) == "contained"

    def test_so_do_a_few_lines_that_it_moved_when_much_else_is_in_place(self, repo):
        few = "".join(f"setting {n}\n" for n in range(8))
        tree = repo.worktree("a")
        insert(tree, 2, few, "Add settings")
        tree.commit("a.txt", TEXT)
        tree.add("note")
        repo.write("a.txt", TEXT)
        insert(repo, 38, few, "Title")
        assert evidence(repo) == "contained"
