import json

from git_mem.setup.agents import receipts

TARGET = {"client": "claude", "file": "/shop/a.json", "checkout": "/shop", "is_server": False}
BEFORE = {"existed": True, "empty_text": None, "vacant": [["hooks", "Stop"]], "folders": ["/shop"]}


def note(target=TARGET, before=BEFORE):
    return json.dumps({"wanted": {"uid": [target]}, "before": {"/shop/a.json": before}}, indent=2)


def test_the_note_is_kept_as_released(tmp_path):
    file = tmp_path / "agents.json"
    file.write_text(note())
    with receipts.editing(str(tmp_path)) as read:
        assert read.wanted["uid"][0].is_local
        assert read.before["/shop/a.json"].vacant == (("hooks", "Stop"),)
        file.unlink()
    assert file.read_text() == note()


def test_a_later_releases_keys_are_passed_over(tmp_path):
    (tmp_path / "agents.json").write_text(note(TARGET | {"new": 1}, BEFORE | {"new": 1}))
    assert receipts.read(str(tmp_path)).wanted["uid"][0].client == "claude"


def test_a_note_that_cannot_be_read_counts_as_none(tmp_path):
    damaged = ["", "{", "[]", "{}", "[" * 100_000, note({}), note(before=[])]
    damaged += [note(TARGET | {name: 7}) for name in TARGET]
    damaged += [note(before=BEFORE | {name: [7]}) for name in BEFORE]
    for content in damaged:
        (tmp_path / "agents.json").write_text(content)
        assert receipts.read(str(tmp_path)) == receipts.Receipts(), content
