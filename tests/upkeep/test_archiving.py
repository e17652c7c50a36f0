def test_an_archived_memory_is_hidden_until_restored(repo):
    repo.load({"title": "note"}, {"title": "talk", "type": "summary"})
    assert "no memory #9" in repo.refusal("archive", "1", "9")
    assert repo.titles() == ["note"]
    assert repo.mem("archive", "1", "S1") == "Archived 2 memories."
    assert repo.titles() == []
    assert "[archived]" in repo.mem("show", "1")
    repo.mem("archive", "--undo", "1")
    assert [memory["title"] for memory in repo.json("archive", "--list")] == ["talk"]


def test_a_superseded_decision_names_its_successor_and_can_be_restored(repo):
    repo.add("Use Redis")
    repo.add("Use Postgres", "--supersedes", "1")
    assert repo.titles() == ["Use Postgres"]
    assert "superseded by #2" in repo.mem("show", "1")
    repo.mem("archive", "--undo", "1")
    assert repo.titles() == ["Use Postgres", "Use Redis"]
