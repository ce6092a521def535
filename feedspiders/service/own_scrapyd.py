"""The scrapyd that `serve` starts when it is given none."""

import logging
import os
import secrets
import signal
import socket
import subprocess
import sys
import time
from contextlib import suppress

from feedspiders.files import make_folder
from feedspiders.service.scrapyd_nodes import Node
from feedspiders.store.paths import HOME_VARIABLE, Home

logger = logging.getLogger(__name__)

_RESTART_PAUSE = 5


class OwnScrapyd:
    def __init__(self, home: Home) -> None:
        # scrapyd makes files of its own, which would be in the way of the home's user if root had made them.
        is_guest = os.geteuid() == 0 and home.state.exists() and home.state.stat().st_uid != 0
        self._home, self._folder = home, home.state / ("scrapyd-root" if is_guest else "scrapyd")
        # The listening socket stays open here, so the address outlasts restarts, and early calls wait their turn.
        self._socket = socket.create_server(("127.0.0.1", 0))
        self._password = secrets.token_hex(16)
        self._process: subprocess.Popen[bytes] | None = None
        self._next_start = 0.0
        self.node = Node(f"http://feedspiders:{self._password}@127.0.0.1:{self._socket.getsockname()[1]}")
        self.node.title = "The service's scrapyd"

    @property
    def has_died(self) -> bool:
        return self._process is not None and self._process.poll() is not None

    def keep_running(self) -> None:
        if self.has_died:
            logger.warning("scrapyd ended, and is started again; its log is in %s", self._folder)
            self._end_process()
            # A job that was sent to the open socket now would hold up this thread, and so the restart.
            self.node.is_up = False
        if self._process is None and time.monotonic() >= self._next_start:
            self._next_start = time.monotonic() + _RESTART_PAUSE
            try:
                self._start()
                self.node.next_check = 0
            except OSError as error:
                logger.error("cannot start scrapyd in %s: %s", self._folder, error.strerror)

    def stop(self) -> None:
        self._end_process()
        self._socket.close()

    def _start(self) -> None:
        make_folder(self._folder)
        # Variables that are meant for another scrapyd would override this one's address and password.
        inherited = {name: value for name, value in os.environ.items() if not name.startswith("SCRAPYD_")}
        self._process = subprocess.Popen(
            [sys.executable, "-m", "feedspiders.service.scrapyd_main", str(self._socket.fileno())],
            bufsize=0,
            stdin=subprocess.PIPE,
            pass_fds=[self._socket.fileno()],
            cwd=self._folder,
            env=inherited | {HOME_VARIABLE: str(self._home.root), "SCRAPY_SETTINGS_MODULE": "feedspiders.settings"},
            start_new_session=True,
        )
        assert self._process.stdin
        self._process.stdin.write(f"{self._password}\n".encode())

    def _end_process(self) -> None:
        """Its jobs are in its process group. Killing them is safe, since they only replace whole files."""
        if self._process:
            with suppress(ProcessLookupError):
                os.killpg(self._process.pid, signal.SIGKILL)
            self._process.communicate()
            self._process = None
