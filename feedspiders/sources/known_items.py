"""Telling whether a list is the one whose items are stored."""

from collections import Counter
from collections.abc import Iterator, Sequence
from datetime import UTC, datetime
from itertools import islice
from typing import TYPE_CHECKING

from feedspiders.extract.loader import load_item
from feedspiders.extract.rows import Listing, Row
from feedspiders.history.identity.link_parts import leads_to_one_article
from feedspiders.history.model import Entry
from feedspiders.markup.links import clean_link, link_key, link_shape
from feedspiders.markup.text import clean_text
from feedspiders.site import Site
from feedspiders.sources.surroundings import is_aside
from feedspiders.threads import cached_property

if TYPE_CHECKING:
    from feedspiders.detect import KnownItem

_ENOUGH_TO_SEARCH_FOR = 300
_ENOUGH_TO_AGREE = 3
_USUAL_LENGTH = 0.75
_TOO_LONG_FOR_A_BOX = 12
# A bound, so that a page of items with one title stays quick.
_NAMESAKES = 20


def titles_and_links(listing: Listing, site: Site) -> Iterator[tuple[str, str]]:
    """Each row's title and link, as an entry would hold them."""
    for row in listing.rows:
        yield _title_and_link(row, listing, site)


def _title_and_link(row: Row, listing: Listing, site: Site) -> tuple[str, str]:
    base = row.base_url or listing.base_url
    if site.patterns or site.templates or "title" not in row.values:
        loaded = load_item(row.values, site, base, listing.encoding)
        title, link = (loaded[0].title, loaded[0].link) if loaded else ("", "")
    else:
        title = clean_text(row.values["title"][0])
        link = clean_link(row.values.get("link", [""])[0], base, site.strip_params, listing.encoding)
    return title or "", link or listing.home_url or listing.url


class KnownItems:
    """The stored items of one of a site's URLs. It is false if there are none."""

    def __init__(self, entries: Sequence[Entry], site: Site, page_name: str) -> None:
        self._entries = [entry.as_on_page() for entry in entries if not entry.change_of]
        self._site, self._page_name = site, page_name
        self._last_going_on: Listing | None = None

    def __bool__(self) -> bool:
        return bool(self._entries)

    @cached_property
    def listed(self) -> list[Entry]:
        """Those that were on this page at the last good crawl."""
        return [entry for entry in self._entries if entry.last_seen is None and entry.page == self._page_name]

    @cached_property
    def _links_by_title(self) -> dict[str, list[str]]:
        links: dict[str, list[str]] = {}
        for entry in self._entries:
            links.setdefault(entry.title, []).append(entry.link)
        return links

    @cached_property
    def _likeliest(self) -> list[Entry]:
        def distance(entry: Entry) -> tuple[bool, bool]:
            return entry.last_seen is not None, entry.page != self._page_name

        return sorted(self._entries, key=distance)[:_ENOUGH_TO_SEARCH_FOR]

    @property
    def to_search_for(self) -> "list[KnownItem]":
        from feedspiders.detect import KnownItem

        def date_of(entry: Entry) -> datetime | None:
            return datetime.fromtimestamp(entry.date, UTC) if entry.dating == "page" else None

        return [
            KnownItem(entry.title, entry.link, entry.description, date_of(entry), entry.author, entry.fields)
            for entry in self._likeliest
        ]

    def _agreeing(self, listing: Listing) -> Iterator[str]:
        """The titles of the rows that have both the title and the link of a known item."""
        for row in listing.rows:
            title, href = (row.values.get(field, ("",))[0] for field in ("title", "link"))
            # Most rows need no cleaning to be known, which saves a twentieth of a crawl.
            if len(href) > 1 and any(link.endswith(href) for link in self._links_by_title.get(title, ())[:_NAMESAKES]):
                yield title
                continue
            title, link = _title_and_link(row, listing, self._site)
            if (links := self._links_by_title.get(title)) and link_key(link) in map(link_key, links[:_NAMESAKES]):
                yield title

    @cached_property
    def _link_keys(self) -> set[str]:
        return {link_key(entry.link) for entry in self._entries if not entry.linkless}

    def has_link(self, link: str) -> bool:
        return link_key(link) in self._link_keys

    def _sharing(self, listing: Listing) -> int:
        """The number of rows that have the title or the link of a known item."""
        rows = set(titles_and_links(listing, self._site))
        return sum(title in self._links_by_title or self.has_link(link) for title, link in rows)

    def go_on_in(self, listing: Listing) -> bool:
        """The quick test that most crawls pass: the list has its usual length, and a few items are as they were."""
        # Every crawl asks this twice of the same list.
        if listing is self._last_going_on:
            return True
        needed = max(1, min(_ENOUGH_TO_AGREE, len(self.listed) // 2))
        is_long_enough = len(listing.rows) >= _USUAL_LENGTH * len(self.listed)
        if is_long_enough and len(list(islice(self._agreeing(listing), needed))) == needed:
            self._last_going_on = listing
        return listing is self._last_going_on

    def are_in(self, listing: Listing) -> bool:
        shared = self._sharing(listing)
        return shared > 0 and shared >= min(2, len(self._entries), len(listing.rows))

    def count_new(self, listing: Listing) -> int:
        return len(set(titles_and_links(listing, self._site))) - self._sharing(listing)

    def are_unlike(self, listing: Listing) -> bool:
        """For a list with other items and other links: whether it is also placed, linked or as short as adverts are."""
        rows = set(titles_and_links(listing, self._site))
        hosts = {link_shape(listing.url)[0], *(shape[0] for shape in self._shapes)}
        leads_away = not self._link_anywhere and hosts.isdisjoint(link_shape(link)[0] for _, link in rows)
        is_short = len(self.listed) > _ENOUGH_TO_AGREE and len(rows) < _USUAL_LENGTH * len(self.listed)
        return bool(rows and self.listed) and (is_short or leads_away or is_aside(listing))

    @cached_property
    def _shapes(self) -> set[tuple[object, ...]]:
        return {link_shape(entry.link) for entry in self.listed or self._likeliest}

    @cached_property
    def _host_with_sections(self) -> object:
        """The host of a list whose articles lie in several folders, so that the next ones may lie in any."""
        links = [entry.link for entry in self.listed or self._likeliest]
        articles = [link_shape(link) for link in links if leads_to_one_article(link)]
        for host, count in Counter(shape[0] for shape in articles).most_common(1):
            if count * 2 > len(links) and len({shape for shape in articles if shape[0] == host}) > 1:
                return host
        return None

    def _is_built_alike(self, link: str) -> bool:
        shape = link_shape(link)
        return shape in self._shapes or (shape[0] == self._host_with_sections and leads_to_one_article(link))

    @property
    def _link_anywhere(self) -> bool:
        return not self._host_with_sections and len(self._shapes) > max(1, len(self.listed or self._likeliest) / 3)

    def resemble(self, listing: Listing) -> bool:
        """Whether its links lead where the known ones do. A list that links all over the web allows any."""
        links = [link for _, link in titles_and_links(listing, self._site)]
        if self._link_anywhere:
            shapes = list(map(link_shape, links))
            return len(set(shapes)) > 1 or len(shapes) > len(self.listed) / 2 or not self._shapes.isdisjoint(shapes)
        return bool(links) and sum(map(self._is_built_alike, links)) * 2 >= len(links)

    def are_followed_by(self, listing: Listing) -> bool:
        """Whether a page's main list is the known one after a full turnover: as long, with links built alike."""
        if self._link_anywhere or all(entry.linkless for entry in self._likeliest):
            return False
        return len(listing.rows) >= min(_USUAL_LENGTH * len(self.listed), _TOO_LONG_FOR_A_BOX) and self.resemble(
            listing
        )

    def have_moved(self, old: Listing, new: Listing) -> bool:
        """Whether `new` is the known list, and `old`, which the selectors still give, is something else."""
        shared = self._sharing(old)
        if not old.rows or (not self.are_in(old) and not self.resemble(old)):
            return True
        agreeing = len(set(self._agreeing(new)))
        if agreeing <= len(set(self._agreeing(old))):
            return False
        # These are the right items, but their title or link is now read from a category label or the like.
        if agreeing * 2 > shared >= 2 and agreeing <= shared and len(new.rows) >= _USUAL_LENGTH * len(old.rows):
            return True
        # A list that turned over keeps its length, while some of its old items may linger in a "most read" box.
        usual = min(len(new.rows), len(self.listed))
        return len(old.rows) < _USUAL_LENGTH * usual and agreeing * 2 >= usual
