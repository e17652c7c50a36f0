import os
import re
from pathlib import Path

import pytest

from git_mem.store.database import Store
from git_mem.web.app import ENDPOINTS
from git_mem.web.parameters import ALIASES

DOCS = Path(__file__).parents[2] / "docs" / "reference" / "http-api.md"


@pytest.fixture
def client(client_in, tmp_path):
    return client_in(tmp_path)


@pytest.mark.parametrize(
    ("path", "name"),
    [
        ("/api/observations?limit=many", "limit"),
        ("/api/observations?limit=0", "limit"),
        ("/api/observations?limit=1001", "limit"),
        ("/api/observations?limit=1&limit=2", "limit"),
        ("/api/observations?offset=-1", "offset"),
        ("/api/observations?offset=" + "9" * 5000, "offset"),
        ("/api/observations?all=perhaps", "all"),
        ("/api/observations?since=soon", "since"),
        ("/api/observations?dateEnd=2026-02-30", "dateEnd"),
        ("/api/observations?file=../elsewhere", "file"),
        ("/api/observations?limt=5", "limt"),
        ("/api/observations/twelve", "id"),
        ("/api/summaries?type=bugfix", "type"),
        ("/api/search", "query"),
        ("/api/search?q=%20", "q"),
        ("/api/search?q=a&mode=psychic", "mode"),
        ("/api/search?q=a&order=random", "order"),
        ("/api/timeline", "anchor"),
        ("/api/timeline?anchor=1&depth_before=-1", "depth_before"),
        ("/api/lines?memory=x", "memory"),
        ("/stream?line=x", "line"),
    ],
    ids=lambda value: value[:40],
)
def test_a_bad_parameter_is_named_in_a_400(client, path, name):
    response = client.get(path)
    assert response.status_code == 400
    assert f"parameter {name!r}" in response.json()["error"]


def test_every_route_refuses_what_it_would_otherwise_ignore(client):
    for endpoint in ENDPOINTS:
        response = client.request(
            endpoint.method, endpoint.path.format(id=1, answer="keep") + "?colour=red"
        )
        assert (response.status_code, "colour" in response.text) == (400, True), endpoint.path
    assert client.post("/api/pending-queue/process", json={"project": "shop"}).status_code == 400
    assert client.post("/api/pending-queue/process", json={}).status_code == 200


@pytest.mark.parametrize(
    ("method", "path", "named"),
    [
        ("GET", "/api/observations/7", "#7"),
        ("GET", "/api/summaries/7", "S7"),
        ("GET", "/api/observations?project=nope", "nope"),
        ("GET", "/api/timeline?anchor=7", "#7"),
        ("GET", "/stream?project=nope", "nope"),
        ("GET", "/api/nope", "/api/nope"),
        ("POST", "/api/observations/7/archive", "#7"),
        ("POST", "/api/lines/7/adopt", "line 7"),
    ],
)
def test_a_missing_thing_is_named_in_a_404(client, method, path, named):
    response = client.request(method, path)
    assert response.status_code == 404
    assert named in response.json()["error"]


def test_a_get_changes_nothing(client):
    response = client.get("/api/lines/1/adopt")
    assert (response.status_code, response.headers["allow"]) == (405, "POST")


def test_a_damaged_store_is_explained(client):
    Path(os.environ["GIT_MEM_HOME"], "memory.db").write_bytes(b"not a database" * 100)
    response = client.get("/api/health")
    assert response.status_code == 500
    assert "is damaged" in response.json()["error"]


def test_every_connection_that_a_request_opens_is_closed(repo, client_in, monkeypatch):
    repo.feature("a")
    client, unclosed = client_in(repo.path), []
    open_store, close_store = Store.__init__, Store.close
    monkeypatch.setattr(Store, "__init__", lambda s, *a: (open_store(s, *a), unclosed.append(s))[0])
    monkeypatch.setattr(Store, "close", lambda s: (close_store(s), unclosed.remove(s))[0])
    for endpoint in ENDPOINTS:
        for query in ("", "?project=nope", "?query=note"):
            response = client.request(
                endpoint.method, endpoint.path.format(id=1, answer="keep") + query
            )
            assert response.status_code < 500, response.text
    client.get("/stream?project=nope")
    assert unclosed == []


def test_every_route_and_parameter_is_documented():
    documented = set(re.findall(r"`([^`\n]+)`", DOCS.read_text(encoding="utf-8")))
    for endpoint in ENDPOINTS:
        assert {f"{endpoint.method} {endpoint.path}", *endpoint.accepts} <= documented
    assert set(ALIASES) <= documented
