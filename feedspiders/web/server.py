"""Starting the service."""

import logging
import os
import socket
from asyncio import CancelledError
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager, suppress
from ipaddress import ip_address

import uvicorn
from filelock import FileLock, Timeout

from feedspiders.errors import StoreError, UsageError
from feedspiders.home import Home
from feedspiders.home.editing import EMPTY_FILE
from feedspiders.home.files import replace_file
from feedspiders.home.paths import SITES_LOCK
from feedspiders.service.nodes import Node
from feedspiders.service.scheduler import Scheduler
from feedspiders.web.access import PASSWORD_VARIABLE, Access
from feedspiders.web.app import create_app

logger = logging.getLogger(__name__)

_SHUTDOWN_SECONDS = 3


def run_server(home: Home, host: str, port: int, node_urls: Sequence[str]) -> None:
    """Runs until a signal ends it."""
    logging.basicConfig(format="%(asctime)s %(levelname)s %(message)s")
    logging.getLogger("feedspiders").setLevel(logging.INFO)
    logging.getLogger("uvicorn.error").addFilter(_is_worth_logging)
    password = os.environ.get(PASSWORD_VARIABLE, "").strip()
    nodes = list({node.name: node for node in map(Node, node_urls)}.values())
    with _only_service(home), closing(_listen(host, port, is_guarded=bool(password))) as listener:
        with home.locked(SITES_LOCK):
            if not home.sites_file.exists():
                replace_file(str(home.sites_file), EMPTY_FILE.encode())
        scheduler = Scheduler(home, nodes)
        app = create_app(scheduler, Access(scheduler.board, password, host))
        shown_host = f"[{host}]" if ":" in host else host
        logger.info("Serving %s at http://%s:%d/", home.root, shown_host, listener.getsockname()[1])
        config = uvicorn.Config(
            app, log_config=None, access_log=False, ws="none", timeout_graceful_shutdown=_SHUTDOWN_SECONDS
        )
        # uvicorn raises Ctrl-C again once it has shut down.
        with suppress(KeyboardInterrupt):
            uvicorn.Server(config).run([listener])


def _is_worth_logging(record: logging.LogRecord) -> bool:
    """A preview that the shutdown cuts short deserves no traceback."""
    return not (record.exc_info and isinstance(record.exc_info[1], CancelledError))


@contextmanager
def _only_service(home: Home) -> Iterator[None]:
    with ExitStack() as held:
        try:
            held.enter_context(FileLock(home.lock_file("_serve"), timeout=0))
        except Timeout:
            raise UsageError(
                f"another `feedspiders serve` is running on {home.root}; use that one, or stop it first"
            ) from None
        except OSError as error:
            raise StoreError(f"cannot write in {home.root}: {error.strerror}; check its permissions") from None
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
