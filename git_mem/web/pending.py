"""Routes for the queue of agent events, which each clone has one of."""

from git_mem import after_change, worker
from git_mem.capture import queue
from git_mem.web.parameters import Parameters
from git_mem.web.responses import Json
from git_mem.web.viewer_session import ViewerSession, workspaces


def listed(session: ViewerSession, given: Parameters) -> Json:
    page = given.page()
    with session.view(given) as view:
        queues = [(at, queue.pending(at)) for at in workspaces(view.store, view.project)]
    records = [
        {"project": at.project.name, "path": at.clone.folder} | waiting.as_json()
        for at, waiting in queues
    ]
    return page.among(records) | {"events": sum(waiting.events for _, waiting in queues)}


def process(session: ViewerSession, given: Parameters) -> Json:
    """`git mem flush` in each clone. Answers with what is left."""
    with session.view(given) as view:
        for workspace in workspaces(view.store, view.project):
            worker.flush(workspace)
            after_change.after_change(workspace)
    return listed(session, given)
