"""Scrapy's settings. What differs from site to site is in sites.json, and the limits are in limits.py."""

import os

from scrapy.settings import default_settings

from feedspiders import __version__

BOT_NAME = "feedspiders"
USER_AGENT = f"feedspiders/{__version__} (makes RSS feeds from web pages)"
DEFAULT_REQUEST_HEADERS = {"Accept": "text/html,application/xhtml+xml,application/xml;q=0.9,*/*;q=0.8"}

SPIDER_MODULES = ["feedspiders.spiders"]
SPIDER_LOADER_CLASS = "feedspiders.spiders.finding.HomeSpiderLoader"
COMMANDS_MODULE = "feedspiders.commands"
ITEM_PIPELINES = {"feedspiders.pipelines.FeedPipeline": 500}
ITEM_PROCESSOR = "feedspiders.pipelines.ItemTracker"

# How many sites are visited at once, and how many of them may be in the browser.
CONCURRENT_REQUESTS = 32
CONCURRENT_REQUESTS_PER_DOMAIN = 32
FEEDSPIDERS_BROWSER_PAGES = 4

DOWNLOAD_HANDLERS_BASE = dict.fromkeys(("http", "https"), "feedspiders.fetch.handler.GuardedDownloadHandler")
DOWNLOAD_TIMEOUT = 30
DOWNLOAD_MAXSIZE = 20 * 1024 * 1024
DOWNLOAD_WARNSIZE = 1024 * 1024 * 1024
# With HTTPCACHE_ENABLED, these answers would be repeated for good.
HTTPCACHE_IGNORE_HTTP_CODES = [304, 429, 500, 502, 503, 504]

# A crawl leaves out those of Scrapy's components that it does not need; see components.py. These stand here so that a
# settings module can add to them.
DOWNLOADER_MIDDLEWARES_BASE = dict(default_settings.DOWNLOADER_MIDDLEWARES_BASE)
SPIDER_MIDDLEWARES_BASE = dict(default_settings.SPIDER_MIDDLEWARES_BASE)
EXTENSIONS_BASE = default_settings.EXTENSIONS_BASE | {"feedspiders.crawl.heartbeat.Heartbeat": 0}
# Scrapy's cookie middleware would download the list of public suffixes, past all guards. It has a copy.
os.environ.setdefault("TLDEXTRACT_PUBLIC_SUFFIX_LIST_URLS", "")
TELNETCONSOLE_ENABLED = False
REMOTE_CONTROL_ENABLED = False
SCHEDULER_PRIORITY_QUEUE = "scrapy.pqueues.ScrapyPriorityQueue"

# The browser sends its own headers; fetch/browser/traffic.py adds the site's where they belong.
PLAYWRIGHT_PROCESS_REQUEST_HEADERS = None

FEED_EXPORT_ENCODING = "utf-8"
FEED_EXPORTERS = {
    "rss": "feedspiders.exporters.for_scrapy.RssExporter",
    "atom": "feedspiders.exporters.for_scrapy.AtomExporter",
    "rdf": "feedspiders.exporters.for_scrapy.RdfExporter",
    "jsonfeed": "feedspiders.exporters.for_scrapy.JsonFeedExporter",
}

LOG_LEVEL = "INFO"
LOG_FORMAT = "%(asctime)s %(levelname)s %(message)s"
LOG_FORMATTER = "feedspiders.logs.QuietLogFormatter"
LOG_VERSIONS: list[str] = []
