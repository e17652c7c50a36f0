import click

from git_mem import logbook
from git_mem.cli import options, terminal
from git_mem.explain import report_text
from git_mem.explain.report import compile_report
from git_mem.llm.client import LlmError


@click.command("report")
@click.argument("revisions", required=False, metavar="[RANGE]")
@click.option("--polish", is_flag=True, help="Have the configured model rewrite it as prose.")
@options.choosing
@options.as_json
def command(choice: options.Choice, revisions: str | None, polish: bool, as_json: bool) -> None:
    """Write a weekly report or release notes, in Markdown.

    Entries are grouped by type. With no RANGE or --since, it covers the last seven days. A RANGE of
    commits, as git log takes it, includes the memories of each branch that was merged or squashed
    within it. If the model cannot polish the report, the plain one is printed, with a warning.

    \b
    Examples:
      git mem report --since monday
      git mem report v1.2..HEAD > RELEASE.md
    """
    report = compile_report(choice.view, choice.filters, revisions)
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
