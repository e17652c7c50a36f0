from pathlib import Path

import click

from git_mem import logbook, rendering
from git_mem.api import corpora
from git_mem.api.find import MODES
from git_mem.cli import options, terminal
from git_mem.corpus.values import Corpus, CorpusAnswer
from git_mem.text import count, one_line, printable
from git_mem.view import View

_name = click.argument("name")


@click.group("corpus")
def command() -> None:
    """Keep a named set of memories, and ask a model about it.

    Answers come from the model that mem.provider names, and cite memory ids. With no model, `ask`
    prints the best passages instead. Corpora belong to the store, and work from any folder.

    \b
    Example:
      git mem corpus build auth --file src/auth
      git mem corpus ask auth "Why do sessions last 30 minutes?"
      git mem corpus list
      git mem corpus prime auth
      git mem corpus reprime auth
      git mem corpus rebuild auth
      git mem corpus export auth
      git mem corpus delete auth
    """


@command.command()
@_name
@click.argument("words", nargs=-1, metavar="[QUERY]...")
@click.option("--query", default="", metavar="QUERY", help="The query, given as an option.")
@click.option("--mode", type=click.Choice(MODES), default="hybrid", help="How QUERY is matched.")
@click.option("-m", "--description", default="", metavar="TEXT", help="What the corpus is for.")
@options.limit(corpora.DEFAULT_LIMIT, "Keep at most N")
@options.choosing
@options.as_json
def build(
    choice: options.Choice,
    name: str,
    words: tuple[str, ...],
    query: str,
    mode: str,
    description: str,
    limit: int,
    as_json: bool,
) -> None:
    """Make or replace a corpus, from a search or from filters alone."""
    corpus = corpora.build(
        choice.view,
        name,
        choice.filters,
        query=" ".join([*words, query]),
        mode=mode,
        limit=limit,
        description=description,
    )
    _print_built(corpus, as_json)


@command.command()
@_name
@options.as_json
def rebuild(name: str, as_json: bool) -> None:
    """Run the corpus's search again, and start a new conversation."""
    _print_built(corpora.rebuild(_anywhere(), name), as_json)


@command.command("list")
@options.as_json
def list_(as_json: bool) -> None:
    """List the store's corpora, newest first."""
    view = _anywhere()
    saved = corpora.every(view)
    if as_json:
        terminal.print_json([corpus.as_json() for corpus in saved])
    else:
        width = max((len(corpus.name) for corpus in saved), default=0)
        terminal.page(view.settings, [f"{c.name:<{width}}  {_remarks(c)}" for c in saved])


@command.command()
@_name
@options.as_json
def prime(name: str, as_json: bool) -> None:
    """Have the model write a briefing, which goes with every later question."""
    _print_answer(corpora.prime(_anywhere(), name), as_json)


@command.command()
@_name
@options.as_json
def reprime(name: str, as_json: bool) -> None:
    """Drop the conversation so far, and prime again."""
    _print_answer(corpora.reprime(_anywhere(), name), as_json)


@command.command()
@_name
@click.argument("question", nargs=-1, required=True)
@options.as_json
def ask(name: str, question: tuple[str, ...], as_json: bool) -> None:
    """Ask a question. A follow-up can refer to earlier ones."""
    _print_answer(corpora.ask(_anywhere(), name, " ".join(question)), as_json)


@command.command()
@_name
@options.as_json
def delete(name: str, as_json: bool) -> None:
    """Remove a corpus and its conversation. Its memories stay."""
    corpora.delete(_anywhere(), name)
    if as_json:
        terminal.print_json({"name": name, "deleted": True})
    else:
        click.echo(f"Deleted the corpus {name}.")


@command.command()
@_name
@click.argument("folder", required=False, type=click.Path(file_okay=False, path_type=Path))
@click.option("--force", is_flag=True, help="Replace notes in FOLDER that differ.")
@options.as_json
def export(name: str, folder: Path | None, force: bool, as_json: bool) -> None:
    """Print a corpus as Markdown, or write a note for each memory into FOLDER."""
    view = _anywhere()
    if folder:
        written = corpora.export_to(view, name, folder, force=force)
        if as_json:
            terminal.print_json([str(path) for path in written])
        else:
            click.echo(f"Wrote {count(len(written), 'note')} to {one_line(str(folder))}.")
    elif as_json:
        terminal.print_memories(view, corpora.contents(view, name), as_json=True)
    else:
        terminal.page(view.settings, corpora.export(view, name).splitlines())


def _anywhere() -> View:
    return View.open(all_projects=True)


def _size(corpus: Corpus) -> str:
    return f"{count(len(corpus.members), 'memory')}, ~{count(corpus.tokens, 'token')}"


def _remarks(corpus: Corpus) -> str:
    remarks = (
        one_line(corpus.recipe.project or "all projects"),
        _size(corpus),
        "primed" if corpus.briefing else "",
        count(len(corpus.turns), "question") if corpus.turns else "",
        one_line(corpus.description),
    )
    return "  ".join(filter(None, remarks))


def _print_built(corpus: Corpus, as_json: bool) -> None:
    if corpus.lack:
        logbook.say(corpus.lack)
    if len(corpus.members) == corpus.recipe.limit == corpora.DEFAULT_LIMIT:
        logbook.say("more memories may match; raise the limit with -n")
    if as_json:
        terminal.print_json(corpus.as_json())
    else:
        click.echo(f"Built {corpus.name}: {_size(corpus)}.")


def _print_answer(answer: CorpusAnswer, as_json: bool) -> None:
    if as_json:
        terminal.print_json(answer.as_json())
        return
    sources = rendering.index(answer.memories) if answer.model else []
    notes = [f"Note: {one_line(note)}." for note in answer.notes]
    blocks = (printable(answer.text), "\n".join(sources), "\n".join(notes))
    click.echo("\n\n".join(filter(None, blocks)))
