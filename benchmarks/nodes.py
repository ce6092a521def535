"""The service's first crawl of 4,000 sites, on one scrapyd node and on two."""

import os
import sys
import time
from contextlib import ExitStack
from pathlib import Path

from benchmarks.farm import Farm, farm
from benchmarks.measure import home_with, start, unused_port
from benchmarks.pages import SELECTORS

_SITES = 4_000
_GIVE_UP = 600
# One job at a time, so that a node stands for one core.
_NODE = "[scrapyd]\nhttp_port = {port}\nmax_proc = 1\npoll_interval = 0.2\n[settings]\ndefault = feedspiders.settings\n"


def _seconds_for_all(web: Farm, nodes: int) -> float:
    programs = Path(sys.executable).parent
    with home_with({f"s{n}": {"url": web.url(n), **SELECTORS} for n in range(_SITES)}) as home, ExitStack() as running:

        def run(*command: str, folder: Path = home) -> None:
            process = running.enter_context(start(command, home, folder))
            running.callback(process.terminate)

        options = []
        for port in [unused_port() for _ in range(nodes)]:
            folder = home / f"node-{port}"
            folder.mkdir()
            (folder / "scrapy.cfg").write_text(_NODE.format(port=port))
            run(str(programs / "scrapyd"), folder=folder)
            options += ["--scrapyd", f"http://127.0.0.1:{port}"]
        time.sleep(3)
        (home / "output").mkdir()
        began = time.monotonic()
        run(str(programs / "feedspiders"), "serve", "--port", str(unused_port()), *options)
        while sum(name.startswith("s") for name in os.listdir(home / "output")) < _SITES:
            if time.monotonic() - began > _GIVE_UP:
                sys.exit(f"the feeds did not come:\n{(home / 'log').read_text()[-2000:]}")
            time.sleep(0.5)
        return time.monotonic() - began


def main() -> None:
    with farm() as web:
        for nodes in (1, 2):
            seconds = _seconds_for_all(web, nodes)
            print(f"{nodes} node(s): {_SITES:,} feeds in {seconds:.0f} s, {_SITES / seconds:.0f} a second")


if __name__ == "__main__":
    main()
