"""A whole crawl of one static site, beside a bare Scrapy spider that only fetches the page."""

import sys
from statistics import median

from benchmarks.farm import farm
from benchmarks.measure import cost_of, home_with
from benchmarks.pages import DATED_SELECTORS

_ROUNDS = 9
_BARE_SPIDER = """
import scrapy

class Bare(scrapy.Spider):
    name = "bare"
    start_urls = [{url!r}]

    def parse(self, response):
        print("fetched", len(response.body))
"""


def main() -> None:
    with farm() as web, home_with({"one": {"url": web.url(0), **DATED_SELECTORS}}) as home, home_with({}) as elsewhere:
        (elsewhere / "scrapy.cfg").unlink()
        (elsewhere / "bare.py").write_text(_BARE_SPIDER.format(url=web.url(0)))
        ours, bare = [], []
        for _ in range(_ROUNDS):
            web.publish_one_more()
            ours.append(cost_of(home, expect=": ok"))
            bare.append(cost_of(elsewhere, [sys.executable, "-m", "scrapy", "runspider", "bare.py"], "fetched"))
    seconds, bare_seconds = median(cost.seconds for cost in ours), median(cost.seconds for cost in bare)
    print(f"One site: {seconds:.2f} s of CPU, {max(cost.peak_mb for cost in ours):.0f} MB")
    print(f"Bare spider: {bare_seconds:.2f} s of CPU, {max(cost.peak_mb for cost in bare):.0f} MB")
    print(f"Ratio: {seconds / bare_seconds:.2f}")


if __name__ == "__main__":
    main()
