"""What is added to a site's list once its items are known: articles, facts about media files, and watched changes."""

import logging
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import NamedTuple
from urllib.parse import urlsplit

from msgspec.structs import replace

from feedspiders.crawl.matching import Matching
from feedspiders.crawl.reading import Reading
from feedspiders.errors import CrawlError, HttpError, WallError
from feedspiders.exporters.feed import UNKNOWN_TYPE, enclosure_of, is_episode
from feedspiders.extract.article import read_article
from feedspiders.extract.media import DURATION_FIELD, is_media_type, media_of_page
from feedspiders.extract.page import Page
from feedspiders.extract.walls import without_wall
from feedspiders.fetch.document import Document
from feedspiders.fetch.fetcher import Fetcher
from feedspiders.fetch.responses import is_put_off
from feedspiders.history.model import Entry
from feedspiders.markup.links import web_url
from feedspiders.markup.text import digest
from feedspiders.problems import Reason, problem
from feedspiders.site import Site
from feedspiders.threads import off_loop
from feedspiders.watch.fields import announce_changes

logger = logging.getLogger(__name__)
# How many times a failing article is asked for.
MAX_TRIES = 4
# The rest wait for the next crawl, so that one long list does not take all day.
_MOST_ARTICLES = _MOST_FILES_ASKED = 200

_LENGTH, _TYPE = "enclosure_length", "enclosure_type"
# RSS writes 0 for an unknown length. Storing it also keeps the file from being asked about again.
_UNKNOWN_LENGTH = "0"


@dataclass(slots=True)
class Enriched:
    listed: list[Entry]
    # The guids of the entries that are new or changed.
    fresh: set[str]
    problems: list[Reason] = field(default_factory=list)
    # Some of it was left for the next crawl, which must then read the page even if that is unchanged.
    is_unfinished: bool = False
    # See `Notes.watched`.
    watched: dict[str, dict[str, str]] = field(default_factory=dict)


async def enrich(matching: Matching, reading: Reading) -> Enriched:
    site, history, reader = reading.site, reading.history, reading.urls[0].reader
    listed = list(matching.listed)
    enriched = Enriched(
        listed, {entry.guid for entry, draft in zip(listed, matching.kept, strict=True) if draft.is_fresh}
    )
    has_details = site.wants_full_text or any(entry.enclosure for entry in listed)
    if has_details and not any(source.lists_changes for source in reading.sources):
        stored = {entry.guid: entry for entry in history.known}
        if site.wants_full_text:
            enriched.fresh |= await _add_articles(listed, stored, reader.fetch, enriched.problems)
        asked, enriched.is_unfinished = await _describe_enclosures(listed, stored, reader.fetch)
        enriched.fresh |= asked
    if site.watch_fields:
        pairs = zip(matching.drafts, matching.matches, strict=True)
        turned_away = {match.guid: draft.entry for draft, match in pairs if match and not draft.is_wanted}
        changes, enriched.watched = announce_changes(site, history, listed, enriched.fresh, turned_away, reader.now)
        listed[:0] = changes
        enriched.fresh.update(entry.guid for entry in changes)
    return enriched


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


async def _add_articles(
    listed: list[Entry], stored: Mapping[str, Entry], fetch: Fetcher, problems: list[Reason]
) -> set[str]:
    """Put entries with their articles in `listed`, each fetched once. Gives the guids of those that were tried now."""
    site, tried, failures = fetch.site, set[str](), []
    definition = _article_digest(site)
    for position, entry in enumerate(listed):
        before = stored.get(entry.guid)
        if before and before.article and before is not entry:
            entry = _with_stored_article(before, entry)
        if lacks_article(entry, site) and len(tried) < (_MOST_ARTICLES if fetch.sample is None else fetch.sample):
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
    page = without_wall(document.page)
    file, duration = media_of_page(page)
    return Article(read_article(page, site.content_selector), web_url(file, page.base_url) or "", duration)


async def _describe_enclosures(
    listed: list[Entry], stored: Mapping[str, Entry], fetch: Fetcher
) -> tuple[set[str], bool]:
    """Put entries with the length and type of their files in `listed`. Podcast apps need both, so HEAD asks once.

    Gives the guids of those that were asked about, and whether any wait for the next crawl.
    """
    asked, some_wait, silent_hosts = set[str](), False, set[str]()
    for position, entry in enumerate(listed):
        if not entry.enclosure or _LENGTH in entry.fields:
            continue
        before, host = stored.get(entry.guid), urlsplit(entry.enclosure).netloc
        if before and _LENGTH in before.fields and _is_same_file(entry.enclosure, before.enclosure):
            details = {name: before.fields[name] for name in (_LENGTH, _TYPE) if name in before.fields}
            listed[position] = replace(entry, fields=details | entry.fields)
        elif not is_episode(entry) and enclosure_of(entry)[0] != UNKNOWN_TYPE:
            continue
        elif host in silent_hosts or len(asked) >= (_MOST_FILES_ASKED if fetch.sample is None else fetch.sample):
            some_wait = True
        elif described := await _ask(entry, fetch, silent_hosts):
            listed[position] = described
            asked.add(entry.guid)
        else:
            some_wait = True
    return asked, some_wait


def _is_same_file(url: str, other: str) -> bool:
    """Many hosts sign a file's address anew for each visitor."""
    return url.partition("?")[0] == other.partition("?")[0]


async def _ask(entry: Entry, fetch: Fetcher, silent_hosts: set[str]) -> Entry | None:
    """None if the host wants to be asked later. An episode plays without its length, so a failure is no problem."""
    try:
        answer = await fetch.head(entry.enclosure)
    except CrawlError as error:
        logger.debug("%s: no length for an enclosure: %s", fetch.site.name, fetch.secrets.hide(str(error)))
        if is_put_off(error) or not isinstance(error, HttpError):
            silent_hosts.add(urlsplit(entry.enclosure).netloc)
        return None if is_put_off(error) else replace(entry, fields=entry.fields | {_LENGTH: _UNKNOWN_LENGTH})
    return _described(entry, answer, is_guess=not fetch.site.enclosure_selector and _TYPE not in entry.fields)


def _described(entry: Entry, answer: Document, is_guess: bool) -> Entry:
    media_type = answer.header("Content-Type").partition(";")[0].strip().lower()
    length = answer.header("Content-Length")
    if media_type == "text/html":
        # A page about the file, such as /wiki/File:Bell.ogg.
        return replace(
            entry, enclosure="" if is_guess else entry.enclosure, fields=entry.fields | {_LENGTH: _UNKNOWN_LENGTH}
        )
    is_of_file = length.isdecimal() and answer.header("Content-Encoding") in ("", "identity")
    details = {_LENGTH: length if is_of_file else _UNKNOWN_LENGTH}
    # Servers call any file "application/octet-stream", and then its name says more.
    if is_media_type(media_type) or (media_type and not is_episode(entry)):
        details[_TYPE] = media_type
    return replace(entry, fields=details | entry.fields)
