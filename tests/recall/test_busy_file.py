"""The notes of a file that very many memories name."""

from git_mem.store import recall_queries
from git_mem.view import View

PATH = "web/main.ts"


def note(title, **fields):
    return {"title": title, "files_modified": [PATH], **fields}


def notes(view, limit):
    keys = recall_queries.notes_about(view.store, view.scope, PATH, limit)
    sql = "SELECT title FROM observations WHERE id = ?"
    return [view.store.row(sql, [key // 2])[0] for key in keys]


def test_old_gotchas_and_decisions_come_before_the_latest_notes_in_view(repo):
    repo.commit(PATH, "main\n", "Begin")
    repo.load(
        note("Both", type="decision", concepts=["gotcha"]),
        note("Gotcha", concepts=["gotcha"]),
        note("Decision", type="decision"),
        *(note(f"Plain {n}") for n in range(5)),
    )
    repo.git("switch", "-qc", "topic")
    for n in range(5):
        repo.add(f"Unlanded {n}", "--file", PATH)
    repo.git("switch", "-q", "main")
    view = View.open(str(repo.path))
    assert notes(view, 5) == ["Both", "Gotcha", "Decision", "Plain 4", "Plain 3"]
    assert notes(view, 2) == ["Both", "Gotcha"]


def test_finding_a_few_notes_does_not_read_every_memory_of_the_file(repo):
    repo.load(note("Gotcha", concepts=["gotcha"]), *(note(f"Plain {n}") for n in range(500)))
    view = View.open(str(repo.path))
    read = []

    def instr(text, part):
        read.append(text)
        return text.find(part) + 1

    # Only a memory that has been read can have its concepts searched.
    view.store.connection.create_function("instr", 2, instr, deterministic=True)
    assert notes(view, 3) == ["Gotcha", "Plain 499", "Plain 498"]
    assert 0 < len(read) < 50
