"""Full text: each item's own page, fetched once."""

from collections.abc import Mapping
from typing import NamedTuple

from msgspec.structs import replace

from feedspiders.errors import CrawlError, WallError
from feedspiders.extract.article import read_article
from feedspiders.extract.media import DURATION_FIELD, media_of_page
from feedspiders.extract.page import Page
from feedspiders.fetch.document import Document
from feedspiders.fetch.fetcher import Fetcher
from feedspiders.history.model import Entry
from feedspiders.markup.links import web_url
from feedspiders.markup.text import digest
from feedspiders.problems import Reason, problem
from feedspiders.site import Site
from feedspiders.sources.item_pages import is_put_off, page_without_wall
from feedspiders.threads import off_loop

MAX_TRIES = 4
# The rest wait for the next crawl, so that one long list does not take all day.
MAX_PER_CRAWL = 200


class Article(NamedTuple):
    html: str = ""
    enclosure: str = ""
    duration: str = ""


def _article_digest(site: Site) -> str:
    return digest(site.content_selector, site.remove_selector, site.encoding)


def lacks_article(entry: Entry, site: Site) -> bool:
    if not site.wants_full_text or entry.linkless or not entry.link.startswith("http") or entry.link == entry.enclosure:
        return False
    return entry.article != _article_digest(site) or 0 < entry.article_failures < MAX_TRIES


async def add_articles(
    listed: list[Entry], stored: Mapping[str, Entry], fetch: Fetcher, problems: list[Reason]
) -> set[str]:
    """Put entries with their articles in `listed`. Returns the guids of those that were tried now."""
    site, tried, failures = fetch.site, set[str](), []
    definition = _article_digest(site)
    for position, entry in enumerate(listed):
        before = stored.get(entry.guid)
        if before and before.article and before is not entry:
            entry = _with_stored_article(before, entry)
        if lacks_article(entry, site) and len(tried) < (MAX_PER_CRAWL if fetch.sample is None else fetch.sample):
            tried.add(entry.guid)
            try:
                entry = replace(
                    _with_article(await _article(entry.link, fetch), entry), article=definition, article_failures=0
                )
            except CrawlError as error:
                failures.append(error)
                if not is_put_off(error):
                    tries = entry.article_failures if entry.article == definition else 0
                    entry = replace(entry, article=definition, article_failures=tries + 1)
        listed[position] = entry
    if failures:
        cause = "{count} of {tried} articles failed, the first because {error}"
        problems.append(problem("articles-failed", cause, count=len(failures), tried=len(tried), error=failures[0]))
    return tried


def _with_stored_article(before: Entry, entry: Entry) -> Entry:
    article = Article(before.content, before.enclosure, before.fields.get(DURATION_FIELD, ""))
    return replace(_with_article(article, entry), article=before.article, article_failures=before.article_failures)


def _with_article(article: Article, entry: Entry) -> Entry:
    """What the list says about the item's audio or video goes ahead of what its own page does."""
    is_same_file = entry.enclosure in ("", article.enclosure)
    duration = {DURATION_FIELD: article.duration} if article.duration and is_same_file else {}
    return replace(
        entry,
        content=article.html or entry.content,
        enclosure=entry.enclosure or article.enclosure,
        fields=duration | entry.fields,
    )


async def _article(url: str, fetch: Fetcher) -> Article:
    site, document = fetch.site, await fetch.get(url)
    if document.kind == "binary":
        return Article()
    try:
        article = await off_loop(_read, document, site)
    except WallError:
        # A browser check may let the browser through.
        if site.dynamic is not True:
            raise
        article = Article()
    if not article.html and site.dynamic is True:
        document = await fetch.render(url, lambda at, text: bool(read_article(Page(at, text), site.content_selector)))
        article = await off_loop(_read, document, site)
    if not article.html and site.content_selector:
        cause = '{key.content_selector} "{selector}" matches nothing on {url}'
        raise CrawlError(problem("no-article", cause, selector=site.content_selector, url=url))
    if not article.html and not article.enclosure:
        raise CrawlError(problem("no-article", "no article was found on {url}", "set {key.content_selector}", url=url))
    return article


def _read(document: Document, site: Site) -> Article:
    page = page_without_wall(document)
    file, duration = media_of_page(page)
    return Article(read_article(page, site.content_selector), web_url(file, page.base_url) or "", duration)
