"""A real `feedspiders serve` on loopback."""

from contextlib import contextmanager, suppress

import feedparser
import httpx

from tests.support.workspace import eventually, unused_port


class Served(httpx.Client):
    def __init__(self, origin, process):
        super().__init__(base_url=origin, timeout=60, trust_env=False)
        self.origin, self.process = origin, process

    def answers(self, path="/healthz"):
        with suppress(httpx.TransportError):
            return bool(self.get(path))
        return False

    def titles(self, name):
        response = self.get(f"/feeds/{name}.xml")
        return [entry.title for entry in feedparser.parse(response.content).entries] if response.is_success else []

    @property
    def log(self):
        return self.process.log.read_text()


@contextmanager
def serving(workspace, *args):
    port = unused_port()
    with (
        workspace.start("feedspiders", "serve", "--port", port, *args) as process,
        Served(f"http://127.0.0.1:{port}", process) as served,
    ):
        eventually(served.answers)
        yield served
    assert "Traceback" not in served.log, served.log
