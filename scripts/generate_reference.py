"""Write the man pages, docs/commands.md and docs/settings.md from the commands and settings.

Run it after changing either. A test fails while the files are out of date.
"""

from pathlib import Path

from reference.markdown import commands_page, settings_page
from reference.pages import top_page
from reference.roff import man_page

ROOT = Path(__file__).resolve().parents[1]


def contents() -> dict[Path, str]:
    """What each generated file should hold."""
    top = top_page()
    pages = {ROOT / "man" / f"{page.name}.1": man_page(page, top) for page in top.family()}
    docs = {"commands.md": commands_page(top), "settings.md": settings_page()}
    return pages | {ROOT / "docs" / name: text for name, text in docs.items()}


def main() -> None:
    files = contents()
    for page in set((ROOT / "man").glob("*.1")) - set(files):
        page.unlink()
    for path, text in files.items():
        path.write_text(text, encoding="utf-8", newline="\n")


if __name__ == "__main__":
    main()
