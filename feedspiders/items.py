"""The item that spiders yield."""

from dataclasses import dataclass, field
from datetime import date as Day
from datetime import datetime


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
