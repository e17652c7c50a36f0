"""Getting the model, doing without it, and choosing another."""

import shutil
import sys
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

import numpy as np
import pytest

from git_mem.errors import ModelError
from git_mem.vectors import encoders, indexing, models
from git_mem.vectors.models import EmbeddingModel
from tests.sandbox import sql

LOGIN = "Login fails when the auth token expires"
MULTILINGUAL = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"


@pytest.fixture
def blocked_hub(tmp_path, monkeypatch, real_processes):
    """An empty model cache, and a hub that refuses everything. Yields the paths asked for.

    Hugging Face's client reads its address once, on import, so commands must be new processes.
    """
    asked = []

    class Refusing(BaseHTTPRequestHandler):
        def do_HEAD(self):
            asked.append(self.path)
            self.send_error(403)

        def log_message(self, *arguments):
            pass

    with HTTPServer(("127.0.0.1", 0), Refusing) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        monkeypatch.setenv("HF_HUB_CACHE", str(tmp_path / "models"))
        monkeypatch.setenv("HF_ENDPOINT", f"http://127.0.0.1:{server.server_port}")
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        yield asked
        server.shutdown()


def test_with_no_network_search_is_by_keyword_and_the_worker_does_not_retry(repo, blocked_hub):
    repo.add(LOGIN)
    repo.git("config", "mem.semantic", "true")
    first = repo.refusal("index")
    assert "downloading the embedding model all-MiniLM-L6-v2 (24 MB)" in first
    assert "could not be downloaded" in first
    attempts = len(blocked_hub)
    assert attempts

    repo.add("Another")
    repo.run(sys.executable, "-m", "git_mem.worker")
    search = repo.run("git", "mem", "search", "login")
    assert LOGIN in search.stdout
    assert "keyword" in search.stderr
    assert "downloading" not in search.stderr
    assert len(blocked_hub) == attempts


def test_the_worker_downloads_nothing_unannounced_and_retries_after_an_hour(
    library, blocked_hub, capsys
):
    assert not indexing.may_proceed(library.store, library.settings)
    for _ in range(2):
        indexing.announce(library.store, library.settings)
    assert capsys.readouterr().err.count("downloading") == 1
    assert indexing.may_proceed(library.store, library.settings)
    for ago, expected in (("-50 minutes", False), ("-70 minutes", True)):
        sql("UPDATE models SET failed_at = strftime('%Y-%m-%dT%H:%M:%SZ', 'now', ?)", ago)
        assert indexing.may_proceed(library.store, library.settings) == expected


def test_a_truncated_model_file_counts_as_not_downloaded(library, tmp_path, monkeypatch):
    library.add(LOGIN)
    library.index()
    usual = EmbeddingModel()
    monkeypatch.setenv("HF_HUB_CACHE", str(tmp_path / "models"))
    moved = EmbeddingModel()
    for name in (models.TOKENIZER, models.WEIGHTS):
        Path(moved.default_file(name)).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(usual.default_file(name), moved.default_file(name))
    assert library.health().downloaded
    Path(moved.default_file(models.WEIGHTS)).write_bytes(b"cut short")
    assert "not downloaded" in library.search("login").note


def test_the_model_is_found_by_a_process_that_lacks_the_shells_variables(library, monkeypatch):
    library.add(LOGIN)
    library.index()
    monkeypatch.delenv("HF_HOME")
    monkeypatch.delenv("HF_HUB_CACHE", raising=False)
    assert not EmbeddingModel().downloaded
    assert library.titles("users cannot sign in") == [LOGIN]


def test_another_model_without_the_extra_names_the_remedy_and_loses_nothing(library, monkeypatch):
    library.add(LOGIN)
    library.index()
    monkeypatch.setitem(sys.modules, "sentence_transformers", None)
    library.config["model"] = MULTILINGUAL
    with pytest.raises(ModelError, match="`models` extra"):
        indexing.rebuild(library.store, library.settings)
    assert library.titles("login") == [LOGIN]
    assert "`models` extra" in library.search("login").note
    assert library.index(seconds=1)
    del library.config["model"]
    assert library.titles("users cannot sign in") == [LOGIN]


@pytest.mark.full
def test_the_default_vectors_agree_with_sentence_transformers():
    from sentence_transformers import SentenceTransformer

    texts = [
        LOGIN,
        "ok",
        "Café menu: getUserName() in src/a.py → 修复用户",
        "Invoices are rendered as PDF, and mailed on the first day of each month. " * 12,
        "The cart is kept in a cookie. " * 20 + "Shipping is added after tax. " * 60,
    ]
    reference = SentenceTransformer("sentence-transformers/all-MiniLM-L6-v2").encode(texts)
    in_bulk = encoders.load(EmbeddingModel(), bulk=True).documents(texts)
    singly = np.array([encoders.load(EmbeddingModel()).query(text) for text in texts])
    for ours in (in_bulk, singly):
        cosines = (ours * reference).sum(axis=1)
        # What is short of 1 is the rounding to int8, which tells most on a text of one word.
        assert cosines.min() > 0.96
        assert np.median(cosines) > 0.985
        assert np.abs(ours @ ours.T - reference @ reference.T).mean() < 0.02


@pytest.mark.full
def test_a_multilingual_model_answers_a_chinese_query_and_changing_back_costs_nothing(library):
    ref = library.add("Invoices are rendered as PDF", "The cart is kept in a cookie", LOGIN)
    library.index()
    library.config["model"] = MULTILINGUAL
    assert library.search("login").mode == "keyword"
    library.index()
    assert library.titles("用户无法登录")[0] == LOGIN
    assert library.titles("发票是什么格式的")[0] == "Invoices are rendered as PDF"
    del library.config["model"]
    assert library.health().waiting == 0
    assert library.titles("users cannot sign in")[0] == LOGIN

    rows = sql("SELECT vectors FROM embeddings WHERE ref = ?", ref.key)
    vectors = [row[0][:64] for row in rows]
    library.forget(ref)
    assert [library.files_holding(vector) for vector in vectors] == [[], []]
