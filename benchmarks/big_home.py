"""A job of ten due sites, in a home of 200 sites and in one of 20,000."""

import time
from pathlib import Path

from msgspec.structs import replace

from benchmarks.farm import farm
from benchmarks.measure import CRAWL, cost_of, home_with
from benchmarks.pages import SELECTORS
from feedspiders.site.definitions import Definitions
from feedspiders.store.histories import read_history, save_store
from feedspiders.store.paths import Home

_DUE = [f"s{n}" for n in range(10)]
_ROUNDS = 5
_COMMANDS = {
    "as the service sends it": (*CRAWL, "-a", f"site={','.join(_DUE)}", "-a", "due=1"),
    "as cron runs it": (*CRAWL, "-a", "due=1"),
}


def _as_if_crawled(root: Path) -> None:
    """Give each site that is not due a short history of its own."""
    home = Home(root)
    history = read_history(home, _DUE[0])
    for site in Definitions.read(home.sites_file).validate()[0]:
        if site.name not in _DUE:
            record = replace(history.record, definition=site.digest, last_attempt=time.time())
            save_store(home.store_file(site.name), replace(history, record=record, entries=history.entries[:1]))


def main() -> None:
    seconds = {}
    with farm() as web:
        for count in (200, 20_000):
            intervals = {f"s{n}": "1s" if n < len(_DUE) else "1d" for n in range(count)}
            sites = {
                name: {"url": web.url(n), "interval": intervals[name], **SELECTORS} for n, name in enumerate(intervals)
            }
            with home_with(sites) as home:
                cost_of(home, _COMMANDS["as the service sends it"])
                _as_if_crawled(home)
                for way, command in _COMMANDS.items():
                    costs = []
                    for _ in range(_ROUNDS):
                        time.sleep(1)
                        costs.append(cost_of(home, command, expect="unchanged", times=len(_DUE)).seconds)
                    seconds[way, count] = sorted(costs)[_ROUNDS // 2]
    for way in _COMMANDS:
        small, big = seconds[way, 200], seconds[way, 20_000]
        print(f"{way}: {small:.2f} s among 200 sites, {big:.2f} s among 20,000, {big / small:.1f} times")


if __name__ == "__main__":
    main()
