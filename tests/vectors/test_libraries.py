"""Platforms that lack FAISS or ONNX Runtime, or on which they and torch do not get along."""

import os
import sys
from types import SimpleNamespace

import pytest

import git_mem.vectors
from git_mem.vectors import encoders, libraries
from git_mem.vectors.models import EmbeddingModel
from tests.sandbox import sql

LOGIN = "Login fails when the auth token expires"


def uninstall(module, monkeypatch):
    monkeypatch.setitem(sys.modules, module, None)
    monkeypatch.delitem(sys.modules, "git_mem.vectors.flat", raising=False)
    monkeypatch.delattr(git_mem.vectors, "flat", raising=False)


@pytest.mark.parametrize(("module", "name"), [("faiss", "FAISS"), ("onnxruntime", "ONNX Runtime")])
def test_without_a_wheel_search_is_by_keyword_and_doctor_says_why(repo, module, name, monkeypatch):
    uninstall(module, monkeypatch)
    monkeypatch.setenv("HF_HUB_CACHE", "empty")
    repo.git("config", "mem.semantic", "true")
    assert repo.call("add", LOGIN).stderr == ""

    found = repo.call("search", "login")
    assert LOGIN in found.stdout
    assert f"keyword only: {name} is not installed" in found.stderr
    assert name in repo.refusal("index")
    (finding,) = [each for each in repo.json("doctor") if each["check"] == "model"]
    assert finding["status"] == "warning"
    assert name in finding["message"] and "no wheel" in finding["message"]


def test_a_library_that_is_installed_but_cannot_load_is_named(repo, tmp_path, monkeypatch):
    (tmp_path / "faiss.py").write_text("raise ImportError('DLL load failed')")
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.delitem(sys.modules, "faiss", raising=False)
    repo.git("config", "mem.semantic", "true")
    assert "FAISS cannot be loaded (DLL load failed)" in repo.mem("doctor", check=False)


def test_without_faiss_forgetting_erases_vectors_and_the_rest_are_kept(library, monkeypatch):
    ref = library.add(LOGIN, "The cart is kept in a cookie")
    library.index()
    ((vector,),) = sql("SELECT vectors FROM embeddings WHERE ref = ?", ref.key)
    with monkeypatch.context() as elsewhere:
        uninstall("faiss", elsewhere)
        library.forget(ref)
    assert library.files_holding(vector[:64]) == []
    assert library.titles("users cannot sign in") == [LOGIN]


@pytest.mark.parametrize(
    ("platform", "expected"),
    [("darwin", ["TRUE", "1"]), ("win32", ["TRUE", None]), ("linux", [None, None])],
)
def test_torch_may_load_a_second_openmp_beside_that_of_faiss(platform, expected, monkeypatch):
    seen = []

    class SentenceTransformers:
        @property
        def SentenceTransformer(self):  # noqa: N802
            seen[:] = map(os.environ.get, ["KMP_DUPLICATE_LIB_OK", "OMP_NUM_THREADS"])
            return lambda *arguments, **options: None

    monkeypatch.setitem(sys.modules, "sentence_transformers", SentenceTransformers())
    monkeypatch.setattr(libraries, "is_installed", lambda module: True)
    monkeypatch.setattr(libraries, "sys", SimpleNamespace(platform=platform))
    monkeypatch.setattr(os, "environ", dict(os.environ))
    encoders.load.__wrapped__(EmbeddingModel("any"))
    assert seen == expected
