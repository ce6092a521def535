"""The formats as Scrapy item exporters, for `scrapy crawl -O items.rss`."""

from datetime import datetime
from io import BytesIO
from operator import attrgetter
from typing import Any
from urllib.parse import urljoin

from scrapy.exporters import BaseItemExporter

from feedspiders.exporters import RENDERERS
from feedspiders.exporters.feed import Feed
from feedspiders.history.model import Entry
from feedspiders.items import FeedItem


class RssExporter(BaseItemExporter):
    format_name = "rss"

    def __init__(self, file: BytesIO, **options: Any) -> None:
        super().__init__(dont_fail=True, **options)
        self._file = file
        self._entries: dict[str, Entry] = {}
        self._sites: dict[str, None] = {}

    def export_item(self, item: FeedItem) -> None:
        date = int(item.date.timestamp()) if isinstance(item.date, datetime) else 0
        entry = Entry("", "", guid=item.guid or "", date=date)
        entry.take_content(item)
        self._entries.setdefault(entry.guid, entry)
        self._sites[item.site or ""] = None

    def finish_exporting(self) -> None:
        entries = sorted(self._entries.values(), key=attrgetter("date"), reverse=True)
        title = ", ".join(self._sites) or "feedspiders"
        link, updated = (urljoin(entries[0].link, "/"), entries[0].date) if entries else ("", 0)
        self._file.write(RENDERERS[self.format_name](Feed(title, link, f"Items from {title}", updated, entries)))


class AtomExporter(RssExporter):
    format_name = "atom"


class JsonFeedExporter(RssExporter):
    format_name = "json"


class RdfExporter(RssExporter):
    format_name = "rdf"
