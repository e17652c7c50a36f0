"""The configured language model: checked replies, retries, and a daily cap on what it costs."""

import hashlib
import random
from collections.abc import Callable
from time import sleep
from typing import Any

from git_mem.config import Settings
from git_mem.errors import InputError, MemError
from git_mem.frozen import Frozen, replace
from git_mem.llm import credentials, replies
from git_mem.llm.claude_code import ClaudeCodeProvider
from git_mem.llm.codex import CodexProvider
from git_mem.llm.http_providers import Anthropic, OpenAI
from git_mem.llm.programs import ClientProgram
from git_mem.llm.provider import (
    AttemptError,
    LlmError,
    Provider,
    Request,
    Response,
    Schema,
    UnansweredPromptError,
    UnfitPromptError,
)
from git_mem.redact import redact
from git_mem.store import spending
from git_mem.store.database import Store
from git_mem.store.spending import Spend
from git_mem.text import storable, tokens, visible

__all__ = ["LanguageModel", "LlmError", "Reply", "connect", "problem"]

# The providers that run the user's own client, each with the setting that names its program.
PROGRAMS = {"claude": "claudePath", "codex": "codexPath"}
PROVIDERS = ("none", *PROGRAMS, "anthropic", "openai")
INHERIT = "inherit"
ATTEMPTS = 3
FIRST_PAUSE_SECONDS = 1.0
_LONGEST_PAUSE_SECONDS = 30.0
_DEFAULT_MODELS = {"claude": "haiku", "anthropic": "claude-haiku-5-5", "openai": "gpt-5.4-mini"}
_CAREFUL_MODELS = {"claude": "sonnet", "anthropic": "claude-sonnet-5-6", "openai": "gpt-5.4"}
_CAREFUL_SECONDS = 600


class Reply(Frozen):
    text: str
    data: Any  # what `validate` returned; failing that, the JSON if a schema was given
    tokens: int  # of every attempt


class LanguageModel(Frozen):
    provider: str
    name: str  # empty for whichever the client uses by default
    backend: Provider
    store: Store
    timeout: int
    daily_tokens: int

    def complete(
        self,
        system: str,
        prompt: str,
        *,
        schema: Schema | None = None,
        validate: Callable[[Any], Any] | None = None,
    ) -> Reply:
        """Ask until a reply is usable, or raise LlmError. Do not call it in a transaction.

        `validate` is given the JSON, or with no schema the text. It rejects a reply by raising
        ValueError or InputError, whose message the model is shown on its next attempt.
        The schema only guides the model: a reply that strays from it may still be of use.
        """
        first = Request(self.name, _sendable(system), _sendable(prompt), schema, self.timeout)
        request = first
        spent = 0
        cause = ""
        for attempt in range(1, ATTEMPTS + 1):
            try:
                response = self._send(request)
            except UnfitPromptError as error:
                raise UnansweredPromptError(self._no_answer(str(error))) from None
            except AttemptError as error:
                cause = str(error)
                if error.lasting or error.wait > _LONGEST_PAUSE_SECONDS or attempt == ATTEMPTS:
                    break
                backoff = FIRST_PAUSE_SECONDS * 2 ** (attempt - 1) * random.uniform(1, 1.25)
                sleep(max(backoff, error.wait))
                continue
            spent += response.tokens
            try:
                return _checked(response, schema, validate, spent)
            except (ValueError, InputError) as flaw:
                cause = f"its reply was unusable: {flaw}; try another mem.llmModel"
                note = f"\n\nYour last reply could not be used: {flaw}. Reply again."
                request = replace(first, prompt=first.prompt + note)
        raise LlmError(self._no_answer(cause))

    def obstacle(self) -> str | None:
        """What is known, without asking, to stand in the way of an answer."""
        if spending.today(self.store).tokens >= self.daily_tokens:
            return self._over_the_cap()
        cause = spending.refusal(self.store, self._setup_digest)
        if not cause:
            return None
        return f"on the last call to the {self.provider} provider, {cause}"

    def _send(self, request: Request) -> Response:
        estimate = tokens(request.system + request.prompt)
        # The estimate is recorded first, so that processes asking at once share one cap.
        with self.store.transaction():
            if spending.today(self.store).tokens + estimate > self.daily_tokens:
                raise LlmError(self._over_the_cap())
            self._record(Spend(estimate, calls=1))
        try:
            response = self.backend.send(request)
        except AttemptError as error:
            used = (error.spent or estimate) if error.billed else 0
            self._record(Spend(used - estimate, calls=0))
            if error.lasting:
                spending.set_refusal(self.store, self._setup_digest, error.cause)
            raise
        used = response.tokens or estimate + tokens(response.text)
        self._record(Spend(used - estimate, calls=0))
        spending.set_refusal(self.store, self._setup_digest, None)
        return replace(response, tokens=used)

    def _record(self, spend: Spend) -> None:
        spending.record(self.store, self.provider, self.name, spend)

    def _no_answer(self, cause: str) -> str:
        return f"the {self.provider} provider gave no answer: {cause}"

    def _over_the_cap(self) -> str:
        return (
            f"the daily cap of {self.daily_tokens:,} model tokens leaves no room for a request "
            f"({spending.today(self.store).tokens:,} spent); raise mem.dailyTokens, or wait a day"
        )

    @property
    def _setup_digest(self) -> str:
        described = storable(f"{self.provider} {self.name} {self.backend.identity}")
        return hashlib.sha256(described.encode()).hexdigest()[:16]


def connect(
    settings: Settings, store: Store, *, agent_model: str | None = None, careful: bool = False
) -> LanguageModel | None:
    """The model that the user has opted into, if any. Raises LlmError if its set-up is lacking.

    `agent_model` is the one that the agent is using, for `mem.llmModel=inherit`. Work that is
    `careful` is rare, and its mistakes last: unless the user chose, it gets a larger model and
    more time.
    """
    if not settings.text("provider"):
        return None
    provider = settings.choice("provider", PROVIDERS)
    if provider == "none":
        return None
    default = (_CAREFUL_MODELS if careful else _DEFAULT_MODELS).get(provider, "")
    seconds = max(settings.number("llmTimeout"), 1)
    if careful and settings.get("mem.llmtimeout") is None:
        seconds = _CAREFUL_SECONDS
    return LanguageModel(
        provider,
        storable(_model_name(settings, store, provider, agent_model, default)),
        _backend(settings, store, provider),
        store,
        seconds,
        settings.number("dailyTokens"),
    )


def problem(settings: Settings, store: Store) -> str | None:
    """Why the configured model would not answer, with the remedy. It sends nothing."""
    try:
        # Under `inherit`, not knowing the model yet is no fault: the first agent will name it.
        known = spending.last_model(store, settings.text("provider").strip().lower())
        model = connect(settings, store, agent_model=known or INHERIT)
    except MemError as error:
        return str(error)
    return model.obstacle() if model else None


def _backend(settings: Settings, store: Store, provider: str) -> Provider:
    if provider == "claude":
        return ClaudeCodeProvider(ClientProgram.find(settings, PROGRAMS[provider]))
    if provider == "codex":
        return CodexProvider(ClientProgram.find(settings, PROGRAMS[provider]))
    if provider == "anthropic":
        return Anthropic(credentials.endpoint(credentials.ANTHROPIC, store.home))
    return OpenAI(credentials.endpoint(credentials.OPENAI, store.home))


def _model_name(
    settings: Settings, store: Store, provider: str, agent_model: str | None, default: str
) -> str:
    name = settings.text("llmModel").strip()
    if name.lower() == INHERIT:
        name = agent_model or spending.last_model(store, provider) or ""
        if provider in PROGRAMS:
            return name
        name = name.removesuffix("[1m]")  # Claude Code's own mark for a long context
    return name or default


def _sendable(text: str) -> str:
    return storable(redact(visible(text)))


def _checked(
    response: Response, schema: Schema | None, validate: Callable[[Any], Any] | None, spent: int
) -> Reply:
    text = replies.text_of(response)
    data = replies.data_of(text) if schema else None
    if validate:
        accepted = validate(data if schema else text)
        if accepted is not None:
            data = accepted
    return Reply(text, data, spent)
