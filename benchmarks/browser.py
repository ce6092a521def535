"""A hundred script-built sites in one crawl: how many browsers, and how the memory develops."""

import time
from contextlib import suppress

import psutil

from benchmarks.farm import farm
from benchmarks.measure import CRAWL, home_with, start
from benchmarks.pages import SELECTORS

_SITES = 100
_STEP = 20


def main() -> None:
    with farm() as web:
        sites = {f"s{n}": {"url": web.url(n, "/scripted"), "dynamic": True, **SELECTORS} for n in range(_SITES)}
        with home_with(sites) as home:
            began, crawl = time.monotonic(), start(CRAWL, home)
            browsers, peaks = set(), [0.0] * (_SITES // _STEP)
            while crawl.poll() is None:
                with suppress(psutil.Error):
                    family = [psutil.Process(crawl.pid), *psutil.Process(crawl.pid).children(recursive=True)]
                    browsers |= {member.pid for member in family if _is_browser(member)}
                    step = min(len(list(home.glob("output/s*.xml"))), _SITES - 1) // _STEP
                    # PSS counts the pages that the browser's processes share only once.
                    peaks[step] = max(peaks[step], sum(member.memory_full_info().pss for member in family) / 2**20)
                time.sleep(0.5)
            feeds = len(list(home.glob("output/s*.xml")))
            print(f"{feeds} feeds in {time.monotonic() - began:.0f} s, {len(browsers)} browser")
            print(f"Peak MB during each {_STEP} sites: {', '.join(f'{peak:.0f}' for peak in peaks)}")


def _is_browser(process: psutil.Process) -> bool:
    parent = process.parent()
    return (
        "--remote-debugging-pipe" in " ".join(process.cmdline())
        and parent is not None
        and "run-driver" in parent.cmdline()
    )


if __name__ == "__main__":
    main()
