"""Which of Scrapy's components a crawl of sites.json runs with.

An ordinary spider gets them all. For other sites the fetcher does the work of most, by each site's keys, and running
them as well would add a tenth to an unchanged site's cost.
"""

from collections.abc import Iterator

from scrapy.settings import SETTINGS_PRIORITIES, BaseSettings, default_settings
from scrapy.utils.misc import load_object

from feedspiders import settings as ours
from feedspiders.errors import UsageError
from feedspiders.fetch.handler import GuardedDownloadHandler
from feedspiders.pipelines import ItemTracker, is_feed_pipeline

# The name of the home's settings module, if that does not build on ours.
FOREIGN_SETTINGS = "FEEDSPIDERS_FOREIGN_SETTINGS"

_PLAYWRIGHTS_HANDLER = "scrapy_playwright.handler.ScrapyPlaywrightDownloadHandler"
# Parts of components' paths.
_ALWAYS = ("httpcompression.", "corestats.", "closespider.", "feedexport.")
# These run once a setting that starts with the given word has been set.
_ON_DEMAND = {
    "httpcache.": "HTTPCACHE_ENABLED",
    "httpauth.": "HTTPAUTH_",
    ".stats.": "DOWNLOADER_STATS",
    "throttle.": "AUTOTHROTTLE_",
    "memusage.": "MEMUSAGE_",
    "memdebug.": "MEMDEBUG_",
    "logstats.": "LOGSTATS_",
    "telnet.": "TELNETCONSOLE_",
    "remote_control.": "REMOTE_CONTROL_",
}
# Settings that only an ordinary spider can follow, and what decides for other sites.
_FOR_ORDINARY_SPIDERS = {
    "COOKIES_": "each site has one session of its own",
    "RETRY_": "a request gets one more try, and a site the next crawl",
    "REDIRECT_": "FEEDSPIDERS_MAX_REDIRECTS decides",
    "METAREFRESH_": "a page that only leads on is always followed",
    "DEPTH_": 'the key "max_pages" decides',
    "HTTPERROR_": "an error status always fails the page",
    "REFERER_": 'the key "headers" can send a Referer',
    "REFERRER_": 'the key "headers" can send a Referer',
    "URLLENGTH_": "there is no such limit",
    "DUPEFILTER_": "each site's pages are fetched once anyway",
    "CLOSESPIDER_ITEMCOUNT": 'the key "limit" decides',
}
# Settings that the site's keys and our download handler overrule, for ordinary spiders too.
_FOR_NO_SITE = {
    "JOBDIR": "each site's store holds its state",
    "ROBOTSTXT_": 'the key "robots" decides',
    "HTTPPROXY_": 'the key "proxy" decides',
    "DOWNLOAD_TIMEOUT": 'the key "timeout" decides',
    "DOWNLOAD_MAXSIZE": "FEEDSPIDERS_MAX_PAGE_MB decides",
    "DOWNLOAD_VERIFY_": 'the key "verify_tls" decides',
    "DOWNLOAD_TLS_": "Python's defaults for TLS apply",
    "DOWNLOADER_CLIENT": "Python's defaults for TLS apply",
    "DOWNLOAD_BIND_": "the system chooses the address",
    "DOWNLOAD_FAIL_": "half a page is never read",
    "DNS": "the system looks names up",
    "TWISTED_DNS_": "the system looks names up",
    "PLAYWRIGHT_BROWSER_TYPE": "the guards work in Chromium only",
    "PLAYWRIGHT_PROCESS_REQUEST_HEADERS": "the browser sends its own headers, and those of the request",
}
_SO_ANYWAY = {"ROBOTSTXT_OBEY": True, "PLAYWRIGHT_BROWSER_TYPE": "chromium"}
# All sites of a crawl share one browser and one reactor, so a spider's custom_settings cannot set these.
_OF_THE_PROCESS = ("PLAYWRIGHT_", "TWISTED_REACTOR")


def _set_by_the_user(settings: BaseSettings) -> list[str]:
    names = (name for name in settings if (settings.getpriority(name) or 0) >= SETTINGS_PRIORITIES["project"])
    return [name for name in names if not hasattr(ours, name) or settings[name] != getattr(ours, name)]


def refused_settings(settings: BaseSettings, is_ordinary: bool = False) -> Iterator[str]:
    """A message for each of the user's settings that the crawl cannot follow."""
    if module := settings.get(FOREIGN_SETTINGS):
        yield f"`scrapy crawl` writes no feed until {module} starts with `from feedspiders.settings import *`"
    refused = _FOR_NO_SITE if is_ordinary else _FOR_NO_SITE | _FOR_ORDINARY_SPIDERS
    for name in _set_by_the_user(settings):
        start = next(filter(name.startswith, refused), None)
        usual = _SO_ANYWAY.get(name, getattr(default_settings, name, None))
        if start and settings[name] != usual:
            scope = ", except for ordinary spiders" if start in _FOR_ORDINARY_SPIDERS else ""
            yield f"The setting {name} is refused{scope}: {refused[start]}"


def refused_custom_settings(own: BaseSettings, project: BaseSettings) -> Iterator[str]:
    """The same for what an ordinary spider sets itself."""
    yield from set(refused_settings(own, True)).difference(refused_settings(project, True))
    for name in _set_by_the_user(own):
        is_shared = name.startswith(_OF_THE_PROCESS) and name not in ("PLAYWRIGHT_CONTEXTS", *_FOR_NO_SITE)
        if is_shared and own[name] != project[name]:
            yield f"The setting {name} is refused in custom_settings: all sites share it, so put it in the project's"


def check_reactor(settings: BaseSettings) -> None:
    if settings["TWISTED_REACTOR"] not in (None, default_settings.TWISTED_REACTOR):
        raise UsageError(
            "TWISTED_REACTOR names a reactor on which no crawl can run, since it needs asyncio; take it out"
        )


def keep_own_components(settings: BaseSettings) -> None:
    """Raises UsageError for settings that replace what a crawl cannot do without."""
    check_download_handlers(settings)
    # A settings module may replace ITEM_PIPELINES whole. Only `-s` or a priority of None switches ours off.
    pipelines = settings["ITEM_PIPELINES"]
    is_there = any(map(is_feed_pipeline, pipelines))
    if not is_there and settings.getpriority("ITEM_PIPELINES") != SETTINGS_PRIORITIES["cmdline"]:
        pipelines.update(ours.ITEM_PIPELINES, "project")
    if not issubclass(load_object(settings["ITEM_PROCESSOR"]), ItemTracker):
        raise UsageError("ITEM_PROCESSOR would lose every item; take it out, and use ITEM_PIPELINES")


def keep_needed_components(settings: BaseSettings, stands_in: bool) -> None:
    """For a spider that `stands_in` for an ordinary one, whose own crawler follows the CLOSESPIDER settings."""
    chosen = _set_by_the_user(settings)
    wanted = [*_ALWAYS, *(part for part, start in _ON_DEMAND.items() if any(name.startswith(start) for name in chosen))]
    if stands_in:
        wanted.remove("closespider.")
    for name in ("DOWNLOADER_MIDDLEWARES_BASE", "SPIDER_MIDDLEWARES_BASE", "EXTENSIONS_BASE"):
        components = settings[name]
        for path in [path for path in components if isinstance(path, str) and path.startswith("scrapy.")]:
            if not any(part in path for part in wanted):
                del components[path]
    # Scrapy never closes a spider that reaches this count with items from `start`.
    settings.set("CLOSESPIDER_ITEMCOUNT", 0, "cmdline")


def check_download_handlers(settings: BaseSettings) -> None:
    """Raises UsageError for a handler that would switch the guard and the browser off."""
    handlers = settings.getwithbase("DOWNLOAD_HANDLERS")
    for scheme in ("http", "https"):
        handler = handlers.get(scheme)
        if handler == _PLAYWRIGHTS_HANDLER:
            # Ours drives it, under the guards, so a spider that is written for it works as it is.
            del settings["DOWNLOAD_HANDLERS"][scheme]
        elif not handler or not issubclass(load_object(handler), GuardedDownloadHandler):
            raise UsageError(
                f"DOWNLOAD_HANDLERS gives {scheme} to {getattr(handler, '__name__', handler)}, which would switch off"
                " the guard against private addresses and the browser; take it out, or derive it from"
                " feedspiders.fetch.handler.GuardedDownloadHandler"
            )
