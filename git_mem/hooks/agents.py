"""Agents' lifecycle hooks."""


def run(client: str) -> int:
    return 0
