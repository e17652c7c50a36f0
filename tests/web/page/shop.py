"""The project that the tests of the page look at, with a branch of every standing."""

from datetime import date, timedelta

from tests.sandbox import UNHOOKED, Repo, empty_store

MERGED_AT = "2021-06-01T12:00:00Z"
WIDGETS = 260  # more than a search ranks at first
RECORDS = [
    {
        "title": "Sessions never expire",
        "narrative": "The clock was read once, at start-up.",
        "type": "bugfix",
        "created_at": "2021-03-01T23:30:00Z",
        "concepts": ["gotcha"],
        "files_modified": ["app.txt"],
        "author": "Ana",
        "received_from": "origin",
    },
    {"title": "Round tax per invoice", "type": "decision", "created_at": "2021-03-03T10:00:00Z"},
    {"title": "Tax is due on shipping", "created_at": "2021-03-04T10:00:00Z"},
    {"title": "Prices are floats", "created_at": "2021-03-05", "archived_at": "2021-03-06"},
    {"title": "Money is cents", "created_at": "2021-03-07T10:00:00Z", "pinned_by": "Ben"},
    {"title": "A post", "project": "blog", "created_at": "2019-02-03T10:00:00Z"},
    {"title": "Another post", "project": "blog", "created_at": "2019-02-12T10:00:00Z"},
]


def build(folder):
    empty_store()
    repo = Repo(Repo.create(folder / "shop").init().path, quick=True)
    repo.load(*RECORDS, *map(_widget, range(WIDGETS)))
    _branch(repo, "squashed")
    squash(repo, "squashed", env={"GIT_COMMITTER_DATE": MERGED_AT})
    _branch(repo, "undone")
    squash(repo, "undone")
    repo.mem("adopt", "--undo", "--branch", "undone")
    _branch(repo, "partly")
    squash(repo, "partly~")
    _branch(repo, "abandoned")
    _branch(repo, "elsewhere")
    _switch(repo, "-c", "develop")
    repo.git(*UNHOOKED, "merge", "-q", "--no-ff", "elsewhere")
    repo.mem("hook", "post-merge", 0)
    _switch(repo, "main")
    repo.git("branch", "-qD", "partly", "abandoned", "elsewhere")
    _branch(repo, "open")
    return repo


def squash(repo, branch, env=None):
    repo.git(*UNHOOKED, "merge", "-q", "--squash", branch)
    repo.git(*UNHOOKED, "commit", "-qm", f"Squash {branch}", env=env)
    repo.mem("hook", "post-commit")


def _widget(number):
    own = str(number).translate(str.maketrans("0123456789", "bcfghjklmn"))  # or search folds them
    return {
        "title": f"Widget {number} keeps its own padding",
        "narrative": "Padding is set in pixels. " * (number % 7) + f"q{own} z{own}",
        "created_at": f"{date(2020, 1, 1) + timedelta(number)}T12:00:00Z",
        "files_read": [f"src/{number}.py"],
    }


def _branch(repo, name):
    _switch(repo, "-c", name)
    repo.commit(f"{name}-1.txt", message=f"Begin {name}")
    repo.commit(f"{name}-2.txt", message=f"Finish {name}")
    repo.add(f"note-{name}")
    _switch(repo, "main")


def _switch(repo, *arguments):
    repo.git(*UNHOOKED, "switch", "-q", *arguments)
    repo.mem("hook", "post-checkout")
