"""A site's state and items as plain values, for JSON and for the pages."""

import time
from typing import Any

from feedspiders.errors import StoreError
from feedspiders.exporters.feed import rfc3339
from feedspiders.health.status import SiteStatus
from feedspiders.preview.protocol import shown_items
from feedspiders.site import NAME, Site
from feedspiders.store.histories import read_history
from feedspiders.store.paths import Home
from feedspiders.store.privacy import key_of_feed


def status_json(home: Home, one: SiteStatus) -> dict[str, object]:
    success, due = one.record.last_success, one.next_due
    return {
        "state": one.state,
        "outcome": one.outcome,
        "message": one.message,
        "items": one.record.items,
        "last_success": rfc3339(success) if success else None,
        "key": key_of_feed(home, one.name) if one.is_private and NAME.fullmatch(one.name) else None,
        "next_due": None if due is None else rfc3339(due or time.time()),
    }


def stored_items(home: Home, name: str, site: Site | None, most: int | None = None) -> list[dict[str, Any]]:
    """Newest first, in the shape of a preview's."""
    try:
        entries = read_history(home, name).entries if NAME.fullmatch(name) else []
    except StoreError:
        return []  # The site's state tells of it.
    return shown_items(entries[:most], site.timezone if site else "UTC", is_stored=True)
