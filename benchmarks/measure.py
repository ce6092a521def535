"""Running a crawl in a scratch home, and what it cost."""

import json
import os
import resource
import socket
import subprocess
import sys
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple

CRAWL = (sys.executable, "-m", "scrapy", "crawl", "selector2rss")
_OPEN_FILES = 1024


class Cost(NamedTuple):
    # User and system time together.
    seconds: float
    peak_mb: float


def unused_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as holder:
        return int(holder.getsockname()[1])


def environment(home: Path) -> dict[str, str]:
    direct = {name: value for name, value in os.environ.items() if not name.lower().endswith("_proxy")}
    return direct | {"FEEDSPIDERS_HOME": str(home)}


@contextmanager
def home_with(sites: Mapping[str, Mapping[str, Any]]) -> Iterator[Path]:
    with tempfile.TemporaryDirectory() as folder:
        home = Path(folder)
        (home / "scrapy.cfg").write_text("[settings]\ndefault = feedspiders.settings\n")
        (home / "sites.json").write_text(json.dumps({"defaults": {"delay": 0, "dynamic": False}, "sites": sites}))
        yield home


def start(command: Sequence[str], home: Path, folder: Path | None = None) -> subprocess.Popen[bytes]:
    """The command runs in `folder`, or else in the home, and logs to the file "log" there."""
    folder = folder or home

    def limit_open_files() -> None:
        resource.setrlimit(resource.RLIMIT_NOFILE, (_OPEN_FILES, _OPEN_FILES))

    with (folder / "log").open("wb") as log:
        return subprocess.Popen(
            command, cwd=folder, env=environment(home), stdout=log, stderr=log, preexec_fn=limit_open_files
        )


def cost_of(home: Path, command: Sequence[str] = CRAWL, expect: str = "", times: int = 1) -> Cost:
    """Stops the benchmark unless the command succeeds and its log says `expect` that many times."""
    process = start(command, home)
    _, status, usage = os.wait4(process.pid, 0)
    process.returncode = os.waitstatus_to_exitcode(status)
    log = (home / "log").read_text()
    if process.returncode or (expect and log.count(expect) != times):
        sys.exit(f"the crawl did not give {expect!r} {times} times:\n{log[-2000:]}")
    return Cost(usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024)
