"""An earlier memory and its follow-up as one memory. Pure."""

from git_mem.capture import facts, follow_ups, statements, titles
from git_mem.capture.events import TurnWork
from git_mem.frozen import replace
from git_mem.model import MOST_FILES, Draft, Memory
from git_mem.turn import Turn


def joined(earlier: Memory, later: Draft, work: TurnWork) -> Draft:
    undone = follow_ups.undone_by(work, earlier)
    written = earlier.files_modified + later.files_modified
    modified = [path for path in written if path not in undone]
    read = [path for path in earlier.files_read + later.files_read if path not in modified]
    (turn,) = later.turns
    turn = replace(turn, undone=tuple(sorted({*turn.undone, *undone})))
    old_passes = facts.of_passes(earlier.turns) if turn.runs else set()
    stated = [fact for fact in earlier.facts if fact not in old_passes] + list(later.facts)
    lost_edits = facts.of_edits([*earlier.turns, turn], undone)
    stated = [fact for fact in stated if fact not in lost_edits]
    if undone:
        stated += facts.worded(Turn(undone=tuple(sorted(undone))))
        read += sorted(undone)
    told = filter(None, (earlier.narrative, later.narrative))
    lead = _lead(earlier, later, work, is_undone=bool(undone) and not modified)
    return Draft(
        title=lead.title,
        prompt_free_title=lead.prompt_free_title,
        type=lead.type,
        subtitle="\n".join(dict.fromkeys(f"{earlier.subtitle}\n{later.subtitle}".split("\n"))),
        narrative="\n\n".join(dict.fromkeys(told)),
        facts=tuple(dict.fromkeys(stated)),
        turns=(*earlier.turns, turn),
        concepts=lead.concepts or later.concepts,
        files_read=tuple(dict.fromkeys(read))[:MOST_FILES],
        files_modified=tuple(dict.fromkeys(modified))[:MOST_FILES],
    )


def _lead(earlier: Memory, later: Draft, work: TurnWork, *, is_undone: bool) -> Draft:
    """What gives the joined memory its title and type."""
    has_title = titles.of(work) is not None
    if is_undone:
        title = titles.of_files(titles.UNDID, earlier.files_modified)
        if earlier.prompt_free_title and not titles.only_names_files(earlier):
            title = statements.headline(f"Reverted: {earlier.title}")
        return Draft(title=title, prompt_free_title=True)
    if later.title in work.commit_subjects and not earlier.made_commits:
        is_typed = later.type != "change" or not earlier.files_modified
        return later if is_typed else replace(later, type=earlier.type, concepts=earlier.concepts)
    if work.changed_something and not earlier.files_modified:
        return later if has_title else _after_a_go_ahead(earlier, later)
    if has_title and (not earlier.narrative or titles.is_poor(earlier)):
        if earlier.files_modified and not work.changed_something:
            return replace(later, type=earlier.type, concepts=earlier.concepts)
        return later
    return earlier


def _after_a_go_ahead(talk: Memory, change: Draft) -> Draft:
    """For a change with no title of its own, which the talk before it may supply."""
    offer = titles.of_offer(talk.narrative)
    if offer:
        return replace(change, title=offer, prompt_free_title=True)
    if titles.only_names_files(change) and talk.narrative:
        return replace(talk, type=change.type, concepts=change.concepts)
    return change
