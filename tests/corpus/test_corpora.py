import json
import os
from pathlib import Path

import pytest

from git_mem.api import corpora, forget, remember
from git_mem.errors import InputError, NotFoundError, StoreError
from git_mem.llm.client import LlmError
from git_mem.model import Draft, Filters, Ref
from git_mem.store import writing
from git_mem.view import View
from git_mem.workspace import Workspace
from tests.llm.mock import MockModel, Status
from tests.sandbox import Repo, empty_store


@pytest.fixture
def shop(tmp_path):
    shop = Repo.create(tmp_path / "shop")
    empty_store()
    Workspace.enrol(str(shop.path))
    note(shop, "Sessions last thirty minutes", "The zebra audit demands it.", "decision")
    note(shop, "Carts are kept in Redis", "They survive a restart.", "decision")
    note(shop, "Sessions leaked", "A timer was never cancelled.", "bugfix")
    corpora.build(view(shop), "all", Filters())
    return shop


@pytest.fixture
def model(shop):
    with MockModel("Thirty minutes [#1].") as server:
        yield server.configure(shop)


def view(repo, **options):
    return View.open(str(repo.path), **options)


def note(repo, title, narrative="", kind="discovery"):
    draft = Draft(title=title, narrative=narrative, type=kind)
    return remember.remember(Workspace.open(str(repo.path)), draft)


def ids(repo, name):
    return sorted(memory.id for memory in corpora.contents(view(repo), name))


def corpus_file(name):
    return Path(os.environ["GIT_MEM_HOME"], "corpora", f"{name}.corpus.json")


def test_a_corpus_is_a_snapshot_until_it_is_rebuilt(shop):
    corpora.build(view(shop), "why", Filters(types=("decision",)), query="sessions")
    note(shop, "Sessions are renewed on use", kind="decision")
    assert ids(shop, "why") == [1]
    corpora.rebuild(view(shop), "why")
    assert ids(shop, "why") == [1, 4]


def test_a_rebuild_sees_what_the_first_build_saw(shop, tmp_path):
    tree = shop.worktree("side")
    note(tree, "Only on the branch")
    corpora.build(view(tree), "side", Filters())
    corpora.build(view(shop, project="shop/side"), "line", Filters())
    blog = Repo.create(tmp_path / "blog")
    Workspace.enrol(str(blog.path))
    for name, members in (("side", [1, 2, 3, 4]), ("line", [4]), ("all", [1, 2, 3])):
        corpora.rebuild(view(blog), name)
        assert ids(shop, name) == members
    shop.git("worktree", "remove", tree.path)
    assert len(corpora.rebuild(view(blog), "side").members) == 3


@pytest.mark.parametrize("name", ["../x", "a/b", "a\\b", "/tmp/x", "..", "", "a\n", "x" * 300])
def test_a_name_cannot_leave_the_folder(shop, name):
    with pytest.raises(InputError, match="not a corpus name"):
        corpora.build(view(shop), name, Filters())
    with pytest.raises(InputError, match="not a corpus name"):
        corpora.delete(view(shop), name)


def test_with_no_model_the_best_passages_of_the_corpus_are_given(shop):
    corpora.build(view(shop), "why", Filters(types=("decision",)))
    answer = corpora.ask(view(shop), "why", "How long do sessions last?")
    assert ([m.id for m in answer.memories], answer.model) == ([1], None)
    assert "zebra audit" in answer.text and "no model is configured" in answer.notes[0]


def test_a_follow_up_keeps_its_context_until_it_is_reprimed(shop, model):
    answer = corpora.ask(view(shop), "all", "How long do sessions last?")
    assert ([m.id for m in answer.memories], answer.notes) == ([1], ())
    corpora.ask(view(shop), "all", "Why?")
    assert "How long do sessions last?" in model.text() and "Thirty minutes" in model.text()
    corpora.reprime(view(shop), "all")
    corpora.ask(view(shop), "all", "Why?")
    assert "How long" not in model.text()


def test_priming_is_paid_for_once_and_goes_with_each_question(shop, model):
    model.replies = ["A briefing on carts [#2].", "Yes [#2]."]
    for _ in range(2):
        assert "briefing on carts" in corpora.prime(view(shop), "all").text
    corpora.ask(view(shop), "all", "Do carts survive?")
    assert len(model.requests) == 2 and "briefing on carts" in model.text()


def test_ids_that_the_model_was_not_given_are_struck_out(shop, model):
    note(shop, "Outside the corpus")
    model.replies = ["It is so [#1, #4], says #99; see S3 storage."]
    answer = corpora.ask(view(shop), "all", "Is it so?")
    assert answer.text == "It is so [#1, unverified], says unverified; see S3 storage."
    assert [m.id for m in answer.memories] == [1] and "2 ids" in answer.notes[0]


def test_a_corpus_too_big_for_the_model_is_narrowed_by_retrieval(shop, model):
    shop.git("config", "mem.llmWindow", "30")
    model.replies = ["In Redis [#2]."]
    answer = corpora.ask(view(shop), "all", "Where are carts kept?")
    assert "survive a restart" in model.text() and "zebra" not in model.text()
    assert "1 of 3" in answer.notes[0]
    corpora.ask(view(shop), "all", "Why?")
    assert "survive a restart" in model.text()


def test_a_failing_model_leaves_the_passages_and_says_why(shop, model):
    model.replies = [Status(401)]
    answer = corpora.ask(view(shop), "all", "carts")
    assert "Redis" in answer.text and "401" in answer.notes[0]
    with pytest.raises(LlmError):
        corpora.prime(view(shop), "all")


def test_a_forgotten_memory_leaves_the_file_and_the_conversation(shop, model):
    model.replies = ["The zebra audit."]
    corpora.prime(view(shop), "all")
    corpora.ask(view(shop), "all", "Who demands it?")
    forget.forget(view(shop), [Ref.of(1)])
    saved = corpus_file("all").read_text()
    assert "zebra" not in saved and "thirty" not in saved
    assert ids(shop, "all") == [2, 3]


def test_a_memory_forgotten_while_the_model_thinks_is_not_written_back(shop, model):
    def slowly(_):
        forget.forget(view(shop), [Ref.of(1)])
        return "The zebra audit [#1]."

    model.replies = [slowly]
    corpora.ask(view(shop), "all", "Who demands it?")
    assert "zebra" not in corpus_file("all").read_text()


def test_secrets_do_not_reach_the_file(shop, model):
    model.replies = ["It is password=madeup1234 [#1]."]
    corpora.ask(view(shop), "all", "Is it token=madeup5678?")
    assert "madeup" not in corpus_file("all").read_text()


def test_an_archived_memory_is_left_out(shop):
    writing.mark(view(shop).store, [Ref.of(2)], archived_at="2026-01-01T00:00:00Z")
    assert ids(shop, "all") == [1, 3]


def test_a_damaged_file_is_named_and_hides_no_other(shop, capsys):
    corpus_file("bad").write_text("{")
    assert [corpus.name for corpus in corpora.every(view(shop))] == ["all"]
    assert "damaged" in capsys.readouterr().err
    with pytest.raises(StoreError, match="damaged"):
        corpora.ask(view(shop), "bad", "Why?")
    corpora.delete(view(shop), "bad")
    with pytest.raises(NotFoundError, match="the store has: all"):
        corpora.delete(view(shop), "bad")


def test_exported_notes_do_not_replace_edited_ones(shop, tmp_path):
    folder = tmp_path / "notes"
    first = min(corpora.export_to(view(shop), "all", folder))
    assert first.name == "1-sessions-last-thirty-minutes.md"
    assert 'type: "decision"' in first.read_text() and "zebra" in first.read_text()
    first.write_text("Mine")
    with pytest.raises(InputError, match="--force"):
        corpora.export_to(view(shop), "all", folder)
    corpora.export_to(view(shop), "all", folder, force=True)
    assert "zebra" in first.read_text()


def test_the_command_line_builds_asks_exports_and_deletes(shop, tmp_path):
    assert shop.json("corpus", "build", "why", "carts", "-t", "decision")["memories"] == 1
    assert "no model is configured" in shop.mem("corpus", "ask", "why", "Where", "are", "carts?")
    assert "## Carts are kept in Redis" in Repo(tmp_path).mem("corpus", "export", "why")
    shop.mem("corpus", "delete", "why")
    assert [corpus["name"] for corpus in json.loads(shop.mem("corpus", "list", "--json"))] == [
        "all"
    ]
