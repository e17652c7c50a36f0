"""An earlier memory and its follow-up as one memory. Pure."""

from git_mem.capture import follow_ups, heuristics, statements, titles
from git_mem.capture.events import TurnWork
from git_mem.frozen import replace
from git_mem.model import Draft, Memory

_MOST_FILES = 200


def joined(earlier: Memory, later: Draft, work: TurnWork) -> Draft:
    undone = follow_ups.undone_by(work, earlier)
    written = earlier.files_modified + later.files_modified
    modified = [path for path in written if path not in undone]
    read = [path for path in earlier.files_read + later.files_read if path not in modified]
    facts = []
    for fact in heuristics.outliving(earlier.facts, later.facts) + later.facts:
        if not any(heuristics.is_edit_of(path, fact) for path in undone):
            facts.append(fact)
    if undone:
        facts.append(heuristics.undoing_fact(sorted(undone)))
        read += sorted(undone)
    told = [text for text in (earlier.narrative, later.narrative) if text != heuristics.UNEXPLAINED]
    lead = _lead(earlier, later, work, is_undone=bool(undone) and not modified)
    return Draft(
        title=lead.title,
        prompt_free_title=lead.prompt_free_title,
        type=lead.type,
        subtitle="\n".join(dict.fromkeys(f"{earlier.subtitle}\n{later.subtitle}".split("\n"))),
        narrative="\n\n".join(dict.fromkeys(told)) or heuristics.UNEXPLAINED,
        facts=tuple(dict.fromkeys(facts)),
        concepts=lead.concepts or later.concepts,
        files_read=tuple(dict.fromkeys(read))[:_MOST_FILES],
        files_modified=tuple(dict.fromkeys(modified))[:_MOST_FILES],
    )


def _lead(earlier: Memory, later: Draft, work: TurnWork, *, is_undone: bool) -> Draft:
    """What gives the joined memory its title and type."""
    has_title = titles.of(work) is not None
    if is_undone:
        title = titles.of_files(titles.UNDID, earlier.files_modified)
        if earlier.prompt_free_title and not titles.only_names_files(earlier):
            title = statements.headline(f"Reverted: {earlier.title}")
        return Draft(title=title, prompt_free_title=True)
    if later.title in work.commit_subjects and not heuristics.is_committed(earlier):
        is_typed = later.type != "change" or not earlier.files_modified
        return later if is_typed else replace(later, type=earlier.type, concepts=earlier.concepts)
    if work.changed_something and not earlier.files_modified:
        return later if has_title else _after_a_go_ahead(earlier, later)
    if has_title and (earlier.narrative == heuristics.UNEXPLAINED or titles.is_poor(earlier)):
        if earlier.files_modified and not work.changed_something:
            return replace(later, type=earlier.type, concepts=earlier.concepts)
        return later
    return earlier


def _after_a_go_ahead(talk: Memory, change: Draft) -> Draft:
    """For a change with no title of its own, which the talk before it may supply."""
    offer = titles.of_offer(talk.narrative)
    if offer:
        return replace(change, title=offer, prompt_free_title=True)
    if titles.only_names_files(change) and talk.narrative != heuristics.UNEXPLAINED:
        return replace(talk, type=change.type, concepts=change.concepts)
    return change
