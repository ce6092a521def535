"""Knowing that a site's content is the same as last time, so that whole steps can be skipped.

From the cheapest test on, a visit ends at a 304, the same body, the same visible page, or the same list. After those, a
row with the same markup is not read, and one with the same values is not cleaned.
"""

from msgspec.structs import replace

from feedspiders.crawl.enriching import lacks_article
from feedspiders.extract.rows import Listing
from feedspiders.fetch.document import Document
from feedspiders.history.model import History
from feedspiders.history.notes import Snapshot
from feedspiders.site import Site

_DAY = 86400


def usable_snapshot(site: Site, history: History, revision: str, now: float) -> Snapshot | None:
    """None when the same content would not give the same result."""
    snapshot = history.notes.snapshot
    if not snapshot or snapshot.definition != revision:
        return None
    listed = (entry for entry in history.entries if entry.last_seen is None)
    if site.wants_full_text and any(lacks_article(entry, site) for entry in listed):
        return None
    # Some servers answer 304 for ever, so once a day the page is fetched without validators.
    if (snapshot.etag or snapshot.last_modified) and not 0 <= now - snapshot.fetched < _DAY:
        return replace(snapshot, etag="", last_modified="", fetched=now)
    return snapshot


def with_list(snapshot: Snapshot, listing: Listing, first_page: Document) -> Snapshot:
    """The snapshot with the digests that show an HTML list to be the same though its page's bytes have changed."""
    is_visible = listing.digest and not listing.reads_unseen
    return replace(
        snapshot, listing_digest=listing.digest, visible_digest=first_page.visible_digest if is_visible else ""
    )


def with_page(snapshot: Snapshot, first_page: Document | None) -> Snapshot:
    """The snapshot with the digests of the latest bytes that gave its content, and with their validators."""
    if first_page is None or first_page.not_modified:
        return snapshot
    etag, last_modified = first_page.validators
    url = first_page.url if etag or last_modified else ""
    if snapshot.digest != first_page.digest:
        visible_digest = snapshot.visible_digest and first_page.visible_digest
        snapshot = replace(snapshot, digest=first_page.digest, visible_digest=visible_digest)
    return replace(snapshot, etag=etag, last_modified=last_modified, url=url, by_first_page=True)
