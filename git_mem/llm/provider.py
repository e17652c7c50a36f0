"""What every provider takes, gives and raises."""

from collections.abc import Mapping
from typing import Any, Protocol

from git_mem.errors import MemError
from git_mem.frozen import Frozen

MOST_REPLY_TOKENS = 8192

# Anthropic counts what it wrote to its cache, and read from it, apart from the rest of the input.
ANTHROPIC_USAGE = (
    "input_tokens",
    "output_tokens",
    "cache_creation_input_tokens",
    "cache_read_input_tokens",
)

Schema = Mapping[str, Any]


def strict_object(**properties: object) -> dict[str, Any]:
    """The schema of an object with just these members, which every provider can enforce."""
    return {
        "type": "object",
        "properties": properties,
        "required": list(properties),
        "additionalProperties": False,
    }


class LlmError(MemError):
    """The language model gave no usable answer, or may not be asked."""


class UnansweredPromptError(LlmError):
    """The model works, but refused this prompt or could not read all of it."""


class Request(Frozen):
    model: str
    system: str
    prompt: str
    schema: Schema | None
    timeout: float


class Response(Frozen):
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
        self.spent = 0  # tokens, if the server counted them


class UnfitPromptError(AttemptError):
    """This prompt will never be answered, though another may be."""

    def __init__(self, cause: str, detail: str, spent: int) -> None:
        super().__init__(cause, detail, lasting=True, billed=spent > 0)
        self.spent = spent


class Provider(Protocol):
    @property
    def identity(self) -> str:
        """Differs when the user changes where requests go, or with which key."""

    def send(self, request: Request) -> Response:
        """Make one attempt, or raise AttemptError."""
