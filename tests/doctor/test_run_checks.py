import os
import shutil
import sqlite3
import time
from contextlib import closing
from pathlib import Path

import pytest

from git_mem import config, worker
from git_mem.api import remember
from git_mem.capture import queue
from git_mem.capture.events import Event
from git_mem.capture.in_hook import last_failure
from git_mem.doctor import man_pages
from git_mem.doctor.run_checks import CHECKS, run_checks
from git_mem.git import hook_config
from git_mem.model import Draft
from git_mem.setup.hooks import install
from git_mem.setup.init import InitOptions, set_up
from git_mem.store import database
from git_mem.vectors import indexing
from git_mem.workspace import Workspace
from tests.sandbox import Repo, empty_store, sql

pytestmark = pytest.mark.slow


@pytest.fixture
def shop(tmp_path, monkeypatch):
    """Set up with hook files, whichever git this machine has, and with one memory."""
    monkeypatch.setattr(hook_config, "reads_config", lambda *arguments: False)
    monkeypatch.setattr(man_pages, "has_reader", lambda: False)
    repo = Repo.create(tmp_path / "shop")
    monkeypatch.chdir(repo.path)
    init()
    workspace = Workspace.open()
    remember.remember(workspace, Draft(title="The pool deadlocks"))
    workspace.store.close()
    return repo


@pytest.fixture
def store():
    return Path(os.environ["GIT_MEM_HOME"])


def init(**wishes):
    empty_store()
    workspace = Workspace.enrol()
    list(set_up(workspace, InitOptions(history=False, **wishes), lambda question: False))
    workspace.store.close()


def found(status="failure", *, fix=False):
    """Each check's first finding with this status. Every one must name its remedy."""
    chosen = [finding for finding in run_checks(fix=fix) if finding.status == status]
    assert status in ("ok", "skipped") or all(finding.remedy for finding in chosen)
    return {finding.check: finding for finding in reversed(chosen)}


def assert_mended(check):
    assert list(found()) == [check]
    assert found("ok", fix=True)[check].fixed
    assert found() == {}


def test_a_healthy_repository_passes_every_check(repo):
    findings = repo.json("doctor")
    assert [finding["check"] for finding in findings] == list(CHECKS)
    assert {each["status"] for each in findings if each["check"] != "man"} == {"ok"}


def test_a_failure_is_printed_with_its_remedy_and_exits_1(repo):
    shutil.rmtree(repo.path / ".git/git-mem-hooks")
    done = repo.run("git", "mem", "doctor", check=False)
    assert done.returncode == 1
    assert "Run `git mem doctor --fix`" in done.stdout
    assert "fixed    hooks" in repo.mem("doctor", "--fix")


def test_outside_a_repository_it_passes_and_creates_nothing(store):
    assert "repository" in found("warning")
    assert found() == {}
    assert not store.exists()


def test_a_repository_is_never_set_up_unasked(tmp_path, monkeypatch, store):
    monkeypatch.chdir(Repo.create(tmp_path / "shop").path)
    assert "git mem init" in found(fix=True)["repository"].remedy
    assert not store.exists()


@pytest.mark.parametrize(
    "harm",
    [
        Path.unlink,
        lambda hook: hook.chmod(0o644),
        lambda hook: hook.write_text("#!/bin/sh\ngit lfs post-merge\n"),
        lambda hook: (hook.parents[1] / "git-mem-hooks/post-merge").write_text("exit 0"),
    ],
    ids=["deleted", "not executable", "overwritten", "shim changed"],
)
def test_a_broken_hook_is_reinstalled(shop, harm):
    harm(shop.path / ".git/hooks/post-merge")
    assert_mended("hooks")


def test_hooks_of_a_moved_environment_are_pointed_at_this_one(shop, monkeypatch):
    with monkeypatch.context() as before:
        before.setattr(config, "interpreter", lambda: "/it's gone/python")
        install.install(Workspace.open().repo)
    assert "/it's gone/python, which is gone" in found()["hooks"].message
    assert_mended("hooks")


def test_a_hooks_path_set_later_is_noticed_and_not_written_to(shop, tmp_path):
    shop.git("config", "--global", "core.hooksPath", tmp_path / "shared")
    assert "core.hooksPath" in found(fix=True)["hooks"].remedy
    assert not (tmp_path / "shared").exists()


def test_a_store_that_is_not_a_database_is_reported_and_kept(shop, store):
    for file in store.glob("memory.db-*"):
        file.unlink()
    (store / "memory.db").write_text("garbage")
    failures = found(fix=True)
    assert list(failures) == ["store"]
    assert "memory.db is damaged" in found()["store"].message
    assert "git mem init" in failures["store"].remedy
    assert "hooks" in found("ok")
    assert (store / "memory.db").read_text() == "garbage"


def test_damage_deep_in_the_store_is_found(shop, store):
    ((page,),) = sql("SELECT rootpage FROM sqlite_master WHERE name = 'observations'")
    ((size,),) = sql("PRAGMA page_size")
    sql("PRAGMA wal_checkpoint(TRUNCATE)")
    with (store / "memory.db").open("r+b") as file:
        file.seek((page - 1) * size)
        file.write(b"\xff" * size)
    assert list(found()) == ["store"]


def test_a_lost_store_is_not_silently_replaced(shop, store):
    shutil.rmtree(store)
    assert list(found(fix=True)) == ["store"]
    assert not store.exists()


def test_a_locked_store_is_not_mistaken_for_a_damaged_one(shop, store, monkeypatch):
    monkeypatch.setattr(database, "_BRIEF_SECONDS", 0)
    with closing(sqlite3.connect(store / "memory.db", isolation_level=None)) as writer:
        writer.execute("BEGIN IMMEDIATE")
        failures = found()
    assert list(failures) == ["store"]
    assert "locked" in failures["store"].message


def test_a_store_that_others_can_read_is_made_private(shop, store):
    store.chmod(0o755)
    (store / ".env").write_text("")
    (store / ".env").chmod(0o644)
    assert_mended("store")
    assert [path.stat().st_mode & 0o777 for path in (store, store / ".env")] == [0o700, 0o600]


@pytest.mark.parametrize(
    "harm", ["DELETE FROM keywords", "DELETE FROM keywords_data WHERE id > 10"]
)
def test_the_text_index_is_rebuilt(shop, harm):
    sql(harm)
    assert_mended("keywords")
    assert [hit["title"] for hit in shop.json("search", "deadlock")] == ["The pool deadlocks"]


def test_memories_without_vectors_are_embedded(shop):
    shop.git("config", "mem.semantic", "true")
    assert "1 memory" in found("warning")["vectors"].message
    assert found("ok", fix=True)["vectors"].message == "1 memory embedded"


def test_a_truncated_vector_file_is_rebuilt(shop, store, monkeypatch):
    monkeypatch.setattr(indexing.segment_files, "SEGMENT_MEMORIES", 1)
    shop.git("config", "mem.semantic", "true")
    workspace = Workspace.open()
    with worker.holding_worker_lock(workspace.store.home):
        indexing.catch_up(workspace.store, workspace.settings)
    next(store.glob("*.faiss")).write_bytes(b"short")
    assert_mended("vectors")


def test_a_model_that_is_not_downloaded_is_only_a_warning(shop, tmp_path, monkeypatch):
    monkeypatch.setenv("HF_HUB_CACHE", str(tmp_path / "no-models"))
    shop.git("config", "mem.semantic", "true")
    assert "git mem index" in found("warning")["model"].remedy
    assert found() == {}


def test_a_lost_agent_registration_is_restored(shop):
    init(agents=("claude",))
    (shop.path / ".claude/settings.local.json").write_text("{}")
    assert_mended("agents")


def test_a_lost_folder_filter_is_restored(shop):
    init(folders="on")
    shop.git("config", "--remove-section", "filter.git-mem")
    assert_mended("folders")


def test_a_queue_that_no_worker_took_is_drained(shop, monkeypatch):
    spool = queue.spool_of(Workspace.open())
    with monkeypatch.context() as yesterday:
        then = time.time_ns() - 86_400 * 10**9
        yesterday.setattr(time, "time_ns", lambda: then)
        spool.put(vars(Event(kind="stop", client="claude", session="s", at=0, root=str(shop.path))))
    assert "capture is behind" in found()["queue"].message
    assert_mended("queue")


def test_the_last_failure_of_capture_is_shown(shop, store):
    last_failure.note(str(store), str(shop.path / ".git"), "the disk was full")
    assert "the disk was full" in found()["queue"].message
    assert_mended("queue")


def test_a_provider_without_a_key_names_the_file_to_put_it_in(shop):
    shop.git("config", "mem.provider", "anthropic")
    assert ".env" in found()["provider"].remedy


def test_bad_and_misspelt_settings_are_named(shop):
    shop.git("config", "mem.contextCount", "many")
    shop.git("config", "mem.mode", "loud")
    shop.git("config", "mem.sematic", "false")
    assert set(found()) == {"settings", "mode"}
    assert "mem.semantic" in found("warning")["settings"].remedy


def test_a_second_store_is_pointed_out(shop, tmp_path, monkeypatch, store):
    monkeypatch.setenv("GIT_MEM_HOME", str(tmp_path / "other"))
    assert str(store) in found("warning")["repository"].message


def test_findings_have_the_same_fields_whatever_they_say(shop):
    fields = {tuple(finding.as_json()) for finding in run_checks()}
    assert fields == {("check", "status", "message", "remedy", "fixable", "fixed")}
