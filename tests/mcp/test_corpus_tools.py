def test_a_corpus_is_built_asked_rebuilt_exported_and_deleted(repo, tools):
    repo.load(
        {"title": "Sessions last 30 minutes", "type": "decision", "narrative": "Auditors asked."},
        {"title": "Sessions leaked", "type": "bugfix"},
    )
    built = tools(
        "build_corpus", name="auth", query="sessions", types="decision", description="Why"
    )
    assert "auth (shop): 1 memory" in built
    assert "Why" in tools("list_corpora")
    assert "Auditors asked" in tools(
        "query_corpus", name="auth", question="How long do sessions last?"
    )
    for tool in ("prime_corpus", "reprime_corpus"):
        assert "mem.provider" in tools(tool, name="auth")

    tools("remember", title="Sessions live in Redis", type="decision")
    assert "2 memories" in tools("rebuild_corpus", name="auth")
    assert "## Sessions live in Redis" in tools("export_corpus", name="auth")
    tools("delete_corpus", name="auth")
    assert repo.json("corpus", "list") == []
    assert "auth" in tools.refusal("query_corpus", name="auth", question="Why?")
