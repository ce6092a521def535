"""Full text: each item's own page, fetched once."""

from collections.abc import Mapping

from msgspec.structs import replace

from feedspiders.errors import CrawlError
from feedspiders.extract.article import read_article
from feedspiders.extract.page import Page
from feedspiders.extract.text import digest
from feedspiders.fetch.fetcher import Fetcher
from feedspiders.history.model import Entry
from feedspiders.site import Site

MAX_TRIES = 4
# The rest wait for the next crawl, so that one long list does not take all day.
MAX_PER_CRAWL = 200


def _article_digest(site: Site) -> str:
    return digest(site.content_selector, site.remove_selector, site.encoding)


def lacks_article(entry: Entry, site: Site) -> bool:
    if not site.wants_full_text or entry.linkless or not entry.link.startswith("http"):
        return False
    return entry.article != _article_digest(site) or 0 < entry.article_failures < MAX_TRIES


async def add_articles(
    listed: list[Entry], stored: Mapping[str, Entry], fetch: Fetcher, problems: list[str]
) -> set[str]:
    """Give the entries their articles, in place in `listed`. Returns the guids of those that were fetched now."""
    site, fetched, failures = fetch.site, set[str](), []
    definition = _article_digest(site)
    for position, entry in enumerate(listed):
        before = stored.get(entry.guid)
        if before and before.article and before is not entry:
            entry = replace(
                entry, content=before.content, article=before.article, article_failures=before.article_failures
            )
        if lacks_article(entry, site) and len(fetched) < (MAX_PER_CRAWL if fetch.sample is None else fetch.sample):
            fetched.add(entry.guid)
            tries = entry.article_failures if entry.article == definition else 0
            entry = replace(entry, article=definition, article_failures=0)
            try:
                entry.content = await _article(entry.link, fetch) or entry.content
            except CrawlError as error:
                entry.article_failures = tries + 1
                failures.append(error)
        listed[position] = entry
    if failures:
        problems.append(f"{len(failures)} of {len(fetched)} articles failed, the first because {failures[0]}")
    return fetched


async def _article(url: str, fetch: Fetcher) -> str:
    site, document = fetch.site, await fetch.get(url)
    if not document.is_text:
        return ""
    html = read_article(document.page, site.content_selector)
    if not html and site.dynamic is True:
        document = await fetch.render(url, lambda at, text: bool(read_article(Page(at, text), site.content_selector)))
        html = read_article(document.page, site.content_selector)
    if not html and site.content_selector:
        raise CrawlError(f'content_selector "{site.content_selector}" matches nothing on {url}')
    if not html:
        raise CrawlError(f"no article was found on {url}; set content_selector")
    return html
