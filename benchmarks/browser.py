"""Script-built sites: the first crawl's browsers and memory, and the second crawl's CPU beside that of static sites."""

import sys
import time
from contextlib import suppress
from pathlib import Path
from statistics import median

import psutil

from benchmarks.farm import Farm, farm
from benchmarks.measure import CRAWL, cost_of, home_with, start
from benchmarks.pages import SELECTORS

_STEPS = 5
_PATHS = {"From an API": "/fetching", "From embedded state": "/state"}
# With this as the browser, a crawl that needs one fails.
_WITHOUT_BROWSER = ("env", "FEEDSPIDERS_BROWSER=/bin/false", *CRAWL)


def main(sites: int = 100, rounds: int = 3) -> None:
    with farm() as web:

        def sites_at(path: str) -> dict[str, dict[str, str]]:
            return {f"s{n}": {"url": web.url(n, path), "dynamic": "auto", **SELECTORS} for n in range(sites)}

        with home_with(sites_at("/list")) as static:
            cost_of(static)
            for kind, path in _PATHS.items():
                with home_with(sites_at(path)) as scripted:
                    print(f"{kind}, {sites} sites")
                    _first_crawl(scripted, sites)
                    _later_crawls(web, scripted, static, sites, rounds)


def _first_crawl(home: Path, sites: int) -> None:
    began, crawl = time.monotonic(), start(CRAWL, home)
    browsers, peaks = set(), [0.0] * _STEPS
    while crawl.poll() is None:
        with suppress(psutil.Error):
            family = [psutil.Process(crawl.pid), *psutil.Process(crawl.pid).children(recursive=True)]
            browsers |= {member.pid for member in family if _is_browser(member)}
            step = min(len(list(home.glob("output/s*.xml"))), sites - 1) * _STEPS // sites
            # PSS counts the pages that the browser's processes share only once.
            peaks[step] = max(peaks[step], sum(member.memory_full_info().pss for member in family) / 2**20)
        time.sleep(0.5)
    feeds = len(list(home.glob("output/s*.xml")))
    print(f"  First crawl: {feeds} feeds in {time.monotonic() - began:.0f} s, {len(browsers)} browser")
    print(f"  Peak MB during each fifth of the sites: {', '.join(f'{peak:.0f}' for peak in peaks)}")


def _later_crawls(web: Farm, scripted: Path, static: Path, sites: int, rounds: int) -> None:
    pairs = []
    for _ in range(rounds):
        web.publish_one_more()
        pairs.append([cost_of(home, _WITHOUT_BROWSER, "items, 1 new", sites).seconds for home in (scripted, static)])
    seconds, ratio = median(ours for ours, _ in pairs), median(ours / theirs for ours, theirs in pairs)
    print(f"  With one new item each and no browser: {seconds:.1f} s of CPU, {ratio:.2f} times that of static sites")


def _is_browser(process: psutil.Process) -> bool:
    parent = process.parent()
    return (
        "--remote-debugging-pipe" in " ".join(process.cmdline())
        and parent is not None
        and "run-driver" in parent.cmdline()
    )


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
