"""Reading a model's reply, and saying what is wrong with it. Pure."""

import json
import re
from typing import Any

from git_mem.llm.provider import Response, Schema
from git_mem.text import one_line, storable


def text_of(response: Response) -> str:
    """The reply, less the thinking that local models put first. Raises ValueError if unusable."""
    if response.cut_short:
        raise ValueError("it was too long, and was cut off")
    text = storable(re.sub(r"(?s)\A\s*<think>.*?</think>", "", response.text)).strip()
    if not text:
        raise ValueError("it was empty")
    return text


def data_of(text: str, schema: Schema) -> Any:
    """The JSON in a reply, even inside a code fence or a sentence. Raises ValueError if unfit."""
    import jsonschema

    opening = "[" if schema.get("type") == "array" else "{"
    try:
        data, _ = json.JSONDecoder().raw_decode(text, text.index(opening))
        jsonschema.validate(data, schema)
    except (ValueError, RecursionError):
        raise ValueError("it was not JSON") from None
    except jsonschema.ValidationError as error:
        # The library's message quotes the value, which must not reach the log.
        rule = one_line(f"{error.validator}: {json.dumps(error.validator_value)}", 200)
        raise ValueError(f"{error.json_path} does not meet the schema's {rule}") from None
    return data
