"""A scrapyd node, through its HTTP API."""

import logging
import time
from collections.abc import Mapping
from typing import Any

import httpx

from feedspiders.errors import UsageError

logger = logging.getLogger(__name__)

PROJECT = "feedspiders"
# A scrapyd that is started in a home knows the project by this name, from scrapy.cfg.
_PROJECT_IN_A_HOME = "default"
_TIMEOUT = 5
# Before its first job, scrapyd runs `scrapy list` and answers nobody.
_SCHEDULE_TIMEOUT = 60
_CHECK_EVERY, _RETRY_EVERY = 30, 5


class NodeError(Exception):
    """The node is now marked as down."""


class Node:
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
        # A proxy that is set for crawling is no way to a node.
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
