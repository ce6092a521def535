"""The stored items of one of a site's URLs, and how a list compares with them."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from datetime import UTC, datetime
from operator import attrgetter
from typing import Literal
from urllib.parse import urlsplit

from feedspiders.detect import KnownItem
from feedspiders.extract.loader import load_item
from feedspiders.extract.rows import Listing, Row
from feedspiders.history.identity.links import leads_to_one_article
from feedspiders.history.model import Entry
from feedspiders.history.notes import Choice, Lookout
from feedspiders.markup.link_shapes import LinkShape, host_of
from feedspiders.markup.links import clean_link, link_key
from feedspiders.markup.text import clean_text, that_could_give
from feedspiders.markup.vocabulary import words
from feedspiders.site import Site
from feedspiders.sources import placement
from feedspiders.sources.verdict import Comparison, Place
from feedspiders.threads import cached_property

# Bounds that keep a long history, and a page of items with one title, quick.
_ENOUGH_TO_SEARCH_FOR = 300
_NAMESAKES = 20


def titles_and_links(listing: Listing, site: Site) -> Iterator[tuple[str, str]]:
    """Each row's title and link, as an entry would hold them."""
    for row in listing.rows:
        yield _title_and_link(row, listing, site)


def _title_and_link(row: Row, listing: Listing, site: Site) -> tuple[str, str]:
    if row.stored:
        return row.stored.title, row.stored.link
    base = row.base_url or listing.base_url
    if site.patterns or site.templates or "title" not in row.values:
        loaded = load_item(row.values, site, base, listing.encoding)
        title, link = (loaded[0].title, loaded[0].link) if loaded else ("", "")
    else:
        title = clean_text(row.values["title"][0])
        link = clean_link(row.values.get("link", [""])[0], base, site.strip_params, listing.encoding)
    return title or "", link or listing.home_url or listing.url


# A path that is the front page under another name.
FRONT_PAGE = re.compile(rf"(/{words('address_front_page')}[^/]*|/[a-z]{{2}}([-_][a-z]{{2}})?)*/?", re.IGNORECASE)


def landing_of(asked: str, answered: str) -> str:
    """The path to which an address led, or "" if that is its own."""
    paths = [urlsplit(url).path.rstrip("/") + "/" for url in (asked, answered)]
    return "" if paths[0] == paths[1] else paths[1]


class KnownItems:
    """It is false if there are none. `fields`, `choice` and `lookout` tell how their list was last time."""

    def __init__(
        self,
        entries: Sequence[Entry],
        site: Site,
        url: str,
        page_name: str,
        fields: Sequence[str] = (),
        choice: Choice | None = None,
        lookout: Lookout | None = None,
    ) -> None:
        self._entries = [entry.as_on_page() for entry in entries if not entry.change_of]
        self._site, self._url, self._page_name, self._fields = site, url, page_name, fields
        self._stood_alone = bool(choice and choice.stood_alone)
        self._lookout = lookout if lookout and lookout.at else None

    def __bool__(self) -> bool:
        return bool(self._entries)

    def compare(self, listing: Listing, json_path: str = "") -> Comparison:
        """`json_path` is the item selector of a list in JSON, which stands for its place."""
        stored = {(row.stored.title, row.stored.link) for row in listing.rows if row.stored}
        others = (row for row in listing.rows if not row.stored)
        rows = stored | {self._spelled_by(row) or _title_and_link(row, listing, self._site) for row in others}
        agreeing = stored if self._entries else set()
        agreeing |= {row for row in rows - agreeing if self._agrees(*row)}
        new = self._count_unknown([link for title, link in rows - agreeing if title not in self._links_by_title])
        is_mostly_known = 2 * len(agreeing) > len(rows)
        links = [link for _, link in rows]
        is_aside, left_out = placement.is_aside(listing), list(placement.left_out(listing))
        passed_over = self._passed_over(left_out)
        return Comparison(
            rows=len(listing.rows),
            stored=len(self._entries),
            usual=len(self.listed),
            shared=len(rows) - new,
            agreeing=len(agreeing),
            new=new,
            links_alike=is_mostly_known or self._resemble(links),
            links_tell=is_mostly_known or self._links_tell,
            leads_away=not is_mostly_known and self._lead_away(links, listing.url),
            lost_fields=tuple(field for field in self._fields if listing.matches.get(field) == 0),
            is_aside=is_aside,
            went_aside=is_aside and self._stood_alone,
            passed_over=passed_over,
            stands_alone=bool(passed_over) or not (is_aside or left_out),
            place=lambda: self._place_of(listing, json_path),
            is_filler=bool(new) and self._is_filler(listing, is_mostly_known),
            redirect=self._redirect(listing.url),
        )

    @cached_property
    def listed(self) -> list[Entry]:
        """Those that were on this page at the last good crawl."""
        return [entry for entry in self._entries if entry.last_seen is None and entry.page == self._page_name]

    @property
    def to_search_for(self) -> list[KnownItem]:
        """Items that have left the list would lead to an archive, or to a list that was given up."""

        def date_of(entry: Entry) -> datetime | None:
            return datetime.fromtimestamp(entry.date, UTC) if entry.dating == "page" else None

        return [
            KnownItem(entry.title, entry.link, entry.description, date_of(entry), entry.author, entry.fields)
            for entry in self.listed[:_ENOUGH_TO_SEARCH_FOR] or self._likeliest
        ]

    def has_link(self, link: str) -> bool:
        return link_key(link) in self._link_keys

    def could_have_link(self, link: str) -> bool:
        """Whether it is built as the items' links are, where that says something."""
        return self._links_tell and self._is_built_alike(link)

    # Titles and links.

    def _spelled_by(self, row: Row) -> tuple[str, str] | None:
        """The stored title and link, if the row spells just those. That spares cleaning it, which is the slow part."""
        title, href = (row.values.get(field, ("",))[0] for field in ("title", "link"))
        stored = self._links_by_title.get(title, ()) if len(href) > 1 else ()
        return next(((title, link) for link in stored if link.endswith(href)), None)

    def _count_unknown(self, links: list[str]) -> int:
        keys = list(map(link_key, links))
        alike = that_could_give(keys, self._entries, attrgetter("link"))
        known = {link_key(entry.link) for entry in alike if not entry.linkless}
        return sum(key not in known for key in keys)

    def _agrees(self, title: str, link: str) -> bool:
        stored = self._links_by_title.get(title, [])
        return link in stored or (bool(stored) and link_key(link) in map(link_key, stored))

    @cached_property
    def _links_by_title(self) -> dict[str, list[str]]:
        links: dict[str, list[str]] = {}
        for entry in self._entries:
            if len(namesakes := links.setdefault(entry.title, [])) < _NAMESAKES:
                namesakes.append(entry.link)
        return links

    @cached_property
    def _link_keys(self) -> set[str]:
        return {link_key(entry.link) for entry in self._entries if not entry.linkless}

    @cached_property
    def _likeliest(self) -> list[Entry]:
        def distance(entry: Entry) -> tuple[bool, bool]:
            return entry.last_seen is not None, entry.page != self._page_name

        return sorted(self._entries, key=distance)[:_ENOUGH_TO_SEARCH_FOR]

    # How links are built.

    @cached_property
    def _shapes(self) -> set[LinkShape]:
        return {LinkShape.rough(entry.link) for entry in self.listed or self._likeliest}

    @cached_property
    def _host_with_sections(self) -> str | None:
        """The host of a list whose articles lie in several folders, so that the next ones may lie in any."""
        links = [entry.link for entry in self.listed or self._likeliest]
        articles = [LinkShape.rough(link) for link in links if leads_to_one_article(link)]
        for host, count in Counter(shape.host for shape in articles).most_common(1):
            if count * 2 > len(links) and len({shape for shape in articles if shape.host == host}) > 1:
                return host
        return None

    @cached_property
    def _link_anywhere(self) -> bool:
        return not self._host_with_sections and len(self._shapes) > max(1, len(self.listed or self._likeliest) / 3)

    @property
    def _links_tell(self) -> bool:
        return bool(self._link_keys) and not self._link_anywhere

    @cached_property
    def _shared_script(self) -> str:
        """The address before the "?", where the known links differ only after it, as in /notice.php?id=7."""
        scripts = {link.partition("?")[0] for link in self._link_keys}
        return scripts.pop() if len(scripts) == 1 and len(self._link_keys) > 2 else ""

    def _is_built_alike(self, link: str) -> bool:
        if self._shared_script and link_key(link).partition("?")[0] != self._shared_script:
            return False
        shape = LinkShape.rough(link)
        return shape in self._shapes or (shape.host == self._host_with_sections and leads_to_one_article(link))

    def _resemble(self, links: list[str]) -> bool:
        """Whether they lead where the known ones do. A list that links all over the web allows any."""
        if not (links and self._entries):
            return False
        if self._link_anywhere:
            shapes = list(map(LinkShape.rough, links))
            return len(set(shapes)) > 1 or len(shapes) > len(self.listed) / 2 or not self._shapes.isdisjoint(shapes)
        return sum(map(self._is_built_alike, links)) * 2 >= len(links)

    def _lead_away(self, links: list[str], page_url: str) -> bool:
        hosts = {host_of(page_url), *(shape.host for shape in self._shapes)}
        return not self._link_anywhere and hosts.isdisjoint(host_of(link) for link in links)

    # Where the list stands.

    def _passed_over(self, left_out: list[str]) -> str:
        # A selector with a condition leaves things out on purpose.
        if not self._stood_alone or any(sign in (self._site.item_selector or "") for sign in "[:"):
            return ""
        return next((link for link in left_out if not self.has_link(link)), "")

    def _place_of(self, listing: Listing, json_path: str) -> Place:
        starts, ends = (placement.is_bygone(rows, json_path) for rows in (listing.rows[:1], listing.rows[-1:]))
        return Place(starts, ends, self._stood_beside(listing, json_path))

    def _stood_beside(self, listing: Listing, json_path: str) -> bool:
        if not self._lookout:
            return False
        places = placement.places_of(listing, json_path)
        return 2 * sum(place in self._lookout.beside for place in places) > len(places)

    def _is_filler(self, listing: Listing, is_mostly_known: bool) -> bool:
        """Many pages keep a "no results" notice ready for a script, so it counts only if new or above suggestions."""
        would_be_new = self._lookout is not None and not self._lookout.says_no_results and not is_mostly_known
        would_count = would_be_new or placement.is_under_teaser_heading(listing.rows[0].node)
        return would_count and placement.follows_no_results(listing)

    def _redirect(self, answered: str) -> Literal["", "up", "aside"]:
        if not self._lookout or (landing := landing_of(self._url, answered)) in ("", self._lookout.landing):
            return ""
        before = self._lookout.landing or urlsplit(self._url).path
        if before.startswith(landing) or (FRONT_PAGE.fullmatch(landing) and not FRONT_PAGE.fullmatch(before)):
            return "up"
        return "" if before.split("/")[1:2] == landing.split("/")[1:2] else "aside"
