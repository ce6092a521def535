"""The item pipeline: it deduplicates by guid, keeps the history and publishes each site as it finishes."""

from collections import defaultdict
from typing import Any, Self

from scrapy.crawler import Crawler
from scrapy.exceptions import DropItem

from feedspiders.crawl.run import Run
from feedspiders.errors import StoreError
from feedspiders.history.report import SiteDone
from feedspiders.home.publishing import publish
from feedspiders.items import FeedItem


class FeedPipeline:
    """A pipeline that is placed ahead of this one may change or drop FeedItems, and must pass all else on."""

    def __init__(self, crawler: Crawler) -> None:
        self._crawler = crawler
        self._items: dict[str | None, dict[str | None, FeedItem]] = defaultdict(dict)

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(crawler)

    @property
    def _run(self) -> Run | None:
        return getattr(self._crawler.spider, "run", None)

    def process_item(self, item: Any) -> Any:
        if isinstance(item, SiteDone) and self._run:
            self._publish(item, self._run)
            raise DropItem("the end of a site is no item to export")
        if isinstance(item, FeedItem) and self._items[item.site].setdefault(item.guid, item) is not item:
            raise DropItem(f"{item.site} has the guid {item.guid} twice")
        return item

    def close_spider(self) -> None:
        if self._run:
            self._run.finish()

    def _publish(self, done: SiteDone, run: Run) -> None:
        items = self._items.pop(done.site.name, {})
        if done.listed is not None:
            done.listed = [entry for entry in done.listed if entry.guid in items or entry.guid not in done.fresh]
            for entry in done.listed:
                if entry.guid in done.fresh:
                    entry.take_content(items[entry.guid])
        try:
            run.succeed(done.site, publish(run.home, done, run.is_still_defined))
        except StoreError as error:
            run.fail(done.site.name, error)
