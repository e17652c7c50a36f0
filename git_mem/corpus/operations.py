"""What can be done with a corpus. The command line and MCP both come through here.

Each function takes a view for its store and settings. Only `build` looks at what is in view.
"""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from git_mem import dates, logbook
from git_mem.corpus import answering, markdown_notes, prompts
from git_mem.corpus.storage import Corpus, CorpusAnswer, CorpusFiles, Member, Recipe, Turn
from git_mem.errors import InputError, NotSetUpError, StoreError
from git_mem.llm import client
from git_mem.model import Filters, Memory, Ref, Scope
from git_mem.redact import redact
from git_mem.search import engine
from git_mem.store import lines, reading
from git_mem.text import one_line, storable
from git_mem.view import View
from git_mem.workspace import Workspace

DEFAULT_LIMIT = 1000
MOST_QUESTION = 4000
_MOST_TURNS = 50
_NO_MODEL = "no model is configured (set mem.provider)"


def build(
    view: View,
    name: str,
    filters: Filters,
    *,
    query: str = "",
    mode: str = "hybrid",
    limit: int = DEFAULT_LIMIT,
    description: str = "",
) -> Corpus:
    """Save the best matches in view, or with no query the newest, replacing any namesake."""
    corpus_files = CorpusFiles(view.store.home)
    corpus_files.path(name)
    query = _clean(query)
    found = (
        engine.search(view, query, filters, mode=mode, limit=limit).memories
        if query
        else view.recent(filters, limit)
    )
    recipe = Recipe(
        query=query,
        mode=mode,
        limit=limit,
        filters=filters,
        project=_label(view),
        unmerged=view.scope.unmerged,
        folder=view.workspace.repo.root if view.workspace else None,
    )
    with corpus_files.locked():
        found = reading.get(view.store, [memory.ref for memory in found])  # none forgotten since
        corpus = Corpus(
            name=name,
            description=one_line(_clean(description)),
            built_at=dates.now(),
            recipe=recipe,
            members=tuple(Member(str(m.ref), m.uid, m.title) for m in found),
            tokens=sum(memory.tokens for memory in found),
        )
        corpus_files.save(corpus)
    return corpus


def rebuild(view: View, name: str) -> Corpus:
    """Choose the memories again in the same way, and start a new conversation."""
    old = CorpusFiles(view.store.home).load(name)
    recipe = old.recipe
    return build(
        _as_when_built(view, recipe),
        name,
        recipe.filters,
        query=recipe.query,
        mode=recipe.mode,
        limit=recipe.limit,
        description=old.description,
    )


def every(view: View) -> list[Corpus]:
    """The store's corpora, newest first. A damaged file is reported, and hides no other."""
    corpus_files, found = CorpusFiles(view.store.home), []
    for name in corpus_files.names():
        try:
            found.append(corpus_files.load(name))
        except StoreError as error:
            logbook.say(str(error))
    return sorted(found, key=lambda corpus: corpus.built_at, reverse=True)


def prime(view: View, name: str) -> CorpusAnswer:
    """Have the model write a briefing, which goes with every later question. Paid for once."""
    corpus, memories = _open(view, name)
    if corpus.briefing:
        note = f"{name} was primed already; `git mem corpus reprime {name}` starts afresh"
        return CorpusAnswer(text=corpus.briefing, memories=(), notes=(note,))
    return _brief(view, corpus, memories)


def reprime(view: View, name: str) -> CorpusAnswer:
    """Drop the conversation, and prime again."""
    corpus, memories = _open(view, name)
    _amend(view, corpus, Corpus.afresh)
    return _brief(view, corpus.afresh(), memories)


def ask(view: View, name: str, question: str) -> CorpusAnswer:
    """The model's answer, which later questions can refer to; failing that, the best passages."""
    if len(question) > MOST_QUESTION:
        raise InputError(f"the question is over {MOST_QUESTION:,} characters; shorten it")
    if not (question := _clean(question)):
        raise InputError("the question is empty; say what you want to know")
    corpus, memories = _open(view, name)
    if not memories:
        return _empty(name)
    try:
        if (model := client.connect(view.settings, view.store)) is None:
            return answering.by_passages(view, memories, question, _NO_MODEL)
        answer = answering.by_model(view, model, corpus, memories, question)
    except client.LlmError as error:
        return answering.by_passages(view, memories, question, str(error))
    turn = Turn(question, answer.text, tuple(map(str, answer.cited)))
    _amend(view, corpus, lambda now: replace(now, turns=(*now.turns, turn)[-_MOST_TURNS:]))
    return answer


def delete(view: View, name: str) -> None:
    """Remove the corpus and its conversation. Its memories stay in the store."""
    corpus_files = CorpusFiles(view.store.home)
    with corpus_files.locked():
        corpus_files.remove(name)


def export(view: View, name: str) -> str:
    """The corpus as one Markdown document."""
    return markdown_notes.document(*_open(view, name))


def export_to(view: View, name: str, folder: Path, *, force: bool = False) -> list[Path]:
    """Write a Markdown note for each memory. Returns the files."""
    return markdown_notes.write(contents(view, name), folder, force=force)


def contents(view: View, name: str) -> list[Memory]:
    return _open(view, name)[1]


def _open(view: View, name: str) -> tuple[Corpus, list[Memory]]:
    """The corpus, and those of its memories that have not been retired since it was built."""
    corpus = CorpusFiles(view.store.home).load(name)
    uids = {member.uid for member in corpus.members}
    stored = reading.get(view.store, [Ref.parse(member.ref) for member in corpus.members])
    return corpus, [
        memory
        for memory in stored
        if memory.uid in uids
        and not (memory.archived_at or memory.superseded_by or memory.dropped is not None)
    ]


def _brief(view: View, corpus: Corpus, memories: list[Memory]) -> CorpusAnswer:
    if not memories:
        return _empty(corpus.name)
    if (model := client.connect(view.settings, view.store)) is None:
        note = f"{_NO_MODEL}, so there is nothing to prime; ask gives the best passages"
        return CorpusAnswer(text="", memories=(), notes=(note,))
    answer = answering.by_model(view, model, corpus.afresh(), memories, prompts.OVERVIEW)
    _amend(view, corpus, lambda now: replace(now, briefing=answer.text))
    return answer


def _amend(view: View, asked: Corpus, change: Callable[[Corpus], Corpus]) -> None:
    """Unless the corpus lost a memory, was rebuilt or was deleted while the model was thinking."""
    corpus_files = CorpusFiles(view.store.home)
    with corpus_files.locked():
        if (
            asked.name in corpus_files.names()
            and (now := corpus_files.load(asked.name)).members == asked.members
        ):
            corpus_files.save(change(now))


def _empty(name: str) -> CorpusAnswer:
    return CorpusAnswer(
        text="", memories=(), notes=(f"{name} is empty; build it with other filters",)
    )


def _label(view: View) -> str | None:
    if view.project and view.scope.only_lines:
        return f"{view.project.name}/{lines.get(view.store, view.scope.only_lines[0]).name}"
    return view.project.name if view.project else None


def _as_when_built(view: View, recipe: Recipe) -> View:
    """From the same worktree; once that is gone, from the project's trunk."""
    seen = replace(view, scope=Scope(projects=None, unmerged=True), project=None, workspace=None)
    if recipe.project is None:
        return seen
    try:
        if recipe.folder and (there := Workspace.open(recipe.folder)).store.home == view.store.home:
            seen = View.of(there)
    except NotSetUpError:
        pass
    seen = seen.for_project(recipe.project)
    return replace(seen, scope=replace(seen.scope, unmerged=recipe.unmerged))


def _clean(text: str) -> str:
    return redact(storable(text)).strip()
