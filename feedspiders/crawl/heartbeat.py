"""A job's sign of life, by which the service tells a long visit from one that has stalled."""

import os
import time
from contextlib import suppress
from typing import Self

from scrapy import signals
from scrapy.crawler import Crawler
from scrapy.exceptions import NotConfigured

from feedspiders.store.paths import HEARTBEAT_SETTING

# In seconds. The service stops only a job that has been silent for far longer.
_BEAT_EVERY = 10


class Heartbeat:
    """A Scrapy extension that touches the file that the service names, as long as requests keep ending."""

    def __init__(self, path: str) -> None:
        self._path = path
        self._next_beat = 0.0

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        if not (path := crawler.settings.get(HEARTBEAT_SETTING)):
            raise NotConfigured
        heartbeat = cls(path)
        crawler.signals.connect(heartbeat.beat, signals.request_left_downloader)
        return heartbeat

    def beat(self) -> None:
        if time.monotonic() >= self._next_beat:
            self._next_beat = time.monotonic() + _BEAT_EVERY
            with suppress(OSError):
                os.utime(self._path)
