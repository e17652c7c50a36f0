"""Every front end says "not merged" or "abandoned" only on evidence, and else what is known."""

import pytest

from git_mem.adoption import absence
from git_mem.git.process import GitTimeoutError
from tests.sandbox import UNHOOKED, Repo

pytestmark = [pytest.mark.slow, pytest.mark.usefixtures("replayed_hooks")]

TEXT = "".join(f"statement {n}\n" for n in range(10))
NOTE = "Walrus payments need three retries"
OTHER = "--author=Other <other@example.com>"
UNKNOWN = ("deleted", "from a, which may have been merged")
ABANDONED = ("abandoned", "tried on a, not merged")


def attempt(repo, *, in_app=False):
    repo.git("switch", "-qc", "a")
    if in_app:
        repo.set_line(5, "mine")
    else:
        repo.commit("pay.py", TEXT)
    repo.add(NOTE, "-t", "decision", "-f", "README")
    repo.git("switch", "-q", "main")


def by_another(repo, name, text):
    repo.git("add", repo.write(name, text))
    repo.git(*UNHOOKED, "commit", "-qm", "Payments", OTHER)


def rewrite_line(repo, number):
    text = (repo.path / "app.txt").read_text()
    by_another(repo, "app.txt", text.replace(f"\n{number}\n", "\ntheirs\n"))


def once_deleted(repo):
    """The branch's standing and its note's label, having checked that all else agrees."""
    repo.git("branch", "-qD", "a")
    (line,) = [each for each in repo.json("status")["lines"] if each["branch"] == "a"]
    (note,) = [each for each in repo.json("why", "README")["memories"] if each["title"] == NOTE]
    assert line["standing"] in repo.mem("status")
    assert f"; {note['fate']}) {NOTE}" in repo.mem("recall", "Retry walrus payments")
    is_abandoned = line["state"] == "abandoned"
    assert note["dead_end"] == is_abandoned == ("abandoned" in repo.mem("gc", "--dry-run"))
    return line["standing"], note["fate"]


def test_work_is_abandoned_if_the_trunk_changed_only_other_places(repo):
    attempt(repo, in_app=True)
    rewrite_line(repo, 30)
    assert once_deleted(repo) == ABANDONED


def test_so_is_an_attempt_that_another_branch_beat(repo):
    attempt(repo, in_app=True)
    repo.worktree("b").set_line(5, "better")
    repo.squash("b")
    rewrite_line(repo, 30)
    assert once_deleted(repo) == ABANDONED


@pytest.mark.parametrize(("is_touched", "expected"), [(False, ABANDONED), (True, UNKNOWN)])
def test_once_its_commits_are_pruned_only_untouched_files_tell(repo, is_touched, expected):
    attempt(repo, in_app=True)
    if is_touched:
        rewrite_line(repo, 30)
    repo.git("update-ref", "refs/heads/a", "main")
    repo.git("reflog", "expire", "--expire=now", "--all")
    repo.git("gc", "-q", "--prune=now")
    assert once_deleted(repo) == expected


def test_a_lightly_edited_squash_has_probably_landed(repo):
    attempt(repo)
    by_another(repo, "pay.py", TEXT.replace("statement 7", "edited"))
    assert once_deleted(repo) == ("probably landed", "from a, which has probably landed")


@pytest.mark.parametrize("then", ["nothing", "revert"])
def test_a_squash_that_was_rewritten_may_have_been_merged(repo, then):
    attempt(repo, in_app=True)
    rewrite_line(repo, 5)
    if then == "revert":
        repo.git("revert", "--no-edit", "HEAD")
    assert once_deleted(repo) == UNKNOWN


def test_so_may_work_that_was_moved_to_another_file(repo):
    attempt(repo)
    by_another(repo, "payments.py", TEXT)
    assert once_deleted(repo) == UNKNOWN


def test_so_may_work_that_develop_took_with_edits(repo):
    attempt(repo)
    repo.git("switch", "-qc", "develop")
    by_another(repo, "pay.py", TEXT[:60])
    repo.git("switch", "-q", "main")
    assert once_deleted(repo) == UNKNOWN


@pytest.mark.parametrize("options", [[], ["-m", "A release"]])
def test_a_release_is_kept_in_its_tag(repo, options):
    attempt(repo)
    repo.git("tag", *options, "v1.2.1", "a")
    assert once_deleted(repo) == ("kept in tag v1.2.1", "from a, kept in tag v1.2.1")


@pytest.mark.parametrize(("name", "fate"), [("pay.py", UNKNOWN), ("other.py", ABANDONED)])
def test_work_that_only_a_tagged_release_has_a_copy_of_is_not_abandoned(repo, name, fate):
    attempt(repo)
    repo.git("switch", "-q", "--detach")
    by_another(repo, name, TEXT if name == "pay.py" else "something else\n")
    repo.git("tag", "-m", "A release", "v1.2.1")
    repo.git("switch", "-q", "main")
    assert once_deleted(repo) == fate


def test_a_merge_that_was_reverted_is_called_that(repo):
    attempt(repo)
    repo.squash("a")
    repo.git("revert", "--no-edit", "HEAD")
    revert = repo.git("rev-parse", "HEAD")[:7]
    assert once_deleted(repo) == ("reverted", f"from a, merged and then reverted by {revert}")


def test_a_merged_branch_that_went_on_has_partly_landed(repo):
    attempt(repo)
    repo.squash("a")
    repo.git("switch", "-q", "a")
    repo.commit("more.txt")
    repo.git("switch", "-q", "main")
    repo.git("branch", "-qD", "a")
    assert [line["standing"] for line in repo.json("status")["lines"]] == ["partly landed"]
    assert "abandoned" not in repo.mem("gc", "--dry-run")


def test_a_request_that_was_only_reviewed_here_is_not_abandoned(hosted):
    shop, forge = hosted
    forge.commit("pay.py", TEXT)
    forge.git("push", "-q", "origin", "HEAD:refs/pull/3/head")
    Repo(shop.mem("worktree", "add", "review", "--pr", 3)).add(NOTE)
    shop.mem("worktree", "remove", "review")
    shop.git("branch", "-qD", "worktree-review")
    assert [line["standing"] for line in shop.json("status")["lines"]] == ["deleted"]


def test_a_branch_that_stood_on_a_colleagues_work_tried_nothing(hosted):
    shop, forge = hosted
    forge.git("switch", "-qc", "theirs")
    forge.commit("pay.py", TEXT)
    forge.git("push", "-q", "origin", "theirs")
    shop.git("fetch", "-q")
    review = Repo(shop.mem("worktree", "add", "review", "--base", "origin/theirs"))
    review.add(NOTE)
    forge.git("switch", "-q", "main")
    forge.squash("theirs")
    forge.git("push", "-q", "origin", "main", ":theirs")
    shop.git("pull", "-q", "--prune")
    assert shop.mem("worktree", "list").endswith("  landed")
    shop.mem("worktree", "remove", "review")
    assert "from worktree-review, which made no commit" in shop.mem("recall", "walrus retries")


def test_a_worktree_is_unlanded_only_while_the_trunk_has_no_trace_of_it(repo):
    repo.worktree("a").set_line(5, "mine")
    assert repo.mem("worktree", "list").endswith("  unlanded")
    rewrite_line(repo, 5)
    assert repo.mem("worktree", "list").endswith("  may have landed")
    assert repo.json("worktree", "list")[0]["state"] == "unlanded"


def test_recall_that_has_no_time_to_look_claims_nothing(repo, monkeypatch):
    def too_slow(*_):
        raise GitTimeoutError("git took too long")

    attempt(repo)
    repo.git("branch", "-qD", "a")
    monkeypatch.setattr(absence.TraceSearch, "was_never_merged", too_slow)
    assert UNKNOWN[1] in repo.mem("recall", "Retry walrus payments")
