"""From rows to entries. A row whose raw values are known skips the loader, the filters and its date."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from hashlib import blake2b

from msgspec.json import encode

from feedspiders.extract.filters import passes_filters
from feedspiders.extract.loader import load_item
from feedspiders.extract.rows import Listing, Row
from feedspiders.history.model import Entry, History, description_digest_of
from feedspiders.markup.links import clean_link, link_key
from feedspiders.markup.text import clean_text, digest, text_of
from feedspiders.site import Site

# A date with a year stays the same from day to day, unlike "2 hours ago".
HAS_YEAR = re.compile(r"\d{4}|\d[./-]\d\d?[./-]\d\d")


@dataclass(slots=True)
class Draft:
    entry: Entry
    # The spellings of its date.
    dates: Sequence[str] = ()
    language: str = ""
    # False for an entry that is taken from the store as it is.
    is_fresh: bool = False
    is_wanted: bool = True


class Drafter:
    def __init__(self, site: Site, history: History, revision: str, reuse: bool) -> None:
        """`revision` changes with whatever turns the same raw values into another item."""
        self._site, self._revision = site, revision.encode()
        self._known = {entry.fingerprint: entry for entry in history.entries} if reuse else {}

    def draft(self, listing: Listing, page: str) -> list[Draft]:
        """`page` is what the entries record as their page."""
        drafts = []
        salt = self._revision + f"{listing.base_url} {page}".encode()
        for row in listing.rows:
            fingerprint = blake2b(salt + _serialised(row), digest_size=8).hexdigest()
            if known := self._known.get(fingerprint):
                drafts.append(Draft(known, row.values.get("date", ()), self._site.language or listing.language))
            elif draft := self._load(row, listing):
                draft.entry.fingerprint, draft.entry.page = fingerprint, page
                drafts.append(draft)
        return drafts

    def _load(self, row: Row, listing: Listing) -> Draft | None:
        site = self._site
        loaded = load_item(row.values, site, row.base_url or listing.base_url, listing.encoding)
        if loaded is None:
            return None
        item, dates = loaded
        page_link = clean_link(listing.home_url or listing.url, listing.url, site.strip_params) or listing.url
        entry = Entry("", page_link, site_id=item.guid or "")
        entry.take_content(item)
        entry.linkless = link_key(entry.link) == link_key(page_link)
        if description_digest := description_digest_of(entry.description):
            entry.description_digest = description_digest
        elif entry.linkless and any(details := (entry.author, entry.categories, entry.enclosure, entry.fields)):
            entry.description_digest = digest(*details)
        if dates and HAS_YEAR.search(dates[0]):
            entry.date_text_digest = digest(dates[0])
        if row.node is not None:
            entry.text_digest = digest(clean_text(text_of(row.node)))
        return Draft(entry, dates, site.language or listing.language, True, passes_filters(item, site))


def _serialised(row: Row) -> bytes:
    try:
        return encode(row.values)
    except UnicodeEncodeError:
        return ascii(row.values).encode()  # JSON sources can hold half a surrogate pair.
