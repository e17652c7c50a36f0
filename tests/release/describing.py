"""Today's commands, tools and functions, described in the terms of the record."""

import inspect

import click


def command_parameters(command):
    """The click parameters, under each of an option's spellings and each argument's position."""
    arguments = [each for each in command.params if isinstance(each, click.Argument)]
    found = {f"argument {number}": each for number, each in enumerate(arguments, 1)}
    for option in command.params:
        if isinstance(option, click.Option):
            found.update(dict.fromkeys(option.opts + option.secondary_opts, option))
    return found


def click_parameter(parameter, wanted):
    """`wanted` has values to try: any type will do that still accepts them."""
    takes = "value"
    if getattr(parameter, "is_flag", False):
        takes = "nothing"
    elif parameter.multiple or parameter.nargs == -1:
        takes = "values"
    return {
        "takes": takes,
        "also": parameter.opts,
        "bare": getattr(parameter, "flag_value", None),
        "default": parameter.default,
        "accepts": [value for value in wanted if _accepts(parameter, value)],
        "required": parameter.required,
    }


def _accepts(parameter, value):
    try:
        parameter.type.convert(value, parameter, None)
    except click.BadParameter:
        return False
    return True


def tool_parameters(tools):
    """From the result of MCP's tools/list."""
    described = {}
    for tool in tools:
        schema = tool["inputSchema"]
        described[tool["name"]] = {
            name: _tool_parameter(given, name in schema.get("required", ()))
            for name, given in schema.get("properties", {}).items()
        }
    return described


def _tool_parameter(schema, is_required):
    described = {"types": _json_types(schema)}
    for member in schema.get("anyOf", [schema]):
        if "enum" in member:
            described["choices"] = member["enum"]
        for bound in ("minimum", "maximum"):
            if bound in member:
                described[bound] = member[bound]
    if schema.get("default") not in (None, ""):
        described["default"] = schema["default"]
    if is_required:
        described["required"] = True
    return described


def _json_types(schema):
    types = []
    for member in schema.get("anyOf", [schema]):
        if member["type"] == "array":
            types += [f"{item}[]" for item in _json_types(member["items"])]
        else:
            types.append(member["type"])
    return types


def function_parameters(function):
    described = {}
    given = inspect.signature(function).parameters.values()
    for position, parameter in enumerate((each for each in given if each.name != "self"), 1):
        if parameter.kind is parameter.VAR_POSITIONAL:
            described["*"] = {"position": position}
            continue
        facts = described[parameter.name] = {}
        if parameter.kind is not parameter.KEYWORD_ONLY:
            facts["position"] = position
        if parameter.kind is not parameter.POSITIONAL_ONLY:
            facts["keyword"] = True
        if parameter.default is not parameter.empty:
            facts["default"] = repr(parameter.default)
        elif parameter.kind is not parameter.VAR_KEYWORD:
            facts["required"] = True
    return described
