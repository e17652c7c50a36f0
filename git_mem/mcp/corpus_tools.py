"""The tools that keep a named set of memories and ask about it."""

from typing import Annotated

from pydantic import Field

from git_mem import rendering
from git_mem.api import corpora
from git_mem.corpus.values import Corpus, CorpusAnswer
from git_mem.frozen import Frozen
from git_mem.mcp import replies, tool_arguments
from git_mem.mcp.access import Access
from git_mem.mcp.tool_arguments import Cwd, Project, Types
from git_mem.text import count, one_line


class CorpusTools(Frozen):
    access: Access

    @tool_arguments.with_filters
    def build_corpus(
        self,
        name: str,
        description: str = "",
        query: str = "",
        project: Project = None,
        types: Types = None,
        limit: Annotated[int, Field(ge=0, le=1_000_000)] = corpora.DEFAULT_LIMIT,
        cwd: Cwd = None,
        **given: object,
    ) -> str:
        """Save the memories that match a query or filters under a name, to ask questions of."""
        with self.access.reading(project, cwd) as view:
            filters = tool_arguments.filters(view, given, types or "observations")
            corpus = corpora.build(
                view, name, filters, query=query, limit=limit, description=description
            )
        return _built("Built", corpus)

    def list_corpora(self) -> str:
        """List the saved corpora, newest first."""
        with self.access.anywhere() as view:
            rows = [f"{_row(each)}. {each.description}".strip() for each in corpora.every(view)]
        return replies.framed("\n".join(rows)) if rows else "There are no corpora yet."

    def prime_corpus(self, name: str) -> str:
        """Have the user's configured model write a briefing, which goes with later questions."""
        with self.access.anywhere() as view:
            return _answered(corpora.prime(view, name))

    def query_corpus(self, name: str, question: str) -> str:
        """Ask a corpus a question. With no model configured, gives the best passages."""
        with self.access.anywhere() as view:
            return _answered(corpora.ask(view, name, question))

    def rebuild_corpus(self, name: str) -> str:
        """Choose a corpus's memories again in the same way, to take in new ones."""
        with self.access.anywhere() as view:
            return _built("Rebuilt", corpora.rebuild(view, name))

    def reprime_corpus(self, name: str) -> str:
        """Drop a corpus's conversation so far, and prime it again."""
        with self.access.anywhere() as view:
            return _answered(corpora.reprime(view, name))

    def delete_corpus(self, name: str) -> str:
        """Remove a corpus and its conversation. Its memories stay."""
        with self.access.anywhere() as view:
            corpora.delete(view, name)
        return f"Deleted the corpus {name}."

    def export_corpus(self, name: str) -> str:
        """Give a corpus as one Markdown document."""
        with self.access.anywhere() as view:
            document = corpora.export(view, name)
        whole = f"This was cut short; `git mem corpus export {name}` prints all of it."
        return replies.framed(document, if_cut=whole)


def _built(verb: str, corpus: Corpus) -> str:
    return "\n".join(filter(None, (f"{verb} {_row(corpus)}.", replies.note(corpus.lack))))


def _row(corpus: Corpus) -> str:
    size = f"{count(len(corpus.members), 'memory')}, ~{count(corpus.tokens, 'token')}"
    project = corpus.recipe.project or "all projects"
    return one_line(f"{corpus.name} ({project}): {size}{', primed' if corpus.briefing else ''}")


def _answered(answer: CorpusAnswer) -> str:
    notes = [replies.note(one_line(note)) for note in answer.notes]
    sources = rendering.index(answer.memories) if answer.model else []
    body = "\n\n".join(filter(None, (answer.text, "\n".join(sources))))
    return replies.framed(body, *notes) if body else "\n".join(filter(None, notes))
