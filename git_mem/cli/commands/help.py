import click


@click.command("help")
@click.argument("names", nargs=-1, metavar="[COMMAND]...")
@click.pass_context
def command(context: click.Context, names: tuple[str, ...]) -> None:
    """Show how to use a command.

    This is the same as `git mem COMMAND -h`. `git mem --help` opens the manual page.

    \b
    Examples:
      git mem help search
      git mem help worktree add
    """
    about = context.find_root()
    for name in names:
        if not isinstance(about.command, click.Group):
            raise click.UsageError(f"{about.command_path} has no command {name!r}", about)
        _, found, _ = about.command.resolve_command(about, [name])
        about = click.Context(found or about.command, about, name)
    click.echo(about.get_help())
