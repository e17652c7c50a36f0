"""What can be done with a corpus. The command line and MCP both come through here.

Each function takes a view for its store and settings. Only `build` looks at what is in view.
"""

from collections.abc import Callable
from contextlib import ExitStack, closing, suppress
from pathlib import Path

from git_mem import dates, logbook
from git_mem.corpus import answering, markdown_notes, prompts
from git_mem.corpus.storage import CorpusFiles, check_name
from git_mem.corpus.values import Answered, Corpus, CorpusAnswer, Member, Recipe
from git_mem.errors import InputError, NotSetUpError, StoreError
from git_mem.frozen import replace
from git_mem.llm import client
from git_mem.model import Filters, Memory, Scope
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
    """Save the best matches in view, or with no query the newest, replacing any of that name."""
    check_name(name)
    query = _clean(query)
    lack = None
    if query:
        results = engine.search(view, query, filters, mode=mode, limit=limit)
        found, lack = results.memories, results.lack
    else:
        found = view.recent(filters, limit)
    recipe = Recipe(
        query=query,
        mode=mode,
        limit=limit,
        filters=filters,
        project=_project_label(view),
        unmerged=view.scope.unmerged,
        folder=view.workspace.repo.root if view.workspace else None,
    )
    corpus_files = CorpusFiles(view.store.home)
    with corpus_files.locked():
        # Read again under the lock, to leave out any that have been forgotten meanwhile.
        found = reading.get(view.store, [memory.ref for memory in found])
        corpus = Corpus(
            name=name,
            description=one_line(_clean(description)),
            built_at=dates.now(),
            recipe=recipe,
            members=tuple(Member(memory.ref, memory.uid, memory.title) for memory in found),
            tokens=sum(memory.tokens for memory in found),
        )
        corpus_files.save(corpus)
    return replace(corpus, lack=lack)


def rebuild(view: View, name: str) -> Corpus:
    """Choose the memories again in the same way, and start a new conversation."""
    old = CorpusFiles(view.store.home).load(name)
    recipe = old.recipe
    with ExitStack() as opened:
        return build(
            _view_when_built(view, recipe, opened),
            name,
            recipe.filters,
            query=recipe.query,
            mode=recipe.mode,
            limit=recipe.limit,
            description=old.description,
        )


def every(view: View) -> list[Corpus]:
    """The store's corpora, newest first. A damaged file is reported, and hides no other."""
    corpus_files = CorpusFiles(view.store.home)
    found = []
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
    return _write_briefing(view, corpus, memories)


def reprime(view: View, name: str) -> CorpusAnswer:
    """Drop the conversation, and prime again."""
    corpus, memories = _open(view, name)
    _update(view, corpus, Corpus.without_conversation)
    return _write_briefing(view, corpus.without_conversation(), memories)


def ask(view: View, name: str, question: str) -> CorpusAnswer:
    """The model's answer, which later questions can refer to; failing that, the best passages."""
    if len(question) > MOST_QUESTION:
        raise InputError(f"the question is over {MOST_QUESTION:,} characters; shorten it")
    question = _clean(question)
    if not question:
        raise InputError("the question is empty; say what you want to know")
    corpus, memories = _open(view, name)
    if not memories:
        return _empty_answer(name)
    try:
        model = client.connect(view.settings, view.store)
        if model is None:
            return answering.by_passages(view, memories, question, _NO_MODEL)
        answer = answering.by_model(view, model, corpus, memories, question)
    except client.LlmError as error:
        return answering.by_passages(view, memories, question, str(error))
    turn = Answered(question, answer.text, tuple(answer.cited))
    _update(view, corpus, lambda current: _with_turn(current, turn))
    return answer


def delete(view: View, name: str) -> None:
    """Remove the corpus and its conversation. Its memories stay in the store."""
    corpus_files = CorpusFiles(view.store.home)
    with corpus_files.locked():
        corpus_files.remove(name)


def export(view: View, name: str) -> str:
    """The corpus as one Markdown document."""
    corpus, memories = _open(view, name)
    return markdown_notes.document(corpus, memories)


def export_to(view: View, name: str, folder: Path, *, force: bool = False) -> list[Path]:
    """Write a Markdown note for each memory. Returns the files."""
    return markdown_notes.write(contents(view, name), folder, force=force)


def contents(view: View, name: str) -> list[Memory]:
    _, memories = _open(view, name)
    return memories


def _open(view: View, name: str) -> tuple[Corpus, list[Memory]]:
    """The corpus, and those of its memories that have not been retired since it was built."""
    corpus = CorpusFiles(view.store.home).load(name)
    uids = {member.uid for member in corpus.members}
    memories = []
    for memory in reading.get(view.store, [member.ref for member in corpus.members]):
        is_retired = memory.archived_at or memory.superseded_by or memory.dropped is not None
        if memory.uid in uids and not is_retired:
            memories.append(memory)
    return corpus, view.judged(memories)


def _write_briefing(view: View, corpus: Corpus, memories: list[Memory]) -> CorpusAnswer:
    if not memories:
        return _empty_answer(corpus.name)
    model = client.connect(view.settings, view.store)
    if model is None:
        note = f"{_NO_MODEL}, so there is nothing to prime; ask gives the best passages"
        return CorpusAnswer(text="", memories=(), notes=(note,))
    answer = answering.by_model(
        view, model, corpus.without_conversation(), memories, prompts.OVERVIEW
    )
    _update(view, corpus, lambda current: replace(current, briefing=answer.text))
    return answer


def _update(view: View, asked: Corpus, change: Callable[[Corpus], Corpus]) -> None:
    """Save a change, unless the corpus was deleted or got other memories while the model ran."""
    corpus_files = CorpusFiles(view.store.home)
    with corpus_files.locked():
        if asked.name not in corpus_files.names():
            return
        current = corpus_files.load(asked.name)
        if current.members == asked.members:
            corpus_files.save(change(current))


def _with_turn(corpus: Corpus, turn: Answered) -> Corpus:
    turns = (*corpus.turns, turn)
    return replace(corpus, turns=turns[-_MOST_TURNS:])


def _empty_answer(name: str) -> CorpusAnswer:
    return CorpusAnswer(
        text="", memories=(), notes=(f"{name} is empty; build it with other filters",)
    )


def _project_label(view: View) -> str | None:
    if view.project is None:
        return None
    if view.scope.only_lines:
        line = lines.get(view.store, view.scope.only_lines[0])
        return f"{view.project.name}/{line.name}"
    return view.project.name


def _view_when_built(view: View, recipe: Recipe, opened: ExitStack) -> View:
    """From the same worktree; once that is gone, from the project's trunk."""
    built = replace(view, scope=Scope(projects=None, unmerged=True), project=None, workspace=None)
    if recipe.project is None:
        return built
    if recipe.folder:
        with suppress(NotSetUpError):
            workspace = opened.enter_context(closing(Workspace.open(recipe.folder)))
            if workspace.store.home == view.store.home:
                built = View.of(workspace)
    built = built.for_project(recipe.project)
    return replace(built, scope=replace(built.scope, unmerged=recipe.unmerged))


def _clean(text: str) -> str:
    return redact(storable(text)).strip()
