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
        *("hvs.", "gldt-", "glcbt-64_", "pplx-", "dp.pt.", "shpss_", "dckr_pat_", "ATATT3"),
        *("pscale_pw_", "tskey-auth-", "sk-or-v1-", "ntn_", "secret_", "glc_", "sha256~"),
        *("ops_eyJ", "123456789:AA", "discord.com/api/webhooks/1/", "sntrys_", "sq0atp-"),
    ],
)
def test_provider_keys_are_removed(prefix):
    assert redact(f"use ({prefix}{TAIL}) here") == f"use ({MARK}) here"


@pytest.mark.parametrize(
    "shape",
    [
        *("dapi{hex}", "key-{hex}", "SK{hex}", "{hex}-us12", "PMAK-{hex}-{hex}", "live_{hex}abc"),
        *("pat0123456789abcd.{hex}{hex}", "abc8Q~{tail:.33}", "{tail:.14}.atlasv1.{tail}{tail}"),
        *(
            "LTAI{tail:.20}",
            "AKCp{tail}{tail}",
            "dt0c01.{tail}.{tail}",
            "M{tail:.25}.Gabcde.{tail}",
        ),
    ],
)
def test_keys_of_other_shapes_are_removed(shape):
    key = shape.format(hex="0123456789abcdef" * 2, tail=TAIL)
    assert redact(f"use {key} here") == f"use {MARK} here"


@pytest.mark.parametrize(
    "form",
    [
        "docker login -u app -p @ example.com",
        "docker login \\\n  -u app \\\n  -p @",
        "az login --service-principal -u app -p @",
        "redis-cli -h cache -a @ ping",
        "mongosh -u app -p @",
        "sqlcmd -S db -U sa -P @",
        "ldapsearch -x -D cn=app -w @",
        "unzip -P @ a.zip",
        "7z x -p@ a.7z",
        "sshpass -p @ ssh host",
        "keytool -list -storepass @",
        "openssl rsa -passin pass:@",
        "htpasswd -bc users app @",
        "smbclient //host/share -U app%@",
        "vault login @",
        "gh secret set NAME --body @",
        "echo @ | docker login -u app --password-stdin",
        "echo @ | sudo -S ls",
        "deploy --api-key @ --force",
        "machine example.com login app password @",
        "API_KEY_PROD=@ make test",
        "DB_PASSWORD_RO=@",
        "{ user: 'app', pass: @ }",
        "- name: DB_PASSWORD\n  value: @",
        "password: |\n  @",
        "password: @ # staging",
        "CREATE USER app IDENTIFIED BY @;",
        "https://example.com/v1?access_token=@&page=2",
        "app:@@tcp(db:3306)/shop",
        "İstanbul password=@",
        *("GITHUB_PAT=@", "AZURE_DEVOPS_EXT_PAT=@", "gitlabPat: @", "DB_PW=@", "WIFI_PSK=@"),
        *("REDIS_AUTH=@", "rootpw=@", "password: &shared @", "password: !!str @"),
        "twine upload -u app -p @",
        "printf '%s' @ | docker login --password-stdin",
        "sudo -S true <<< @",
        "ConvertTo-SecureString @ -AsPlainText",
    ],
)
@pytest.mark.parametrize("secret", ["madeupword", "Madeup4Kx9Lm2Pw8"])
def test_whatever_stands_in_a_passwords_place_is_removed(form, secret):
    if form.startswith("{") and secret.isalpha():
        secret = f"'{secret}'"
    assert redact(form.replace("@", secret, 1)) == form.replace("@", MARK, 1)


@pytest.mark.parametrize(
    "form",
    [
        'STRIPE_KEY = "@"',
        "STRIPE_KEY: @",
        "APP_KEY=base64:@",
        "TOKEN_FOR_DEPLOYS=@",
        '{"auth": "@"}',
        "define('DB_PASSWORD', '@');",
        'headers.set("X-Api-Key", "@")',
        '<add key="Password" value="@" />',
        "CREATE USER app WITH PASSWORD '@';",
        "create user 'app' identified by '@';",
        "Authorization: @",
        "Authorization: ApiKey @",
        "Cookie: theme=dark; sid=@; lang=en",
        "https://example.com/v1?key=@",
        "https://example.com/a?sv=2024&sig=@",
        "aws configure set aws_secret_access_key @",
        "requirepass @",
        "The admin password is @ for now",
    ],
)
def test_a_generated_value_with_a_secrets_name_is_removed(form):
    assert "Kx9" not in redact(form.replace("@", "Madeup4Kx9Lm2Pw8"))


@pytest.mark.parametrize("name", ["PAT", "MY_PAT_PROD", "pw", "AWS_CREDS", "SERVICE_JWT", "PEPPER"])
def test_a_secrets_short_name_is_known(name):
    assert redact(f"{name}=madeup2word") == f"{name}={MARK}"


def test_a_long_value_goes_whole():
    assert redact(f"TOKEN={TAIL * 100} ok") == f"TOKEN={MARK} ok"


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
        ("get(url, auth=('app', 'madeup'))", "get(url, auth=('app', @))"),
        ('HTTPBasicAuth(user, "madeup")', "HTTPBasicAuth(user, @)"),
        ("SET PASSWORD FOR app = 'madeup';", "SET PASSWORD FOR app = @;"),
        ("**Password:** `madeup` works", "**Password:** @ works"),
        ("user james pass: `madeup`", "user james pass: @"),
        ("The staging pass: `madeup`", "The staging pass: @"),
        ("- **pass:** `madeup`", "- **pass:** @"),
        ("the checks pass: `Zq8xT4mN7b`", "the checks pass: @"),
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
        ("a<private>b", "a"),
        ("a<Private>b</Private> c", "a c"),
        ("List<Private> a <private>b</private> c", "List<Private> a  c"),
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
        "Sort List<Private> by date",
        "Strip `<private>` text, and <private> tags, from ssh -i <private key> host",
        "Add a --password option to login",
        "Pass --token to the deploy step",
        "Clarify how --plugin-secret works",
        "Make login take -p for the port",
        "const token = await getToken()",
        "login(user, password=password)",
        "token = new_token",
        "Auth{Username: user, Password: password}",
        "Merge feature/sk-1234-add-login-page",
        "test_the_secret_key_is_rotated_every_week npm_config_registry re_compile_all_patterns",
        "--- PASS: TestX509Parse2 (0.00s)",
        "docker run -p 8080:80 shop && mkdir -p build && ssh -p 2222 host",
        'docker login -u app -p "$REGISTRY_PASSWORD"',
        "cache_key = 'user42profile7v2' and PASSWORD_FILE=/run/secrets/db1",
        "Dead code, identified by coverity.com",
        "Cookie: theme=dark",
        "PATH=python3bin PATTERN=utf8text COMPAT=python3only JWT_ISSUER=auth0tenant",
        "NAME_PAT = r'[a-z]+' and contains(pat='abc')",
        "Pat: fixed the build",
        "jwt: bump to v5",
        "struct passwd *pw = getpwnam(name);",
        "FIRST_PASS=1 USE_TOKEN=0",
        "**All three checks pass:** `lint`, `test`",
        "Both `go vet` and `go test` pass: `ok`. The second pass: 'rename'",
    ],
)
def test_ordinary_text_is_left_alone(text):
    assert redact(text) == text


@given(st.text(), st.text())
def test_a_secret_goes_whatever_surrounds_it(before, after):
    cleaned = redact(f"{before} ghp_{TAIL} password={TAIL} {after}")
    assert TAIL not in cleaned
    assert redact(cleaned) == cleaned


@pytest.mark.full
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
        "key",
        "key=",
        "login -p",
        "echo a ",
        "glc_-",
        "hvs.-",
        "re_-",
        "Cookie: a",
        "List<Private>",
    ],
)
def test_a_long_text_of_near_misses_is_no_trouble(unit):
    """Quadratic time would not finish."""
    assert redact(unit * (300_000 // len(unit)) + " end").endswith(("end", MARK))
