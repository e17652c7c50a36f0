from contextlib import ExitStack

import click

from git_mem import logbook


@click.command("serve")
@click.option("--open", "opens", is_flag=True, help="Open the viewer in your browser.")
@click.option(
    "--port",
    type=click.IntRange(0, 65535),
    metavar="PORT",
    help="Listen on this port; 0 picks a free one. Default: one of your own.",
)
def command(opens: bool, port: int | None) -> None:
    """Browse memories in a web page, and serve them as JSON.

    Runs in the foreground, on 127.0.0.1, until Ctrl-C. It prints a URL whose token is new at each
    start; every request needs it, as ?token= or in an `Authorization: Bearer` header. Outside a
    repository it shows all projects.

    \b
    Example:
      git mem serve --open
    """
    from git_mem.web import browser, server
    from git_mem.web.viewer_session import ViewerSession

    session = ViewerSession.here()
    with ExitStack() as until_stopped:

        def announce(url: str) -> None:
            print(url, flush=True)
            logbook.say("serving the viewer; press Ctrl-C to stop")
            if opens:
                until_stopped.enter_context(browser.opened(session.home, url))

        server.serve(session, server.default_port() if port is None else port, announce)
