"""scrapyd, set up as the service's own. The argument is a listening socket, and standard input gives the password.

When standard input closes, as it does however the service ends, scrapyd ends with all its jobs.
"""

import logging
import os
import shutil
import signal
import socket
import sys
import threading
import time
from logging.handlers import RotatingFileHandler
from typing import Any

from scrapyd import Config, get_application
from twisted.application.internet import TCPServer
from twisted.application.service import IService
from twisted.internet import reactor
from twisted.logger import STDLibLogObserver, globalLogBeginner

_OPTIONS = {
    "username": "feedspiders",
    "unix_socket_path": "",
    "poll_interval": "0.5",
    "max_proc": "8",
    "dbs_dir": "dbs",
    "eggs_dir": "eggs",
    "logs_dir": "logs",
    "items_dir": "",
    "jobs_dir": "",
    "jobs_to_keep": "50",
    "finished_to_keep": "10",
}
_LOG_BYTES = 1_000_000


def _end_with_the_service() -> None:
    sys.stdin.read()
    os.killpg(0, signal.SIGKILL)


def main(loop: Any, listening: int) -> None:
    # Twisted's timers go by the wall clock. If that stepped back, scrapyd would start no job until it caught up.
    loop.seconds = time.monotonic
    config = Config()
    options = _OPTIONS | {"password": sys.stdin.readline().strip()}
    config.cp.read_dict({"scrapyd": options, "settings": {"feedspiders": "feedspiders.settings"}})
    threading.Thread(target=_end_with_the_service, daemon=True).start()

    log_file = RotatingFileHandler("scrapyd.log", maxBytes=_LOG_BYTES, backupCount=1, encoding="utf-8")
    logging.basicConfig(handlers=[log_file], level=logging.WARNING, format="%(asctime)s %(message)s")
    observer: Any = STDLibLogObserver()
    globalLogBeginner.beginLoggingTo([observer], redirectStandardIO=False)

    # Whatever an earlier run left in the queue is still due, and will be sent again.
    shutil.rmtree(_OPTIONS["dbs_dir"], ignore_errors=True)
    services: Any = IService(get_application(config))
    # scrapyd would open a port of its own; its site is put on the service's socket instead.
    server = next(service for service in services if isinstance(service, TCPServer))
    services.removeService(server)
    os.set_blocking(listening, False)
    loop.adoptStreamPort(listening, socket.AF_INET, server.args[1])
    services.startService()
    loop.run()


if __name__ == "__main__":
    main(reactor, int(sys.argv[1]))
