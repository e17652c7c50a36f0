"""What has just happened in a conversation, as far as recall cares."""

from collections.abc import Sequence

from git_mem.capture.in_hook.replacements import Replacement
from git_mem.config import Settings
from git_mem.errors import InputError

PROMPT = "prompt"
READ = "read"
EDIT = "edit"
FAILURE = "failure"
MOMENTS = (PROMPT, READ, EDIT, FAILURE)
NEWS = "news"  # whichever event first follows a new note


class Occasion:
    """Every hook imports this, so it is no dataclass."""

    def __init__(
        self,
        moment: str,
        *,
        path: str = "",
        replacements: Sequence[Replacement] = (),
        command: str = "",
        output: str = "",
    ) -> None:
        self.moment = moment
        self.path = path  # the file that was read or edited, relative to the root
        self.replacements = replacements
        self.command = command
        self.output = output


def enabled_moments(settings: Settings) -> tuple[str, ...]:
    """`mem.recall` is true, false or a list of moments."""
    words = [word.lower() for word in settings.items("recall")]
    if words and set(words) <= set(MOMENTS):
        return tuple(words)
    try:
        return MOMENTS if settings.flag("recall") else ()
    except InputError:
        raise InputError(
            f"mem.recall is {settings.text('recall')!r}; "
            f"set it to false, or to any of {', '.join(MOMENTS)}, with git config"
        ) from None
