import re

import pytest

from git_mem.web.app import ENDPOINTS
from tests.web.serving import ORIGIN, TOKEN

EVERY_ROUTE = [
    ("GET", "/"),
    ("GET", "/stream"),
    ("GET", "/no/such/route"),
    *((endpoint.method, endpoint.path.format(id=1, answer="accept")) for endpoint in ENDPOINTS),
]


@pytest.fixture
def client(client_in, tmp_path):
    return client_in(tmp_path)


@pytest.fixture
def stranger(client):
    del client.headers["Authorization"]
    return client


@pytest.mark.parametrize("token", [None, "", "wrong", TOKEN[:-1], TOKEN + "x", "tökén"])
def test_no_route_answers_without_the_token(stranger, token):
    for method, path in EVERY_ROUTE:
        response = stranger.request(method, path, params={} if token is None else {"token": token})
        assert response.status_code == 401, path
        assert "git mem serve" in response.json()["error"]


def test_a_browser_without_the_token_gets_a_page_for_people(stranger):
    response = stranger.get("/?token=old", headers={"Accept": "text/html,*/*"})
    assert (response.status_code, response.headers["content-type"][:9]) == (401, "text/html")
    assert "This link has expired" in response.text


def test_the_token_works_in_the_url_or_a_header_and_sets_no_cookie(stranger):
    responses = [
        stranger.get("/", params={"token": TOKEN}),
        stranger.get("/api/health", params={"token": TOKEN}),
        stranger.get("/api/health", headers={"Authorization": f"bearer {TOKEN}"}),
    ]
    assert [response.status_code for response in responses] == [200, 200, 200]
    assert not any("set-cookie" in r.headers or TOKEN in r.text for r in responses)
    assert stranger.get("/api/health", headers={"Authorization": "Bearer no"}).status_code == 401


@pytest.mark.parametrize("host", ["example.com", "127.0.0.1.example.com:24680", "localhost@x", ""])
def test_a_request_for_another_host_is_refused_even_with_the_token(client, host):
    for path in ("/", "/api/health", "/static/main.js"):
        assert client.get(path, headers={"Host": host}).status_code == 403


def test_a_forwarded_port_works(client):
    headers = {"Host": "localhost:8000", "Origin": "http://localhost:8000"}
    assert client.get("/api/health", headers=headers).status_code == 200


@pytest.mark.parametrize("origin", ["https://example.com", "http://127.0.0.1:3000", "null"])
def test_another_page_is_refused_even_with_the_token(client, origin):
    for method, path in EVERY_ROUTE:
        response = client.request(method, path, headers={"Origin": origin})
        assert response.status_code == 403, path
        assert "access-control-allow-origin" not in response.headers
    assert client.get("/api/health", headers={"Origin": ORIGIN}).status_code == 200


def test_every_response_forbids_foreign_code_referrers_and_caching(client):
    for path in ("/", "/static/main.js", "/api/health", "/api/stats?x=1", "/nowhere"):
        headers = client.get(path).headers
        policy = headers["content-security-policy"]
        assert "default-src 'none'" in policy and "frame-ancestors 'none'" in policy
        assert not re.search(r"unsafe|\*|http", policy)
        assert (headers["referrer-policy"], headers["cache-control"]) == ("no-referrer", "no-store")


def test_only_the_pages_own_code_is_served_without_the_token(stranger):
    script = stranger.get("/static/main.js")
    assert script.headers["content-type"].startswith("text/javascript")
    for path in ("/static/%2e%2e/app.py", "/static/%2e%2e/api/health", "/static/index.html"):
        assert stranger.get(path).status_code == 404
