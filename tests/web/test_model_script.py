import json
import re

from git_mem import model
from git_mem.web.responses import STATIC


def test_the_page_is_served_what_its_scripts_import_of_the_model(client):
    script = client.get("/static/model.js")
    assert script.headers["content-type"].startswith("text/javascript")
    exported = dict(re.findall(r"export const (\w+) = (.*);", script.text))
    scripts = "".join(file.read_text() for file in STATIC.glob("*.js"))
    imported = ", ".join(re.findall(r'import { (.+) } from "./model.js"', scripts))
    assert set(imported.split(", ")) == set(exported)
    assert json.loads(exported["TYPES"]) == list(model.TYPES)
    explained = json.loads(exported["EVIDENCE"])
    assert explained == model.EVIDENCE
    assert all(len(words.split()) > 3 for words in explained.values())
