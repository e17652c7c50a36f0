"""The `git-mem` executable."""

import sys


def main() -> None:
    arguments = sys.argv[1:]
    # Hooks run on every commit and tool call, and cannot afford to import click.
    if len(arguments) > 1 and arguments[0] == "hook" and arguments[1] not in ("-h", "--help"):
        from git_mem import hooks

        sys.exit(hooks.run(arguments[1], arguments[2:]))

    from git_mem import cli

    sys.exit(cli.run(arguments))


if __name__ == "__main__":
    main()
