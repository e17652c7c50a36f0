"""Routes that list, find and archive memories."""

from collections.abc import Iterable
from dataclasses import replace

from git_mem.context import briefing
from git_mem.errors import InputError
from git_mem.model import SUMMARY, Filters, Memory, Ref
from git_mem.search import engine
from git_mem.upkeep import archiving
from git_mem.web.parameters import MOST_ITEMS, Parameters
from git_mem.web.responses import Json
from git_mem.web.viewer_session import ViewerSession


def observations(session: ViewerSession, given: Parameters) -> Json:
    return _listed(session, given, given.filters())


def summaries(session: ViewerSession, given: Parameters) -> Json:
    return _listed(session, given, replace(given.filters(), types=(SUMMARY,)))


def observation(session: ViewerSession, given: Parameters) -> Json:
    return _one(session, given, given.ref("id"))


def summary(session: ViewerSession, given: Parameters) -> Json:
    return _one(session, given, Ref.of(given.ref("id").id, summary=True))


def search(session: ViewerSession, given: Parameters) -> Json:
    query, mode = given.required("query"), given.choice("mode", engine.MODES)
    order, filters, page = given.choice("order", engine.ORDERS), given.filters(), given.page()
    with session.view(given) as view, given.about("query"):
        found = engine.search(
            view, query, filters, mode=mode, limit=page.fetch, offset=page.offset, order=order
        )
    return page.of(_records(found.memories)) | {"mode": found.mode, "note": found.note}


def timeline(session: ViewerSession, given: Parameters) -> Json:
    name = "query" if given.text("query") and not given.text("anchor") else "anchor"
    wanted = given.required(name)
    before, after = (given.number(side, 5, most=MOST_ITEMS) for side in ("before", "after"))
    with session.view(given) as view, given.about(name):
        anchor = engine.anchor(view, wanted)
        memories = view.timeline(anchor, before, after)
    return {"items": [memory.as_json() | {"anchor": memory is anchor} for memory in memories]}


def context(session: ViewerSession, given: Parameters) -> Json:
    with session.view(given) as view:
        if view.project is None:
            with given.about("project"):
                raise InputError("name one, as the server was not started in a repository")
        return {"project": view.project.name} | briefing.compose(view).as_json()


def archive(session: ViewerSession, given: Parameters, *, undo: bool = False) -> Json:
    ref = given.ref("id")
    with session.view(given) as view:
        return archiving.archive(view, [ref], undo=undo)[0].as_json()


def restore(session: ViewerSession, given: Parameters) -> Json:
    return archive(session, given, undo=True)


def _listed(session: ViewerSession, given: Parameters, filters: Filters) -> Json:
    page = given.page()
    with session.view(given) as view:
        return page.of(_records(view.recent(filters, page.fetch, page.offset)))


def _one(session: ViewerSession, given: Parameters, ref: Ref) -> Json:
    with session.view(given) as view:
        return view.get([ref])[0].as_json()


def _records(memories: Iterable[Memory]) -> list[Json]:
    return [memory.as_json() for memory in memories]
