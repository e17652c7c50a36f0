"""Telling what the user and the agent said from what their client wrote around it."""

import json
import re
from contextlib import suppress

from git_mem.capture.in_hook.payloads import Json, mapping, mappings, prose, string, strings

QUESTION_TOOLS = ("AskUserQuestion", "request_user_input", "ask_user")

_CLIENT_TAGS = (
    r"ide_\w+|local-command-\w+|bash-(?:input|stdout|stderr)|task-notification|teammate-message"
    r"|environment_context|user_instructions|turn_aborted|subagent_notification|editor_?context"
    r"|user-prompt-submit-hook|system_instruction|current_datetime|reminder"
)
_CLIENT_MESSAGES = (
    "[Request interrupted",
    "Operation stopped by hook:",
    "Stop hook feedback:",
    "This session is being continued from a previous conversation",
    "Caveat: The messages below were generated",
    "Here is the user's editor context",
    "Here is a summary of changes in the user's editor context",
    "The user wants to clarify these questions.",
)
_CLIENT_ANSWERS = ("No response requested.", "(no content)", "[no response text]")
_API_ERRORS = ("API Error: ", "API Error (", "[API Error: ")
_BARE_ERRORS = ("Prompt is too long", "Request timed out")
# A notice is these words alone, or with the client's advice. An agent's own sentence goes on.
_LIMIT_OPENINGS = ("You've ", "You’ve ", "You're out", "Claude ", "Credit ", "5-hour ", "Weekly ")
_LIMIT = r"""(?x)
    (?: You['’]ve[ ](?:hit|reached)[ ]your
        (?:[ ](?:usage|session|weekly|monthly|spend|[A-Z][a-z]+)){0,2} [ ]limit
      | You're[ ]out[ ]of[ ](?:extra[ ]usage|usage[ ]credits) | Credit[ ]balance[ ]is[ ]too[ ]low
      | (?:Claude(?:[ ]AI)?[ ]usage|5-hour|Weekly)[ ]limit[ ]reached )
    (?: \.? | \|\d+ | [ ][·∙][ ].*
      | \.[ ](?:/|Run[ ]/|Upgrade|Try[ ]again|Visit|To[ ]get|See[ ]Usage|Switch|Your[ ]limit).* )"""
_DIRECTIVE = r"(?m)^::[a-z-]+\{.*\}$"  # what Codex tells its own app to show
_AFTER_EDITOR_CONTEXT = "## My request for Codex:"
_BEFORE_ATTACHED_FILES = "--- Content from referenced files ---"
_ARROW = " → "
_REFUSED = ("The user doesn't want to ", "Permission for this tool use was denied")
_BEFORE_REASON = "the user said:\n"
_AFTER_REASON = "\n\nNote: The user's next message"


def of_user(prompt: str) -> str:
    if prompt.lstrip().startswith(_CLIENT_MESSAGES):
        return ""
    said = prompt.rpartition(_AFTER_EDITOR_CONTEXT)[2].partition(_BEFORE_ATTACHED_FILES)[0]
    if "</" in said:  # compiling a pattern is what costs a hook
        said = _without_client_tags(said)
    if "[Image" in said:
        said = re.sub(r"\[Image(?: #\d+|: [^\]\n]{0,300})\]", "", said)
    return said


def error_in(closing: str) -> str:
    """A name for what ended the turn, if its closing words are only the client's notice of that."""
    notice = closing.strip()
    if notice.startswith(_API_ERRORS) or notice in _BARE_ERRORS:
        return "rate_limit" if re.search(r"(?i)\b429\b|rate.limit|quota", notice) else "api_error"
    if notice.startswith(_LIMIT_OPENINGS) and re.fullmatch(_LIMIT, notice):
        return "rate_limit"
    return ""


def of_agent(closing: str) -> str:
    if closing.lstrip().startswith(_CLIENT_ANSWERS) or error_in(closing):
        return ""
    return re.sub(_DIRECTIVE, "", closing) if "\n::" in closing else closing


def is_refusal(error: str) -> bool:
    """Whether a tool's error says that the user did not let it run."""
    return error.startswith(_REFUSED)


def reason_for_refusing(error: str) -> str:
    return of_user(error.partition(_BEFORE_REASON)[2].partition(_AFTER_REASON)[0])


def answers(payload: Json) -> str:
    """Each of the agent's questions that the user answered, and the answer, on a line."""
    given = mapping(payload.get("tool_input"))
    response = payload.get("tool_response")
    told = prose(response) or string(mapping(response), "stdout", "llmContent")
    with suppress(ValueError, RecursionError):
        response = json.loads(told)
    chosen = mapping(mapping(response).get("answers") or given.get("answers"))
    if not chosen:
        chosen = dict(re.findall(r'(?s)"([^"]{1,500})"="(.*?)"(?=, "|\.? *$|\. You| user )', told))
    # Clients name a question by its text, its id or its place.
    questions = {}
    for place, asked in enumerate(mappings(given.get("questions"))):
        questions[string(asked, "id") or str(place)] = string(asked, "question")
    notes = mapping(mapping(response).get("annotations"))
    lines = []
    for name, answer in chosen.items():
        parts = strings([answer]) or strings(answer) or strings(mapping(answer).get("answers"))
        parts += strings([mapping(notes.get(name)).get("notes")])
        if parts:
            question = " ".join((questions.get(name) or name).replace("→", "->").split())
            lines.append(question + _ARROW + ", ".join(parts).replace("\n", "\n\t"))
    return "\n".join(lines)


def exchanges(answered: str) -> list[tuple[str, str]]:
    """The questions and answers in what `answers` wrote. A question may be empty."""
    found = []
    for line in re.split(r"\n(?!\t)", answered):
        question, arrow, answer = line.replace("\n\t", "\n").partition(_ARROW)
        found.append((question, answer) if arrow else ("", question))
    return found


def _without_client_tags(text: str) -> str:
    for tag in set(re.findall(rf"</({_CLIENT_TAGS})>", text)):
        kept = []
        *enclosing, rest = text.split(f"</{tag}>")
        for piece in enclosing:
            kept.append(piece.partition(f"<{tag}")[0])
        text = "".join(kept) + rest
    return text
