"""Reading a model's reply, and saying what is wrong with it. Pure."""

import json
import re
from typing import Any

from git_mem.llm.provider import Response
from git_mem.text import storable


def text_of(response: Response) -> str:
    """The reply, less the thinking that local models put first. Raises ValueError if unusable."""
    if response.cut_short:
        raise ValueError("it was too long, and was cut off")
    text = storable(re.sub(r"(?s)\A\s*<think>.*?</think>", "", response.text)).strip()
    if not text:
        raise ValueError("it was empty")
    return text


def data_of(text: str) -> Any:
    """The JSON in a reply, even inside a code fence or a sentence. Raises ValueError if none."""
    opening = re.search(r"\{|\[\s*\{", text)
    if opening is None:
        raise ValueError("it was not JSON")
    try:
        data, _ = json.JSONDecoder().raw_decode(text, opening.start())
    except (ValueError, RecursionError):
        raise ValueError("it was not JSON") from None
    return data
