import os
import signal
import subprocess
import time

import pytest

from git_mem.errors import ModelError
from git_mem.model import Draft, Ref
from git_mem.store import writing
from git_mem.vectors import encoders, indexing
from git_mem.vectors.models import EmbeddingModel
from tests.sandbox import sql

pytestmark = pytest.mark.slow

LOGIN = "Login fails when the auth token expires"
SIGN_IN = "users cannot sign in"
OTHERS = [f"Invoice {n} is rendered as PDF" for n in range(9)]


def vector_of(ref):
    return sql("SELECT vectors FROM embeddings WHERE ref = ?", ref.key)[0][0]


def nearest(library):
    return library.titles(SIGN_IN, mode="semantic")[0]


def test_adding_memories_never_rewrites_a_file_of_the_index(library):
    for title in (*OTHERS, LOGIN):
        before = library.index_files()
        library.add(title)
        library.index()
        assert before.items() <= library.index_files().items()
    assert len(library.index_files()) == 3
    assert nearest(library) == LOGIN
    assert len(library.titles(SIGN_IN, mode="semantic")) == 10


def test_rewritten_text_is_embedded_again(library):
    ref = library.add(*OTHERS[:4])
    library.index()
    writing.rewrite(library.store, ref, Draft(title=LOGIN))
    assert library.health().waiting == 1
    library.index()
    assert nearest(library) == LOGIN


@pytest.mark.parametrize(
    "damage",
    [os.remove, lambda file: os.truncate(file, 20), lambda file: os.truncate(file, 2000)],
)
def test_a_damaged_index_still_answers_and_is_repaired_without_the_model(library, damage):
    library.add(*OTHERS[:3], LOGIN)
    library.index()
    (file,) = library.home.glob("*.faiss")
    sound = file.read_bytes()
    damage(file)
    assert nearest(library) == LOGIN
    assert "git mem index" in library.health().problem
    library.config["semantic"] = "false"
    library.index()
    assert list(library.index_files().values()) == [sound]


def test_index_notices_a_file_whose_content_changed_and_a_stray_one(library):
    library.add(LOGIN)
    library.index()
    (file,) = library.home.glob("*.faiss")
    sound = file.read_bytes()
    file.write_bytes(bytes(len(sound)))
    file.with_name("vectors-1-older.faiss").write_bytes(sound)
    assert nearest(library) == LOGIN
    library.index()
    assert list(library.index_files().values()) == [sound]


def test_forgetting_leaves_no_vector_in_any_file_not_even_an_earlier_one(library):
    ref = library.add(*OTHERS[:7], LOGIN)
    library.index()
    first = vector_of(ref)[:64]
    assert any(name.endswith(".faiss") for name in library.files_holding(first))
    writing.rewrite(library.store, ref, Draft(title="Sessions end early"))
    loose = library.add("A vector that is in no file yet")
    library.index()
    traces = [first, vector_of(ref)[:64], vector_of(loose)[:64]]
    untouched = library.index_files()
    library.forget(ref, loose, Ref.of(1))
    assert [library.files_holding(trace) for trace in traces] == [[], [], []]
    assert len(untouched.items() & library.index_files().items()) == 1
    assert len(library.titles("invoice", mode="semantic")) == 6


def test_what_is_forgotten_or_rewritten_while_the_model_runs_is_not_saved(library, monkeypatch):
    forgotten, rewritten = library.add(LOGIN), library.add("Old text")
    library.add("Kept")
    encoder = encoders.load(EmbeddingModel(), bulk=True)
    embed = encoder.documents

    def interrupted(texts):
        library.forget(forgotten)
        writing.rewrite(library.store, rewritten, Draft(title="New text"))
        return embed(texts)

    monkeypatch.setattr(encoder, "documents", interrupted)
    library.index()
    assert (library.health().embedded, library.health().waiting) == (1, 1)


def test_a_slice_of_the_worker_always_gets_somewhere_newest_first(library, monkeypatch):
    monkeypatch.setattr(indexing, "_PAGE", 4)
    indexing.announce(library.store, library.settings)
    library.add(*OTHERS, LOGIN)
    assert not library.index(seconds=0)
    assert nearest(library) == LOGIN
    assert [library.index(seconds=0), library.index(seconds=0)] == [False, True]


def test_rebuild_embeds_everything_again(library):
    library.add(LOGIN, *OTHERS[:2])
    library.index()
    sql("UPDATE embeddings SET vectors = zeroblob(length(vectors))")
    indexing.rebuild(library.store, library.settings)
    assert library.titles(SIGN_IN) == [LOGIN]
    assert len(library.index_files()) == 1


def test_vectors_of_another_length_are_never_mixed_in(library):
    library.add(LOGIN)
    library.index()
    sql("UPDATE embeddings SET vectors = zeroblob(100)")
    library.add("Invoices")
    assert "--rebuild" in library.search("login").note
    with pytest.raises(ModelError, match="--rebuild"):
        library.index()


def test_the_worker_embeds_a_new_memory_unasked(repo):
    repo.git("config", "mem.semantic", "true")
    repo.add(LOGIN)
    deadline = time.monotonic() + 300
    while not sql("SELECT 1 FROM embeddings") and time.monotonic() < deadline:
        time.sleep(0.1)
    assert repo.json("search", SIGN_IN)[0]["title"] == LOGIN


@pytest.mark.posix("signals")
def test_indexing_that_is_killed_goes_on_from_where_it_was(repo):
    repo.load({"title": LOGIN}, *({"title": f"Invoice {n}"} for n in range(1200)))
    repo.git("config", "mem.semantic", "true")
    with subprocess.Popen(["git-mem", "index"], cwd=repo.path) as child:
        while not sql("SELECT 1 FROM embeddings LIMIT 1") and child.poll() is None:
            time.sleep(0.01)
        child.kill()
    assert child.returncode == -signal.SIGKILL
    health = repo.json("index")
    assert (health["embedded"], health["waiting"], health["problem"]) == (1201, 0, None)
    assert sql("PRAGMA integrity_check") == [("ok",)]
    assert repo.json("search", SIGN_IN)[0]["title"] == LOGIN
