from git_mem.model import Filters
from git_mem.store import projects, writing

LOGIN = "Login fails when the auth token expires"
INVOICES = "Invoices are rendered as PDF"
SIGN_IN = "users cannot sign in"


def test_a_paraphrase_finds_the_memory_and_leaves_out_the_unrelated(semantic):
    semantic.add(LOGIN, INVOICES)
    semantic.index()
    results = semantic.search(SIGN_IN)
    assert ([m.title for m in results.memories], results.mode) == ([LOGIN], "hybrid")
    assert semantic.titles(SIGN_IN, mode="semantic") == [LOGIN, INVOICES]
    assert semantic.titles(SIGN_IN, mode="keyword") == []


def test_a_sentence_deep_in_a_long_text_is_found_by_meaning(semantic):
    filler = "The quarterly report lists revenue by region and by product line. " * 150
    semantic.add("Meeting notes", narrative=f"{filler}\n{LOGIN}, and people are locked out.")
    semantic.add("Other meeting notes", narrative=filler)
    semantic.add(INVOICES, "The cart badge is green")
    semantic.index()
    assert semantic.titles(SIGN_IN, mode="semantic")[0] == "Meeting notes"


def test_filters_apply_before_the_nearest_are_chosen(semantic):
    semantic.add("Storage engine was tuned", type="decision")
    semantic.add(*(f"slow database query {n}" for n in range(210)))
    semantic.add(
        "slow database query", type="decision", project=projects.create(semantic.store, "b")
    )
    semantic.index()
    found = semantic.titles("slow database query", Filters(types=("decision",)), mode="semantic")
    assert found == ["Storage engine was tuned"]


def test_a_retired_memory_is_not_found_by_meaning(semantic):
    ref = semantic.add(LOGIN)
    semantic.index()
    writing.mark(semantic.store, [ref], archived_at="2026-01-01T00:00:00Z")
    assert semantic.titles(SIGN_IN) == []


def test_operators_and_phrases_bind_vector_hits_too(semantic):
    semantic.add("retry with backoff", "retry without limit", "try again later")
    semantic.index()
    for mode in ("hybrid", "semantic"):
        assert semantic.titles("retry NOT backoff", mode=mode) == ["retry without limit"]
        assert semantic.titles("retry AND limit", mode=mode) == ["retry without limit"]
        assert semantic.titles('"with backoff"', mode=mode) == ["retry with backoff"]


def test_a_question_before_not_is_still_answered_by_meaning(semantic):
    semantic.add(LOGIN, "Login fails behind the proxy")
    semantic.index()
    assert semantic.titles(f"{SIGN_IN} NOT proxy") == [LOGIN]


def test_a_memory_not_yet_embedded_is_found_by_keyword_and_not_ranked_down(semantic):
    semantic.add(LOGIN, "The login page is blue")
    semantic.index()
    semantic.add("Login token refresh")
    assert semantic.titles("login token refresh")[0] == "Login token refresh"
    assert "1 memory not yet embedded" in semantic.search("login", mode="semantic").note


def test_with_nothing_embedded_search_is_by_keyword_and_says_so(semantic):
    semantic.add(LOGIN)
    results = semantic.search("login")
    assert (results.mode, len(results.memories)) == ("keyword", 1)
    assert "git mem index" in results.note


def test_a_stale_memory_ranks_lower_by_meaning_too(semantic):
    semantic.add("The password reset form is broken")
    ref = semantic.add(LOGIN)
    semantic.index()
    assert semantic.titles("login token expired", mode="semantic")[0] == LOGIN
    assert semantic.titles(SIGN_IN, mode="semantic")[0] == LOGIN
    writing.mark(semantic.store, [ref], stale_reason="auth.py was deleted")
    assert semantic.titles(SIGN_IN, mode="semantic")[1] == LOGIN
