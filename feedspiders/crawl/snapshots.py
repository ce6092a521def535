"""Knowing that a site's content is the same as last time, so that nothing needs to be read."""

from msgspec.structs import replace

from feedspiders.crawl.articles import lacks_article
from feedspiders.fetch.document import Document
from feedspiders.history.model import History
from feedspiders.history.notes import Snapshot
from feedspiders.site import Site


class NotModified(Exception):
    """The first page is the one that the snapshot was taken of."""

    def __init__(self, document: Document) -> None:
        self.document = document


def usable_snapshot(site: Site, history: History, revision: str) -> Snapshot | None:
    """None when the same content would not give the same result."""
    snapshot = history.notes.snapshot
    if not snapshot or snapshot.definition != revision:
        return None
    listed = (entry for entry in history.entries if entry.last_seen is None)
    return None if site.wants_full_text and any(lacks_article(entry, site) for entry in listed) else snapshot


def with_validators(snapshot: Snapshot, first_page: Document | None) -> Snapshot:
    """The snapshot with what lets the server answer 304 next time."""
    if first_page is None or first_page.not_modified:
        return snapshot
    etag, last_modified = first_page.header("ETag"), first_page.header("Last-Modified")
    return replace(snapshot, etag=etag, last_modified=last_modified, by_first_page=True)
