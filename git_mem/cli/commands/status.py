from collections.abc import Mapping
from dataclasses import asdict

import click

from git_mem import rendering, text
from git_mem.adoption import line_status
from git_mem.adoption.line_status import LineStatus
from git_mem.adoption.snapshot import RefSnapshot
from git_mem.capture import queue
from git_mem.cli import options, terminal
from git_mem.model import SUMMARY, Filters
from git_mem.store import selection, spending
from git_mem.vectors import indexing
from git_mem.view import View, catch_up
from git_mem.workspace import Workspace

_ORDER = (line_status.OPEN, line_status.PROBABLY_LANDED, line_status.LANDED, line_status.ABANDONED)
_ROLES = dict(zip(_ORDER, ("type", "warning", "good", "aside"), strict=True))
_MOST_FINISHED = 10

# Part of the status: its JSON fields, and its rows of text.
_Section = tuple[Mapping[str, object], dict[str, str]]


@click.command("status")
@click.option("--all", "every_line", is_flag=True, help="List every landed and abandoned branch.")
@options.as_json
def command(every_line: bool, as_json: bool) -> None:
    """Show where the project's memory stands.

    Each branch with memories is open, landed, probably landed (most of what it adds is on the
    trunk; confirm with `git mem adopt --branch`) or abandoned (deleted without landing). Also
    shows the vector index, agents' queued events, and today's spend on a language model.

    \b
    Example:
      git mem status
    """
    workspace = Workspace.open()
    snapshot = catch_up(workspace, thorough=True)
    view, store = View.of(workspace, snapshot), workspace.store
    lines = line_status.line_statuses(store, workspace.project, (workspace.repo, snapshot))
    facts: dict[str, object] = {}
    headers = []
    for section in (
        _project(view, workspace, snapshot),
        _index(view),
        _capture(workspace),
        _spend(view),
    ):
        facts.update(section[0])
        headers += [
            f"{name + ':':<10}{text.one_line(value)}" for name, value in section[1].items() if value
        ]
    if as_json:
        terminal.print_json(facts | {"lines": [status.as_json() for status in lines]})
    else:
        terminal.page(
            view.settings, headers + _lines(lines, terminal.painter(view.settings), every_line)
        )


def _project(view: View, workspace: Workspace, snapshot: RefSnapshot) -> _Section:
    observations = selection.count(view.store, view.scope, Filters())
    summaries = selection.count(view.store, view.scope, Filters(types=(SUMMARY,)))
    facts = {
        "project": workspace.project.name,
        "trunk": snapshot.trunk,
        "branch": workspace.repo.branch(),
        "store": view.store.home,
        "observations": observations,
        "summaries": summaries,
    }
    unborn = "" if snapshot.trunk_tips else ", which has no commit here (see mem.trunk)"
    return facts, {
        "Project": f"{workspace.project.name}, with trunk {snapshot.trunk}{unborn}",
        "Visible": f"{text.count(observations, 'observation')}, {text.count(summaries, 'summary')}",
        "Store": view.store.home,
    }


def _index(view: View) -> _Section:
    if not view.settings.flag("semantic"):
        return {"index": None}, {"Search": "by keyword only (mem.semantic is false)"}
    health = indexing.health(view.store, view.settings)
    progress = f"{health.model}, {health.embedded:,} embedded, {health.waiting:,} waiting"
    return {"index": asdict(health)}, {"Search": health.problem or progress}


def _capture(workspace: Workspace) -> _Section:
    pending = queue.pending(workspace)
    waiting = f"{text.count(pending.events, 'agent event')} queued" if pending.events else ""
    return {"queue": pending.as_json()}, {"Capture": pending.warning or waiting}


def _spend(view: View) -> _Section:
    spend, cap = spending.today(view.store), view.settings.number("dailyTokens")
    provider = view.settings.text("provider")
    calls = text.count(spend.calls, "call")
    spent = f"{provider}: {spend.tokens:,} of {cap:,} tokens today, in {calls}"
    facts = {"spend": {"provider": provider, "daily_tokens": cap, **asdict(spend)}}
    return facts, {"Model": spent if spend.calls or provider != "none" else ""}


def _lines(lines: list[LineStatus], paint: rendering.Paint, every_line: bool) -> list[str]:
    shown = []
    for state in _ORDER:
        group = [status for status in lines if status.state == state]
        is_finished = state in (line_status.LANDED, line_status.ABANDONED)
        shown += group[:_MOST_FINISHED] if is_finished and not every_line else group
    state_width = max((len(status.state) for status in shown), default=0)
    name_width = max((len(status.line.name) for status in shown), default=0)
    rows = [
        f"  {paint(status.state.ljust(state_width), _ROLES[status.state])}  "
        f"{text.one_line(status.line.name).ljust(name_width)}  {text.one_line(_remarks(status))}"
        for status in shown
    ]
    if hidden := len(lines) - len(shown):
        rows.append(f"  and {hidden} older; see `git mem status --all`")
    return ["", *rows] if rows else []


def _remarks(status: LineStatus) -> str:
    remarks = [text.count(status.memories, "memory")]
    if status.adoption:
        amount = "" if status.adopted == status.memories else f"{status.adopted} "
        remarks.append(f"{amount}adopted ({status.adoption})")
    if status.undone:
        remarks.append(f"{status.undone} held back by --undo")
    if status.share_on_trunk:
        remarks.append(f"{status.share_on_trunk:.0%} of its added lines are on the trunk")
    return ", ".join(remarks)
