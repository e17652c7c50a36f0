"""A conversation's progress, a turn at a time. Pure.

The worker stores what this makes of a filed turn. A reader applies it to turns that are still
queued, so both see the same.
"""

import re
from collections.abc import Iterable, Sequence

from git_mem.capture import check_runs, loose_ends, statements
from git_mem.capture.events import RUNNING, Event, TurnWork
from git_mem.capture.in_hook import shell, todos, tool_use
from git_mem.capture.in_hook.intake import INTERRUPTED
from git_mem.capture.loose_ends import LooseEnds
from git_mem.english import cues, resuming, vocabulary
from git_mem.frozen import replace
from git_mem.model import MOST_FILES
from git_mem.store.progress import Progress, Todo
from git_mem.text import shorten
from git_mem.turn import FAILED

_TASK_WIDTH = 1500
_ITEM_WIDTH = 400
_WORDS_WIDTH = 1500
_LEAST_PARTING_WIDTH = 40
_MOST_CHECKS = 12
_MOST_TODOS = 100
_LEAST_TASK_WORDS = 2


def own_record(work: TurnWork, records: Sequence[Progress]) -> Progress | None:
    """Of its conversation's records, newest first, the one that this work goes on from."""
    for record in records:
        if record.branch == work.line_name:
            return record
    if not records or records[0].root != work.last.root:
        return None
    # Work that is begun on one branch and then given its own goes with the new one.
    latest = records[0]
    in_hand = set(latest.files).intersection(latest.blobs)
    has_come_along = not in_hand.isdisjoint([*(work.last.uncommitted or ()), *work.touched])
    has_branched = any(shell.starts_a_branch(run.text) for run in work.commands)
    return latest if has_come_along or (has_branched and latest.line_id is None) else None


def advance(earlier: Progress | None, work: TurnWork, others: Sequence[Progress]) -> Progress:
    """`others` are the records of the same line, newest first."""
    last = work.last
    now = earlier or Progress(
        session=last.session,
        client=last.client,
        branch=work.line_name,
        root=last.root,
        began=work.started,
        at=last.at,
        commit=last.commit,
    )
    if now.is_lapsed or is_overtaken(now, others):
        now = _closed(now)
    edited_at = _last_edit(work)
    # A turn that has only begun has yet to be told what it would take over.
    has_taken_it_up = edited_at or _writes(work) or work.cut_off not in ("", RUNNING, INTERRUPTED)
    if has_taken_it_up and resuming.means_anothers_work(work.request):
        now = taken_over(replace(now, began=work.started), others)
    elif has_taken_it_up and not now.may_have_work_left and _asks_for_the_rest(work.request):
        taken = taken_over(now, others)  # only what it was told when it began
        # It may mean its own work, and then must not be told that the other task is its own.
        now = replace(now, taken_from=taken.taken_from) if now.edited_at else taken
    before = now
    goes_on = bool(edited_at) and not is_another_job(
        now, work.request, work.files_modified, work.closing
    )
    now = replace(
        now,
        edited_at=max(now.edited_at, edited_at),
        files=tuple(dict.fromkeys([*work.files_modified, *now.files]))[:MOST_FILES],
        checks=tuple(check_runs.latest([*now.checks, *check_runs.of(work)])[-_MOST_CHECKS:]),
        had_private_text=now.had_private_text or work.had_private_text,
        touched_another_repository=now.touched_another_repository
        or work.touched_another_repository,
    )
    if not all(event.agent for event in work.events):  # a subagent has its own task and words
        said = loose_ends.of(work.closing)
        now = _with_what_is_left(now, work, said, has_edited=bool(edited_at), goes_on=goes_on)
        now = _with_last_words(now, work, said, has_edited=bool(edited_at), goes_on=goes_on)
        now = _with_task(now, before, work, has_edited=bool(edited_at))
    # Talk leaves the record as old as it was, so that work which others did meanwhile ends it.
    is_news = edited_at or work.made_commits or (work.cut_off and now.cut_off) or _writes(work)
    is_news = is_news or now.last_words not in ("", before.last_words)
    if is_news or (now.left, now.checks) != (before.left, before.checks):
        now = replace(now, at=last.at, commit=last.commit, root=last.root, is_lapsed=False)
    return replace(now, branch=work.line_name)


def is_overtaken(record: Progress, others: Iterable[Progress]) -> bool:
    """Whether the work has gone on in another conversation.

    One that was at work beside it has a task of its own, unless it goes on to the same files.
    """
    for other in others:
        if other.session == record.session or other.at <= record.at:
            continue
        if record.session in other.taken_from and other.began >= record.at:
            return True
        if other.edited_at <= record.at:
            continue
        if set(other.files) & set(record.files):
            return True
        said = " ".join([other.asked, *(todo.text for todo in other.todos)])
        if other.began >= record.at and not is_another_job(record, other.task, other.files, said):
            return True
    return False


def is_another_job(record: Progress, request: str, files: Sequence[str], said: str) -> bool:
    """Whether some work shares no file and no subject with what is left. In doubt, it does."""
    if not _names_work(request) or resuming.mentions_the_rest(request):
        return False
    if not set(files).isdisjoint(record.files):
        return False
    failed = [run.command for run in record.checks if run.outcome == FAILED]
    left = [record.task, *record.left, *(todo.text for todo in record.open_todos), *failed]
    left += [record.last_words] * record.was_asked_to_stop
    names = [re.sub(r"[\W_]", " ", path.rpartition(".")[0] or path) for path in files]
    return _subjects(left).isdisjoint(_subjects([request, said, *names]))


def _subjects(texts: Sequence[str]) -> set[str]:
    return {vocabulary.stem(word) for word in statements.subject_words(" ".join(texts))}


def _closed(record: Progress) -> Progress:
    passes = tuple(run for run in record.checks if run.outcome != FAILED)
    record = replace(record, left=(), last_words="", was_asked_to_stop=False, cut_off="")
    return replace(record, are_todos_current=False, checks=passes, is_lapsed=True)


def taken_over(record: Progress, others: Sequence[Progress]) -> Progress:
    """If this conversation is cut off too, the next one still gets the task and the list."""
    earlier = [
        each for each in others if each.session != record.session and each.at <= record.began
    ]
    offered = [each for each in earlier if each.may_have_work_left]
    if not record.asked:  # with no work of its own, it was told where the last one stopped
        offered += filter(None, [last_stop(earlier)])
    other = next((each for each in offered if not is_overtaken(each, others)), None)
    if other is None:
        return record
    return replace(
        record,
        task=other.task,
        asked=other.task,
        todos=tuple(replace(todo, id="") for todo in other.todos),
        are_todos_current=other.are_todos_current,
        left=other.left,
        last_words=other.last_words,
        was_asked_to_stop=other.was_asked_to_stop,
        checks=tuple(check_runs.latest({*record.checks, *other.checks})),
        edited_at=max(record.edited_at, other.edited_at),
        files=tuple(dict.fromkeys(record.files + other.files)),
        had_private_text=record.had_private_text or other.had_private_text,
        touched_another_repository=record.touched_another_repository
        or other.touched_another_repository,
        taken_from=tuple({*record.taken_from, *other.taken_from, other.session}),
    )


def last_stop(records: Sequence[Progress]) -> Progress | None:
    """The newest that edited anything, if its last words may tell of more to do."""
    latest = next((each for each in records if each.edited_at), None)
    return latest if latest and latest.last_words and not latest.is_lapsed else None


def _with_what_is_left(
    record: Progress, work: TurnWork, said: LooseEnds, *, has_edited: bool, goes_on: bool
) -> Progress:
    left = said.every if record.files else said.declared
    left = left or tuple(work.next_steps if record.files and not work.cut_off else ())
    # An agent that finishes more work, and does not say again what is left, has outdated that.
    is_outdated = (goes_on and not work.cut_off) or said.says_all_is_done
    if left or is_outdated:
        record = replace(record, left=tuple(shorten(item, _ITEM_WIDTH) for item in left))
    writes = _writes(work)
    if writes:
        record = replace(record, todos=_listed(record, writes), are_todos_current=True)
    elif is_outdated:
        record = replace(record, are_todos_current=False)
    if not (work.cut_off or work.steps or is_outdated or resuming.asks_to_go_on(work.request)):
        return record  # talk does not finish what was cut off
    if work.cut_off == INTERRUPTED:  # the user often stops a turn that was only looking about
        is_unfinished = has_edited or bool(record.cut_off or (work.steps and record.open_todos))
    else:
        is_unfinished = bool(work.steps or record.cut_off) or _names_work(work.request)
    return replace(record, cut_off=work.cut_off * (is_unfinished or work.cut_off == RUNNING))


def _with_last_words(
    record: Progress, work: TurnWork, said: LooseEnds, *, has_edited: bool, goes_on: bool
) -> Progress:
    """No list of wordings finds all that is left, so the words themselves are kept."""
    if work.cut_off:
        return record
    has_ticked_all = bool(_writes(work)) and not record.open_todos
    if said.says_all_is_done or has_ticked_all:
        return replace(record, last_words="", was_asked_to_stop=False)
    words = shorten(work.closing, _WORDS_WIDTH)
    if record.files and resuming.asks_for_a_hand_over(work.request):
        if not has_edited and len(words) < _LEAST_PARTING_WIDTH:
            return record  # a mere goodbye
        return replace(record, last_words=words, was_asked_to_stop=bool(words))
    if goes_on or (has_edited and not record.was_asked_to_stop):
        return replace(record, last_words=words, was_asked_to_stop=False)
    return record


def _with_task(record: Progress, before: Progress, work: TurnWork, *, has_edited: bool) -> Progress:
    if _names_work(work.request):
        record = replace(record, asked=shorten(work.request, _TASK_WIDTH))
    is_at_work = has_edited or (work.cut_off and record.cut_off) or _writes(work)
    earlier_items = {todo.text for todo in before.open_todos}
    keeps_its_list = record.are_todos_current and any(t.text in earlier_items for t in record.todos)
    has_its_words = bool(record.left) and record.left == before.left
    keeps_its_words = (has_its_words or _keeps_last_words(record, before)) and not work.cut_off
    # "No, use the sideband" says how to do the task, and would mean nothing in its place.
    is_a_correction = cues.corrects(work.request)
    if record.task and (keeps_its_list or keeps_its_words or is_a_correction or not is_at_work):
        return record
    return replace(record, task=record.asked or shorten(work.request or work.prompt, _TASK_WIDTH))


def _keeps_last_words(record: Progress, before: Progress) -> bool:
    return record.was_asked_to_stop and record.last_words == before.last_words


def _names_work(request: str) -> bool:
    words = set(statements.subject_words(request)) - vocabulary.GO_AHEAD
    return len(words) >= _LEAST_TASK_WORDS and not resuming.asks_to_go_on(request)


def _asks_for_the_rest(request: str) -> bool:
    is_vague = resuming.mentions_the_rest(request) and not _names_work(request)
    return is_vague or resuming.asks_to_go_on(request)


def _last_edit(work: TurnWork) -> float:
    """0 if it changed no file. To commit changes none."""
    times = [edit.at for edit in work.edits]
    for run in work.commands if work.changed_something else ():
        if shell.writes(run.text) and not (run.failed or shell.commits(run.text)):
            times.append(run.at)
    saved = work.last.uncommitted or {}
    times += [saved[path] for path in work.touched if path in saved]
    return max(times, default=0)


def _writes(work: TurnWork) -> list[Event]:
    """To the list. A subagent may tick off the items of its parent's, and has a list of its own."""
    steps = [step for step in work.steps if step.action == tool_use.TODO and not step.failed]
    return [step for step in steps if not (step.agent and step.output.startswith(todos.AFRESH))]


def _listed(record: Progress, writes: Sequence[Event]) -> tuple[Todo, ...]:
    items = list(record.todos)
    if not record.open_todos:  # a list that is done with is no part of the next
        touched = {_fields(line)[1] for write in writes for line in write.output.split("\n")}
        if touched.isdisjoint(todo.id for todo in items if todo.id):
            items = []
    for write in writes:
        for line in write.output.split("\n"):
            items = [] if line == todos.AFRESH else _with_line(items, *_fields(line))
    return tuple(items[-_MOST_TODOS:])


def _fields(line: str) -> tuple[str, str, str]:
    status, _, rest = line.partition("\t")
    name, _, text = rest.partition("\t")
    return status, name, shorten(text, _ITEM_WIDTH)


def _with_line(items: Sequence[Todo], status: str, name: str, text: str) -> list[Todo]:
    # An item that was taken over from another client has only its text to go by.
    same = [todo for todo in items if (todo.id == name if todo.id else todo.text == text)]
    todo = same[0] if same else Todo(name, text)
    todo = replace(todo, id=name, text=text or todo.text)
    if status in (todos.PENDING, todos.STARTED, todos.DONE):
        todo = replace(todo, is_started=status == todos.STARTED, is_done=status == todos.DONE)
    place = items.index(same[0]) if same else len(items)
    kept = [todo] if todo.text and status != todos.DROPPED else []
    return [*items[:place], *kept, *items[place + 1 :]]
