"""The item pipeline: it deduplicates by guid, keeps the history, and publishes each site once its items are through."""

import asyncio
import logging
from contextvars import ContextVar
from dataclasses import dataclass, field
from typing import Any, Self

from scrapy import signals
from scrapy.crawler import Crawler
from scrapy.exceptions import DropItem
from scrapy.pipelines import ItemPipelineManager
from scrapy.utils.misc import build_from_crawler, load_object

from feedspiders.crawl.revising import revise
from feedspiders.crawl.run import CrawlRun
from feedspiders.errors import StoreError, describe_exception
from feedspiders.history.after_visit import SiteDone
from feedspiders.history.record import GOOD_OUTCOMES
from feedspiders.items import FeedItem, as_feed_item
from feedspiders.signals import site_published
from feedspiders.site import Site
from feedspiders.store.publishing import Published, publish_in_stages, publish_repeat
from feedspiders.threads import Stages, off_loop, off_loop_in_stages

logger = logging.getLogger(__name__)

# A setting: `run_spider` runs this crawl, and not one of Scrapy's commands or a script.
OWN_RUNNER = "FEEDSPIDERS_OWN_RUNNER"
# So many sites are written together. Each holds up to six open files meanwhile, and 32 sites are no faster.
_WRITTEN_TOGETHER = 16


@dataclass
class _Batch:
    """One site's items on their way through the pipelines, by the guids that they were yielded with."""

    done: SiteDone
    under_way: list[asyncio.Event] = field(default_factory=list)
    arrived: dict[str, FeedItem] = field(default_factory=dict)
    failures: dict[str, str] = field(default_factory=dict)
    # The guids that the items have on arrival.
    guids: set[str | None] = field(default_factory=set)


# The item that this task carries. Earlier pipelines may have changed its every field, or replaced it.
_carried: ContextVar[tuple[_Batch, str] | None] = ContextVar("carried", default=None)


class FeedPipeline:
    """An item goes into the feed unless a pipeline ahead of this one drops it, or any pipeline raises."""

    def __init__(self, crawler: Crawler) -> None:
        self._crawler = crawler
        self.batches: dict[str | None, _Batch] = {}
        self._publishing: set[asyncio.Task[None]] = set()
        self._writing = asyncio.Semaphore(_WRITTEN_TOGETHER)
        self._finishing: asyncio.Task[None] | None = None
        # Scrapy stops waiting for the pipelines to close when one of them raises.
        crawler.signals.connect(self._closed, signals.spider_closed)

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(crawler)

    @property
    def _run(self) -> CrawlRun | None:
        run = getattr(self._crawler.spider, "run", None)
        return run if isinstance(run, CrawlRun) else None

    def expect(self, done: SiteDone) -> None:
        """The spider is about to yield this visit's items."""
        self.batches[done.site.name] = _Batch(done)

    def publish_when_through(self, done: SiteDone) -> None:
        """The spider has yielded them all."""
        task = asyncio.create_task(self._publish(self.batches.get(done.site.name) or _Batch(done)))
        self._publishing.add(task)
        task.add_done_callback(self._publishing.discard)

    def process_item(self, item: Any) -> Any:
        batch, yielded_as = _carried.get() or (None, "")
        # Where a subclass stands beside this pipeline, only the first of the two has batches.
        if batch and self.batches.get(batch.done.site.name) is batch:
            item = as_feed_item(item)
            if item.guid and item.guid in batch.guids:
                raise DropItem(f"{batch.done.site.name} has the guid {item.guid} twice")
            batch.guids.add(item.guid)
            batch.arrived[yielded_as] = item
        return item

    def open_spider(self) -> None:
        if self._run is None and not self._crawler.settings.getbool(OWN_RUNNER):
            advice = 'a site needs "spider": "%s", and a script must start the spider by that name'
            name = self._crawler.spider and self._crawler.spider.name
            logger.warning(f"This is no site's crawl, so no feed is written; {advice}", name)

    async def close_spider(self) -> None:
        await self._closed()

    async def _closed(self) -> None:
        self._finishing = self._finishing or asyncio.create_task(self._finish())
        await self._finishing

    async def _finish(self) -> None:
        await asyncio.gather(*self._publishing)
        if (run := self._run) and self._crawler.get_item_pipeline(FeedPipeline) is self:
            merged: list[tuple[Site, Published]] = []
            run.on_published = lambda site, published: merged.append((site, published))
            await off_loop(run.finish)
            for site, published in merged:
                await self._announce(site, published)

    async def _publish(self, batch: _Batch) -> None:
        run, site = self._run, batch.done.site
        assert run
        for through in batch.under_way:
            await through.wait()
        self.batches.pop(site.name, None)
        try:
            # Most visits are repeats, and handing one to a thread would be a fifth of its cost.
            if not (published := publish_repeat(run.home, batch.done, run.is_still_defined)):
                async with self._writing:
                    published = await off_loop_in_stages(_store, batch, run)
        except StoreError as error:
            run.fail(site.name, error)
        except Exception as error:
            # A fault of this program must not stop the other sites, and deserves its traceback.
            logger.exception("%s: unexpected error", site.name)
            run.fail(site.name, StoreError(f"unexpected {type(error).__name__}; see the log"))
        else:
            run.succeed(site, published)
            if published and published.record.outcome in GOOD_OUTCOMES and batch.done.listed is not None:
                await self._announce(site, published)

    async def _announce(self, site: Site, published: Published) -> None:
        new_items = [entry.as_item(site.name) for entry in published.new_entries]
        await self._crawler.signals.send_catch_log_async(site_published, site=site.name, new_items=new_items)


def _store(batch: _Batch, run: CrawlRun) -> Stages[Published | None]:
    done = revise(batch.done, batch.arrived, batch.failures) if batch.done.fresh else batch.done
    return (yield from publish_in_stages(run.home, done, run.is_still_defined))


class ItemTracker(ItemPipelineManager):
    """Scrapy's item processor, which also tells FeedPipeline when each item is through, and whether it failed.

    An ordinary spider's items have passed the project's pipelines in that spider's own crawler. Such pipelines may not
    even open with another spider, so in its home they are made here only once another site has an item for them.
    """

    _postpones = False
    _whole: asyncio.Task[ItemPipelineManager] | None = None

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        wanted = [load_object(path) for path in cls._get_mwlist_from_settings(crawler.settings)]
        ours = [pipeline for pipeline in wanted if is_feed_pipeline(pipeline)]
        if wanted == ours or not getattr(crawler.spider, "may_run_ordinary_spiders", False):
            return super().from_crawler(crawler)
        tracker = cls(*(build_from_crawler(pipeline, crawler) for pipeline in ours), crawler=crawler)
        tracker._postpones = True
        return tracker

    @property
    def feed_pipeline(self) -> FeedPipeline | None:
        return next((pipeline for pipeline in self.middlewares if isinstance(pipeline, FeedPipeline)), None)

    async def process_item_async(self, item: Any) -> Any:
        pipeline = self.feed_pipeline
        batch = pipeline.batches.get(item.site) if pipeline and isinstance(item, FeedItem) else None
        if batch is None:
            return await super().process_item_async(item)
        guid = item.guid
        batch.under_way.append(through := asyncio.Event())
        _carried.set((batch, guid))
        try:
            if self._postpones and not self._spider.is_ordinary(batch.done.site.spider):  # type: ignore[attr-defined]
                self._whole = self._whole or asyncio.create_task(self._open_all())
                return await (await self._whole).process_item_async(item)
            return await super().process_item_async(item)
        except Exception as error:
            if not isinstance(error, DropItem):
                batch.failures[guid] = describe_exception(error)
            raise
        finally:
            through.set()

    async def close_spider_async(self) -> None:
        whole = await self._whole if self._whole and not self._whole.exception() else None
        await (whole.close_spider_async() if whole else super().close_spider_async())

    async def _open_all(self) -> ItemPipelineManager:
        assert self.crawler
        ours = {type(pipeline): pipeline for pipeline in self.middlewares}
        made = ItemPipelineManager.from_crawler(self.crawler).middlewares
        whole = ItemPipelineManager(*(ours.get(type(pipeline), pipeline) for pipeline in made), crawler=self.crawler)
        await whole.open_spider_async()
        return whole


def is_feed_pipeline(pipeline: Any) -> bool:
    return issubclass(load_object(pipeline), FeedPipeline)
