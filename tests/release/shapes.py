"""Comparing JSON replies with the fields and types that a release gave them."""

import re

ABSENT = object()
TYPES = {
    type(None): "null",
    bool: "boolean",
    int: "integer",
    float: "number",
    str: "string",
    list: "array",
    dict: "object",
    object: "absent",
}


def values_at(path, replies):
    """Every value at a path such as `$.lines[].branch`, passing over parents that are null."""
    values = replies
    for step in re.findall(r"\[\]|[^$.\[]+", path):
        if step == "[]":
            values = [item for value in values if isinstance(value, list) for item in value]
        else:
            values = [value.get(step, ABSENT) for value in values if isinstance(value, dict)]
    return values


def differences(recorded, replies, memory_shape):
    """Each recorded field that the replies lack, or give in another type."""
    found = []
    for path, types in recorded.items():
        values = values_at(path, replies)
        if all(value is ABSENT for value in values):
            found.append(f"{path} is gone")
        elif types == "memory":
            found += _wrong_types(path, "object", values)
            found += _memory_differences(path, values, memory_shape)
        else:
            found += _wrong_types(path, types, values)
    return found


def _memory_differences(path, memories, shape):
    summaries = [memory for memory in memories if values_at("$.type", [memory]) == ["summary"]]
    found = []
    for fields, values in ((shape["every"], memories), (shape["summary"], summaries)):
        for field, types in fields.items():
            found += _wrong_types(path + field.removeprefix("$"), types, values_at(field, values))
    return found


def _wrong_types(path, types, values):
    wrong = {TYPES[type(value)] for value in values} - set(types.split(" or "))
    return [f"{path} was {types}, and is now {kind}" for kind in sorted(wrong)]
