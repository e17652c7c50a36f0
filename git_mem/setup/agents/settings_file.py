"""A client's settings file, read as it was saved and written back the same way."""

import os
import tomllib
from pathlib import Path
from typing import Any

from git_mem import files
from git_mem.errors import InputError
from git_mem.frozen import Frozen
from git_mem.setup.agents import json_text
from git_mem.text import BYTE_ORDER_MARK, decode, encoding

Data = dict[str, Any]
SCRIPT_TEXT = "text"  # a script has no settings, and its data is only this


class ChangedMeanwhileError(InputError):
    """The client saved the file between our reading and our writing."""


class SettingsFile(Frozen):
    path: str
    saved: bytes | None  # None if there is no file
    text: str
    data: Data

    @classmethod
    def read(
        cls, path: str, *, comments: bool = False, last_commas: bool = False
    ) -> "SettingsFile":
        saved = _content(path)
        text = decode(saved or b"", os.path.basename(path))
        if path.endswith(".js"):
            return cls(path, saved, text, {SCRIPT_TEXT: text} if text else {})
        language = "TOML" if path.endswith(".toml") else "JSON"
        try:
            if language == "TOML":
                data = tomllib.loads(text)
            else:
                data = json_text.parse(text, comments=comments, last_commas=last_commas)
        except (ValueError, RecursionError) as error:
            raise InputError(f"it is not valid {language} ({error})") from None
        if not isinstance(data, dict):
            raise InputError("it does not hold a JSON object")
        return cls(path, saved, text, data)

    def text_for(self, data: Data) -> str:
        """The file's text, changed only where `data` differs."""
        if data == self.data:
            return self.text
        if self.path.endswith(".js"):
            return str(data.get(SCRIPT_TEXT, ""))
        if self.path.endswith(".toml"):
            return _rewrite_toml(self.text, data)
        return json_text.rewrite(self.text, data)

    def write(self, text: str) -> None:
        """Replace the file, or the one that it links to, in one step."""
        self.require_writable()
        saved = self.saved or b""
        name = encoding(saved)
        if saved.startswith(BYTE_ORDER_MARK.encode(name)):
            text = BYTE_ORDER_MARK + text
        content = text.encode(name, "backslashreplace")
        private = 0o600  # clients later keep credentials in these files
        if not files.replace(self.path, content, private, only_if=self._is_unchanged):
            raise ChangedMeanwhileError("another program keeps changing it")

    def require_writable(self) -> None:
        if self.saved is not None and not os.access(self.path, os.W_OK):
            raise InputError("it is read-only")

    def _is_unchanged(self) -> bool:
        return _content(self.path) == self.saved


def _content(path: str) -> bytes | None:
    try:
        return Path(path).read_bytes()
    except FileNotFoundError:
        return None


def _rewrite_toml(text: str, wanted: Data) -> str:
    import tomlkit

    # tomlkit keeps each line's end, but adds lines with LF, which only a mixed file may get.
    is_crlf = text.count("\r\n") == text.count("\n") > 0
    plain = text.replace("\r\n", "\n") if is_crlf else text
    start = _with_plain_values(plain, wanted)
    document = tomlkit.parse(start)
    _update_table(document, tomllib.loads(start), wanted)
    # A table is appended after a blank line, which would outlast it.
    ending = plain[len(plain.rstrip("\r\n")) :] if plain else "\n"
    result = tomlkit.dumps(document).rstrip("\r\n") + ending
    try:
        if tomllib.loads(result) == wanted:
            return result.replace("\n", "\r\n") if is_crlf else result
    except tomllib.TOMLDecodeError:
        pass
    raise InputError("it cannot be edited safely unless each server has its own [table]")


def _with_plain_values(text: str, wanted: Data) -> str:
    """With the new top-level values. tomlkit would add a blank line, which would outlast them."""
    import tomlkit

    present = tomllib.loads(text)
    new = {k: v for k, v in wanted.items() if k not in present and not isinstance(v, dict)}
    # A directive for editors, such as `#:schema`, has to stay on the first line.
    at = text.find("\n") + 1 if text.startswith("#:") else 0
    return text[:at] + tomlkit.dumps(new) + text[at:]


def _update_table(table: Any, present: Data, wanted: Data) -> None:
    for key in present.keys() - wanted.keys():
        del table[key]
    for key, value in wanted.items():
        if value == present.get(key):
            continue
        if isinstance(value, dict) and isinstance(present.get(key), dict):
            _update_table(table[key], present[key], value)
            # tomlkit puts a blank line between a new table and its sibling, which would outlast it.
            for name in value.keys() - present[key].keys():
                if isinstance(value[name], dict):
                    table[key][name].trivia.indent = ""
        else:
            table[key] = value
