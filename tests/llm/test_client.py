import json
import os
import stat
import subprocess
import sys
from pathlib import Path

import pytest

from git_mem.errors import InputError
from git_mem.frozen import replace
from git_mem.llm import client
from git_mem.llm.client import LlmError
from git_mem.store import spending
from git_mem.store.spending import Spend
from tests.llm.mock import KEY, SILENCE, TOKENS, MockModel, Raw, Status, Stopped

pytestmark = pytest.mark.slow

SCHEMA = {"type": "object", "properties": {"title": {"type": "string"}}, "required": ["title"]}


@pytest.fixture(params=["anthropic", "openai"])
def provider(request):
    return request.param


@pytest.fixture
def server():
    with MockModel() as server:
        server.write_env()
        yield server


@pytest.fixture
def connect(provider, server, settings, store):
    def scripted(*replies, agent_model=None, **chosen):
        server.replies = list(replies) or ["Done."]
        values = {"provider": provider, "llmModel": "Odd/name:7b"} | chosen
        return client.connect(settings(**values), store, agent_model=agent_model)

    return scripted


def test_by_default_there_is_no_model_and_no_sdk_is_loaded():
    script = """
import os, sys
from git_mem.config import Settings
from git_mem.llm import client
assert client.connect(Settings(""), None) is None
assert not {"anthropic", "openai", "dotenv"} & set(sys.modules)"""
    subprocess.run([sys.executable, "-c", script], check=True)


def test_a_reply_is_returned_and_its_cost_is_counted(connect, server, store):
    reply = connect("Hello.").complete("Be brief", "Say hello")
    assert (reply.text, reply.tokens) == ("Hello.", TOKENS)
    assert spending.today(store) == Spend(TOKENS, calls=1)
    assert server.requests[0]["model"] == "Odd/name:7b"
    assert server.headers[0]["authorization"] == f"Bearer {KEY}"
    assert "Be brief" in server.text() and "Say hello" in server.text()


def test_json_is_found_after_thinking_and_inside_a_fence(connect):
    model = connect('<think>{so}</think>Here:\n```json\n{"title": "A"}\n```')
    assert model.complete("s", "p", schema=SCHEMA).data == {"title": "A"}


def test_an_unfit_reply_is_asked_for_again_with_the_reason(connect, server):
    model = connect("Prose", {"title": "seven"}, {"title": "7"})
    reply = model.complete("s", "p", schema=SCHEMA, validate=lambda data: int(data["title"]))
    assert (reply.data, reply.tokens) == (7, 3 * TOKENS)
    assert "not JSON" in server.text(1)
    assert "invalid literal" in server.text(2)


def test_the_callers_check_can_reject_and_convert_a_reply(connect):
    assert connect("seven", "7").complete("s", "p", validate=int).data == 7


@pytest.mark.parametrize(
    "reply",
    [
        "",
        Raw("{"),
        Raw("[]"),
        Raw("<html>", "text/html"),
        Raw('{"content": [7], "choices": [{"message": {"content": 7}}]}'),
    ],
)
def test_malformed_replies_end_in_a_plain_error(connect, server, reply):
    with pytest.raises(LlmError, match=r"malformed|unusable"):
        connect(reply).complete("s", "p")
    assert len(server.requests) == client.ATTEMPTS


def test_a_refused_key_is_not_retried_repeated_or_charged(connect, server, store):
    model = connect(Status(401, f"Bad key {KEY}"), "Fine")
    with pytest.raises(LlmError, match=r"401.*\.env") as caught:
        model.complete("s", "p")
    assert KEY not in str(caught.value)
    assert (len(server.requests), spending.today(store).tokens) == (1, 0)
    assert "401" in model.obstacle()
    model.complete("s", "p")
    assert model.obstacle() is None


NO_CREDIT, TOO_LONG, REFUSED = "no credit", "too long for the model", "refused to answer"


@pytest.mark.parametrize(
    ("provider", "reply", "cause", "spent"),
    [
        ("openai", Status(429, error={"code": "insufficient_quota"}), NO_CREDIT, 0),
        ("openai", Status(402), NO_CREDIT, 0),
        ("anthropic", Status(400, "Your credit balance is too low to access it."), NO_CREDIT, 0),
        ("openai", Status(400, error={"code": "context_length_exceeded"}), TOO_LONG, 0),
        ("openai", Status(400, error={"type": "exceed_context_size_error"}), TOO_LONG, 0),
        ("anthropic", Status(400, "prompt is too long: 9 tokens > 8 maximum"), TOO_LONG, 0),
        ("anthropic", Status(413), TOO_LONG, 0),
        ("anthropic", Stopped("model_context_window_exceeded"), TOO_LONG, TOKENS),
        ("anthropic", Stopped("refusal"), REFUSED, TOKENS),
        ("openai", Stopped("content_filter"), REFUSED, TOKENS),
        ("openai", Status(400, error={"code": "content_filter"}), REFUSED, 0),
        ("openai", Raw('{"choices": [{"message": {"refusal": "No"}}]}'), REFUSED, 0),
    ],
)
def test_what_cannot_succeed_is_named_and_asked_once(connect, server, store, reply, cause, spent):
    model = connect(reply)
    with pytest.raises(LlmError, match=cause):
        model.complete("s", "p", schema=SCHEMA)
    assert (len(server.requests), spending.today(store).tokens) == (1, spent)
    assert cause in model.obstacle()


def having_read(tokens):
    usage = {"prompt_tokens": tokens, "completion_tokens": 5}
    return Raw(json.dumps({"choices": [{"message": {"content": "Fine"}}], "usage": usage}))


@pytest.mark.parametrize("provider", ["openai"])
@pytest.mark.parametrize("read", [4096, 2050, 1500])
def test_a_prompt_that_the_server_cut_is_noticed_and_paid_for(connect, server, store, read):
    with pytest.raises(LlmError, match="OLLAMA_CONTEXT_LENGTH"):
        connect(having_read(read)).complete("s", "word " * 4000)
    assert (len(server.requests), spending.today(store).tokens) == (1, read + 5)


@pytest.mark.parametrize("provider", ["openai"])
@pytest.mark.parametrize("prompt", ["word " * 4000, f"{' ' * 40}word\n" * 1400])
def test_a_prompt_that_takes_fewer_tokens_than_estimated_is_not_taken_for_cut(connect, prompt):
    assert connect(having_read(4000)).complete("s", prompt).text == "Fine"


@pytest.mark.parametrize("provider", ["openai"])
def test_the_reply_limit_has_the_name_that_the_server_knows(connect, server):
    model = connect(Status(400, error={"param": "max_tokens"}), {"title": "A"})
    model.complete("s", "p", schema=SCHEMA)
    assert [set(request) - {"model", "messages"} for request in server.requests] == [
        {"max_tokens", "response_format"},
        {"max_completion_tokens", "response_format"},
    ]


@pytest.mark.parametrize("provider", ["openai"])
def test_a_server_with_no_room_for_the_reply_limit_is_asked_without_it(connect):
    no_room = Status(400, "This model's maximum context length is 4096 tokens.")
    assert connect(no_room, "Fine").complete("s", "p").text == "Fine"
    with pytest.raises(LlmError, match=TOO_LONG):
        connect(no_room).complete("s", "p")


@pytest.mark.parametrize(
    "said",
    [
        "the input length exceeds the context length",
        "input length and `max_tokens` exceed context limit: 199000 + 8192 > 200000",
        "The input token count (9) exceeds the maximum number of tokens allowed (8).",
    ],
)
def test_a_long_prompt_is_named_though_the_error_has_no_code(connect, said):
    with pytest.raises(LlmError, match=TOO_LONG):
        connect(Status(400, said)).complete("s", "p")


def test_cached_tokens_count_once_towards_the_cap(connect, store):
    anthropic = {"input_tokens": 1, "cache_creation_input_tokens": 9, "cache_read_input_tokens": 90}
    openai = {"prompt_tokens": 100, "prompt_tokens_details": {"cached_tokens": 90}}
    texts = {"content": [{"type": "text", "text": "a"}], "choices": [{"message": {"content": "a"}}]}
    connect(Raw(json.dumps(texts | {"usage": anthropic | openai}))).complete("s", "p")
    assert spending.today(store).tokens == 100


def test_a_new_key_clears_the_report_of_the_old_one(connect, server):
    with pytest.raises(LlmError):
        connect(Status(401)).complete("s", "p")
    file = server.write_env()
    file.write_text(file.read_text().replace(KEY, "another"))
    assert connect().obstacle() is None


def test_rate_limits_and_outages_are_retried_with_growing_pauses(connect, pauses):
    assert connect(Status(429), Status(503), "Fine").complete("s", "p").text == "Fine"
    assert 1 <= pauses[0] < 2 <= pauses[1]


def test_retry_after_is_obeyed_unless_it_is_too_long_to_wait(connect, server, pauses):
    model = connect(*(Status(429, headers={"Retry-After": wait}) for wait in (7, 3600)))
    with pytest.raises(LlmError, match="429"):
        model.complete("s", "p")
    assert (pauses, len(server.requests)) == ([7], 2)


def test_a_time_out_is_retried_and_counted_as_spent(connect, server, store):
    model = replace(connect(SILENCE), timeout=0.2)
    with pytest.raises(LlmError, match=r"timed out.*mem\.llmTimeout"):
        model.complete("", "four" * 10)
    assert spending.today(store) == Spend(10 * client.ATTEMPTS, client.ATTEMPTS)


def test_a_server_that_is_down_is_named(connect):
    with MockModel() as gone:
        gone.write_env()
    with pytest.raises(LlmError, match=r"127\.0\.0\.1 cannot be reached"):
        connect().complete("s", "p")


def test_nothing_is_sent_once_the_daily_cap_is_reached(connect, server, store):
    model = connect(dailyTokens=TOKENS)
    model.complete("s", "p")
    with pytest.raises(LlmError, match=r"mem\.dailyTokens"):
        model.complete("s", "p")
    assert len(server.requests) == 1
    assert "cap" in model.obstacle()
    store.run("UPDATE spending SET day = '2001-01-01'")
    assert model.complete("s", "p").text == "Done."


def test_a_server_that_reports_no_usage_still_counts(connect, store):
    body = (
        '{"content": [{"type": "text", "text": "a"}], "choices": [{"message": {"content": "a"}}]}'
    )
    connect(Raw(body)).complete("", "four" * 50)
    assert spending.today(store).tokens == 51


def test_secrets_are_not_sent(connect, server):
    connect().complete("s", "password=madeup1234 <private>quiet</private>")
    assert "madeup1234" not in server.text() and "quiet" not in server.text()


def test_inherit_follows_the_agent_and_then_remembers(connect, server):
    connect(llmModel="inherit", agent_model="big[1m]").complete("s", "p")
    connect(llmModel="inherit").complete("s", "p")
    assert [request["model"] for request in server.requests] == ["big", "big"]


def test_nothing_from_the_environment_goes_to_the_stored_url(
    connect, server, provider, monkeypatch
):
    for name in ("API_KEY", "AUTH_TOKEN", "ADMIN_KEY", "ORG_ID", "PROJECT_ID"):
        monkeypatch.setenv(f"{provider.upper()}_{name}", "ambient")
    monkeypatch.setenv(
        f"{provider.upper()}_CUSTOM_HEADERS", "X-Key: ambient\nAuthorization: ambient"
    )
    server.write_env().write_text(
        f"ANTHROPIC_BASE_URL={server.url}\nOPENAI_BASE_URL={server.url}/v1"
    )
    connect().complete("s", "p")
    assert "ambient" not in str(server.headers)
    assert "authorization" not in server.headers[0]


def test_the_environment_serves_when_the_store_says_nothing(connect, server, monkeypatch):
    file = server.write_env()
    for row in file.read_text().split():
        monkeypatch.setenv(*row.split("="))
    file.unlink()
    assert connect().complete("s", "p").text == "Done."


def test_a_redirect_is_not_followed(connect):
    with MockModel() as elsewhere:
        model = connect(Status(307, headers={"Location": f"{elsewhere.url}/v1/messages"}))
        with pytest.raises(LlmError, match="307"):
            model.complete("s", "p")
    assert elsewhere.requests == []


def test_a_server_that_lacks_an_option_is_asked_without_it(connect, server):
    assert connect(Status(400), {"title": "A"}).complete("s", "p", schema=SCHEMA).data
    options = {"response_format", "output_config"}
    assert [bool(options & set(request)) for request in server.requests] == [True, False]


def test_urls_are_taken_as_other_tools_spell_them(connect, server):
    server.write_env().write_text(
        f"ANTHROPIC_BASE_URL={server.url}/v1/\nOPENAI_API_BASE={server.url}/v1"
    )
    assert connect(llmModel="").complete("s", "p").text == "Done."


@pytest.mark.parametrize("provider", ["openai"])
@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_the_env_file_is_read_as_saved_and_made_private(connect, server, encoding):
    file = server.write_env()
    text = f'# mine\r\nexport OPENAI_BASE_URL = "{server.url}/v1"\r\nOPENAI_API_KEY=a${{HOME}}\r\n'
    file.write_bytes(text.encode(encoding))
    file.chmod(0o644)
    connect().complete("s", "p")
    assert server.headers[0]["authorization"] == "Bearer a${HOME}"
    assert stat.S_IMODE(file.stat().st_mode) == 0o600


@pytest.mark.parametrize(
    ("env", "chosen", "remedy"),
    [
        ("", {"provider": "anthropic"}, "ANTHROPIC_API_KEY"),
        ("OPENAI_BASE_URL=localhost:1", {"provider": "openai", "llmModel": "m"}, "not a URL"),
        ("", {"provider": "claude", "claudePath": "/nonesuch/claude"}, "mem.claudePath"),
        ("", {"provider": "codex", "codexPath": "/nonesuch/codex"}, "mem.codexPath"),
        ("", {"provider": "gpt"}, "one of none, claude"),
    ],
)
def test_a_faulty_set_up_names_its_remedy(settings, store, env, chosen, remedy):
    Path(os.environ["GIT_MEM_HOME"], ".env").write_text(env)
    assert remedy in client.problem(settings(**chosen), store)
    with pytest.raises((LlmError, InputError)):
        client.connect(settings(**chosen), store)


def test_checking_a_sound_set_up_sends_nothing(server, settings, store, provider):
    assert client.problem(settings(provider=provider, llmModel="inherit"), store) is None
    assert server.requests == []


def test_careful_work_gets_a_larger_model_and_more_time_unless_the_user_chose(
    provider, server, settings, store
):
    usual = client.connect(settings(provider=provider), store)
    careful = client.connect(settings(provider=provider), store, careful=True)
    assert careful.name != usual.name and (usual.timeout, careful.timeout) == (120, 600)
    chosen = settings(provider=provider, llmModel=usual.name, llmTimeout=120)
    model = client.connect(chosen, store, careful=True)
    assert (model.name, model.timeout) == (usual.name, 120)
