"""Answering from a corpus: by a model that cites it, or else with its best passages."""

from collections.abc import Sequence

from git_mem.corpus import citations, prompts
from git_mem.corpus.values import Corpus, CorpusAnswer
from git_mem.frozen import replace
from git_mem.llm.client import LanguageModel
from git_mem.model import Filters, Memory, Ref, Scope
from git_mem.redact import redact
from git_mem.search import engine
from git_mem.search.engine import Results
from git_mem.text import count, printable
from git_mem.view import View

_PASSAGES = 5
_PASSAGE_WIDTH = 600
_MOST_RETRIEVED = 200
_HISTORY_SHARE = 4  # earlier turns may add a quarter of the window


def by_passages(view: View, memories: Sequence[Memory], question: str, reason: str) -> CorpusAnswer:
    results = _ranked(view, memories, question, _PASSAGES)
    best = results.memories
    text = "\n\n".join(prompts.excerpt(memory, _PASSAGE_WIDTH) for memory in best)
    found = "these are the best passages"
    if len(results.neighbours) == len(best):
        found = "no passage matches the question"
    notes = tuple(filter(None, (f"{reason}; {found}", results.lack)))
    return CorpusAnswer(text=text, memories=tuple(best), notes=notes)


def by_model(
    view: View, model: LanguageModel, corpus: Corpus, memories: Sequence[Memory], question: str
) -> CorpusAnswer:
    """Raises LlmError if the model gives no answer."""
    window = view.settings.number("llmWindow")
    given = prompts.fitting(memories, window)
    if len(given) < len(memories):
        given = prompts.fitting(_most_useful(view, corpus, memories, question), window)
    turns = prompts.latest(corpus.turns, window // _HISTORY_SHARE)
    prompt = prompts.question(question, given, corpus.briefing, turns, window)
    reply = model.complete(prompts.role(view.settings.text("language")), prompt)
    by_ref = {memory.ref: memory for memory in memories}
    # An id from earlier in the conversation is as good as one that was sent this time.
    known = {memory.ref for memory in given} | _cited_before(corpus, by_ref)
    checked = citations.check(printable(redact(reply.text)), known, prompt)
    return CorpusAnswer(
        text=checked.text,
        memories=tuple(by_ref[ref] for ref in checked.cited),
        model=model.name or model.provider,
        tokens=reply.tokens,
        notes=_notes(checked, len(given), len(memories)),
    )


def _cited_before(corpus: Corpus, members: dict[Ref, Memory]) -> set[Ref]:
    answers = [turn.answer for turn in corpus.turns]
    conversation = "\n".join([corpus.briefing, *answers])
    return set(citations.check(conversation, members, conversation).cited)


def _most_useful(
    view: View, corpus: Corpus, memories: Sequence[Memory], question: str
) -> list[Memory]:
    """The best match, then the last answer's sources, as a follow-up may name no subject."""
    if question == prompts.OVERVIEW:
        return sorted(memories, key=lambda memory: (memory.type != "decision", memory.stale))
    matches = _ranked(view, memories, question, _MOST_RETRIEVED).memories
    last_cited = corpus.turns[-1].cited if corpus.turns else ()
    sources = [memory for memory in memories if memory.ref in last_cited]
    if not (matches or sources):
        return list(memories)
    ordered = [*matches[:1], *sources, *matches]
    distinct = {memory.ref: memory for memory in ordered}
    return list(distinct.values())


def _ranked(view: View, memories: Sequence[Memory], question: str, limit: int) -> Results:
    projects = tuple(sorted({memory.project_id for memory in memories}))
    anywhere = replace(view, scope=Scope(projects=projects, unmerged=True))
    members = Filters(summaries=True, only=tuple(memory.ref for memory in memories))
    return engine.search(anywhere, question, members, limit=limit)


def _notes(checked: citations.Checked, given: int, total: int) -> tuple[str, ...]:
    notes = []
    if given < total:
        notes.append(f"the model read {given} of {count(total, 'memory')}, to fit mem.llmWindow")
    if checked.invented:
        amount = count(len(checked.invented), "id")
        notes.append(
            f"the model cited {amount} that it was not given; see '{citations.UNVERIFIED}'"
        )
    if not checked.cited:
        notes.append("the answer cites no memory")
    return tuple(notes)
