"""The providers `anthropic` and `openai`, each through its official SDK."""

import json
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from types import ModuleType
from typing import Any

from git_mem.llm import provider
from git_mem.llm.credentials import Endpoint
from git_mem.llm.provider import MOST_REPLY_TOKENS, AttemptError, Request, Response
from git_mem.redact import MARK, redact
from git_mem.text import one_line

_LOOPBACK = ("localhost", "127.0.0.1", "::1")
_PROTOCOL_HEADERS = ("host", "accept", "connection", "content-", "user-agent", "anthropic-version")
# Given no key, an SDK would look for one of its own. This one is never sent.
_NO_KEY = "none"


@dataclass(frozen=True)
class _HttpProvider:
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
            raise provider.timed_out(request) from None
        except sdk.APIConnectionError as error:
            cause = f"{self.endpoint.host} cannot be reached; check the URL and that it is running"
            raise AttemptError(cause, self._quoted(str(error.__cause__ or ""))) from None
        except sdk.APIStatusError as error:
            where = self.endpoint.file or "the environment"
            remedy = f"check {self.endpoint.key_variable} in {where}"
            wait = _seconds(error.response.headers.get("retry-after", ""))
            detail = self._quoted(_message(error.body))
            raise provider.refused(error.status_code, detail, remedy, wait) from None
        # The SDKs do not check what a server sends, so a wrong shape shows when it is used.
        except (sdk.APIError, ValueError, TypeError, AttributeError, LookupError, RecursionError):
            raise provider.malformed() from None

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
            message = _create(anthropic, client.messages.create, essential, optional)
            return Response(
                "".join(block.text for block in message.content if block.type == "text"),
                _tokens_used(message.usage, "input_tokens", "output_tokens"),
                cut_short=message.stop_reason == "max_tokens",
            )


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
        optional: dict[str, Any] = {"max_completion_tokens": MOST_REPLY_TOKENS}
        if request.schema:
            shape = {"name": "reply", "schema": request.schema}
            optional["response_format"] = {"type": "json_schema", "json_schema": shape}
        options = self._options(openai, request)
        with self._as_attempt_errors(openai, request), openai.OpenAI(**options) as client:
            completion = _create(openai, client.chat.completions.create, essential, optional)
            choice = completion.choices[0]
            return Response(
                (choice.message.content or "").strip(),
                _tokens_used(completion.usage, "prompt_tokens", "completion_tokens"),
                cut_short=choice.finish_reason == "length",
            )


def _create(
    sdk: ModuleType, create: Callable[..., Any], essential: dict[str, Any], optional: dict[str, Any]
) -> Any:
    """Gateways, compatible servers and older models differ in which options they know."""
    if optional:
        with suppress(sdk.BadRequestError, sdk.UnprocessableEntityError):
            return create(**essential, **optional)
    return create(**essential)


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


def _message(body: object) -> str:
    while isinstance(body, dict):
        body = body.get("error") or body.get("message")
    return str(body or "")
