"""The providers `anthropic` and `openai`, each through its official SDK."""

import json
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from types import ModuleType
from typing import Any

from git_mem.frozen import Frozen
from git_mem.llm import failures
from git_mem.llm.credentials import Endpoint
from git_mem.llm.provider import ANTHROPIC_USAGE, MOST_REPLY_TOKENS, AttemptError, Request, Response
from git_mem.redact import MARK, redact
from git_mem.text import one_line

_LOOPBACK = ("localhost", "127.0.0.1", "::1")
_OPENAI_DOMAINS = (".openai.com", ".openai.azure.com")
_PROTOCOL_HEADERS = ("host", "accept", "connection", "content-", "user-agent", "anthropic-version")
# Given no key, an SDK would look for one of its own. This one is never sent.
_NO_KEY = "none"


class _HttpProvider(Frozen):
    endpoint: Endpoint

    @property
    def identity(self) -> str:
        return f"{self.endpoint.url} {self.endpoint.key}"

    def _options(self, sdk: ModuleType, request: Request) -> dict[str, Any]:
        transport = sdk.DefaultHttpxClient(
            follow_redirects=False,
            trust_env=self.endpoint.host not in _LOOPBACK,  # a proxy cannot reach a local server
            event_hooks={"request": [self._set_credentials]},
        )
        return {
            "base_url": self.endpoint.url,
            "api_key": self.endpoint.key or _NO_KEY,
            "timeout": request.timeout,
            "max_retries": 0,
            "http_client": transport,
        }

    def _set_credentials(self, outgoing: Any) -> None:
        """The SDKs add headers from the environment, which were meant for its host, not ours."""
        headers = outgoing.headers
        if self.endpoint.file:
            for name in list(headers):
                if not name.startswith(_PROTOCOL_HEADERS):
                    del headers[name]
        headers.pop("authorization", None)
        if self.endpoint.key:
            headers["authorization"] = f"Bearer {self.endpoint.key}"

    @contextmanager
    def _as_attempt_errors(self, sdk: ModuleType, request: Request) -> Iterator[None]:
        try:
            yield
        except sdk.APITimeoutError:
            raise failures.timed_out(request) from None
        except sdk.APIConnectionError as error:
            cause = f"{self.endpoint.host} cannot be reached; check the URL and that it is running"
            raise AttemptError(cause, self._quoted(str(error.__cause__ or ""))) from None
        except sdk.APIStatusError as error:
            raise self._named(error) or self._of_status(error) from None
        # The SDKs do not check what a server sends, so a wrong shape shows when it is used.
        except (sdk.APIError, ValueError, TypeError, AttributeError, LookupError, RecursionError):
            raise failures.malformed() from None

    def _named(self, error: Any) -> AttemptError | None:
        detail = self._quoted(_message(error.body))
        return failures.named(error.status_code, _codes(error.body), detail)

    def _of_status(self, error: Any) -> AttemptError:
        where = self.endpoint.file or "the environment"
        remedy = f"check {self.endpoint.key_variable} in {where}"
        wait = _seconds(error.response.headers.get("retry-after", ""))
        detail = self._quoted(_message(error.body))
        return failures.of_status(error.status_code, detail, remedy, wait)

    def _create(
        self,
        sdk: ModuleType,
        create: Callable[..., Any],
        essential: dict[str, Any],
        optional: dict[str, Any],
    ) -> Any:
        """Gateways, compatible servers and older models differ in which options they know."""
        try:
            return create(**essential, **optional)
        except (sdk.BadRequestError, sdk.UnprocessableEntityError) as error:
            if not optional or self._named(error):
                raise
            return self._create(sdk, create, essential, _plainer(optional, error))

    def _quoted(self, text: str) -> str:
        if self.endpoint.key:
            text = text.replace(self.endpoint.key, MARK)
        return one_line(redact(text), 200)


class Anthropic(_HttpProvider):
    def send(self, request: Request) -> Response:
        import anthropic

        essential: dict[str, Any] = {
            "model": request.model,
            "max_tokens": MOST_REPLY_TOKENS,
            "system": _instructions(request),
            "messages": [{"role": "user", "content": request.prompt}],
        }
        optional: dict[str, Any] = {}
        if request.schema:
            shape = {"type": "json_schema", "schema": request.schema}
            optional["output_config"] = {"format": shape}
        options = self._options(anthropic, request)
        # The SDK adds the /v1 that gateways' instructions often include.
        options["base_url"] = self.endpoint.url.rstrip("/").removesuffix("/v1")
        with self._as_attempt_errors(anthropic, request), anthropic.Anthropic(**options) as client:
            message = self._create(anthropic, client.messages.create, essential, optional)
            spent = _tokens_used(message.usage, *ANTHROPIC_USAGE)
            if message.stop_reason == "refusal":
                raise failures.declined(spent=spent)
            if message.stop_reason == "model_context_window_exceeded":
                raise failures.too_long(spent=spent)
            text = "".join(block.text for block in message.content if block.type == "text")
            return Response(text, spent, cut_short=message.stop_reason == "max_tokens")


class OpenAI(_HttpProvider):
    def send(self, request: Request) -> Response:
        import openai

        essential: dict[str, Any] = {
            "model": request.model,
            "messages": [
                {"role": "system", "content": _instructions(request)},
                {"role": "user", "content": request.prompt},
            ],
        }
        # OpenAI's newer models refuse the old name, and Ollama ignores the new one.
        limit = "max_completion_tokens" if self._is_openai_itself else "max_tokens"
        optional: dict[str, Any] = {limit: MOST_REPLY_TOKENS}
        if request.schema:
            shape = {"name": "reply", "schema": request.schema}
            optional["response_format"] = {"type": "json_schema", "json_schema": shape}
        options = self._options(openai, request)
        with self._as_attempt_errors(openai, request), openai.OpenAI(**options) as client:
            completion = self._create(openai, client.chat.completions.create, essential, optional)
            return self._response(request, completion)

    def _response(self, request: Request, completion: Any) -> Response:
        choice = completion.choices[0]
        read = _tokens_used(completion.usage, "prompt_tokens")  # cached ones among them
        spent = read + _tokens_used(completion.usage, "completion_tokens")
        if choice.message.refusal or choice.finish_reason == "content_filter":
            raise failures.declined(self._quoted(choice.message.refusal or ""), spent)
        sent = _instructions(request) + request.prompt
        if not self._is_openai_itself and failures.was_cut(sent, read):
            raise failures.cut(read, spent)
        text = (choice.message.content or "").strip()
        return Response(text, spent, cut_short=choice.finish_reason == "length")

    @property
    def _is_openai_itself(self) -> bool:
        return self.endpoint.host.endswith(_OPENAI_DOMAINS)


def _plainer(optional: dict[str, Any], error: Any) -> dict[str, Any]:
    """The options to try next. A gateway to OpenAI passes on its refusal of `max_tokens`."""
    if "max_tokens" not in optional or getattr(error, "param", None) != "max_tokens":
        return {}
    renamed = dict(optional)
    renamed["max_completion_tokens"] = renamed.pop("max_tokens")
    return renamed


def _instructions(request: Request) -> str:
    """The schema is given in words too, which every gateway and local model passes on."""
    if request.schema is None:
        return request.system
    shape = json.dumps(request.schema)
    return f"{request.system}\n\nReply with only a JSON value that fits this schema:\n{shape}"


def _tokens_used(usage: object, *names: str) -> int:
    counts = (getattr(usage, name, None) for name in names)
    return sum(count for count in counts if isinstance(count, int) and 0 < count < 2**31)


def _seconds(retry_after: str) -> float:
    is_number = retry_after.replace(".", "", 1).isdecimal()
    return float(retry_after) if is_number else 0


def _codes(body: object) -> set[str]:
    codes = set()
    while isinstance(body, dict):
        codes |= {str(body.get("code")), str(body.get("type"))}
        body = body.get("error")
    return codes


def _message(body: object) -> str:
    while isinstance(body, dict):
        body = body.get("error") or body.get("message")
    return str(body or "")
