import os

import click


@click.command("mcp")
@click.option(
    "-C", "folder", default=".", metavar="PATH", help="Serve as if started in this folder."
)
@click.option("--project", metavar="NAME", help="The project to use when a call names none.")
@click.option("--all-projects", is_flag=True, help="Read the whole store when a call names none.")
def command(folder: str, project: str | None, all_projects: bool) -> None:
    """Serve memories to an MCP client on standard streams.

    The tools are search, timeline, get_observations, recall and remember, and those of corpora.
    The client starts this command, which exits when its input closes. `git mem init --agent NAME`
    registers it with an agent.

    \b
    Example:
      git mem mcp --project shop
    """
    # Listing the commands imports this module, and should not wait a second for the SDK.
    from git_mem.mcp import server
    from git_mem.mcp.access import Access

    workspace = os.environ.get("GIT_MEM_WORKSPACE", "")
    if folder == "." and os.path.isdir(workspace):
        folder = workspace
    access = Access.at(folder, project, all_projects=all_projects)
    server.serve(access, is_spare=_is_spare(access.main_worktree))


def _is_spare(checkout: str) -> bool:
    """Claude Code starts its plugin's server even beside the one that init registered."""
    if not os.environ.get("GIT_MEM_PLUGIN"):
        return False
    from git_mem.setup.agents import registration

    return registration.has_claude_server(checkout)
