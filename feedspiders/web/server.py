"""Starting the service."""

import logging
import os
import re
import socket
from asyncio import CancelledError
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager, suppress
from ipaddress import ip_address

import uvicorn

from feedspiders.errors import UsageError
from feedspiders.service.scheduler import Scheduler
from feedspiders.service.scrapyd_nodes import Node
from feedspiders.store.paths import Home, Locked
from feedspiders.web.access import PASSWORD_VARIABLE, Gatekeeper
from feedspiders.web.app import create_app

logger = logging.getLogger(__name__)

_SHUTDOWN_SECONDS = 3


def run_server(home: Home, host: str, port: int, node_urls: Sequence[str], base_path: str = "") -> None:
    """Runs until a signal ends it."""
    logging.basicConfig(format="%(asctime)s %(levelname)s %(message)s")
    logging.getLogger("feedspiders").setLevel(logging.INFO)
    logging.getLogger("uvicorn.error").addFilter(_is_worth_logging)
    base_path = _checked_base_path(base_path)
    password = os.environ.get(PASSWORD_VARIABLE, "").strip()
    nodes = list({node.name: node for node in map(Node, node_urls)}.values())
    with _only_service(home), closing(_listen(host, port, is_guarded=bool(password))) as listener:
        scheduler = Scheduler(home, nodes)
        app = create_app(scheduler, Gatekeeper(scheduler.statuses, password, host, base_path))
        address = f"http://{f'[{host}]' if ':' in host else host}:{listener.getsockname()[1]}{base_path}"
        scheduler.statuses.note_address(address)
        logger.info("Serving %s at %s/", home.root, address)
        config = uvicorn.Config(
            app, log_config=None, access_log=False, ws="none", timeout_graceful_shutdown=_SHUTDOWN_SECONDS
        )
        # uvicorn raises Ctrl-C again once it has shut down.
        with suppress(KeyboardInterrupt):
            uvicorn.Server(config).run([listener])


def _checked_base_path(given: str) -> str:
    """With a slash before it and none after it, however it was typed."""
    parts = [part for part in given.split("/") if part]
    if not all(re.fullmatch(r"[\w~-][\w.~-]*", part, re.ASCII) for part in parts):
        raise UsageError(f'--base-path takes a path of letters, digits, "-" and "_", such as /tools/rss, not "{given}"')
    return "".join(f"/{part}" for part in parts)


def _is_worth_logging(record: logging.LogRecord) -> bool:
    """A preview that the shutdown cuts short deserves no traceback."""
    return not (record.exc_info and isinstance(record.exc_info[1], CancelledError))


@contextmanager
def _only_service(home: Home) -> Iterator[None]:
    with ExitStack() as held:
        try:
            held.enter_context(home.locked("_serve", wait=0))
        except Locked:
            raise UsageError(
                f"another `feedspiders serve` is running on {home.root}; use that one, or stop it first"
            ) from None
        yield


def _listen(host: str, port: int, is_guarded: bool) -> socket.socket:
    try:
        found = socket.getaddrinfo(host, port, type=socket.SOCK_STREAM)
        family, *_, address = min(found, key=lambda one: one[0] != socket.AF_INET)
        if not is_guarded and not ip_address(address[0]).is_loopback:
            raise UsageError(f"other machines could reach {host}, so it needs a password; set {PASSWORD_VARIABLE}")
        listener = socket.create_server(address, family=family)
    except (OSError, UnicodeError) as error:
        cause = str(getattr(error, "strerror", error)).partition(" (")[0]
        raise UsageError(f"cannot listen on {host}, port {port}: {cause}; choose another --host or --port") from None
    # asyncio sets this only on sockets that it made itself. Without it, each answer waits 40 ms.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener
