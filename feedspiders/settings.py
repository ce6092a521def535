"""Scrapy's settings. What differs from site to site is in sites.json, and the limits are in limits.py."""

from feedspiders import __version__

BOT_NAME = "feedspiders"
USER_AGENT = f"feedspiders/{__version__} (makes RSS feeds from web pages)"
DEFAULT_REQUEST_HEADERS = {"Accept": "text/html,application/xhtml+xml,application/xml;q=0.9,*/*;q=0.8"}

SPIDER_MODULES = ["feedspiders.spiders"]
SPIDER_LOADER_CLASS = "feedspiders.spiders.loader.HomeSpiderLoader"
COMMANDS_MODULE = "feedspiders.commands"
ITEM_PIPELINES = {"feedspiders.pipelines.FeedPipeline": 500}

# How many sites are visited at once, and how many of them may be in the browser.
CONCURRENT_REQUESTS = 32
CONCURRENT_REQUESTS_PER_DOMAIN = 32
FEEDSPIDERS_BROWSER_PAGES = 4

DOWNLOAD_HANDLERS_BASE = dict.fromkeys(("http", "https"), "feedspiders.fetch.handler.GuardedDownloadHandler")
DOWNLOAD_TIMEOUT = 30
DOWNLOAD_MAXSIZE = 20 * 1024 * 1024
DOWNLOAD_WARNSIZE = 1024 * 1024 * 1024
# Robots, redirects, retries, cookies and proxies follow each site's keys, hop by hop: see fetch/fetcher.py.
DOWNLOADER_MIDDLEWARES_BASE = {"scrapy.downloadermiddlewares.httpcompression.HttpCompressionMiddleware": 590}
SPIDER_MIDDLEWARES_BASE: dict[str, int] = {}
EXTENSIONS_BASE = {
    "scrapy.extensions.corestats.CoreStats": 0,
    "scrapy.extensions.closespider.CloseSpider": 0,
    "scrapy.extensions.feedexport.FeedExporter": 0,
}
TELNETCONSOLE_ENABLED = False
REMOTE_CONTROL_ENABLED = False
SCHEDULER_PRIORITY_QUEUE = "scrapy.pqueues.ScrapyPriorityQueue"

# The browser sends its own headers; fetch/browser_steps.py adds the site's where they belong.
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
