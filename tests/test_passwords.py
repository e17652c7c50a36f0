"""A password that a text states is suspect, however plain it is. All of these are made up."""

import pytest

from git_mem.redact import redact
from git_mem.redact.credentials import suspects

PLAIN = ["sunflower", "tangerine-walrus-piano", "hunter2", "Summer.2026!", "Prod_Db_2026x"]
STATEMENTS = [
    "The admin password is {}.",
    "The password for the staging database is now {}, so update your client.",
    "Password (staging): {} until Friday",
    "The password we use on the jump host was `{}`",
    'Its passphrase is still "{}"',
    "the wifi password's {}",
    "**Password** \u2013 **{}**",
    "root pw -> {}",
    "DB_PASSWORD is {} on staging",
    "adminPassword should be {}",
    "I changed the password of the demo account to {}.",
    "The password has been reset to {} for now",
    "The password defaults to {}",
    "Connect as bob with the password {}.",
    "user bob, password {}",
    "The admin password happens to be {}.",
    "The root password, {}, never expires.",
    "When it asks for a password, enter {}.",
    "Type {} at the password prompt.",
    "staging password {}",
    "user: bob pass: {}",
    "The default credentials are admin and {}.",
    "Passwords:\n- staging: none\n- production: {}",
    "<tr><td>Password</td><td>{}</td></tr>",
    "| Site | Credentials |\n|---|---|\n| shop | admin / {} |",
    "Use {} as the password.",
    "{} is the admin password.",
    "Log in as admin with {}.",
    "Sign in with bob@example.com and {}",
    "The password is:\n\n    {}\n",
    "The password is\n```text\n{}\n```",
    "## Admin password\n\n{}",
    "What is the password? {}",
    "Das Passwort für den Server lautet {}",
    "数据库密码是{}",
    "Credentials: admin@example.com / {}",
    "Credentials: [redacted] / {}",
    "Try `admin@example.com` / `{}` on staging",
    "The login is admin/{}",
    "creds: bob / {}",
    "| Password | `{}` |",
    "| Setting | Value |\n|---|---|\n| Host | db |\n| **Admin password** (prod) | {} |",
    "| User | Password | Role |\n|:--|:--|:--|\n| ann | none | x |\n| bob | {} | admin |",
    "User | Password\n--- | ---\nbob | {}",
    "│ user │ password │\n├──────┼──────────┤\n│ bob │ {} │",
    "user\tpassword\nbob\t{}",
    "user,password,role\nbob,{},admin",
    "USER    PASSWORD\nbob     {}",
]


def gets_out(text, password):
    """Whether the password would be sent, as it is stored today or as it was given."""
    return any(
        password in stored and not any(each in password or password in each for each in found)
        for stored in (text, redact(text))
        for found in [suspects(stored)]
    )


@pytest.mark.parametrize("statement", STATEMENTS)
def test_a_stated_password_is_suspect_whatever_it_looks_like(statement):
    assert [each for each in PLAIN if gets_out(statement.format(each), each)] == []


@pytest.mark.parametrize(
    ("text", "password"),
    [
        ("The passphrase is correct horse battery staple.", "correct horse battery staple"),
        ("Password: open sesame", "open sesame"),
        ("The password is 123456", "123456"),
        ("The password is password.", "password"),
        ("The password is p@ss/w0rd!", "p@ss/w0rd!"),
        ("The PIN is 4821.", "4821"),
        ("The password that ops gave us yesterday, letmein123, works", "letmein123"),
        ("Test with bob@example.com:letmein123", "letmein123"),
        ("You can log in with letmein123", "letmein123"),
        ("| API key | abc123def |", "abc123def"),
        ("The admin password is vc2JWfElkw(H on staging.", "vc2JWfElkw(H"),
        ("The password is Abc=123xyz", "Abc=123xyz"),
        ("The password is john.smith.", "john.smith"),
        ("The password for staging is `Blue.Horse`", "Blue.Horse"),
        ("The password is jz(u9duytx!d for now", "jz(u9duytx!d"),
        ("The password is XdN/yW{rd<JL", "XdN/yW{rd<JL"),
        ("The password is supersecret", "supersecret"),
        ("DB_PASS is hunter2", "hunter2"),
        ("user admin pass letmein123", "letmein123"),
        ("Grafana is on :3000 (admin/letmein123)", "letmein123"),
        ("Try admin@example.com (letmein123)", "letmein123"),
        ("The wifi key is Summer2026!", "Summer2026!"),
    ],
)
def test_so_are_phrases_numbers_and_odd_words_nearby(text, password):
    assert password in suspects(text)


@pytest.mark.parametrize(
    "text",
    [
        "The password is required, and the passphrase is optional.",
        "The password is hashed with bcrypt, and passwords are never logged.",
        "The password is in the vault. The password is `None` when it is missing.",
        "The password is too short, or the password is wrong.",
        "The password is `$DB_PASSWORD`, and the other password is <your password>.",
        "Set the password to NULL, and pass the password to libcurl later",
        "Move the password check to auth/login.py",
        "Add a username and password example",
        "Log in with the password manager, or sign in with Google.",
        "Email is the password reset channel",
        "BasicAuth{Username: user, Password: cfg.Token}",
        "Write to ann@example.com / bob@example.com, and clone git@example.com:shop/app",
        "The login reads client/server settings",
        "| Password reset | Sends mail |\n| Password | Required |",
        "| User | Password | Role |\n|---|---|---|\n| bob | (none) | admin |",
        "--- PASS: TestLogin2 (0.00s)",
        "The password is readSecret(path)",
        "The password was string.Empty, and the other password is /run/k8s/db/pw",
        "The password is `settings.password`, or else password = config.value",
        "Open admin/settings, and mail bob@example.com tomorrow",
        "Pin numpy to 2.1, and keep the secret out of logs",
    ],
)
def test_talk_of_passwords_is_not(text):
    assert suspects(text) == []
