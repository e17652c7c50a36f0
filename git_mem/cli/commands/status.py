import click

from git_mem import rendering, text
from git_mem.adoption import line_status
from git_mem.adoption.line_status import LineStatus
from git_mem.api.status import ProjectStatus, project_status
from git_mem.cli import options, terminal
from git_mem.neighbours import wording
from git_mem.workspace import Workspace

_FINISHED = (line_status.LANDED, line_status.DELETED, line_status.ABANDONED)
_ORDER = (line_status.OPEN, line_status.PROBABLY_LANDED, *_FINISHED)
_ROLES = dict(zip(_ORDER, ("type", "warning", "good", "aside", "aside"), strict=True))
_MOST_FINISHED = 10


@click.command("status")
@click.option("--all", "every_line", is_flag=True, help="List every branch and every overlap.")
@options.as_json
def command(every_line: bool, as_json: bool) -> None:
    """Show where the project's memory stands.

    Each branch with memories is open, landed, landed in another branch (such as develop), partly
    landed (merged without its last commits), probably landed (most of what it adds is on the
    trunk; confirm with `git mem adopt --fetch` or `--branch`), reverted, kept in a tag, abandoned
    (deleted, and the trunk has no trace of its work) or just deleted (it may have been merged).
    Also shows the vector index, agents' queued events, what was recalled to them in the last week,
    today's spend on a language model, and how much waits in `git mem review`.
    Last come the overlaps: lines that several open branches or worktrees change.

    \b
    Example:
      git mem status
    """
    workspace = Workspace.open()
    status = project_status(workspace)
    if as_json:
        terminal.print_json(status.as_json())
        return
    rows = [f"{name + ':':<10}{text.one_line(value)}" for name, value in _headers(status).items()]
    rows += _lines(status.lines, terminal.painter(workspace.settings), every_line)
    rows += wording.listing(status.overlaps, every=every_line)
    terminal.page(workspace.settings, rows)


def _headers(status: ProjectStatus) -> dict[str, str]:
    observations = text.count(status.observations, "observation")
    headers = {
        "Project": f"{status.project}, with trunk {status.trunk}",
        "Visible": f"{observations}, {text.count(status.summaries, 'summary')}",
        "Store": status.store,
        "Search": "by keyword only (mem.semantic is false)",
    }
    if not status.trunk_has_commits:
        headers["Project"] += ", which has no commit here (see mem.trunk)"
    index = status.index
    if index:
        progress = f"{index.model}, {index.embedded:,} embedded, {index.waiting:,} waiting"
        headers["Search"] = index.problem or progress
    if status.queue.warning:
        headers["Capture"] = status.queue.warning
    elif status.queue.events:
        headers["Capture"] = f"{text.count(status.queue.events, 'agent event')} queued"
    recall = status.recall
    if recall.recalls:
        recalled = f"{text.count(recall.recalls, 'memory')} in the last week"
        cost = text.count(recall.tokens, "token")
        headers["Recall"] = f"{recalled}, in {cost}; {recall.opened:,} then opened in full"
    if status.late_recalls:
        late = text.count(status.late_recalls, "recall")
        headers["Late"] = f"{late} ran out of time in the last week; see mem.recallTimeout"
    if status.spend.calls or status.provider != "none":
        spent = f"{status.spend.tokens:,} of {status.daily_tokens:,} tokens today"
        headers["Model"] = (
            f"{status.provider}: {spent}, in {text.count(status.spend.calls, 'call')}"
        )
    if status.to_review:
        headers["Review"] = f"{text.count(status.to_review, 'item')} waiting; see `git mem review`"
    return headers


def _lines(lines: list[LineStatus], paint: rendering.Paint, every_line: bool) -> list[str]:
    if not lines:
        return []
    shown = []
    for state in _ORDER:
        group = [status for status in lines if _group(status) == state]
        if state in _FINISHED and not every_line:
            group = group[:_MOST_FINISHED]
        shown += group
    state_width = max(len(status.standing) for status in shown)
    name_width = max(len(status.line.name) for status in shown)
    rows = [""]
    for status in shown:
        state = paint(status.standing.ljust(state_width), _ROLES[_group(status)])
        name = text.one_line(status.line.name).ljust(name_width)
        rows.append(f"  {state}  {name}  {text.one_line(_remarks(status))}")
    if len(lines) > len(shown):
        rows.append(f"  and {len(lines) - len(shown)} older; see `git mem status --all`")
    return rows


def _group(status: LineStatus) -> str:
    is_left = status.is_deleted and status.state == line_status.OPEN
    return line_status.DELETED if is_left else status.state


def _remarks(status: LineStatus) -> str:
    remarks = [text.count(status.memories, "memory")]
    if status.adoption:
        amount = "" if status.adopted == status.memories else f"{status.adopted} "
        remarks.append(f"{amount}adopted ({status.adoption})")
    if status.undone:
        remarks.append(f"{status.undone} held back by --undo")
    if status.reverted_by:
        remarks.append(f"reverted by {status.reverted_by[:7]}")
    if status.share_on_trunk:
        remarks.append(f"{status.share_on_trunk:.0%} of its added lines are on the trunk")
    return ", ".join(remarks)
