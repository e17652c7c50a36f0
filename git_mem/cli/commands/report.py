import re

import click

from git_mem import logbook, screening
from git_mem.cli import options, terminal
from git_mem.explain import report_text
from git_mem.explain.report import compile_report
from git_mem.llm.client import LlmError
from git_mem.model import Ref
from git_mem.pull_request import drafting, wording
from git_mem.view import View

_FOR_A_DESCRIPTION = ("pr", "base", "allow", "as_json")


@click.command("report")
@click.argument("revisions", required=False, metavar="[RANGE]")
@click.option("--polish", is_flag=True, help="Have the configured model rewrite it as prose.")
@click.option("--pr", is_flag=True, help="Draft the description of this branch's pull request.")
@click.option("--base", metavar="BRANCH", help="What --pr is to be merged into, if not the trunk.")
@click.option("--allow", multiple=True, metavar="ID", help="Use a memory that was left out.")
@options.choosing
@options.as_json
def command(
    choice: options.Choice,
    revisions: str | None,
    polish: bool,
    pr: bool,
    base: str | None,
    allow: tuple[str, ...],
    as_json: bool,
) -> None:
    """Write a weekly report, release notes or a pull request's description.

    A report is Markdown, and its entries are grouped by type. With no RANGE or --since, it covers
    the last seven days. A RANGE of commits, as git log takes it, includes the memories of each
    branch that was merged or squashed within it. If the model cannot polish the report, the plain
    one is printed, with a warning. An entry that may hold a credential is left out, and named.

    With --pr it tells why the branch exists, what was decided and rejected, which checks were seen
    to pass, and what is left. That holds no prompt, and nothing that sync would keep back.

    \b
    Examples:
      git mem report --since monday
      git mem report v1.2..HEAD > RELEASE.md
      git mem report --pr | gh pr create --title "Retry" --body-file -
    """
    if pr:
        _refuse_other_options()
        _print_description(choice.view, base, [Ref.parse(each) for each in allow], as_json)
        return
    if base is not None:
        raise click.UsageError("--base goes with --pr")
    # A commit that has no memory is named by its short id.
    allowed = [each if re.fullmatch("[0-9a-f]{7}", each) else Ref.parse(each) for each in allow]
    report = compile_report(choice.view, choice.filters, revisions, allowed)
    if report.held_back:
        logbook.say(screening.notice(report.held_back))
    document, is_polished = report_text.render(report), False
    if polish:
        try:
            document, is_polished = report_text.polish(choice.view, report), True
        except LlmError as error:
            logbook.say(f"the report is not polished: {error}")
    if as_json:
        terminal.print_json(report.as_json() | {"markdown": document, "polished": is_polished})
    else:
        terminal.page(choice.view.settings, document.splitlines())


def _refuse_other_options() -> None:
    context = click.get_current_context()
    for option in context.command.params:
        if option.name not in _FOR_A_DESCRIPTION and context.params.get(option.name or ""):
            name = option.opts[-1] if isinstance(option, click.Option) else "a range"
            raise click.UsageError(f"--pr describes this whole branch, and does not take {name}")


def _print_description(view: View, base: str | None, allowed: list[Ref], as_json: bool) -> None:
    description = drafting.draft(view, base, allowed)
    document = wording.render(description)
    for caution in description.cautions:
        logbook.say(caution)
    if as_json:
        terminal.print_json(description.as_json() | {"markdown": document})
    else:
        terminal.page(view.settings, document.splitlines())
