"""The one item loader. It cleans every item, whatever its source."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from datetime import date
from functools import partial
from html import escape
from typing import Any
from urllib.parse import quote

from itemloaders import ItemLoader
from itemloaders.processors import Identity, TakeFirst

from feedspiders.extract.filters import first_group
from feedspiders.extract.media import is_media_url
from feedspiders.extract.rows import Values
from feedspiders.items import FeedItem
from feedspiders.markup.links import absolute, clean_link, web_url
from feedspiders.markup.safe_html import sanitise, text_to_html
from feedspiders.markup.text import clean_text, html_to_text, shorten
from feedspiders.site import FIELD_ALIASES, SELECTOR_KEYS, URL_FIELDS, Site
from feedspiders.site.values import fill_template

_HTML_FIELDS = ("description", "content")
_BUILT_IN = frozenset({*SELECTOR_KEYS, "content"})
_MAX_TITLE = 2_000
_EXCERPT = 100

Context = Mapping[str, Any]


def _texts(values: Iterable[str]) -> list[str]:
    return _each(clean_text, values)


def _each(clean: Callable[[str], str | None], values: Iterable[str]) -> list[str]:
    return [cleaned for cleaned in map(clean, values) if cleaned]


def _addresses(resolve: Callable[..., str | None], values: list[str], context: Context) -> list[str]:
    return _each(partial(resolve, base=context["base"], encoding=context["encoding"]), values)


def _links(values: list[str], loader_context: Context) -> list[str]:
    return _addresses(partial(clean_link, strip_params=loader_context["strip_params"]), values, loader_context)


def _comment_links(values: list[str], loader_context: Context) -> list[str]:
    return _addresses(absolute, values, loader_context)


def _files(values: list[str], loader_context: Context) -> list[str]:
    return _addresses(web_url, values, loader_context)


def _markup(values: list[str], loader_context: Context) -> list[str]:
    return _each(partial(sanitise, base=loader_context["base"]), ["\n".join(values)])


def _distinct(values: list[str]) -> list[str]:
    return list(dict.fromkeys(values))


class FeedItemLoader(ItemLoader):
    default_item_class = dict
    default_input_processor = staticmethod(_texts)
    default_output_processor = TakeFirst()

    link_in = staticmethod(_links)
    comments_in = staticmethod(_comment_links)
    image_in = enclosure_in = staticmethod(_files)
    description_in = content_in = staticmethod(_markup)
    categories_out = staticmethod(_distinct)
    # Which spelling is the date depends on the whole page, so all are kept for the DateReader.
    date_out = Identity()

    # The base class also looks for processors in the item's metadata. A dict has none, and looking is slow.
    def get_input_processor(self, field_name: str) -> Callable[..., Any]:
        return getattr(self, f"{field_name}_in", self.default_input_processor)

    def get_output_processor(self, field_name: str) -> Callable[..., Any]:
        return getattr(self, f"{field_name}_out", self.default_output_processor)


def load_item(values: Values, site: Site, base_url: str, encoding: str = "utf-8") -> tuple[FeedItem, list[str]] | None:
    """A clean item and the spellings of its date, or None if there is nothing to show."""
    loader = FeedItemLoader(base=base_url, strip_params=site.strip_params, encoding=encoding)
    for field, raw in values.items():
        pattern = site.patterns.get(field)
        loader.add_value(_slot(field), narrowed(field, raw, pattern) if pattern else raw)
    if site.templates:
        _apply_templates(loader, site.templates)
    loaded = loader.load_item()
    spellings = loaded.pop("date", [])
    item = FeedItem(site=site.name)
    for slot, value in loaded.items():
        if slot in _BUILT_IN:
            setattr(item, slot, value)
        else:
            item.fields[slot.removeprefix("fields.")] = value
    item.title = shorten(item.title or "", _MAX_TITLE) or shorten(html_to_text(item.description or ""), _EXCERPT)
    item.title = item.title or item.link
    if not item.enclosure and item.link and item.link.startswith("http") and is_media_url(item.link):
        item.enclosure = item.link
    return (item, spellings) if item.title else None


def _slot(field: str) -> str:
    """Where the loader keeps a field. A user's name never picks one of the loader's own processors."""
    field = FIELD_ALIASES.get(field, field)
    return field if field in _BUILT_IN else f"fields.{field}"


def narrowed(field: str, raw: list[str], pattern: str) -> list[str]:
    texts = [html_to_text(" ".join(raw))] if field in _HTML_FIELDS else map(clean_text, raw)
    groups = _each(partial(first_group, pattern), texts)
    if field in _HTML_FIELDS:
        return [text_to_html(group) for group in groups]
    # An item needs its title and link, so they stay whole where the pattern does not fit.
    return groups or (raw if field in ("title", "link") else [])


def _apply_templates(loader: ItemLoader, templates: Mapping[str, str]) -> None:
    def value_for(target: str, field: str, before: str) -> str:
        values = loader.get_collected_values(_slot(field))
        source = FIELD_ALIASES.get(field, field)
        text = (
            str(", ".join(values) if source == "categories" else values[-1 if source == "date" else 0])
            if values
            else ""
        )
        if source in _HTML_FIELDS:
            return text if target in _HTML_FIELDS else html_to_text(text)
        if target in _HTML_FIELDS:
            return escape(text)
        if target in URL_FIELDS and "?" in before:
            return quote(text, safe="")
        missing.update([target] if not text else [])
        return text

    missing: set[str] = set()
    # Every template sees the values as they were read, so their order does not matter.
    filled = {field: fill_template(template, partial(value_for, field)) for field, template in templates.items()}
    for field, text in filled.items():
        # Half an address leads nowhere, and half an id would join different items.
        if field not in missing or field not in (*URL_FIELDS, "guid"):
            loader.replace_value(_slot(field), [text])


def values_of(item: FeedItem) -> Values:
    """The raw values of an item that a per-site spider yielded."""
    given = {**(item.fields or {}), **{field: getattr(item, field) for field in sorted(_BUILT_IN)}}
    return {str(field): texts for field, value in given.items() if (texts := list(_texts_in(value)))}


def _texts_in(value: object) -> Iterator[str]:
    if isinstance(value, Mapping):
        # Such as an author or an image, given as an object.
        yield from _texts_in(value.get("name") or value.get("url") or list(value.values()))
    elif isinstance(value, list | tuple):
        for member in value:
            yield from _texts_in(member)
    elif isinstance(value, bytes):
        yield value.decode(errors="replace")
    elif value is not None:
        yield value.isoformat() if isinstance(value, date) else str(value)
