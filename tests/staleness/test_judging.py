"""A memory is compared with its reader's checkout, and marked only on git's evidence."""

import json
import os

import pytest

from git_mem import background, worker
from git_mem.config import store_home
from git_mem.git import process
from git_mem.model import UNCHECKED, Filters
from git_mem.staleness import losses
from git_mem.view import View
from tests.capture.agent import flush, on_disk
from tests.recall.conftest import Listener
from tests.sandbox import Repo, sql
from tests.staleness.conftest import BODY, FIX, PAY, change, commit_all, fix, reason, review

WRAPPED = "\tkey = make_key(\n\t\torder.id,\n\t\t'walrus',\n\t\tsalt=order.created,\n\t)\n"
ASKED = "Why do walrus orders send an idempotency key to the gateway?"
ASKED_OF_REFUNDS = "Are walrus refund failures swallowed by the gateway wrapper?"


def recalled(repo, prompt):
    return repo.mem("recall", prompt)


def worktree(repo, name):
    repo.git("worktree", "add", "-qb", name, str(repo.path.parent / name))
    return Repo(repo.path.parent / name)


def squash(repo, branch):
    flush(repo)
    repo.git("switch", "-q", "main")
    repo.git("merge", "--squash", branch)
    landing = commit_all(repo, "Land it")
    flush(repo)
    repo.git("branch", "-D", branch)
    return landing


def prune(repo):
    repo.git("reflog", "expire", "--expire=now", "--all")
    repo.git("gc", "-q", "--prune=now")


class TestLines:
    @pytest.mark.parametrize("commit", [True, False])
    def test_every_reader_is_given_the_commit_that_changed_them(self, pay, commit):
        fix(pay, commit=commit)
        if not commit:
            commit_all(pay, "Keep it")
        assert reason(pay) is None
        assert "repeats a charge" in recalled(pay, ASKED)
        change(pay, "refunds", "returns", "Something else")
        mark = f"its lines were changed by {change(pay, FIX, '', 'Drop the key')}: Drop the key"
        change(pay, "returns", "refunds", "And another thing")
        assert reason(pay) == mark
        (number,) = [each["id"] for each in pay.json("log") if each["kind"] == "turn"]
        for asked in (["context"], ["search", "walrus"], ["show", number], ["why", "pay.py"]):
            assert f"[stale: {mark}]" in pay.mem(*asked), asked
        assert f"stale: {mark}" in recalled(pay, ASKED)
        assert "repeats a charge" not in recalled(pay, ASKED) + pay.mem("context")

    def test_they_hold_again_when_they_come_back(self, pay):
        fix(pay)
        change(pay, FIX, "", "Drop the key")
        assert reason(pay)
        pay.git("revert", "--no-edit", "HEAD")
        assert reason(pay) is None

    def test_an_amended_culprit_is_named_afresh(self, pay):
        fix(pay)
        change(pay, FIX, "    key = None\n", "Drop teh key")
        assert "teh" in reason(pay)
        pay.git("commit", "--amend", "-qm", "Drop the key")
        assert reason(pay).endswith(f"{pay.git('rev-parse', '--short=7', 'HEAD')}: Drop the key")

    def test_uncommitted_work_counts_in_its_own_worktree_but_not_at_the_edit(self, pay):
        fix(pay)
        other = worktree(pay, "other")
        told = Listener(pay, "s2").replace(FIX, "    key = None\n", "pay.py")
        assert "repeats a charge" in told
        assert "stale" not in told
        assert reason(pay) == "its lines were changed by uncommitted work"
        assert reason(other) is None

    def test_a_small_change_to_many_is_no_mark(self, pay):
        rows = [f"rate_{n} = {n}\n" for n in range(10)]
        pay.commit("rates.py", "".join(rows), "Add rates")
        pay.commit("rates.py", "".join(rows[2:]), "Drop two")
        assert not any(each["stale"] for each in pay.json("log"))

    def test_a_change_within_a_squashed_branch_is_put_down_to_its_landing(self, pay):
        pay.git("switch", "-qc", "work")
        fix(pay)
        change(pay, FIX, "    key = order.uuid\n", "Use the uuid")
        landing = squash(pay, "work")
        prune(pay)
        assert reason(pay) == f"its lines were changed before it landed in {landing}: Land it"

    def test_a_subject_is_redacted_and_never_kept(self, pay):
        pay.git("config", "mem.commits", "false")
        fix(pay)
        token = "ghp_" + "a1B2" * 9
        change(pay, FIX, "    key = None\n", f"Narwhal \x1b[31m {token}")
        assert "Narwhal" in reason(pay)
        assert token not in reason(pay)
        assert "\x1b" not in reason(pay)
        assert "Narwhal" not in json.dumps(sql("SELECT * FROM ties"))

    def test_their_text_is_not_kept_or_exported(self, pay):
        change(pay, BODY, BODY + "    narwhal = 1\n")
        pay.add("Retry less", "-f", "pay.py")
        assert sql("SELECT 1 FROM ties WHERE instr(record, 'wrote')")
        assert on_disk(pay, "narwhal") == []
        assert "wrote" not in pay.mem("export")


class TestWhatStillHolds:
    @pytest.mark.parametrize("message", ["Tidy", None])
    def test_a_reformatting(self, pay, message):
        fix(pay)
        change(pay, FIX, WRAPPED, message)
        assert not any(each["stale"] for each in pay.json("log"))

    @pytest.mark.parametrize("is_committed", [True, False])
    @pytest.mark.parametrize("how", ["rename", "move"])
    def test_a_move_though_not_a_change_after_it(self, pay, how, is_committed):
        fix(pay)
        if how == "rename":
            pay.git("mv", "pay.py", "keys.py")
            change(pay, FIX, WRAPPED, name="keys.py")
        else:
            change(pay, FIX, "")
            pay.write("keys.py", f"def key_of(order):\n{WRAPPED}")
        if not is_committed:
            assert reason(pay) is None
        commit_all(pay, "Move it")
        assert reason(pay) is None
        culprit = change(pay, WRAPPED, "    key = 1\n", "Simplify", "keys.py")
        assert reason(pay) == f"its lines were changed by {culprit}: Simplify"

    def test_a_rebase_and_a_squash_whose_commits_are_pruned(self, pay):
        pay.git("switch", "-qc", "work")
        fix(pay)
        pay.git("switch", "-q", "main")
        change(pay, "import gateway", "import gateway, log", "Log")
        pay.git("switch", "-q", "work")
        pay.git("rebase", "-q", "main")
        assert reason(pay) is None
        squash(pay, "work")
        prune(pay)
        assert not any(each["stale"] for each in pay.json("log"))
        assert change(pay, FIX, "    key = 1\n", "Simplify") in reason(pay)

    @pytest.mark.parametrize("commit", [True, False])
    def test_work_that_another_worktree_cannot_see_yet(self, pay, commit):
        other = worktree(pay, "other")
        fix(pay, commit=commit)
        assert reason(other) is None
        change(other, "refunds", "returns", "Its own work")
        assert reason(other) is None

    def test_work_in_the_stash_until_that_is_dropped(self, pay):
        fix(pay, commit=False)
        pay.git("stash", "-q")
        change(pay, "refunds", "returns")
        pay.git("stash", "-q")
        assert reason(pay) is None
        pay.git("stash", "clear")
        assert reason(pay) == "its edits were discarded"

    def test_a_file_that_a_sparse_checkout_leaves_out(self, pay):
        fix(pay)
        pay.git("sparse-checkout", "set", "--no-cone", "/README")
        assert not (pay.path / "pay.py").exists()
        assert not any(each["stale"] for each in pay.json("log"))

    def test_an_edit_that_was_redacted_and_filed_late(self, pay):
        agent = Listener(pay)
        agent.prompt("Give walrus orders a token")
        agent.replace("attempts = 3", f"token = 'ghp_{'a1B2' * 9}'", "pay.py")
        agent.stop("Walrus orders now have a token.")
        change(pay, "refunds", "returns")
        flush(pay)
        assert reason(pay) is None

    def test_a_dead_end(self, pay):
        pay.git("switch", "-qc", "work")
        fix(pay)
        pay.git("switch", "-q", "main")
        pay.git("branch", "-D", "work")
        assert not any(each["stale"] for each in pay.json("log", "--all"))

    def test_lines_that_its_own_next_turn_replaced(self, pay):
        fix(pay, commit=False)
        agent = Listener(pay)
        agent.prompt("no, use the uuid")
        agent.replace(FIX, "    key = order.uuid\n", "pay.py")
        agent.stop("Done.")
        flush(pay)
        assert reason(pay) is None

    def test_a_note_from_the_middle_of_work_that_went_on(self, pay):
        change(pay, BODY, BODY + FIX)
        pay.add("The gateway repeats charges", "-f", "pay.py")
        change(pay, FIX, "    key = order.uuid\n", "Send a key")
        assert reason(pay, "note") is None


class TestUndone:
    def assert_is_left_out(self, repo):
        assert "alrus orders" not in repo.mem("context") + recalled(repo, ASKED)

    def test_a_revert(self, pay):
        fix(pay)
        pay.git("revert", "--no-edit", "HEAD")
        assert reason(pay).startswith(f"it was undone by {pay.git('rev-parse', '--short=7', '@')}")
        self.assert_is_left_out(pay)
        assert "undone" in pay.mem("gc", "--dry-run")

    @pytest.mark.parametrize("commit", [True, False])
    def test_a_reset_for_every_worktree(self, pay, commit):
        other = worktree(pay, "other")
        fix(pay, commit=commit)
        assert reason(other) is None
        pay.git("reset", "--hard", "HEAD~" if commit else "HEAD")
        assert reason(other) == reason(pay) == "its edits were discarded"
        self.assert_is_left_out(pay)

    def test_a_removal_that_was_taken_back(self, pay):
        agent = Listener(pay)
        agent.prompt("Stop retrying walrus orders")
        agent.replace(BODY, "", "pay.py")
        agent.stop("Walrus orders are no longer retried.")
        flush(pay)
        assert reason(pay) is None
        pay.git("checkout", ".")
        assert reason(pay) == "its edits were discarded"

    def test_edits_that_were_discarded_before_their_turn_was_filed(self, pay):
        agent = Listener(pay)
        agent.prompt("Walrus orders are charged twice, fix it")
        agent.replace(BODY, f"{BODY}{FIX}    log(key)\n    check(key)\n", "pay.py")
        agent.stop("Walrus orders now send an idempotency key.")
        pay.git("checkout", ".")
        flush(pay)
        assert reason(pay) == "its edits were discarded"

    def test_a_note_is_marked_and_never_hidden(self, pay):
        change(pay, BODY, BODY + FIX)
        pay.add("Walrus orders send an idempotency key", "-f", "pay.py")
        pay.git("checkout", ".")
        for told in (pay.mem("context"), recalled(pay, ASKED)):
            assert "stale: its edits were discarded" in told
        assert "Walrus" not in pay.mem("gc", "--dry-run")


class TestFindings:
    def test_one_is_not_recalled_once_a_file_that_it_read_has_changed(self, pay):
        review(pay)
        pay.commit("other.py")
        assert "swallowed" in recalled(pay, ASKED_OF_REFUNDS)
        other = worktree(pay, "other")
        change(pay, '"/refunds"', '"/refunds", check=True')
        assert reason(pay) == "pay.py, which it read, was changed by uncommitted work"
        culprit = commit_all(pay, "Raise")
        assert reason(pay) == f"pay.py, which it read, was changed by {culprit}: Raise"
        assert "swallowed" not in recalled(pay, ASKED_OF_REFUNDS)
        assert "swallowed" in pay.mem("search", "swallowed")
        assert "swallowed" in recalled(other, ASKED_OF_REFUNDS)

    @pytest.mark.parametrize("place", ["`pay.py:8`", "[`refund`]({}/pay.py#L8)", "`./pay.py`."])
    @pytest.mark.parametrize("is_tied_later", [False, True])
    def test_one_that_read_a_diff_goes_by_the_files_that_it_names(self, pay, place, is_tied_later):
        agent = Listener(pay)
        agent.prompt("Review how walrus refunds report their failures")
        agent.run("git show HEAD")
        agent.stop(f"Walrus refund failures are swallowed, e.g. in {place.format(pay.path)}")
        flush(pay)
        if is_tied_later:
            sql("DELETE FROM ties")
        pay.commit("other.py")
        assert "swallowed" in recalled(pay, ASKED_OF_REFUNDS)
        culprit = change(pay, '"/refunds"', '"/refunds", check=True', "Raise")
        assert reason(pay) == f"pay.py, which it read, was changed by {culprit}: Raise"
        assert "swallowed" not in recalled(pay, ASKED_OF_REFUNDS)

    def test_talk_does_not_go_by_the_files_that_it_names(self, pay):
        agent = Listener(pay)
        agent.prompt("Where should walrus refunds report their failures?")
        agent.stop("Walrus refund failures belong in the audit log, and never in pay.py itself.")
        flush(pay)
        change(pay, '"/refunds"', '"/refunds", check=True', "Raise")
        assert reason(pay) is None

    def test_a_reformatting_and_a_rename_are_no_change(self, pay):
        review(pay)
        change(pay, "    ", "\t", "Use tabs")
        pay.git("mv", "pay.py", "billing.py")
        assert reason(pay) is None
        commit_all(pay, "Rename")
        assert reason(pay) is None
        assert change(pay, "refunds", "returns", "Raise", "billing.py") in reason(pay)

    def test_a_reader_who_is_behind_sees_no_change(self, pay):
        other = worktree(pay, "other")
        change(pay, "refunds", "returns", "Rename the route")
        review(pay)
        assert reason(other) is None

    def test_a_note_on_the_same_file_is_told(self, pay):
        pay.add("Refunds are slow", "-f", "pay.py")
        change(pay, "refunds", "returns", "Rename the route")
        assert reason(pay, "note") is None


class TestNames:
    TITLE = "Always charge through `charge_with_backoff()`"

    @pytest.mark.parametrize("files", [(), ("-f", "pay.py")])
    def test_one_that_is_gone_is_marked_also_on_a_pin(self, pay, files):
        pay.add(self.TITLE, "--pin", *files)
        pay.write("NEWS.md", "charge_with_backoff is gone\n")
        culprit = change(pay, "charge_with_backoff", "charge", "Leave retries to the SDK")
        mark = f"`charge_with_backoff` was removed by {culprit}: Leave retries to the SDK"
        assert reason(pay, "note") == mark
        assert f"stale: {mark}] {self.TITLE}" in pay.mem("context")

    def test_one_that_is_still_defined_elsewhere_is_not(self, pay):
        pay.commit("cart.py", "charge_with_backoff(order)\nclear()\n")
        pay.add(self.TITLE, "-f", "cart.py")
        pay.commit("cart.py", "clear()\n")
        assert reason(pay, "note") is None

    def test_one_that_was_never_there_is_not(self, pay):
        pay.add("Never call `os_exit()` or `refund`", "-f", "app.txt")
        change(pay, "refund", "give_back", "Rename")
        assert reason(pay, "note") is None

    def test_one_that_its_own_squashed_branch_removed(self, pay):
        pay.git("switch", "-qc", "work")
        change(pay, BODY, BODY + FIX, "Send a key")
        pay.add("Keys come from `make_key`", "-f", "pay.py")
        change(pay, "make_key", "key_for", "Rename")
        assert reason(pay, "note").startswith("`make_key` was removed by")
        assert squash(pay, "work") in reason(pay, "note")

    def test_correcting_the_note_clears_it_until_that_is_undone(self, pay):
        number = pay.add("Charge once", "-m", self.TITLE, "-f", "pay.py")["id"]
        change(pay, "charge_with_backoff", "charge", "Rename")
        assert not pay.json("edit", number, "-m", "Always charge through `charge()`")["stale"]
        assert pay.json("edit", number, "-m", self.TITLE)["stale"]


class TestEarlierMemories:
    """They have no ties, as after an upgrade or an import."""

    @pytest.mark.parametrize("commit", [True, False])
    def test_a_turn_is_tied_to_the_commit_of_its_work(self, pay, commit):
        fix(pay, commit=commit)
        if not commit:
            commit_all(pay, "Keep it")
        culprit = change(pay, FIX, "    key = None\n", "Drop the key")
        sql("DELETE FROM ties")
        assert reason(pay) == f"its lines were changed by {culprit}: Drop the key"

    def test_a_turn_whose_one_line_was_discarded(self, pay):
        agent = Listener(pay)
        agent.prompt("Retry walrus orders more often")
        agent.replace("attempts = 3", "attempts = 12", "pay.py")
        agent.stop("Walrus orders are now tried twelve times.")
        flush(pay)
        sql("DELETE FROM ties")
        assert reason(pay) is None
        pay.git("checkout", ".")
        assert reason(pay) == "its lines are in no branch or worktree"

    def test_a_finding_and_a_name_are_tied_to_their_commit(self, pay):
        review(pay)
        pay.add(TestNames.TITLE)
        culprit = change(pay, "charge_with_backoff", "charge", "Rename")
        sql("DELETE FROM ties")
        assert culprit in reason(pay)
        assert culprit in reason(pay, "note")

    @pytest.mark.parametrize("damage", ["odd", "[]", '{"ties": [1]}', b"\xff"])
    def test_unreadable_ties_are_made_again(self, pay, damage):
        fix(pay)
        culprit = change(pay, FIX, "    key = None\n", "Drop the key")
        sql("UPDATE ties SET record = ?", damage)
        assert culprit in reason(pay)


class TestCost:
    def commands(self, repo, monkeypatch, **options):
        view = View.open(str(repo.path))
        memories = view.recent(Filters(commits=False))
        asked, run = [], process.run
        with monkeypatch.context() as patch:
            patch.setattr(process, "run", lambda f, a, **k: asked.append(a) or run(f, a, **k))
            return view.judged(memories, **options), len(asked)

    def test_what_holds_takes_no_git_and_history_is_searched_once(self, pay, monkeypatch):
        fix(pay)
        assert self.commands(pay, monkeypatch)[1] == 0
        change(pay, FIX, "    key = None\n", "Drop the key")
        first, _ = self.commands(pay, monkeypatch)
        assert self.commands(pay, monkeypatch) == (first, 1)  # for the commit's subject

    def test_the_worker_finishes_what_a_reader_had_no_time_for(self, pay, monkeypatch):
        fix(pay)
        culprit = change(pay, FIX, "    key = None\n", "Drop the key")
        (hurried,), _ = self.commands(pay, monkeypatch, seconds=0)
        assert (hurried.staleness, hurried.is_withheld, hurried.stale) == (UNCHECKED, True, False)
        flush(pay)
        (later,), _ = self.commands(pay, monkeypatch, seconds=0)
        assert culprit in later.stale_reason

    def test_the_worker_compares_what_the_next_start_will_list(self, pay, monkeypatch):
        pay.add("Charge through `charge_with_backoff`", "-f", "pay.py")
        culprit = change(pay, "def charge_with_backoff", "def charge", "Rename")
        pay.mem("adopt")  # as the commit's hook would
        monkeypatch.delattr(os, "nice", raising=False)
        background.ask(store_home(), str(pay.path))
        worker.main()
        (note,), _ = self.commands(pay, monkeypatch, seconds=0)
        assert culprit in note.stale_reason


def test_a_line_that_is_commented_out_is_changed(pay):
    fix(pay)
    culprit = change(pay, FIX, f"    # {FIX.lstrip()}", "Do without the key")
    assert reason(pay) == f"its lines were changed by {culprit}: Do without the key"


def test_a_name_that_only_a_comment_still_has_is_gone(pay):
    pay.add("Charge through `charge_with_backoff`", "-f", "pay.py")
    new = "# It was charge_with_backoff.\ndef charge"
    culprit = change(pay, "def charge_with_backoff", new, "Rename")
    assert reason(pay, "note") == f"`charge_with_backoff` was removed by {culprit}: Rename"


def test_a_file_is_searched_again_only_once_its_content_has_changed(pay, monkeypatch):
    fix(pay)
    assert reason(pay) is None
    os.utime(pay.path / "pay.py", (1e9, 1e9))
    with monkeypatch.context() as patch:
        patch.setattr(losses, "in_checkout", lambda *_: pytest.fail("it was searched again"))
        assert reason(pay) is None
    change(pay, "walrus", "narwal")
    assert reason(pay) == "its lines were changed by uncommitted work"


def test_a_folder_block_follows_the_checkout(pay):
    pay.commit("src/pay.py", PAY, "Copy")
    pay.git("config", "mem.folders", "local")
    pay.add("Charge through `charge_with_backoff`", "-f", "src/pay.py")
    block = pay.path / "src/CLAUDE.local.md"
    assert "(stale)" not in block.read_text()
    pay.git("rm", "-q", "pay.py")
    change(pay, "charge_with_backoff", "charge", "Rename", "src/pay.py")
    pay.add("Anything that refreshes")
    assert "'charge_with_backoff' (stale)" in block.read_text()


def test_gc_goes_by_the_trunk_and_not_by_this_checkout(pay):
    pay.add("Refunds are slow", "-f", "pay.py")
    pay.git("switch", "-qc", "work")
    pay.commit("pay.py", "".join(f"other_{n} = 1\n" for n in range(9)), "Rewrite")
    assert "rewritten" in reason(pay, "note")
    assert "Refunds" not in pay.mem("gc", "--dry-run")
    squash(pay, "work")
    assert "Refunds are slow  (pay.py was largely rewritten by" in pay.mem("gc", "--dry-run")
