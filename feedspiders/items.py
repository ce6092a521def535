"""The item that spiders yield."""

from dataclasses import dataclass, field, fields
from datetime import date as Day
from datetime import datetime
from typing import Any


@dataclass(slots=True)
class FeedItem:
    """One entry of a feed. A spider may give raw values: links are resolved, markup is cleaned and dates are read."""

    title: str | None = None
    link: str | None = None
    description: str | None = None
    date: datetime | Day | str | float | None = None
    author: str | None = None
    categories: list[str] = field(default_factory=list)
    image: str | None = None
    enclosure: str | None = None
    comments: str | None = None
    guid: str | None = None
    content: str | None = None
    fields: dict[str, str] = field(default_factory=dict)
    site: str | None = None


_FIELD_NAMES = frozenset(one.name for one in fields(FeedItem))


def as_feed_item(item: Any) -> FeedItem:
    """From any kind of item that Scrapy knows. Names that a FeedItem lacks go to `fields`."""
    if isinstance(item, FeedItem):
        return item
    from itemadapter import ItemAdapter

    if not ItemAdapter.is_item(item):
        raise TypeError(f"{item!r:.60} is no item; each pipeline must return the item that it is given")
    values: dict[str, Any] = {name: value for name, value in ItemAdapter(item).items() if value is not None}
    others = {name: values.pop(name) for name in list(values) if name not in _FIELD_NAMES}
    values["fields"] = {**values.get("fields", {}), **others}
    return FeedItem(**values)
