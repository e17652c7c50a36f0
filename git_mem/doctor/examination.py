"""Running every check, so that the failure of one never hides the rest."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace

from git_mem import logbook
from git_mem.doctor import capturing, installation, storage, wiring
from git_mem.doctor.findings import FAILURE, OK, SKIPPED, Finding, explained
from git_mem.doctor.subject import Subject, UnreachableError

Check = Callable[[Subject], Iterable[Finding]]

# A repair may rely on those before it.
CHECKS: dict[str, Check] = {
    "git": installation.git,
    "settings": installation.settings,
    "repository": wiring.repository,
    "hooks": wiring.hooks,
    "store": storage.store,
    "keywords": storage.text_index,
    "folders": wiring.folders,
    "agents": wiring.agents,
    "mode": capturing.mode,
    "queue": capturing.queue,
    "provider": capturing.provider,
    "vectors": storage.vectors,
    "model": storage.embedding_model,
    "man": installation.man_page,
}


def examine(*, fix: bool = False) -> Iterator[Finding]:
    subject = Subject()
    for name, check in CHECKS.items():
        findings = _run(check, subject)
        if fix and any(finding.repair for finding in findings):
            findings = _mend(check, subject, findings)
        yield from (replace(finding, check=name) for finding in findings)


def _run(check: Check, subject: Subject) -> list[Finding]:
    try:
        return list(check(subject))
    except UnreachableError as reason:
        return [Finding(SKIPPED, str(reason))]
    except Exception as error:  # noqa: BLE001 - whatever it is, it is this check's finding
        return [explained(FAILURE, logbook.explain(subject.home, error))]


def _mend(check: Check, subject: Subject, findings: list[Finding]) -> list[Finding]:
    """A repair counts only if the check then passes."""

    def after_repairs(subject: Subject) -> Iterable[Finding]:
        for repair in dict.fromkeys(finding.repair for finding in findings):
            if repair:
                repair()
        return check(subject)

    return [replace(each, fixed=each.status == OK) for each in _run(after_repairs, subject)]
