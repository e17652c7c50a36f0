"""Man pages."""

import re
from collections.abc import Iterable

from git_mem import __version__
from git_mem.config import SETTINGS
from reference.pages import Page, unwrapped, verbatim
from reference.prose import ENVIRONMENT, EXIT_STATUS, FILES, NOTICE, SETTINGS_INTRODUCTION


def man_page(page: Page, top: Page) -> str:
    sections = {
        "NAME": [f"{_escaped(page.name)} \\- {_prose(page.summary.removesuffix('.'))}"],
        "SYNOPSIS": [_escaped(page.usage)],
        "DESCRIPTION": _paragraphs(page.paragraphs or (page.summary,)),
        "COMMANDS": _terms({child.words[-1]: child.summary for child in page.children}),
        "OPTIONS": _terms(page.options | {"-h": "Show a short help text."}),
        "EXAMPLES": _paragraphs(page.examples),
    }
    if page is top:
        sections |= {
            "SETTINGS": [_prose(SETTINGS_INTRODUCTION), *_terms(_settings())],
            "ENVIRONMENT": _terms(ENVIRONMENT),
            "FILES": _terms(FILES),
            "EXIT STATUS": _terms(EXIT_STATUS),
        }
    related = [each.name for each in page.children] + ["git" if page is top else top.name]
    sections["SEE ALSO"] = [", ".join(f"\\fB{_escaped(name)}\\fR(1)" for name in related)]
    head = f'.TH {page.name.upper()} 1 "" "git mem {__version__}" "git mem manual"'
    body = [row for title, rows in sections.items() if rows for row in (f".SH {title}", *rows)]
    return "\n".join([f'.\\" {NOTICE}', head, ".nh", ".ad l", *body, ""])


def _escaped(text: str) -> str:
    """Text that prints as typed, so that it can be copied into a shell."""
    names = {"\\": "\\e", "-": "\\-", "'": "\\(aq", "`": "\\(ga", "^": "\\(ha", "~": "\\(ti"}
    escaped = "".join(names.get(c, c) if c.isascii() else f"\\[u{ord(c):04X}]" for c in text)
    return re.sub(r"(?m)^\.", r"\\&.", escaped)


def _prose(text: str) -> str:
    parts = unwrapped(text).split("`")
    return "".join(
        f"\\fB{_escaped(p)}\\fR" if at % 2 else _escaped(p) for at, p in enumerate(parts)
    )


def _paragraphs(paragraphs: Iterable[str]) -> list[str]:
    rows = []
    for paragraph in paragraphs:
        lead, lines = verbatim(paragraph) if paragraph.startswith("\b") else (paragraph, "")
        rows += [".PP", _prose(lead)] if lead else []
        rows += [".PP", ".nf", _escaped(lines), ".fi"] if lines else []
    return rows[1:]


def _terms(terms: dict[str, str]) -> list[str]:
    entries = ((".TP", f"\\fB{_escaped(term)}\\fR", _prose(text)) for term, text in terms.items())
    return [row for entry in entries for row in entry]


def _settings() -> dict[str, str]:
    return {
        f"mem.{name}": f"{meaning} Default: {default}." if default else meaning
        for name, (default, meaning) in SETTINGS.items()
    }
