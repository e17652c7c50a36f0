"""Secrets that are known by what stands before them: an option, a header or a URL's user."""

import re

from git_mem.redact.values import MARK, NOT_A_VALUE, QUOTED, is_prose, looks_generated

_ARGUMENT = rf"""(?P<value>{QUOTED}|[^\s"'`|<>-][^\s"'`]{{0,500}}+)"""
_SECOND_ARGUMENT = rf"[^\s,()]{{1,200}}+, ?(?P<value>{QUOTED})"
_PASSWORD_READERS = (
    "sudo -S|chpasswd|--password-stdin|--with-token|passwd --stdin|secret (?:set|put)"
)
_READS_A_PASSWORD = rf"[^\n|]{{0,200}}?(?:{_PASSWORD_READERS})"
_SAME_COMMAND = r"(?:[^\n|;&]|(?<=\\)\n){0,200}?"
# A program, and the option that takes its password.
_PASSWORD_OPTIONS = (
    ("login twine", "-p[ =]"),
    ("redis-cli valkey-cli", "-a "),
    ("mysql mariadb 7z unrar", "-p"),
    ("mongo cqlsh cypher-shell rabbitmqadmin", "-p ?"),
    ("sqlcmd bcp mosquitto_ ipmitool zip", "-P ?"),
    ("ldap", "-w ?"),
    ("-password", "-w "),
    ("-keychain", "-p "),
    ("ssh-keygen", "-[NP] "),
    ("openssl", "-k "),
    ("secret", "(?:-b|--body|--value|--secret-string)[ =]"),
    ("curl", r"""(?:-[uU]|--user|--proxy-user)[ =]?["']?[^\s:]{0,200}+:"""),
    ("http", r"""(?:-a|--auth)[ =]["']?[^\s:]{1,200}+:"""),
    ("smbclient rpcclient", r"""-U ?["']?[^\s%]{1,200}+%"""),
    ("lftp", r"""-u ["']?[^\s,]{1,200}+,"""),
    ("htpasswd", r"(?:-\w{0,5}n\w{0,5}(?<=[bB]) |-\w{0,5}b\w{0,5} (?:-\w )*\S{1,200} )\S{1,200} "),
)
_PROGRAMS = [(name, option) for names, option in _PASSWORD_OPTIONS for name in names.split()]
# A hint in lower case, and a pattern with the secret as its `value`.
_AFTER_A_LEAD = (
    ("://", r"://[^\s:/@\[]{0,200}+:(?!\d{1,5}/)(?P<value>[^\s/]{1,500}|[^\s@:]{1,100}+)(?=@)"),
    ("://", r"(?a)://(?=\w{0,200}\d)(?P<value>\w{20,500}+)(?=@)"),
    ("@tcp(", r":(?P<value>[^\s:]{1,200})@tcp\("),
    (
        "authorization",
        r"(?i)authorization\W{1,5}(?:basic|bearer|token|bot|api-?key|key|ssws|splunk|ntlm"
        r"|negotiate) (?P<value>[\w.~+/=:-]{8,}+)",
    ),
    ("bearer ", r"(?i)\bbearer (?=[\w.~+/-]{0,100}\d)(?P<value>[\w.~+/=-]{12,}+)"),
    ("identified ", r"(?i)\bidentified (?:with \w{1,40} )?by (?P<value>'[^'\n]{1,500}+')"),
    ("identified by", r"IDENTIFIED BY (?!PASSWORD|RANDOM)(?P<value>[^\s;]{1,500}+)"),
    ("sqlplus ", r"sqlplus (?:-\w )?\w{1,100}/(?P<value>[^\s@]{1,200}+)"),
    ("vault login ", r"vault login (?![\w-]{1,40}=)" + _ARGUMENT),
    ("rabbitmqctl ", r"rabbitmqctl (?:add_user|change_password) \S{1,200} " + _ARGUMENT),
    ("sshpass", r"\bsshpass -p ?" + _ARGUMENT),
    ("machine ", r"\blogin \S{1,200}\s{1,20}password " + _ARGUMENT),
    ("password for ", r"(?i)\bset password for \S{1,200} ?= ?(?P<value>'[^'\n]{1,500}+')"),
    ("-securestring ", r"(?i)ConvertTo-SecureString (?:-String )?" + _ARGUMENT + "(?= -As)"),
    ("auth=(", r"auth=\(" + _SECOND_ARGUMENT),
    ("basicauth(", r"BasicAuth\(" + _SECOND_ARGUMENT),
    ("echo ", rf"echo (?:-n )?{_ARGUMENT} ?\| ?{_READS_A_PASSWORD}"),
    ("printf ", rf"printf (?:\S?%s\S{{0,3}} )?{_ARGUMENT} ?\| ?{_READS_A_PASSWORD}"),
    ("<<<", rf"(?:{_PASSWORD_READERS})[^\n|<]{{0,200}}+<<< ?{_ARGUMENT}"),
)
_COOKIE_HEADER = r"""(?:[Cc]ookie["']?: ?|--cookie |COOKIE=)["']?[^\s=]{1,100}=[^\n"']{1,4000}+"""
_COOKIE = r"(?<==)[^\s;]{8,}+"


def without_led_secrets(text: str, lowered: str) -> str:
    for hint, pattern in _AFTER_A_LEAD:
        if hint in lowered and (hint != "://" or "@" in text):
            text = re.sub(pattern, _without_value, text)
    if " -" in text:
        text = _without_password_options(text)
    if "cookie" in lowered:
        text = re.sub(_COOKIE_HEADER, _without_cookies, text)
    return text


def _without_password_options(text: str) -> str:
    for program, option in _PROGRAMS:
        if program in text and _has_option(text, option):
            pattern = rf"{program}[\w.-]{{0,20}}+ {_SAME_COMMAND}(?<=\s){option}{_ARGUMENT}"
            text = re.sub(pattern, _without_value, text)
    return text


def _has_option(text: str, option: str) -> bool:
    return not option[1].isalpha() or f" {option[:2]}" in text


def _without_value(match: re.Match[str]) -> str:
    text = match.string
    start, end = match.span("value")
    value = match["value"]
    if re.fullmatch(NOT_A_VALUE, value):
        return match[0]
    if text[start - 1] == " " and is_prose(text, start, end):
        return match[0]
    return text[match.start() : start] + MARK + text[end : match.end()]


def _without_cookies(header: re.Match[str]) -> str:
    def hide(value: re.Match[str]) -> str:
        return MARK if looks_generated(value[0]) else value[0]

    return re.sub(_COOKIE, hide, header[0])
