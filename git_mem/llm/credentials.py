"""Where requests go, and with which key: from the store's `.env`, else from the environment."""

import io
import os
import stat
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from urllib.parse import urlsplit

from git_mem.frozen import Frozen
from git_mem.llm.provider import LlmError
from git_mem.text import decode

NAME = ".env"


class Service(Frozen):
    default_url: str
    # Of each, the first that is set is used.
    url_variables: tuple[str, ...]
    key_variables: tuple[str, ...]


ANTHROPIC = Service(
    "https://api.anthropic.com",
    ("ANTHROPIC_BASE_URL",),
    ("ANTHROPIC_AUTH_TOKEN", "ANTHROPIC_API_KEY"),
)
OPENAI = Service(
    "https://api.openai.com/v1", ("OPENAI_BASE_URL", "OPENAI_API_BASE"), ("OPENAI_API_KEY",)
)


@dataclass(frozen=True)
class Endpoint:
    url: str
    key: str = field(repr=False)  # empty for a server that wants none
    key_variable: str
    file: str | None  # None if it came from the environment

    @property
    def host(self) -> str:
        return urlsplit(self.url).hostname or ""


def endpoint(service: Service, home: str) -> Endpoint:
    """URL and key always come from one place, so a key never goes to another place's host."""
    path = os.path.join(home, NAME)
    stored = _read(path)
    is_stored = any(stored.get(name) for name in (*service.url_variables, *service.key_variables))
    values: Mapping[str, str] = stored if is_stored else os.environ
    url_variable = _first_set(values, service.url_variables) or service.url_variables[0]
    url = values.get(url_variable, "").strip()
    key_variable = _first_set(values, service.key_variables) or service.key_variables[-1]
    key = values.get(key_variable, "").strip()
    if not (key or url):
        raise LlmError(f"there is no key; put {key_variable}=... or {url_variable}=... in {path}")
    if not (key.isascii() and key.isprintable()):
        raise LlmError(f"{key_variable} holds a character that no key has; paste it again")
    if url and not _is_web_address(url):
        raise LlmError(f"{url_variable} is not a URL; write it as http[s]://HOST[:PORT]/PATH")
    return Endpoint(url or service.default_url, key, key_variable, path if is_stored else None)


def _first_set(values: Mapping[str, str], names: tuple[str, ...]) -> str | None:
    for name in names:
        if values.get(name):
            return name
    return None


def _read(path: str) -> dict[str, str]:
    """The file's values. Editors create files that others can read, so it is made private too."""
    from dotenv import dotenv_values

    try:
        text = decode(Path(path).read_bytes(), path)
        if stat.S_IMODE(os.stat(path).st_mode) & 0o077:
            os.chmod(path, 0o600)
    except FileNotFoundError:
        return {}
    except OSError as error:
        raise LlmError(f"{path}: {error.strerror}; make it a file of yours, mode 0600") from None
    values = dotenv_values(stream=io.StringIO(text), interpolate=False)
    return {name.upper(): value for name, value in values.items() if value}


def _is_web_address(url: str) -> bool:
    try:
        parts = urlsplit(url)
        return parts.scheme in ("http", "https") and bool(parts.hostname) and parts.port != 0
    except ValueError:
        return False
