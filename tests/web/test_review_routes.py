from tests.capture.agent import no_worker  # noqa: F401
from tests.review.teaching import Teacher


def test_the_viewer_has_the_same_queue_and_answers(repo, client, monkeypatch):
    with Teacher(repo) as teacher:
        teacher.lesson()
    (item,) = client.get("/api/review").json()["items"]
    assert [item] == repo.json("review")
    with monkeypatch.context() as patch:
        patch.setenv("CLAUDECODE", "1")
        assert client.post(f"/api/review/{item['id']}/pin").status_code == 400
    assert client.post(f"/api/review/{item['id']}/shrug").status_code == 400
    assert client.post(f"/api/review/{item['id']}/pin").json()["memories"][0]["pinned_here"]
    assert client.post(f"/api/review/{item['id']}/pin").status_code == 404
