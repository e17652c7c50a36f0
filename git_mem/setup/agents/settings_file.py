"""A client's settings file, read as it was saved and written back the same way."""

import codecs
import os
import tomllib
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from git_mem import files
from git_mem.errors import InputError
from git_mem.setup.agents import json_text
from git_mem.text import decode

Data = dict[str, Any]

_MARKED = {
    codecs.BOM_UTF8: "utf-8",
    codecs.BOM_UTF16_LE: "utf-16-le",
    codecs.BOM_UTF16_BE: "utf-16-be",
}


class ChangedMeanwhileError(InputError):
    """The client saved the file between our reading and our writing."""


@dataclass(frozen=True)
class SettingsFile:
    path: str
    saved: bytes | None  # None if there is no file
    text: str
    data: Data

    @classmethod
    def read(cls, path: str, *, comments: bool = False) -> "SettingsFile":
        saved = _content(path)
        text = decode(saved or b"", os.path.basename(path))
        is_toml = path.endswith(".toml")
        try:
            data = tomllib.loads(text) if is_toml else json_text.parse(text, comments=comments)
        except (ValueError, RecursionError) as error:
            raise InputError(f"it is not valid {'TOML' if is_toml else 'JSON'} ({error})") from None
        if not isinstance(data, dict):
            raise InputError("it does not hold a JSON object")
        return cls(path, saved, text, data)

    def holding(self, data: Data) -> str:
        """The file's text, changed only where `data` differs."""
        rewrite = _rewrite_toml if self.path.endswith(".toml") else json_text.rewrite
        return self.text if data == self.data else rewrite(self.text, data)

    def write(self, text: str) -> None:
        """Replace the file, or the one that it links to, in one step."""
        if self.saved is not None and not os.access(self.path, os.W_OK):
            raise InputError("it is read-only")
        mark = next((mark for mark in _MARKED if (self.saved or b"").startswith(mark)), b"")
        content = mark + text.encode(_MARKED.get(mark, "utf-8"), "backslashreplace")
        if _content(self.path) != self.saved:
            raise ChangedMeanwhileError("another program keeps changing it")
        files.replace(self.path, content, 0o600)  # clients later keep credentials in these files


def _content(path: str) -> bytes | None:
    try:
        return Path(path).read_bytes()
    except FileNotFoundError:
        return None


def _rewrite_toml(text: str, wanted: Data) -> str:
    import tomlkit

    is_crlf = "\r\n" in text
    plain = text.replace("\r\n", "\n")
    document = tomlkit.parse(plain)
    _assimilate(document, tomllib.loads(plain), wanted)
    # A table is appended after a blank line, which would outlast it.
    ending = plain[len(plain.rstrip("\n")) :] if plain else "\n"
    result = tomlkit.dumps(document).rstrip("\n") + ending
    try:
        if tomllib.loads(result) == wanted:
            return result.replace("\n", "\r\n") if is_crlf else result
    except tomllib.TOMLDecodeError:
        pass
    raise InputError("it cannot be edited safely unless each server has its own [table]")


def _assimilate(table: Any, present: Data, wanted: Data) -> None:
    for key in present.keys() - wanted.keys():
        del table[key]
    for key, value in wanted.items():
        if value == present.get(key):
            continue
        if isinstance(value, dict) and isinstance(present.get(key), dict):
            _assimilate(table[key], present[key], value)
        else:
            table[key] = value
