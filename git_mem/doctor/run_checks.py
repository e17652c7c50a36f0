"""Running every check, so that the failure of one never hides the rest."""

from collections.abc import Callable, Iterable, Iterator

from git_mem import logbook
from git_mem.doctor import (
    capture_checks,
    client_checks,
    install_checks,
    repository_checks,
    store_checks,
)
from git_mem.doctor.environment import Environment, UnreachableError
from git_mem.doctor.findings import FAILURE, OK, SKIPPED, Finding, explained
from git_mem.frozen import replace
from git_mem.setup import prerequisites

Check = Callable[[Environment], Iterable[Finding]]

# A repair may rely on those before it.
CHECKS: dict[str, Check] = {
    "git": install_checks.git,
    "settings": install_checks.settings,
    "repository": repository_checks.repository,
    "hooks": repository_checks.hooks,
    "store": store_checks.store,
    "keywords": store_checks.text_index,
    "trunk": repository_checks.trunk,
    "folders": repository_checks.folders,
    "agents": repository_checks.agents,
    "formats": client_checks.formats,
    "mode": capture_checks.mode,
    "queue": capture_checks.queue,
    "provider": capture_checks.provider,
    "vectors": store_checks.vectors,
    "model": store_checks.embedding_model,
    "man": install_checks.man_page,
}
# Their repairs write down where this installation is.
_INSTALLING = (
    repository_checks.hooks,
    repository_checks.folders,
    repository_checks.agents,
    install_checks.man_page,
)


def run_checks(*, fix: bool = False) -> Iterator[Finding]:
    environment = Environment()
    for name, check in CHECKS.items():
        findings = _run(check, environment)
        if fix and any(finding.repair for finding in findings):
            findings = _repair(check, environment, findings)
        for finding in findings:
            yield replace(finding, check=name)


def _run(check: Check, environment: Environment) -> list[Finding]:
    try:
        return list(check(environment))
    except UnreachableError as reason:
        return [Finding(SKIPPED, str(reason))]
    except Exception as error:  # noqa: BLE001 - whatever it is, it is this check's finding
        return [explained(FAILURE, logbook.explain(environment.home, error))]


def _repair(check: Check, environment: Environment, findings: list[Finding]) -> list[Finding]:
    """A repair counts only if the check then passes."""

    def after_repairs(environment: Environment) -> Iterable[Finding]:
        if check in _INSTALLING:
            prerequisites.check_installation()
        for repair in dict.fromkeys(finding.repair for finding in findings):
            if repair:
                repair()
        return check(environment)

    return [replace(each, fixed=each.status == OK) for each in _run(after_repairs, environment)]
