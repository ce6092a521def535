"""The small page of `refresh`, on sites that have been followed so long that they remember all that they may."""

import time
from pathlib import Path

from msgspec.structs import replace

from benchmarks.comparison import Comparison, size_options
from benchmarks.farm import farm
from benchmarks.measure import cost_of, home_with
from benchmarks.pages import SELECTORS, XPATHS
from benchmarks.rss_bridge import query_for, rss_bridge
from feedspiders.history.merge import REMEMBERED, expire
from feedspiders.store.histories import read_history, save_store
from feedspiders.store.paths import Home

_DAY = 86400


def main() -> None:
    given = size_options(__doc__, sites=300, rounds=5).parse_args()
    with farm() as web, rss_bridge() as peer:
        sites = {f"s{n}": {"url": web.url(n), **SELECTORS} for n in range(given.sites + 1)}
        with home_with(sites) as home, home_with({"s0": sites["s0"]}) as single:
            queries = [query_for(site) | XPATHS for site in sites.values()]
            peer(queries[:20])
            comparison = Comparison(single, given.sites)
            cost_of(home)
            for name in sites:
                _add_expired_items(home, name)
            for _ in range(given.rounds):
                web.publish_one_more()
                comparison.start_round(peer(queries))
                comparison.measure("One new item", home, "items, 1 new")
                comparison.measure("Same body", home, ": unchanged")
    comparison.report(f"{given.sites:,} sites that each remember {REMEMBERED:,} items")


def _add_expired_items(root: Path, name: str) -> None:
    home, now = Home(root), time.time()
    history = read_history(home, name)
    model = history.entries[0]
    for number in range(10_000, 10_000 + REMEMBERED):
        link, title = f"{model.link.rpartition('/')[0]}/{number}", f"Story number {number} of the local news"
        history.entries.append(replace(model, title=title, link=link, guid=link, last_seen=now - 2 * _DAY))
    save_store(home.store_file(name), expire(history, now, retention=_DAY))


if __name__ == "__main__":
    main()
