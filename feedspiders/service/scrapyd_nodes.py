"""The scrapyd nodes: any node through its HTTP API, and the one that `serve` starts when it is given none."""

import logging
import os
import secrets
import signal
import socket
import subprocess
import sys
import time
from collections.abc import Mapping
from contextlib import suppress
from typing import Any

import httpx

from feedspiders.errors import UsageError
from feedspiders.files import make_folder
from feedspiders.store.paths import HOME_VARIABLE, Home

logger = logging.getLogger(__name__)

PROJECT = "feedspiders"
# A scrapyd that is started in a home knows the project by this name, from scrapy.cfg.
_PROJECT_IN_A_HOME = "default"
_TIMEOUT = 5
# Before its first job, scrapyd runs `scrapy list` and answers nobody.
_SCHEDULE_TIMEOUT = 60
_CHECK_EVERY, _RETRY_EVERY = 30, 5

_RESTART_PAUSE = 5


class NodeError(Exception):
    """The node is now marked as down."""


class ScrapydNode:
    def __init__(self, url: str) -> None:
        """The URL may hold a user name and a password."""
        try:
            address = httpx.URL(url.strip())
        except httpx.InvalidURL:
            address = httpx.URL()
        if address.scheme not in ("http", "https") or not address.host:
            raise UsageError("--scrapyd takes a node's address, such as http://127.0.0.1:6800")
        self.name = str(address.copy_with(userinfo=b"")).rstrip("/")
        # What the health feed calls it.
        self.title = f"scrapyd at {self.name}"
        self.is_up = False
        self.problem = ""
        # A node may list its jobs and still refuse new ones.
        self._refuses = False
        # When the problem began, and when to see next whether it answers, on the monotonic clock.
        self.down_since = 0.0
        self.next_check = 0.0
        self._project = PROJECT
        # The environment's proxy is meant for crawling, and not for reaching a node.
        self._client = httpx.Client(base_url=address, timeout=_TIMEOUT, trust_env=False)

    def unfinished_jobs(self) -> set[str]:
        if not self.is_up:
            projects = self._call("GET", "listprojects.json").get("projects", ())
            self._project = PROJECT if PROJECT in projects else _PROJECT_IN_A_HOME
            if self._project not in projects:
                raise self._down(f'it has no project "{PROJECT}"; deploy it with scrapyd-deploy')
        jobs = self._call("GET", "listjobs.json", params={"project": self._project})
        self.is_up, self.next_check = True, time.monotonic() + _CHECK_EVERY
        if not self._refuses:
            self._recover()
        return {job["id"] for job in (*jobs["pending"], *jobs["running"])}

    def schedule(self, arguments: Mapping[str, str], settings: Mapping[str, str]) -> str:
        """Gives the job's id."""
        setting = [f"{name}={value}" for name, value in settings.items()]
        form = {"project": self._project, "spider": "selector2rss", "setting": setting, **arguments}
        answer = self._call("POST", "schedule.json", data=form, timeout=_SCHEDULE_TIMEOUT)
        self._recover()
        return str(answer["jobid"])

    def kill(self, job: str) -> None:
        self._call("POST", "cancel.json", data={"project": self._project, "job": job, "signal": "KILL"})

    def close(self) -> None:
        self._client.close()

    def _call(self, method: str, path: str, **options: Any) -> dict[str, Any]:
        try:
            response = self._client.request(method, path, **options)
            if response.status_code == httpx.codes.UNAUTHORIZED:
                raise self._down("it wants a password; give it as http://USER:PASSWORD@HOST:PORT")
            answer = dict(response.json())
        except httpx.HTTPError as error:
            raise self._down(f"it does not answer ({error}); check that it runs") from None
        except (ValueError, TypeError):
            raise self._down("what answers there is not scrapyd; check the address") from None
        # scrapyd's errors come with status 200, and may be a whole traceback.
        if answer.get("status") != "ok":
            last_line = str(answer.get("message")).strip().rpartition("\n")[2].strip()
            raise self._down(f"it refuses jobs ({last_line}); see its log", refuses=True)
        return answer

    def _recover(self) -> None:
        if self.problem:
            logger.info("scrapyd at %s is back", self.name)
        self.problem, self._refuses = "", False

    def _down(self, problem: str, refuses: bool = False) -> NodeError:
        self._refuses = refuses
        if not self.problem:
            self.down_since = time.monotonic()
        if problem != self.problem:
            logger.warning("scrapyd at %s: %s", self.name, problem)
        self.is_up, self.problem, self.next_check = False, problem, time.monotonic() + _RETRY_EVERY
        return NodeError(problem)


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
        self.node = ScrapydNode(f"http://feedspiders:{self._password}@127.0.0.1:{self._socket.getsockname()[1]}")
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
