"""A corpus: its memories, how they were chosen, and the questions and answers about them."""

from git_mem.frozen import Frozen, replace
from git_mem.model import Filters, Memory, Ref


class Recipe(Frozen, kw_only=True):
    """How the memories were chosen, so that they can be chosen again."""

    query: str
    mode: str
    limit: int
    filters: Filters
    project: str | None  # `shop` or `shop/<branch>`; None for the whole store
    unmerged: bool
    folder: str | None  # the worktree whose branch was in view


class Member(Frozen):
    """The text is always read from the database; the title is for people who open the file."""

    ref: Ref
    uid: str
    title: str


class Answered(Frozen):
    question: str
    answer: str
    cited: tuple[Ref, ...]


class Corpus(Frozen, kw_only=True):
    name: str
    description: str
    built_at: str
    recipe: Recipe
    members: tuple[Member, ...]
    tokens: int  # when it was built
    briefing: str = ""  # the model's overview, once it is primed
    turns: tuple[Answered, ...] = ()
    lack: str | None = None  # the query's words that no memory had; only as it is built

    def without_conversation(self) -> "Corpus":
        return replace(self, briefing="", turns=())

    def as_json(self) -> dict[str, object]:
        """What `--json` and MCP give. The corpus's own file is in `file_format`."""
        return {
            "name": self.name,
            "description": self.description,
            "built_at": self.built_at,
            "project": self.recipe.project,
            "query": self.recipe.query,
            "filters": self.recipe.filters.as_json(),
            "memories": len(self.members),
            "tokens": self.tokens,
            "primed": bool(self.briefing),
            "questions": len(self.turns),
        }


class CorpusAnswer(Frozen, kw_only=True):
    text: str  # with no model, the passages
    memories: tuple[Memory, ...]  # those cited; with no model, the best passages
    model: str | None = None  # None if no model wrote it
    tokens: int = 0
    notes: tuple[str, ...] = ()  # what the reader should know of how it was made

    @property
    def cited(self) -> list[Ref]:
        return [memory.ref for memory in self.memories]

    def as_json(self) -> dict[str, object]:
        return {
            "answer": self.text,
            "model": self.model,
            "tokens": self.tokens,
            "notes": list(self.notes),
            "memories": [memory.as_json() for memory in self.memories],
        }
