import click

from git_mem import rendering, text
from git_mem.cli import options, terminal
from git_mem.doctor.findings import FAILURE, OK, SKIPPED, WARNING, Finding
from git_mem.doctor.run_checks import CHECKS, run_checks
from git_mem.git.repository import ambient_settings

_ROLES = {OK: "good", WARNING: "id", FAILURE: "warning", SKIPPED: "aside"}
_STATUS_WIDTH = max(map(len, _ROLES))
_CHECK_WIDTH = max(map(len, CHECKS))


@click.command("doctor")
@click.option("--fix", is_flag=True, help="Apply the remedies that are safe.")
@options.as_json
def command(fix: bool, as_json: bool) -> int:
    """Find what is broken, and how to mend it.

    Checks the hooks that git will really run, the settings, the store and its indexes, folder
    blocks, agent registration, the clients' formats, the queue of agent events, the language
    model's provider, the embedding model and the man page. It sends no request. Exits 1 on a
    failure, but not on a warning.

    With --fix it reinstalls hooks and registrations, rebuilds indexes, drains the queue and links
    the man pages. It salvages a damaged store, fills in from a backup, keeps the damaged file and
    says what was lost. It never edits the hooks that a team shares.

    \b
    Example:
      git mem doctor --fix
    """
    paint = terminal.painter(ambient_settings())
    findings = []
    for finding in run_checks(fix=fix):
        findings.append(finding)
        if not as_json:
            click.echo("\n".join(_rows(finding, paint)), color=True)
    if as_json:
        terminal.print_json([finding.as_json() for finding in findings])
    return int(any(finding.status == FAILURE for finding in findings))


def _rows(finding: Finding, paint: rendering.Paint) -> list[str]:
    word = "fixed" if finding.fixed else finding.status
    status = paint(word.ljust(_STATUS_WIDTH), _ROLES[finding.status])
    indent = " " * (_STATUS_WIDTH + _CHECK_WIDTH + 4)
    remedy = text.printable(finding.remedy or "")
    return [
        f"{status}  {finding.check:<{_CHECK_WIDTH}}  {text.one_line(finding.message)}",
        *(indent + line for line in (remedy[:1].upper() + remedy[1:]).splitlines()),
    ]
