"""Importing claude-mem's observations, summaries, prompts and adoption pointers."""

from collections.abc import Iterable, Mapping, Sequence

from git_mem.exchange import importing
from git_mem.exchange.claude_mem import database_file, folder_names, read_tables
from git_mem.exchange.claude_mem.rows import Prompt, Translator
from git_mem.exchange.importing import ImportCounts
from git_mem.frozen import replace
from git_mem.model import Project, Ref
from git_mem.store import ledger, projects, prompts, reading, slices
from git_mem.store.database import Store
from git_mem.text import count, some_of
from git_mem.workspace import Workspace

_MOST_NAMED = 5


def load(
    store: Store, workspace: Workspace | None, path: str | None, *, keep_names: bool = False
) -> ImportCounts:
    """Import what is new in the database at `path`, or in its usual place."""
    tables = read_tables.read(database_file.find(path))
    translator = Translator(tables)
    records = translator.records()
    user_prompts = translator.prompts()
    counts = importing.load(store, workspace, records, keep_names=keep_names)
    adopted = [record.draft.uid for record in records if record.merged_into_project]
    for uids in slices.of(adopted, importing.RECORDS_AT_ONCE):
        with store.transaction():
            _adopt_since(store, uids)
    joined = [] if keep_names else folder_names.join(store)
    labels = [each.project for each in records] + [each.project for each in user_prompts]
    with store.transaction():
        homes = _homes(store, labels, keep_names)
    added = 0
    for some in slices.of(user_prompts, importing.RECORDS_AT_ONCE):
        with store.transaction():
            added += sum(_add_prompt(store, homes, prompt) for prompt in some)
    waiting = sorted({p.name for p in homes.values() if not projects.clones(store, p)})
    notes = []
    if added:
        notes.append(f"imported {count(added, 'prompt')}")
    notes += joined
    cut = translator.too_large()
    if cut:
        notes.append(f"cut {count(cut, 'row')} that a memory cannot hold; claude-mem has the rest")
    if waiting and counts.observations + counts.summaries:
        names = some_of(waiting, _MOST_NAMED)
        notes.append(f"no repository is known for {names}; `git mem init` in one joins it")
    return replace(counts, notes=(*counts.notes, *notes))


def _adopt_since(store: Store, adopted: Sequence[str]) -> None:
    """Take over the pointers that claude-mem has set since an earlier import."""
    waiting: dict[tuple[int, int], list[Ref]] = {}
    for memory in reading.with_uids(store, adopted):
        if memory.line_id and not memory.merged_into_project:
            waiting.setdefault((memory.project_id, memory.line_id), []).append(memory.ref)
    for (project_id, line_id), refs in waiting.items():
        if not ledger.was_withdrawn(store, line_id):
            project = projects.get(store, project_id)
            ledger.adopt(store, refs, project, line_id, importing.IMPORTED)


def _homes(store: Store, labels: Iterable[str | None], keep_names: bool) -> dict[str, Project]:
    homes = {}
    for label in labels:
        if label and label not in homes:
            name = label.partition("/")[0] or label
            homes[label] = importing.project_named(store, name, keep_names)
    return homes


def _add_prompt(store: Store, homes: Mapping[str, Project], prompt: Prompt) -> bool:
    return prompts.add_if_new(
        store,
        homes[prompt.project].id,
        session=prompt.session,
        text=prompt.text,
        created_at=prompt.created_at,
        key=prompt.key,
    )
