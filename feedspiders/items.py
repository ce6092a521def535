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

    # Many pipelines treat an item as a dict. A name that is no field's stands for one in `fields`.

    def __getitem__(self, name: str) -> Any:
        return getattr(self, name) if name in _FIELD_NAMES else self.fields[name]

    def __setitem__(self, name: str, value: Any) -> None:
        if name in _FIELD_NAMES:
            setattr(self, name, value)
        else:
            self.fields[name] = value

    def __contains__(self, name: str) -> bool:
        return self.get(name) is not None

    def get(self, name: str, default: Any = None) -> Any:
        value = getattr(self, name) if name in _FIELD_NAMES else self.fields.get(name)
        return default if value is None else value


_FIELD_NAMES = frozenset(one.name for one in fields(FeedItem))


def as_feed_item(item: Any) -> FeedItem:
    """From any kind of item that Scrapy knows. Names that a FeedItem lacks go to `fields`, and `url` is a link."""
    if isinstance(item, FeedItem):
        return item
    # It loads Scrapy, which commands such as `status` do without.
    from itemadapter import ItemAdapter

    if not ItemAdapter.is_item(item):
        raise TypeError(f"{item!r:.60} is no item; each pipeline must return the item that it is given")
    values: dict[str, Any] = {name: value for name, value in ItemAdapter(item).items() if value is not None}
    others = {name: values.pop(name) for name in list(values) if name not in _FIELD_NAMES}
    values["fields"] = {**values.get("fields", {}), **others}
    return FeedItem(**{"link": others.get("url"), **values})


class DictItem(dict[str, Any]):
    """A spider's dict with `item.title` too, so that one pipeline can serve it and the sites that give FeedItems."""

    def __getattr__(self, name: str) -> Any:
        if name not in _FIELD_NAMES:
            raise AttributeError(name)
        return self.get(name)

    def __setattr__(self, name: str, value: Any) -> None:
        self[name] = value
