import pytest

from tests.pull_request.authors import Author, description, section

CLOSING = "I chose walrus chunks for large files.\n\nStill to do:\n- Tell the walrus team"


def everything(repo, *options):
    return description(repo, *options) + repo.mem("report", "--pr", "--json", *options)


def test_a_prompt_stays_out_even_where_the_agent_repeats_it(repo):
    wish = "the walrus account must get its export before Friday"
    agent = Author(repo)
    agent.prompt(f"Remember that {wish}. Make it stream.")
    agent.plan((f"Make sure {wish}", "pending"), ("Update the docs", "pending"))
    agent.change()
    agent.commit("Stream the export")
    agent.finish(f"I chose chunks, since {wish}. I went with gzip, as your walrus boss asked.")

    assert "walrus" not in everything(repo)
    assert section(repo, "Left to do") == (
        "- [ ] Update the docs\n- [ ] 1 open item, not listed here"
    )


def test_local_personal_archived_and_forgotten_notes_stay_out(repo):
    repo.commit("a.txt")
    local = repo.add("A local walrus", "-t", "decision", "--local")
    repo.add("A walrus in its place", "-t", "decision", "--supersedes", local["id"])
    repo.add("A personal walrus", "-t", "decision", "--global")
    repo.mem("archive", repo.add("An archived walrus", "-t", "decision")["id"])
    repo.mem("forget", "--yes", repo.add("A forgotten walrus", "-t", "decision")["id"])

    assert "walrus" not in everything(repo)


def test_a_conversation_that_had_private_text_tells_nothing(repo):
    agent = Author(repo)
    agent.work("It is for <private>the walrus deal</private>", "Noted, and begun.")
    agent.prompt("Make it stream")
    agent.change()
    agent.passes("pytest -k walrus")
    agent.commit("Stream the export")
    agent.finish(CLOSING)

    assert "walrus" not in everything(repo)
    assert "its conversation had private text" in repo.call("report", "--pr").stderr
    assert section(repo, "Left to do") == "- [ ] 1 open item, not listed here"


@pytest.mark.parametrize("has_worked", [False, True])
def test_what_is_left_of_talk_is_not_the_branchs_to_do(repo, has_worked):
    repo.commit("a.txt")
    agent = Author(repo)
    if has_worked:
        agent.deliver("Make it stream", "Stream the export", "The export streams.")
    agent.prompt("Off topic: help me word a letter")
    if not has_worked:
        agent.plan(("Finish the walrus letter", "pending"))
    agent.finish("Here is a draft.\n\nStill to do:\n- Send the walrus certificate")

    assert "walrus" not in everything(repo)


@pytest.mark.parametrize("prompt", ["Let's stop here.", "What is left?", "What remains to do?"])
def test_what_is_left_is_told_when_the_user_asks_for_it(repo, prompt):
    agent = Author(repo)
    agent.deliver("Make it stream", "Stream the export", "The export streams.")
    agent.prompt(prompt)
    agent.finish("The export streams now.\n\nStill to do:\n- Document the row limit")

    assert section(repo, "Left to do") == "- [ ] Document the row limit"


def test_a_turn_that_opened_an_encrypted_file_tells_nothing(repo):
    repo.commit(".gitattributes", "vault.txt filter=git-crypt\n")
    Author(repo).deliver("Make it stream", "Stream the export", CLOSING, "vault.txt")

    assert "walrus" not in everything(repo)


def test_nor_does_a_later_turn_of_a_conversation_that_read_one(repo):
    repo.commit(".gitattributes", "vault.txt filter=git-crypt\n")
    repo.commit("vault.txt")
    agent = Author(repo)
    agent.prompt("What discount does Globex get?")
    agent.tool("Read", file_path=str(repo.path / "vault.txt"))
    agent.finish("Globex gets the walrus discount, because it pays yearly.")
    agent.deliver("Make the export stream", "Stream the export", CLOSING)

    assert "walrus" not in everything(repo)


def test_nor_do_words_that_only_an_encrypted_file_has(repo):
    repo.git("config", "filter.crypt.clean", "tr a-zA-Z n-za-mN-ZA-M")
    repo.commit(".gitattributes", "vault.txt filter=crypt\n")
    repo.commit("vault.txt", "discount: walrus")
    closing = f"{CLOSING}\n\nStill to do:\n- Document the row limit\n- Apply the walrus discount"
    Author(repo).deliver("Make the export stream", "Stream the export", closing)

    assert "walrus" not in everything(repo)
    assert "Document the row limit" in everything(repo)


def test_a_turn_that_made_no_commit_is_used_only_when_it_is_named(repo):
    Author(repo).work("Make it stream", "Walrus exports no longer exhaust the server's memory.")
    repo.git("commit", "-qam", "Stream the export")
    (turn,) = [each["id"] for each in repo.json("log") if each["kind"] == "turn"]

    assert "Walrus" not in everything(repo)
    assert f"left out #{turn}: it made no commit" in repo.call("report", "--pr").stderr
    assert section(repo, "Why", "--allow", turn).startswith("Walrus exports no longer")


def test_a_turn_whose_commit_was_dropped_tells_nothing(repo):
    repo.commit("a.txt")
    Author(repo).deliver("Make it stream", "Stream it", "I chose walrus chunks for large files.")
    repo.git("reset", "-q", "--hard", "HEAD~")

    assert "walrus" not in everything(repo)


@pytest.mark.parametrize("secret", ["Zq8xV2mKp9Lw4RtY7nBc3HdF6sJg", "the password is Walrus77!x"])
def test_what_the_gate_would_hold_back_stays_out(repo, secret):
    agent = Author(repo)
    agent.prompt("Make it stream")
    agent.plan((f"Log in, {secret}", "pending"))
    agent.change()
    agent.commit("Stream the export")
    agent.finish(f"I chose the staging server, where {secret}")
    note = repo.add("Staging is used", "-t", "decision", "-m", f"Log in there, {secret}")

    done = repo.call("report", "--pr", "--json", "--allow", note["id"])

    assert secret.split()[-1] not in done.stdout + done.stderr


def test_paths_are_relative_to_the_repository_or_left_out(repo):
    repo.commit("a.txt", message="Resolve it\n\nIt reads /etc/hosts, as in /home/ana/walrus.log.")
    assert section(repo, "Why") == "It reads /etc/hosts, as in \\[path\\]."
    here = repo.path.as_posix()
    repo.add("Samples", "-t", "decision", "-m", f"See {here}/app.txt and /home/ana/walrus.csv.")

    assert section(repo, "Decisions") == "- Samples\\\n  See app.txt and \\[path\\]."
