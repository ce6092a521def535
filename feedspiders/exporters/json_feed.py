"""JSON Feed 1.1."""

import json
from typing import Any

from feedspiders.exporters.feed import Feed, description_of, enclosure_of, rfc3339
from feedspiders.extract.media import DURATION_FIELD, seconds_of
from feedspiders.history.model import Entry
from feedspiders.markup.text import html_to_text


def render_json_feed(feed: Feed) -> bytes:
    about = {
        "version": "https://jsonfeed.org/version/1.1",
        "title": feed.title,
        "home_page_url": feed.link,
        "feed_url": feed.self_link("json"),
        "description": feed.description,
        "language": feed.language,
        "icon": feed.artwork,
    }
    document = _given(about) | {"items": [_item(entry) for entry in feed.entries]}
    return json.dumps(document, ensure_ascii=False, indent=1).encode() + b"\n"


def _item(entry: Entry) -> dict[str, Any]:
    html = entry.content or description_of(entry)
    item: dict[str, Any] = {
        "id": entry.guid,
        "url": entry.link,
        "title": entry.title,
        "content_html": html,
        # The format wants one kind of content in every item.
        "content_text": "" if html else entry.title,
        "summary": entry.content and html_to_text(description_of(entry)),
        "image": entry.image,
        "date_published": rfc3339(entry.date),
        "date_modified": entry.updated > entry.date and rfc3339(entry.updated),
        "authors": entry.author and [{"name": entry.author}],
        "tags": entry.categories,
        "_fields": {name: text for name, text in entry.fields.items() if ":" in name},
    }
    if entry.enclosure:
        media_type, length = enclosure_of(entry)
        attachment = {
            "url": entry.enclosure,
            "mime_type": media_type,
            "size_in_bytes": length,
            "duration_in_seconds": seconds_of(entry.fields.get(DURATION_FIELD, "")),
        }
        item["attachments"] = [_given(attachment)]
    return _given(item)


def _given(members: dict[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in members.items() if value}
