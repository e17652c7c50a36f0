"""A real store with no repository, for testing search in-process."""

import os
from pathlib import Path

from git_mem.api import forget
from git_mem.config import Settings
from git_mem.model import Draft, Filters, Place, Scope
from git_mem.search import engine
from git_mem.store import projects, writing
from git_mem.store.database import Store
from git_mem.vectors import indexing
from git_mem.view import View
from tests.sandbox import empty_store


class Library:
    def __init__(self, *, semantic=False):
        self.home = Path(os.environ["GIT_MEM_HOME"])
        empty_store()
        self.store = Store(str(self.home))
        self.project = projects.create(self.store, "shop")
        self.config = {"semantic": str(semantic)}

    @property
    def settings(self):
        return Settings("".join(f"mem.{key}\n{value}\0" for key, value in self.config.items()))

    @property
    def view(self):
        return View(self.store, self.settings, Scope(projects=(self.project.id,)), self.project)

    def add(self, *titles, project=None, **fields):
        """Returns the last one's Ref."""
        project = project or self.project
        place = Place(project_id=project.id, project=project.name)
        with self.store.transaction():
            return [writing.add(self.store, Draft(title=t, **fields), place) for t in titles][-1]

    def index(self, **options):
        return indexing.catch_up(self.store, self.settings, **options)

    def health(self):
        return indexing.health(self.store, self.settings)

    def forget(self, *refs):
        forget.forget(self.view, refs)

    def search(self, query, filters=None, **options):
        return engine.search(self.view, query, filters or Filters(), **options)

    def titles(self, query, filters=None, **options):
        return [memory.title for memory in self.search(query, filters, **options).memories]

    def index_files(self):
        return {file.name: file.read_bytes() for file in self.home.glob("*.faiss")}

    def files_holding(self, data):
        return [f.name for f in self.home.rglob("*") if f.is_file() and data in f.read_bytes()]
