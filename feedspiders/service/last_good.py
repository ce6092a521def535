"""A Scrapy extension for the jobs that start while sites.json cannot be read. It runs in the job, not the service."""

from pathlib import Path
from typing import Self

from scrapy import signals
from scrapy.crawler import Crawler

from feedspiders.crawl.run import Run
from feedspiders.home import Home
from feedspiders.service.board import last_good_file
from feedspiders.site import Site
from feedspiders.spiders.base import FeedSpider


class _LastGoodHome(Home):
    @property
    def sites_file(self) -> Path:
        return last_good_file(self)


class _LastGoodRun(Run):
    def plan(self, names: list[str], spider: str | None, due: bool, force: bool) -> list[Site]:
        sites = super().plan(names, spider, due, force)
        # That the copy can be read says nothing about sites.json.
        self._findings.pop("sites.json", None)
        return sites


class LastGoodDefinitions:
    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        extension = cls()
        crawler.signals.connect(extension.spider_opened, signals.spider_opened)
        return extension

    def spider_opened(self, spider: FeedSpider) -> None:
        spider.run = _LastGoodRun(_LastGoodHome(spider.run.home.root), spider.run.limits)
