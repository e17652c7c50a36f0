"""The page that `git mem --help` needs where git shows help in a browser, as on Windows."""

import html
import os
import re
import sys
from pathlib import Path

from git_mem import files
from git_mem.config import Settings
from git_mem.git import process

_USUAL_FORMAT = "html" if sys.platform == "win32" else "man"
_REQUESTS = {".PP": "<p>", ".TP": "<p>", ".nf": "<pre>", ".fi": "</pre>"}
_ESCAPES = {
    r"\fB": "<b>",
    r"\fR": "</b>",
    r"\-": "-",
    r"\(aq": "'",
    r"\(ga": "`",
    r"\(ha": "^",
    r"\(ti": "~",
    r"\&amp;": "",
    r"\e": "\\",
}


def is_wanted(settings: Settings) -> bool:
    return (settings.get("help.format") or _USUAL_FORMAT) in ("html", "web")


def path(settings: Settings) -> Path | None:
    """Git looks in one folder, which holds its own pages. None if that is a web site."""
    folder = settings.get("help.htmlpath")
    if not folder:
        folder = os.fsdecode(process.run(os.getcwd(), ["--html-path"]).stdout).strip()
    return None if "://" in folder else Path(folder, "git-mem.html")


def from_man_page(roff: str) -> str:
    """It knows only what our own pages use."""
    rows = ['<!doctype html><meta charset="utf-8"><title>git mem</title>']
    for row in roff.splitlines():
        request, _, title = row.partition(" ")
        if request == ".SH":
            rows.append(f"<h2>{html.escape(title)}</h2>")
        elif row.startswith("."):
            rows.append(_REQUESTS.get(request, ""))
        else:
            rows.append(re.sub(r"\\(?:\[u(\w+)\]|f.|\(..|&amp;|.)", _unescaped, html.escape(row)))
    return "\n".join(rows) + "\n"


def write(page: Path, content: bytes) -> None:
    page.parent.mkdir(parents=True, exist_ok=True)
    files.replace(str(page), content)


def _unescaped(escape: re.Match[str]) -> str:
    return f"&#x{escape[1]};" if escape[1] else _ESCAPES[escape[0]]
