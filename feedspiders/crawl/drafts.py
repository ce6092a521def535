"""From rows to entries. A row whose markup or raw values are known skips the loader, the filters and its date."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from hashlib import blake2b
from html import escape

from msgspec.json import encode
from msgspec.structs import replace

from feedspiders.extract.filters import passes_filters
from feedspiders.extract.loader import load_item
from feedspiders.extract.media import attachments_of
from feedspiders.extract.rows import Listing, Row, StoredRow
from feedspiders.history.identity.titles import without_numbers
from feedspiders.history.model import Entry, History, description_digest_of
from feedspiders.markup.links import clean_link, link_key
from feedspiders.markup.text import Node, clean_text, digest, text_of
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
    # Its element, if it came from HTML, and the title of its page.
    node: Node = None
    page_title: str = ""
    # The markup of a link to each of the entry's `documents`.
    document_links: Mapping[str, str] = field(default_factory=dict)


class Drafter:
    def __init__(self, site: Site, history: History, revision: str, reuse: bool) -> None:
        """`revision` changes with whatever turns the same raw values into another item."""
        self._site, self._revision = site, revision.encode()
        # A row's digest means another item under another revision.
        self._prefix = digest(revision)[:8]
        entries = [entry for entry in history.entries if entry.fingerprint] if reuse else []
        self._by_values = {entry.fingerprint: entry for entry in entries}
        # Patterns and templates are checked against all of a row's values.
        self._by_markup = {} if site.patterns or site.templates else {entry.markup_digest: entry for entry in entries}

    def stored_row(self, row_digest: str) -> StoredRow | None:
        if entry := self._by_markup.get(self._prefix + row_digest):
            entry = entry.as_on_page()
            return StoredRow(entry.title, entry.link, bool(entry.description_digest))
        return None

    def draft(self, listing: Listing, page: str) -> list[Draft]:
        """`page` is what the entries record as their page."""
        drafts = []
        for row in listing.rows:
            if draft := self._draft(row, listing, page):
                draft.node, draft.page_title = row.node, listing.title
                drafts.append(draft)
        return drafts

    def _draft(self, row: Row, listing: Listing, page: str) -> Draft | None:
        markup_digest = row.digest and self._prefix + row.digest
        if row.stored:
            known = self._by_markup[markup_digest]
            return self._reused(known if known.page == page else replace(known, page=page), row, listing)
        attachments = attachments_of(row)
        raw = self._revision + f"{listing.base_url} {page}".encode() + _serialised(row, attachments)
        fingerprint = blake2b(raw, digest_size=8).hexdigest()
        if fingerprint in self._by_values:
            return self._reused(self._by_values[fingerprint], row, listing)
        if draft := self._load(row, listing):
            draft.entry.fingerprint, draft.entry.markup_digest, draft.entry.page = fingerprint, markup_digest, page
            _add_documents(draft, attachments, row.base_url or listing.base_url, listing.encoding)
        return draft

    def _reused(self, entry: Entry, row: Row, listing: Listing) -> Draft:
        return Draft(entry, row.values.get("date", ()), self._site.language or listing.language)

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
        is_wanted = passes_filters(item, site) if row.is_wanted is None else row.is_wanted
        return Draft(entry, dates, site.language or listing.language, True, is_wanted)


def _add_documents(draft: Draft, attachments: Mapping[str, str], base_url: str, encoding: str) -> None:
    labels, links = {}, {}
    for href, label in attachments.items():
        if link := clean_link(href, base_url, (), encoding):
            mark = digest(link_key(link))[:8]
            # A label may give the file's size, or how often it was downloaded.
            labels[mark], links[mark] = without_numbers(label), f'<a href="{escape(link)}">{escape(label)}</a>'
    draft.entry.documents, draft.document_links = labels, links


def _serialised(row: Row, attachments: Mapping[str, str]) -> bytes:
    # Their addresses may carry a token that changes at each request.
    values = (row.values, list(attachments.values()))
    try:
        return encode(values)
    except UnicodeEncodeError:
        return ascii(values).encode()  # JSON sources can hold half a surrogate pair.
