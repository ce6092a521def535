"""What came of a request to crawl a site. The request travels in the address of the page that tells of it."""

import time
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass

from feedspiders.health.status import SiteStatus
from feedspiders.history.record import GOOD_OUTCOMES, Crawl


def request_marks(one: SiteStatus | None) -> dict[str, float]:
    """For the query: when the request is made, and when the last crawl that is over by then began."""
    return {"asked": time.time(), "after": (one and one.record.last_attempt) or 0}


@dataclass(frozen=True, slots=True)
class UpdateResult:
    is_pending: bool
    # Oldest first. One that was under way at the request counts too, since it may take the news from the next.
    crawls: list[Crawl]

    @property
    def new_items(self) -> int:
        return sum(crawl.new_items for crawl in self.crawls)

    @property
    def failure(self) -> Crawl | None:
        return next((crawl for crawl in self.crawls[-1:] if crawl.outcome not in GOOD_OUTCOMES), None)


def update_result(one: SiteStatus, query: Mapping[str, str], is_updating: bool) -> UpdateResult | None:
    """None if the query names no request."""
    with suppress(KeyError, ValueError):
        asked, after = float(query["asked"]), float(query["after"])
        since = [crawl for crawl in reversed(one.record.last_crawls) if crawl.at > after]
        own = next((number for number, crawl in enumerate(since, 1) if crawl.at >= asked), None)
        return UpdateResult(own is None and is_updating, since[:own])
    return None
