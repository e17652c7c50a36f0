"""Recall on request: what a new conversation would be given for a prompt and some files."""

import os
import time

from git_mem import files
from git_mem.api import targets, values
from git_mem.api.targets import Span
from git_mem.api.values import Texts
from git_mem.capture.in_hook.replacements import Replacement
from git_mem.errors import InputError, NotFoundError, NotSetUpError
from git_mem.frozen import Frozen
from git_mem.recall import render, task_words
from git_mem.recall.choose import Recaller
from git_mem.recall.conversation import Conversation
from git_mem.recall.occasion import EDIT, PROMPT, READ, Occasion
from git_mem.recall.render import Recalled
from git_mem.text import storable, tokens
from git_mem.view import View

_CONTEXT_LINES = 3


class RecallPreview(Frozen):
    text: str
    recalled: list[Recalled]

    def as_json(self) -> dict[str, object]:
        return {
            "text": self.text,
            "tokens": tokens(self.text),
            "memories": [each.as_json() for each in self.recalled],
        }


def preview(view: View, prompt: str, places: Texts, folder: str | None = None) -> RecallPreview:
    """A place is a file that is read, or with lines, edited there. It is relative to `folder`."""
    if view.workspace is None:
        raise NotSetUpError("recall needs a repository; run it inside one")
    repo = view.workspace.repo
    prompt = storable(prompt)
    wanted = values.strings("files", places)
    if not (prompt.strip() or wanted):
        raise InputError("give a prompt, a file, or both")
    prompts = [prompt] if task_words.names_a_task(prompt) else []
    occasions = [Occasion(PROMPT)] if prompts else []
    for place in wanted:
        path, span = targets.parse(repo, place, folder or repo.root)
        file = os.path.join(repo.root, path)
        if not os.path.isfile(file):
            raise NotFoundError(f"{path} is not a file here; check the path")
        if span:
            occasions.append(Occasion(EDIT, path=path, replacements=[_as_an_edit(file, span)]))
        occasions.append(Occasion(READ, path=path))
    talk = Conversation()
    deadline = time.monotonic() + repo.timeout
    recaller = Recaller(
        view.with_dead_ends(), prompts, lambda each: each.ref in talk.told, deadline
    )
    texts = []
    recalled = []
    for occasion in occasions:
        given = render.give(
            talk, occasion, recaller.choose(occasion), view.settings.number("recallTokens")
        )
        if given:
            texts.append(render.text(occasion, given))
            recalled += given
    return RecallPreview("\n".join(texts), recalled)


def _as_an_edit(file: str, span: Span) -> Replacement:
    """The lines taken out, with enough around them to tell them from others that are alike."""
    lines = files.content(file).decode(errors="replace").split("\n")
    first, last = span
    before = lines[max(first - 1 - _CONTEXT_LINES, 0) : first - 1]
    after = lines[last : last + _CONTEXT_LINES]
    old = [*before, *lines[first - 1 : last], *after]
    return Replacement("\n".join(old), "\n".join([*before, *after]))
