"""A hand-over, as agents, the viewer and a branch's description are given it."""

from git_mem import dates
from git_mem.capture.in_hook.spool import tag
from git_mem.frozen import Frozen
from git_mem.store.progress import CheckRun, Todo


class HandOver(Frozen, kw_only=True):
    session: str
    client: str
    branch: str
    line_id: int | None  # None on the trunk
    at: float
    task: str
    asked: str = ""  # the request of the turn that did not finish, if that is another
    todos: tuple[Todo, ...] = ()  # done or not
    left: tuple[str, ...] = ()  # by its closing words
    last_words: str = ""  # whole, if they were asked for or nothing else tells where it stopped
    cut_off: str = ""  # the client's name for what ended its last turn, or "interrupted"
    may_be_finished: bool = False  # nothing was seen to be left, but the user asks to go on
    is_running: bool = False  # no end of its last turn has been seen
    may_go_on: bool = False  # its turn is over, and no end of the conversation has been seen
    failing: tuple[CheckRun, ...] = ()
    failed_earlier: tuple[CheckRun, ...] = ()  # and not run again since the files changed
    uncommitted: tuple[str, ...] = ()  # those of its files that are so now
    missing: tuple[str, ...] = ()  # it left edits in these, which the checkout no longer has

    @property
    def open_todos(self) -> list[Todo]:
        return [todo for todo in self.todos if not todo.is_done]

    @property
    def has_work_left(self) -> bool:
        has_said_so = self.open_todos or self.left or self.last_words
        return bool(has_said_so or self.cut_off or self.is_running or self.failing)

    @property
    def key(self) -> str:
        """By which a conversation is told it only once."""
        return f"hand-over {tag(self.session)} {self.at}"

    def as_json(self) -> dict[str, object]:
        return {
            "session": self.session,
            "client": self.client,
            "branch": self.branch,
            "line": self.line_id,
            "at": dates.from_epoch(self.at),
            "task": self.task,
            "asked": self.asked or None,
            "todos": [{"text": todo.text, "status": _status(todo)} for todo in self.todos],
            "left": list(self.left),
            "last_words": self.last_words or None,
            "cut_off": self.cut_off or None,
            "running": self.is_running,
            "may_go_on": self.may_go_on,
            "failing": [_check(run) for run in self.failing],
            "failed_earlier": [_check(run) for run in self.failed_earlier],
            "uncommitted": list(self.uncommitted),
            "missing": list(self.missing),
        }


def _status(todo: Todo) -> str:
    if todo.is_done:
        return "completed"
    return "in_progress" if todo.is_started else "pending"


def _check(run: CheckRun) -> dict[str, str]:
    return {"command": run.command, "cause": run.cause, "at": dates.from_epoch(run.at)}
