import click

from git_mem import logbook, text
from git_mem.adoption.outcome import Change
from git_mem.api.adopt import AdoptionReport, adopt, adopt_everywhere
from git_mem.cli import options, terminal
from git_mem.workspace import Workspace


@click.command("adopt")
@options.dry_run
@click.option("--branch", metavar="NAME", help="Adopt this branch's memories, whatever git shows.")
@click.option("--undo", is_flag=True, help="Take back the last adoption, or that of --branch.")
@click.option("--fetch", is_flag=True, help="Ask the host for requests that hold waiting work.")
@click.option("--all-projects", is_flag=True, help="Go through every repository that is set up.")
@options.as_json
def command(
    dry_run: bool, branch: str | None, undo: bool, fetch: bool, all_projects: bool, as_json: bool
) -> int:
    """Adopt the memories of branches whose work has landed.

    Git's hooks do this by themselves, as does every command that reads. Run it to see the
    evidence, or to overrule it: --branch and --undo outrank detection.

    \b
    Examples:
      git mem adopt --dry-run
      git mem adopt --fetch
      git mem adopt --branch feature-x
      git mem adopt --undo --branch feature-x
    """
    if all_projects and (branch or undo):
        raise click.UsageError("--branch and --undo apply to one project; leave out --all-projects")
    if all_projects:
        return _adopt_everywhere(dry_run=dry_run, fetch=fetch, as_json=as_json)
    report = adopt(Workspace.open(), branch=branch, undo=undo, dry_run=dry_run, fetch=fetch)
    if as_json:
        terminal.print_json(report.as_json())
    else:
        _print(report)
    return 0


def _adopt_everywhere(*, dry_run: bool, fetch: bool, as_json: bool) -> int:
    result = adopt_everywhere(dry_run=dry_run, fetch=fetch)
    for folder, error in result.failures.items():
        logbook.say(f"skipped {folder}: {error}")
    if as_json:
        terminal.print_json(result.as_json())
    else:
        for report in result.reports:
            _print(report)
    return 1 if result.failures else 0


def _print(report: AdoptionReport) -> None:
    rows = [_describe(change, report.dry_run) for change in report.outcome.changes]
    rows = rows or ["Nothing to adopt or withdraw."]
    rows += [
        f"{status.line.name} has probably landed: {status.share_on_trunk:.0%} of the lines it adds "
        f"are on the trunk. If so, run `git mem adopt --branch {status.line.name}`."
        for status in report.suggestions
    ]
    click.echo(
        text.one_line(f"{report.project}: scanned {text.count(report.lines_scanned, 'branch')}.")
    )
    for row in rows:
        click.echo(f"  {text.one_line(row)}")


def _describe(change: Change, dry_run: bool) -> str:
    summaries = sum(ref.is_summary for ref in change.refs)
    amount = text.count(len(change.refs) - summaries, "observation")
    if summaries:
        amount += f" and {text.count(summaries, 'summary')}"
    if change.adopted:
        verb = "Would adopt" if dry_run else "Adopted"
    else:
        verb = "Would withdraw" if dry_run else "Withdrew"
    return f"{verb} {amount} from {change.line} ({change.why}; evidence: {change.why.evidence})."
