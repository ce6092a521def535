"""The service with 5,000 sites: its cost when idle, its dashboard, and its feeds against a bare static-file app."""

import re
import shutil
import statistics
import subprocess
import sys
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

import httpx
import psutil
from starlette.applications import Starlette
from starlette.routing import Mount
from starlette.staticfiles import StaticFiles

from benchmarks.farm import farm
from benchmarks.measure import cost_of, home_with, start, unused_port
from benchmarks.pages import DATED_SELECTORS, ITEMS

SITES = 5_000
_ROUNDS, _ROUND_SECONDS = 5, 3
# A whole minute, so that it holds the service's scan of all stores.
_IDLE_SECONDS = 60
_SETTLING_SECONDS = 5
_EACH_FEED_IN_TURN = f"""
local number = 0
request = function()
  number = (number + 1) % {SITES}
  return wrk.format("GET", "/feeds/s" .. number .. ".xml")
end
"""


def bare_app() -> Starlette:
    return Starlette(routes=[Mount("/feeds", StaticFiles(directory="output"))])


@contextmanager
def _server(command: Sequence[str], home: Path) -> Iterator[tuple[str, psutil.Process]]:
    port = unused_port()
    process, origin = start([sys.executable, "-m", *command, "--port", str(port)], home), f"http://127.0.0.1:{port}"
    try:
        while not _serves_feeds(origin):
            if process.poll() is not None:
                sys.exit(f"{command[0]} did not start:\n{(home / 'log').read_text()[-2000:]}")
            time.sleep(0.2)
        yield origin, psutil.Process(process.pid)
    finally:
        process.terminate()
        process.wait()


def _serves_feeds(origin: str) -> bool:
    with suppress(httpx.TransportError):
        return bool(httpx.get(f"{origin}/feeds/s0.xml", trust_env=False).raise_for_status())
    return False


def _dashboard_seconds(origin: str) -> float:
    with httpx.Client(trust_env=False) as client:
        return client.get(origin).raise_for_status().elapsed.total_seconds()


def _idle_cost(service: psutil.Process) -> tuple[float, float]:
    """Resident MB, and the share of a core, of the service with its scrapyd."""
    time.sleep(_SETTLING_SECONDS)
    family = [service, *service.children(recursive=True)]

    def seconds() -> float:
        return float(sum(sum(member.cpu_times()[:4]) for member in family))

    before = seconds()
    time.sleep(_IDLE_SECONDS)
    return sum(member.memory_info().rss for member in family) / 2**20, (seconds() - before) / _IDLE_SECONDS


def _rate(origin: str, script: Path) -> float:
    command = ["wrk", "--threads=1", "--connections=16", f"--duration={_ROUND_SECONDS}s", f"--script={script}", origin]
    report = subprocess.run(command, capture_output=True, text=True, check=True).stdout
    if "Non-2xx" in report or not (rate := re.search(r"Requests/sec:\s*([\d.]+)", report)):
        sys.exit(f"{origin} did not serve every feed:\n{report}")
    return float(rate[1])


def main() -> None:
    if not shutil.which("wrk"):
        sys.exit("this benchmark needs wrk; install it with `apt-get install wrk` or `brew install wrk`")
    bare_command = ["uvicorn", "--factory", "benchmarks.service:bare_app", "--no-access-log"]
    bare_command += ["--app-dir", str(Path(__file__).parents[1])]
    with farm() as web, home_with({f"s{n}": {"url": web.url(n), **DATED_SELECTORS} for n in range(SITES)}) as home:
        cost_of(home, expect=f"{ITEMS} new", times=SITES)
        script = home / "feeds.lua"
        script.write_text(_EACH_FEED_IN_TURN)
        with _server(["feedspiders.cli", "serve"], home) as (origin, service):
            slowest = max(_dashboard_seconds(origin) for _ in range(_ROUNDS))
            print(f"dashboard with {SITES:,} sites: {slowest * 1000:.0f} ms, the slowest of {_ROUNDS}")
            megabytes, share = _idle_cost(service)
            print(f"idle, with its scrapyd: {megabytes:.0f} MB, {share:.1%} of a core")
            with _server(bare_command, home) as (bare, _):
                # In turns, so that other work on the machine slows both alike.
                rounds = [(_rate(origin, script), _rate(bare, script)) for _ in range(_ROUNDS)]
    own_rate, bare_rate = map(statistics.median, zip(*rounds, strict=True))
    ratio = statistics.median(own / other for own, other in rounds)
    print(f"feeds: {own_rate:,.0f} a second, against {bare_rate:,.0f} from Starlette's StaticFiles: {ratio:.0%}")


if __name__ == "__main__":
    main()
