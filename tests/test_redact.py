import pytest
from hypothesis import given
from hypothesis import strategies as st

from git_mem.redact import MARK, redact

# Put together here, so that no scanner takes this file for a leak.
TAIL = "Madeup0Madeup1Madeup2Madeup3Madeup45"


@pytest.mark.parametrize(
    "prefix",
    [
        "sk-",
        "sk-ant-api03-",
        "sk-proj-",
        "sk_live_",
        "ghp_",
        "github_pat_",
        "glpat-",
        "xoxb-",
        "hf_",
        "AIza",
    ],
)
def test_provider_keys_are_removed(prefix):
    assert redact(f"use ({prefix}{TAIL}) here") == f"use ({MARK}) here"


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("id " + "AKIA" + "MADEUP0123456789", "id @"),
        ("eyJ" + "madeup0123.eyJmadeup0123.c2ln-_ ok", "@ ok"),
        ("postgres://app:madeup@db/shop", "postgres://app:@@db/shop"),
        ("redis://:ma@de:up@cache:6379/0", "redis://:@@cache:6379/0"),
        ("PGPASSWORD=madeup psql", "PGPASSWORD=@ psql"),
        ("export AWS_SECRET_ACCESS_KEY=made/up+1", "export AWS_SECRET_ACCESS_KEY=@"),
        ("DB_PASS=madeup", "DB_PASS=@"),
        (f"密钥是sk-{TAIL}请保密", "密钥是@请保密"),
        (f"key-ghp_{TAIL}", "key-@"),
        ("sk-" + "x" * 40, "@"),
        ("https://app:made/up@db/shop", "https://app:@@db/shop"),
        (f"https://{TAIL}@example.com/shop", "https://@@example.com/shop"),
        (f"STRIPE_KEY={TAIL}", "STRIPE_KEY=@"),
        ("PASSWORD_PROD=madeup", "PASSWORD_PROD=@"),
        ("user=app pwd=madeup", "user=app pwd=@"),
        ("password=made.up", "password=@"),
        ("**Password:** `madeup` works", "**Password:** @ works"),
        ('password: str = "madeup"', "password: str = @"),
        ("environ['API_KEY'] = 'madeup'", "environ['API_KEY'] = @"),
        ("<password>madeup</password>", "<password>@</password>"),
        ('{"apiKey": "made up", "a": 1}', '{"apiKey": @, "a": 1}'),
        ('{\\"password\\": \\"made up\\"}', '{\\"password\\": @}'),
        ("password = 'made up'", "password = @"),
        ("password: madeup\nuser: app", "password: @\nuser: app"),
        ("the secret token: madeup123 works", "the secret token: @ works"),
        ("PASSWORD=made.up(1", "PASSWORD=@"),
        ("login --password madeup -v", "login --password @ -v"),
        ("curl -u app:madeup https://example.com", "curl -u app:@ https://example.com"),
        ("mysql -u root -pmadeup shop", "mysql -u root -p@ shop"),
        ("Authorization: Basic bWFkZTp1cA==", "Authorization: Basic @"),
        (
            "a\n-----BEGIN RSA " + "PRIVATE KEY-----\nAAAA\n-----END RSA PRIVATE KEY-----\nb",
            "a\n@\nb",
        ),
        ("a -----BEGIN OPENSSH " + "PRIVATE KEY-----\nAAAA, cut short", "a @"),
    ],
)
def test_secrets_are_replaced_by_a_mark(text, expected):
    assert redact(text).replace(MARK, "@") == expected


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("a <private>b</private> c", "a  c"),
        ("a <PRIVATE>b\nc", "a "),
        ("a <Private why='x'>b <private>c</private> d</PRIVATE > e", "a  e"),
    ],
)
def test_private_text_is_dropped(text, expected):
    assert redact(text) == expected


@pytest.mark.parametrize(
    "text",
    [
        "Reverts commit 3f9c2ab1d4e5f60718293a4b5c6d7e8f90a1b2c3",
        "max_tokens=100, tokenizer: porter",
        "token = fetch_token(user)",
        "password = self.password",
        "connect(password=self.password)",
        "PWD=/srv/shop SORT_KEY=created_at TOKEN_LIMIT=100",
        "http://localhost:4873/@shop/ui and http://[::1]:4873/@shop/ui",
        "PASSWORD=$DB_PASSWORD",
        "Reset password: send the email first",
        "Login fails when the auth token expires",
        "if token == expected",
        "task-runner-with-a-very-long-name-2, sk-learn-style-estimators",
        "https://example.com:8443/a?b=c and git@example.com:shop.git",
        "def login(password: str) -> None",
        "List<PrivateKey> keys",
    ],
)
def test_ordinary_text_is_left_alone(text):
    assert redact(text) == text


@given(st.text(), st.text())
def test_a_secret_goes_whatever_surrounds_it(before, after):
    cleaned = redact(f"{before} ghp_{TAIL} password={TAIL} {after}")
    assert TAIL not in cleaned
    assert redact(cleaned) == cleaned


@pytest.mark.parametrize(
    "unit",
    [
        "password=",
        "token ",
        "://a:",
        "eyJ",
        "eyJ-",
        "sk-",
        "<private ",
        "-----BEGIN PRIVATE KEY",
        "mysql ",
        "a",
        'key":"',
    ],
)
def test_a_megabyte_of_near_misses_is_no_trouble(unit):
    """Quadratic time would not finish."""
    assert redact(unit * (300_000 // len(unit)) + " end").endswith(("end", MARK))
