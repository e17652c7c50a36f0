"""Keys and tokens that say what they are."""

import re

from git_mem.redact.values import MARK

_PRIVATE_KEY = (
    r"(?s)-----BEGIN [A-Z0-9 ]{0,30}PRIVATE KEY[A-Z ]{0,10}-----"
    r".*?(?:-----END [A-Z0-9 ]{0,50}-----|\Z)"
)
_SHORTEST_TOKEN = 15
# Names are words of one case, joined by marks. What was generated soon has a digit or a capital.
_GENERATED = r"(?=[\w+/.=-]{0,60}?(?:[a-z][A-Z\d]|[A-Z\d][a-z]\d|\d[A-Za-z]|[A-Z]\d|\d{8}))"
# What each provider's keys begin with, and the rest of one.
_TOKENS = (
    ("sk-ant- sk-proj- sk-svcacct- sk-admin- sk-lf- xapp- pypi-Ag GOCSPX- AIza", r"[\w-]{16,}+"),
    ("sk-", r"(?=(?:\w{1,12}-){0,3}(?:(?=[a-z]{0,19}[A-Z\d])[A-Za-z\d]{16}|[a-z]{24}))[\w-]++"),
    ("sk_live_ sk_test_ sk_prod_ rk_live_ rk_test_ rk_prod_ whsec_", r"\w{10,}+"),
    ("ghp_ gho_ ghu_ ghs_ ghr_ github_pat_ AGE-SECRET-KEY- sm_aat_ sm_pat_ sm_sat_", r"\w{16,}+"),
    ("xoxb- xoxp- xoxa- xoxr- xoxs- xoxe- xoxo- xoxc- FLWSECK- FLWSECK_TEST-", r"[\w-]{10,}+"),
    (
        "glpat- glrt- gldt- glcbt- glffct- glft- glimt- glagent- gloas- glptt- glsoat- GR1348941 "
        "ya29. hvs. hvb. hvr. dp.pt. dp.st. dp.ct. dp.sa. dp.scim. dp.audit. dt0c01. dt0s01. "
        "pscale_tkn_ pscale_oauth_ pscale_pw_ tfp_ sq0atp- sq0csp- sha256~ tskey- AstraCS:",
        r"(?=[\w.:-]{20})[\w=-]++(?:[.:][\w=-]{2,}+)*+",
    ),
    (
        "hf_ npm_ gsk_ xai- pplx- r8_ api_org_ dop_v1_ doo_v1_ dor_v1_ shpat_ shpca_ shppa_ shpss_ "
        "lin_api_ lin_oauth_ ntn_ pnu_ pnb_ pul- rdme_ rubygems_ sntryu_ squ_ sqp_ sqa_ p8e- ico- "
        "CLOJARS_ shippo_live_ shippo_test_ s-s4t2ud- s-s4t2af- sbp_ bkua_ nfp_ NRAK- dsapi",
        r"[A-Za-z\d]{24,}+",
    ),
    (
        "glsa_ sgp_ xkeysib- xsmtpsib- PMAK- HRKU- fo1_ fio-u- tk-us- duffel_test_ duffel_live_ "
        "dnkey- NRII- NRIQ- dckr_pat_ dckr_oat_ figd_ nvapi- tvly- lsv2_ pcsk_ CFPAT- CCIPAT_ "
        "sb_secret_ pat-na1- pat-eu1- phx_ rpa_ waka_ ATATT3 ATCTT3 ATBB AQVN EAAA 1//0 "
        "access-sandbox- access-development- access-production- access_token$production$",
        _GENERATED + r"[\w$=-]{22,}+",
    ),
    (
        "ops_eyJ sntrys_ glc_ fm1a_ fm1r_ fm2_ ABSK bedrock-api-key- eyJrIjoi xoxd- ZXlKaGJHY2lP "
        "LS0tLS1CRUdJTiBSU0EgUFJJVkFURS LS0tLS1CRUdJTiBQUklWQVRF AAAAAAAAAAAAAAAAAAAAA",
        _GENERATED + r"[\w+/%-]{32,}+=*+\w*+",
    ),
    ("AKCp cmVmdGtu EZAK EZTK EAAM EAAC EAAB EAAG", r"[A-Za-z\d]{50,}+"),
    ("secret_ re_ napi_ sk_ csk-", _GENERATED + r"(?:[A-Za-z\d]{8}_)?[A-Za-z\d]{24,}+\b"),
    ("AKIA ASIA ABIA ACCA", r"[A-Z\d]{16}\b"),
    ("LTAI", r"[A-Za-z\d]{12,20}\b"),
    ("API-", r"[A-Z\d]{26,32}\b"),
    ("A3-", r"[A-Z\d]{6}(?:-[A-Z\d]{5,11}){4,5}\b"),
    ("dapi key- SK NRJS-", r"(?:[a-f\d]{32}(?:-\d)?|(?<=S-)[a-f\d]{19})\b"),
    ("live_ test_", r"[a-f\d]{35}\b"),
    ("4b1d", r"(?=[a-z\d]{0,37}[A-Z])[A-Za-z\d]{38}\b"),
    ("v1.0-", r"[a-f\d]{24}-[a-f\d]{100,}+"),
    ("sl.", r"(?:u\.)?[\w=-]{130,}+"),
    ("YC", _GENERATED + r"[\w-]{38}(?![\w-])"),
    ("SG. sk.eyJ t1.9", r"[\w-]{16,}+\.[\w-]{16,}+"),
    ("pat. sat.", r"[\w-]{22}\.\w{24}\.\w{20}\b"),
    ("eyJ", r"(?<![_-]eyJ)[\w-]{8,}+\.[\w-]{8,}+\.[\w-]*+"),
    (
        "hooks.slack.com/services/ hooks.slack.com/workflows/ hooks.slack.com/triggers/ "
        "discord.com/api/webhooks/ discordapp.com/api/webhooks/ webhook.office.com/webhookb2/",
        r"[\w/@-]{20,}+",
    ),
)
# Only an ASCII letter or digit joins a key to the word before it: Chinese has no spaces.
_TOKEN_START = r"(?:(?<![A-Za-z0-9])|(?<=\\[nt]))"
_PREFIXES = [(prefix, rest) for prefixes, rest in _TOKENS for prefix in prefixes.split()]
# Tokens that are known by their middle or their end: a hint, and the whole of one.
_INFIXED = (
    (".atlasv1.", r"\b\w{14}\.atlasv1\.[\w=-]{40,}+"),
    ("Q~", r"(?<![\w~.])[\w~.]{3}\dQ~[\w~.-]{31,34}"),
    (":AA", r"(?<!\d)\d{5,16}:AA[\w-]{32,}+"),
    ("-us", r"\b[a-f\d]{32}-us\d\d?\b"),
    ("_mmk", r"\b\w{36}_mmk\b"),
    (".acc", r"\b\w{7,40}\.\w{4,6}\.acc[_-][\w-]{10,32}\.[\w+/=-]{30,}+"),
    ("pat", r"\bpat\w{14}\.[a-f\d]{64}\b"),
    (".G", r"\b[MNO][\w-]{23,27}\.G[\w-]{5}\.[\w-]{27,}+"),
)


def without_tokens(text: str) -> str:
    if "PRIVATE KEY" in text:
        text = re.sub(_PRIVATE_KEY, MARK, text)
    # There are many prefixes, and most text has few words that are long enough to hold one.
    long_words = " ".join([word for word in text.split() if len(word) >= _SHORTEST_TOKEN])
    if not long_words:
        return text
    for prefix, rest in _PREFIXES:
        if prefix in long_words and _may_start_a_token(prefix, long_words):
            text = re.sub(f"(?a){_TOKEN_START}{re.escape(prefix)}{rest}", MARK, text)
    for hint, pattern in _INFIXED:
        if hint in long_words and re.search(r"(?a)[\w~-]{27}", long_words):
            text = re.sub(f"(?a){pattern}", MARK, text)
    return text


def _may_start_a_token(prefix: str, words: str) -> bool:
    """Spares compiling a pattern for each `test_` and `secret_` of ordinary code."""
    if prefix not in ("test_", "live_", "secret_", "re_", "sk_", "npm_"):
        return True
    for rest in words.split(prefix)[1:]:
        start = rest[:20].partition(" ")[0]
        if len(start) >= 10 and (start.isalnum() or not start.islower()):
            return True
    return False
