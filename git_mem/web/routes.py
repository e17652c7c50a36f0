"""What each route of the HTTP API answers."""

from collections.abc import Callable, Sequence
from typing import Protocol

from git_mem import __version__
from git_mem.api import (
    adopt,
    archive,
    clones,
    context,
    edit,
    find,
    handovers,
    lessons,
    maintain,
    overlaps,
    pin,
    recalled,
    review,
    standings,
    status,
    told,
)
from git_mem.errors import InputError
from git_mem.frozen import replace
from git_mem.model import SUMMARY, Memory, Ref
from git_mem.view import View
from git_mem.web import matches
from git_mem.web.parameters import MOST_ITEMS, Parameters
from git_mem.web.responses import Json
from git_mem.web.viewer_session import ViewerSession


class _Printable(Protocol):
    def as_json(self) -> Json: ...


def health(session: ViewerSession, given: Parameters) -> Json:
    with session.view(given) as view:
        return {
            "status": "ok",
            "version": __version__,
            "project": view.project_name,
            "not_set_up": session.not_set_up(view),
        }


def stats(session: ViewerSession, given: Parameters) -> Json:
    with session.view(given) as view:
        return status.stats(view, given.filters(view))


def activity(session: ViewerSession, given: Parameters) -> Json:
    types: dict[str, dict[int, int]] = {}
    with session.view(given) as view:
        for count in status.activity(view, given.filters(view)):
            types.setdefault(count.type, {})[count.start] = count.memories
    return {"types": types}


def projects(session: ViewerSession, given: Parameters) -> Json:
    page = given.page()
    with session.view(given) as view:
        return page.among(status.every_project(view))


def observations(session: ViewerSession, given: Parameters, *, of_type: str = "") -> Json:
    page = given.page()
    with session.view(given) as view:
        filters = given.filters(view)
        if of_type:
            filters = replace(filters, types=(of_type,))
        found = find.find(view, None, filters, limit=page.fetch, offset=page.offset)
        return page.of(_records(view, given, found.memories))


def summaries(session: ViewerSession, given: Parameters) -> Json:
    return observations(session, given, of_type=SUMMARY)


def observation(session: ViewerSession, given: Parameters) -> Json:
    return _one(session, given, given.ref("id"))


def summary(session: ViewerSession, given: Parameters) -> Json:
    return _one(session, given, Ref.of(given.ref("id").id, summary=True))


def search(session: ViewerSession, given: Parameters) -> Json:
    query = given.required("query")
    mode = given.choice("mode", find.MODES)
    order = given.choice("order", find.ORDERS)
    page = given.page()
    with session.view(given) as view:
        filters = given.filters(view)
        with given.about("query"):
            found = find.find(
                view, query, filters, mode=mode, order=order, limit=page.fetch, offset=page.offset
            )
        records = _records(view, given, found.memories)
    for record, memory in zip(records, found.memories, strict=True):
        record["neighbour"] = memory.ref in found.neighbours
    if given.flag("snippets"):
        for record, match in zip(records, matches.of(found, query), strict=True):
            record["match"] = match
    return page.of(records) | {"mode": found.mode, "note": "; ".join(found.notes) or None}


def timeline(session: ViewerSession, given: Parameters) -> Json:
    name = "query" if given.text("query") and not given.text("anchor") else "anchor"
    wanted = given.required(name)
    before = given.number("before", 5, most=MOST_ITEMS)
    after = given.number("after", 5, most=MOST_ITEMS)
    with session.view(given) as view, given.about(name):
        anchor = find.anchor(view, wanted)
        memories = find.timeline(view, anchor.memory, before, after)
        records = _records(view, given, memories)
    items = [record | {"anchor": record["ref"] == anchor.memory.ref} for record in records]
    return {"items": items, "note": anchor.note}


def recalls(session: ViewerSession, given: Parameters) -> Json:
    page = given.page()
    memory = given.ref("memory") if given.text("memory") else None
    with session.view(given) as view:
        usage, found = recalled.last_week(view, memory)
        shown = found[page.offset : page.offset + page.fetch]
        records = _records(view, given, [recall.memory for recall in shown])
    pairs = zip(shown, records, strict=True)
    items = [recall.as_json() | {"memory": record} for recall, record in pairs]
    return page.of(items) | usage.as_json()


def conversations(session: ViewerSession, given: Parameters) -> Json:
    page = given.page()
    with session.view(given) as view:
        return page.among([each.as_json() for each in told.latest(view, page.offset + page.fetch)])


def conversation(session: ViewerSession, given: Parameters) -> Json:
    with session.view(given) as view:
        return told.in_full(view, given.required("id"))


def current_lessons(session: ViewerSession, given: Parameters) -> Json:
    page = given.page()
    with session.view(given) as view:
        shown = view.judged(lessons.current(view)[page.offset : page.offset + page.fetch])
        pairs = zip(shown, _records(view, given, shown), strict=True)
        return page.of([record | {"sources": lessons.sources(view, m)} for m, record in pairs])


def sources(session: ViewerSession, given: Parameters) -> Json:
    page = given.page()
    with session.view(given) as view:
        return page.among(lessons.sources(view, view.get([given.ref("id")])[0]))


def start_up_context(session: ViewerSession, given: Parameters) -> Json:
    with session.view(given) as view:
        if view.project is None:
            with given.about("project"):
                raise InputError("name one, as the server was not started in a repository")
        briefing = context.start_up_context(view)
        here = view.workspace
        branch = here.repo.branch() if here and here.project == view.project else None
        place: Json = {"project": view.project.name, "branch": branch}
        return place | briefing.as_json() | {"rows": told.rows(view, briefing.whole)}


def history(session: ViewerSession, given: Parameters) -> Json:
    page = given.page()
    with session.view(given) as view:
        (memory,) = find.get(view, given.ref("id"))
    return page.among([correction.as_json() for correction in reversed(memory.history)])


def edit_memory(session: ViewerSession, given: Parameters) -> Json:
    ref = given.ref("id")
    changes = given.body()
    was = changes.pop("was", None)
    if not (was is None or isinstance(was, dict)):
        raise InputError('"was" must be a JSON object, such as {"title": "The old title"}')
    with session.view(given) as view:
        return _changed(view, edit.edit(view, ref, changes, was=was).memory)


def archive_memory(session: ViewerSession, given: Parameters, *, undo: bool = False) -> Json:
    ref = given.ref("id")
    with session.view(given) as view:
        return _changed(view, archive.archive(view, ref, undo=undo)[0])


def restore_memory(session: ViewerSession, given: Parameters) -> Json:
    return archive_memory(session, given, undo=True)


def pin_memory(session: ViewerSession, given: Parameters, *, undo: bool = False) -> Json:
    """An agent that started the server holds its token, and could be the one who asks."""
    ref = given.ref("id")
    with session.view(given) as view:
        return _changed(view, pin.pin(view, ref, by_agent=pin.run_by_agent(), undo=undo)[0])


def unpin_memory(session: ViewerSession, given: Parameters) -> Json:
    return pin_memory(session, given, undo=True)


def pins(session: ViewerSession, given: Parameters) -> Json:
    page = given.page()
    with session.view(given) as view:
        pinned = view.judged(pin.pinned(view))
        warning, cut = pin.overflow(view, pinned)
        records = [each | {"cut": each["ref"] in cut} for each in _records(view, given, pinned)]
    return page.among(records) | {"warning": warning or None}


def review_queue(session: ViewerSession, given: Parameters) -> Json:
    page = given.page()
    with session.view(given) as view:
        return page.among([item.as_json() for item in review.queue(view)])


def settle_item(session: ViewerSession, given: Parameters) -> Json:
    with session.view(given) as view:
        (settled,) = review.settle(view, given.required("answer"), [given.required("id")])
        return settled.as_json() | _pin_warning(view, settled.memories)


def lines(session: ViewerSession, given: Parameters) -> Json:
    page = given.page()
    memory = given.ref("memory") if given.text("memory") else None
    with session.view(given) as view:
        return page.among([line.as_json() for line in standings.of_lines(view, memory)])


def open_overlaps(session: ViewerSession, given: Parameters) -> Json:
    return _in_each_clone(session, given, overlaps.overlaps)


def hand_overs(session: ViewerSession, given: Parameters) -> Json:
    return _in_each_clone(session, given, handovers.hand_overs)


def adopt_line(session: ViewerSession, given: Parameters) -> Json:
    return adopt.overrule_line(session.home, given.number("id", least=1), undo=False).as_json()


def undo_line(session: ViewerSession, given: Parameters) -> Json:
    return adopt.overrule_line(session.home, given.number("id", least=1), undo=True).as_json()


def pending(session: ViewerSession, given: Parameters) -> Json:
    page = given.page()
    with session.view(given) as view:
        queues = status.queues(view)
    records = [queue.as_json() for queue in queues]
    return page.among(records) | {"events": sum(queue.pending.events for queue in queues)}


def process_pending(session: ViewerSession, given: Parameters) -> Json:
    """`git mem flush` in each clone. Answers with what is left."""
    with session.view(given) as view:
        for workspace in clones.workspaces(view.store, view.project):
            maintain.flush(workspace)
    return pending(session, given)


def _in_each_clone(
    session: ViewerSession, given: Parameters, find_in: Callable[[View], Sequence[_Printable]]
) -> Json:
    page = given.page()
    records: list[Json] = []
    with session.view(given) as view:
        for there in clones.views(view):
            found = find_in(there.with_unmerged())
            records += [each.as_json() | {"project": there.project_name} for each in found]
    return page.among(records)


def _changed(view: View, memory: Memory) -> Json:
    return memory.as_json() | _pin_warning(view, [memory])


def _pin_warning(view: View, changed: Sequence[Memory]) -> Json:
    """Pinning, editing and restoring can each make the pins too long."""
    warning, _ = pin.overflow(view, changed)
    return {"warning": warning} if warning else {}


def _one(session: ViewerSession, given: Parameters, ref: Ref) -> Json:
    with session.view(given) as view:
        return find.get(view, ref)[0].as_json()


def _records(view: View, given: Parameters, memories: Sequence[Memory]) -> list[Json]:
    records = [memory.as_json() for memory in memories]
    if given.flag("standings"):
        for record, standing in zip(records, standings.of_memories(view, memories), strict=True):
            record["standing"] = standing.as_json() if standing else None
    return records
