from tests.sandbox import Repo

GOTCHA = "Add columns as nullable, or checkout stalls for minutes."


def with_an_old_gotcha(folder, file, *agents):
    """A repository whose gotcha about `file` is too old to be in the start-up context."""
    repo = Repo.create(folder / "shop")
    repo.commit(file, "STEPS = 1\n")
    repo.init(*(f"--agent={agent}" for agent in agents))
    repo.git("config", "mem.recallTimeout", "20000")  # a busy machine is no fault
    gotcha = {
        "title": "Migrations lock the orders table",
        "narrative": GOTCHA,
        "concepts": ["gotcha"],
        "files_modified": [file],
        "created_at": "2020-01-01T00:00:00Z",
    }
    others = [{"title": f"Screen {n} keeps its padding", "type": "decision"} for n in range(100)]
    repo.load(gotcha, *others)
    return repo
