"""Bringing a filed turn up to date when a command that it left running has ended."""

from collections.abc import Sequence

from git_mem.capture import facts, hindsight, save_failures
from git_mem.capture.events import Event, TurnWork, by_line, turn_key
from git_mem.capture.in_hook import spool
from git_mem.frozen import replace
from git_mem.model import TURN, Memory
from git_mem.store import reading, turns, writing
from git_mem.turn import Turn
from git_mem.workspace import Workspace


def take(
    workspace: Workspace, endings: Sequence[Event], earlier: Sequence[Sequence[Event]]
) -> list[Event]:
    """Returns the commands of turns that left no memory, as steps for the turn that heard of them.

    `earlier` are the conversation's turns, oldest first.
    """
    steps = []
    pending = []
    for turn in earlier if endings else ():
        pending.append(hindsight.settled([each for each in turn if each.kind != spool.CAUTION])[0])
    for ending in endings:
        for events in reversed(pending):
            run = hindsight.started_in(events, ending)
            if run is None:
                continue
            before = list(events)
            events[:] = hindsight.settled([*events, ending])[0]
            if not _amend(workspace, before, events, run):
                steps.append(replace(run, at=ending.at, commit=ending.commit, began_earlier=True))
            break
    return steps


def _amend(
    workspace: Workspace, before: Sequence[Event], after: Sequence[Event], run: Event
) -> bool:
    """Whether the command's turn has a memory."""
    store = workspace.store
    key = turn_key(before)
    for was, work in zip(by_line(before), by_line(after), strict=True):
        if not any(each.job == run.job for each in work.commands):
            continue
        with store.transaction():
            receipts = turns.receipts(store, workspace.project.id, key, key)
            refs = next((each.refs for each in receipts if each.line == work.line_name), ())
            memories = reading.get(store, refs[:1])
            for memory in memories:
                # To change a pinned memory's text would end the pin.
                if not memory.pinned:
                    writing.rewrite(store, memory.ref, _with_outcomes(memory, was, work))
                if run.passed:
                    save_failures.save(store, work, refs, _before(workspace, memory))
        return bool(memories)
    return False


def _with_outcomes(memory: Memory, was: TurnWork, work: TurnWork) -> Memory:
    old, new = facts.runs_of(was), facts.runs_of(work)
    outdated = tuple(run for run in old if run not in new)
    fresh = tuple(run for run in new if run not in old)
    told = list(memory.turns)
    for place, turn in reversed(list(enumerate(told))):
        if set(outdated) <= set(turn.runs):
            kept = [run for run in turn.runs if run not in outdated]
            told[place] = replace(turn, runs=(*kept, *fresh))
            break
    gone = facts.worded(Turn(runs=outdated))
    stated = [*facts.worded(Turn(runs=fresh)), *(f for f in memory.facts if f not in gone)]
    return replace(memory, facts=tuple(dict.fromkeys(stated)), turns=tuple(told))


def _before(workspace: Workspace, memory: Memory) -> list[Memory]:
    """The memory before it in its conversation, whose failure the command may have tried again."""
    every = turns.memories_of(
        workspace.store, workspace.project.id, memory.session or "", summaries=False
    )
    return [each for each in every if each.kind == TURN and each.id < memory.id][-1:]
