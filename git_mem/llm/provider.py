"""What every provider takes, gives and raises."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Protocol

from git_mem.errors import MemError

MOST_REPLY_TOKENS = 8192

Schema = Mapping[str, Any]


class LlmError(MemError):
    """The language model gave no usable answer, or may not be asked."""


@dataclass(frozen=True)
class Request:
    model: str
    system: str
    prompt: str
    schema: Schema | None
    timeout: float


@dataclass(frozen=True)
class Response:
    text: str
    tokens: int  # 0 if the server did not say
    cut_short: bool = False


class AttemptError(Exception):
    """One request failed. `detail` is in the server's own words, and is never stored."""

    def __init__(
        self,
        cause: str,
        detail: str = "",
        *,
        lasting: bool = False,
        billed: bool = False,
        wait: float = 0,
    ) -> None:
        super().__init__(f"{cause} ({detail})" if detail else cause)
        self.cause = cause
        self.lasting = lasting  # asking again cannot help
        self.billed = billed  # the model may have done the work all the same
        self.wait = wait  # the seconds that the server asked for


class Provider(Protocol):
    @property
    def identity(self) -> str:
        """Differs when the user changes where requests go, or with which key."""

    def send(self, request: Request) -> Response:
        """Make one attempt, or raise AttemptError."""


def refused(status: int, detail: str, login_remedy: str, wait: float = 0) -> AttemptError:
    """What an HTTP error status means for the user."""
    if status in (408, 409, 429) or status >= 500:
        state = "is limiting requests" if status == 429 else "is failing"
        return AttemptError(f"the server {state} (HTTP {status}); try later", detail, wait=wait)
    if status in (401, 403):
        cause = f"the credentials were refused (HTTP {status}); {login_remedy}"
    else:
        cause = f"the request was refused (HTTP {status}); check mem.llmModel and the server's URL"
    return AttemptError(cause, detail, lasting=True)


def timed_out(request: Request) -> AttemptError:
    cause = f"it timed out after {request.timeout:g} s; raise mem.llmTimeout if it is slow"
    return AttemptError(cause, billed=True)


def malformed(detail: str = "") -> AttemptError:
    return AttemptError("the server's reply was malformed; check its URL", detail, billed=True)
