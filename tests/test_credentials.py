import pytest

from git_mem.redact.credentials import suspects

HEX = "0123456789abcdef" * 2


@pytest.mark.parametrize(
    "parts",
    [
        ("Madeup4Kx9", "Lm2Pw8"),
        ("acme_live_", "madeup7k2x9q4w8z3j6v5b"),
        ("MADEUPQZ7X", "K4JW2VB6YH3G"),
        ("Madeup/K7xQ", "+zW9bJ4/vX2mZq8Yk"),
        ("https://example.com/hook/", "Madeup4Kx9Lm2Pw8Zq"),
        ("Mdp!x7Q#k2", "Z&w9$Jb"),
        ("the key for production is ", HEX),
        ("", HEX),
        ("0x", HEX * 2),
        ("https://example.com/hook/", HEX.upper()),
        ("the password for admin: ", "Madeup2026!"),
        ("das Passwort ist ", "Madeup2026"),
        ("数据库密码是", "Madeup2026"),
    ],
)
def test_what_looks_generated_or_is_called_a_secret_is_suspect(parts):
    assert suspects(f"We use {''.join(parts)} here")


@pytest.mark.parametrize(
    "text",
    [
        f"Fix the token refresh that commit {HEX}01234567 broke",
        f"https://example.com/other/tool/commit/{HEX}01234567 and assets/app.{HEX}.js",
        f"The checksum is {HEX}, and the mask is {'ff00' * 8}",
        f"image@sha256:{HEX}{HEX} and v0.0.0-20260301101500-0123456789ab",
        "integrity sha512-Madeup4Kx9Lm2Pw8Zq7Rt5Vn3/Madeup4Kx9Lm2Pw8==",
        "123e4567-e89b-12d3-a456-426614174000 and 01HZX3K9Q7W2M4V8B6N5T0RJCD",
        "AbstractSingletonProxyFactoryBean2 XMLHttpRequestUploadV2 TestParseX509CertWithSHA256",
        "TLS_ECDHE_RSA_WITH_AES_128_GCM_SHA256 CURLOPT_SSL_CTX_FUNCTION x86_64-w64-mingw32-gcc",
        "src/main/java/com/example/i18n/Utf8ToUtf16Converter.java",
        "https://github.com/advisories/GHSA-x7q2-9wvj-4m3f and CVE-2026-12345",
        "The password is now [redacted], and password reset mails go out at 10:00",
    ],
)
def test_hashes_ids_and_long_names_are_not(text):
    assert suspects(text) == []
