"""`feedspiders serve`."""

from typing import Annotated

import typer

from feedspiders.store.paths import Home


def serve(
    host: Annotated[str, typer.Option(help="Any but a loopback address needs $FEEDSPIDERS_PASSWORD.")] = "127.0.0.1",
    port: Annotated[int, typer.Option(min=0, max=65535, help="The port to listen on.")] = 8080,
    scrapyd: Annotated[
        list[str] | None,
        typer.Option(
            metavar="URL", help="A scrapyd node that shares the home; repeat it for more.", show_default=False
        ),
    ] = None,
    base_path: Annotated[
        str, typer.Option(metavar="/PREFIX", help="Put every route under this path.", show_default=False)
    ] = "",
) -> None:
    """Serve the web pages and the feeds, and crawl each site when it is due."""
    from feedspiders.web.server import run_server

    run_server(Home.find(), host, port, scrapyd or [], base_path)
