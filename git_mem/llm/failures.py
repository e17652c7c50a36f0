"""What each way for a request to fail means for the user, and whether to ask again. Pure."""

import re

from git_mem.llm.provider import AttemptError, Request, UnfitPromptError
from git_mem.text import tokens

# An error's `code` or `type`, from OpenAI, Anthropic, Azure and llama.cpp.
_NO_CREDIT = {"insufficient_quota", "billing_error", "billing_hard_limit_reached"}
_TOO_LONG = {"context_length_exceeded", "exceed_context_size_error", "request_too_large"}
_DECLINED = {"content_filter", "content_policy_violation", "invalid_prompt"}
# Anthropic gives these no code of their own, so its words have to do.
_NO_CREDIT_WORDS = "credit balance is too low"
_TOO_LONG_WORDS = "prompt is too long"
# Nor do these servers, some of which say the same when only the reply limit does not fit.
_NO_ROOM_WORDS = (
    "maximum context length",  # vLLM
    "exceeds the context length",  # Ollama
    "exceed context limit",  # Anthropic
    "exceeds the maximum number of tokens",  # Gemini
)

_SMALLEST_CONTEXT = 512


def named(status: int, codes: set[str], detail: str) -> AttemptError | None:
    """A cause that no other wording of the request would remove. `codes` come from the body."""
    if status == 402 or codes & _NO_CREDIT or _NO_CREDIT_WORDS in detail.lower():
        cause = "the account has no credit or quota left; add some, or unset mem.provider"
        return AttemptError(cause, detail, lasting=True)
    if status == 413 or codes & _TOO_LONG or _TOO_LONG_WORDS in detail.lower():
        return too_long(detail)
    if codes & _DECLINED:
        return declined(detail)
    return None


def of_status(status: int, detail: str, login_remedy: str, wait: float = 0) -> AttemptError:
    """What any other HTTP error means."""
    if any(words in detail for words in _NO_ROOM_WORDS):
        return too_long(detail)
    if status in (408, 409, 429) or status >= 500:
        state = "is limiting requests" if status == 429 else "is failing"
        return AttemptError(f"the server {state} (HTTP {status}); try later", detail, wait=wait)
    if status in (401, 403):
        cause = f"the credentials were refused (HTTP {status}); {login_remedy}"
    else:
        cause = f"the request was refused (HTTP {status}); check mem.llmModel and the server's URL"
    return AttemptError(cause, detail, lasting=True)


def too_long(detail: str = "", spent: int = 0) -> AttemptError:
    cause = (
        "the prompt is too long for the model's context; "
        "give the model a longer one, or lower mem.llmWindow"
    )
    return UnfitPromptError(cause, detail, spent)


def declined(detail: str = "", spent: int = 0) -> AttemptError:
    cause = "the model refused to answer this prompt; if it often does, try another mem.llmModel"
    return UnfitPromptError(cause, detail, spent)


def cut(read: int, spent: int) -> AttemptError:
    cause = (
        f"the server cut the prompt to {read:,} tokens, as it is too long for the model's context; "
        "raise OLLAMA_CONTEXT_LENGTH or the like, or lower mem.llmWindow"
    )
    return UnfitPromptError(cause, "", spent)


def was_cut(sent: str, read: int) -> bool:
    """Whether a server that says that it read so many tokens has dropped some, as Ollama does.

    It keeps a context's worth, or half of that and two more. Our own count is only an estimate.
    """
    if read < _SMALLEST_CONTEXT or read >= tokens(sent):
        return False
    if any((read + slack).bit_count() == 1 for slack in range(-2, 3)):  # a usual size of context
        return True
    # Indentation and rules take far fewer tokens than their length suggests.
    without_runs = re.sub(r"(?s)(.)\1+", r"\1", sent)
    return 2 * _SMALLEST_CONTEXT <= read < 0.6 * tokens(without_runs)


def timed_out(request: Request) -> AttemptError:
    cause = f"it timed out after {request.timeout:g} s; raise mem.llmTimeout if it is slow"
    return AttemptError(cause, billed=True)


def malformed(detail: str = "") -> AttemptError:
    return AttemptError("the server's reply was malformed; check its URL", detail, billed=True)
