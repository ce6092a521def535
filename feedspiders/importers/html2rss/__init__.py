"""html2rss's YAML configurations: each feed's channel, request and list."""

import re
from functools import cache
from typing import Any
from zoneinfo import available_timezones

from feedspiders.importers.html2rss.config import FeedConfig, FieldConfig, Items, Pagination
from feedspiders.importers.html2rss.fields import PLACEHOLDER, Fields
from feedspiders.importers.html2rss.selectors import (
    json_items,
    standard_css,
)
from feedspiders.importers.syntax import parse_config
from feedspiders.importers.translation import BrokenFile, TranslatedFile, TranslatedSite, Untranslatable
from feedspiders.site import SELECTOR_KEYS

_TOOL = "html2rss configuration"
# These describe the file, or the looks of its feed, or are read elsewhere.
_NO_BEARING = {"directory", "registry", "stylesheets", "enhance", "auto_source", "$schema"}
_USUAL_SELECTORS = {"desc_selector": "p", "date_selector": "time", "image_selector": "img"}
_BROWSERS = ("browserless", "botasaurus")
_PLAIN_CLIENTS = ("", "auto", "default", "faraday", "httpx")
_RAILS_ZONE = re.compile(r"(Eastern|Central|Mountain|Pacific) Time \(US & Canada\)")
_CONTAINER = re.compile(r"(?<![^\s>,])(array|object)(?![^\s>,:])")


def is_html2rss(document: Any) -> bool:
    return isinstance(document, dict) and not document.keys().isdisjoint(("channel", "selectors", "feeds"))


def read_html2rss(document: dict[Any, Any], stem: str) -> TranslatedFile:
    """A file holds one feed, which is named after it, or several under `feeds`."""
    if "feeds" not in document:
        return TranslatedFile([_site(stem, document, "", {})])
    if not isinstance(document["feeds"], dict) or not document["feeds"]:
        raise BrokenFile('in an html2rss configuration, "feeds" holds each feed under its name')
    shared = {key: document[key] for key in ("headers", "strategy", "request") if key in document}
    return TranslatedFile(
        [_site(str(name), feed, f"feeds.{name}.", shared) for name, feed in document["feeds"].items()]
    )


def _site(name: str, given: Any, where: str, shared: dict[str, Any]) -> TranslatedSite:
    feed = parse_config(FeedConfig, shared | given if isinstance(given, dict) else given, _TOOL, where)
    if isinstance(shared.get("headers"), dict):
        feed.headers = parse_config(FeedConfig, given | {"headers": shared["headers"]}, _TOOL).headers | feed.headers
    site = TranslatedSite(name)
    _add_channel(site, feed)
    if feed.selectors:
        _add_list(site, feed, where)
        if "auto_source" in given:
            site.missing.append("auto_source: a site reads its selectors or detects a list, not both")
    elif "auto_source" not in given:
        raise BrokenFile(f"in this html2rss configuration, {where}selectors is missing, and so is auto_source")
    _add_request(site, feed)
    unknown = [
        *(key for key in feed.unknown() if key not in _NO_BEARING),
        *map("channel.{}".format, feed.channel.unknown()),
    ]
    site.missing += [f"{key} has no counterpart" for key in unknown]
    return site


def _filled(site: TranslatedSite, feed: FeedConfig, text: str) -> str:
    def value_of(found: re.Match[str]) -> str:
        name = found[1] or found[2]
        if not name:
            return found[0]
        value = feed.params.get(name, feed.parameters[name].default if name in feed.parameters else None)
        if value is None:
            site.missing.append(f'the parameter "{name}" has no default; write its value in place of {found[0]}')
        return found[0] if value is None else value

    if "<%" in text:
        site.missing.append("a value holds Ruby code (<% %>), which is not run; write its result in its place")
    return PLACEHOLDER.sub(value_of, text).strip()


def _add_channel(site: TranslatedSite, feed: FeedConfig) -> None:
    channel = feed.channel
    site.set(**{key: _filled(site, feed, getattr(channel, key)) for key in ("url", "title", "description", "language")})
    site.set(timezone=channel.time_zone not in ("", "UTC") and _zone(channel.time_zone))
    site.set(interval=channel.ttl and f"{channel.ttl}m")
    site.put("channel", "ttl", channel.ttl)
    site.put("channel", "dc:creator", _filled(site, feed, channel.author))
    site.put("channel", "image", _filled(site, feed, channel.image))


def _zone(name: str) -> str:
    """Rails also knows zones by their cities."""
    if found := _RAILS_ZONE.fullmatch(name):
        return f"US/{found[1]}"
    return name if "/" in name else _zones_by_city().get(name.replace(" ", "_"), name)


@cache
def _zones_by_city() -> dict[str, str]:
    return {zone.rpartition("/")[2]: zone for zone in sorted(available_timezones())}


def _add_request(site: TranslatedSite, feed: FeedConfig) -> None:
    strategy = (feed.strategy or feed.channel.strategy).lstrip(":")
    options, preload = feed.request.botasaurus, feed.request.browserless.preload
    for name, value in (feed.channel.headers | feed.headers | options.headers).items():
        site.put("headers", name, _filled(site, feed, value or ""))
    site.put("headers", "User-Agent", options.user_agent)
    site.set(proxy=options.proxy, cookies=options.cookies)
    if strategy not in (*_BROWSERS, *_PLAIN_CLIENTS):
        site.missing.append(f"strategy: {strategy!r} is unknown")
    if site.keys.get("source") == "json":
        return
    site.set(dynamic=strategy in _BROWSERS)
    site.set(
        scroll=preload.scroll_down.iterations
        if preload.scroll_down
        else int(options.scroll or options.scroll_to_bottom)
    )
    site.set(click=[click.selector for click in preload.click_selectors for _ in range(click.max_clicks)])
    site.set(wait_for=options.wait_for_selector)


def _is_json(feed: FeedConfig, items: Items) -> bool:
    """html2rss goes by the response's Content-Type, which can only be guessed from a configuration."""
    headers = {name.lower(): value for name, value in (feed.channel.headers | feed.headers).items()}
    return (
        feed.channel.is_json
        or (headers.get("accept") or "").startswith("application/json")
        or feed.channel.url.partition("?")[0].endswith(".json")
        or bool(_CONTAINER.search(items.selector))
    )


def _add_list(site: TranslatedSite, feed: FeedConfig, where: str) -> None:
    assert feed.selectors
    items, is_json = feed.selectors.items, _is_json(feed, feed.selectors.items)
    named = {
        name: parse_config(FieldConfig, given, _TOOL, f"{where}selectors.{name}.")
        for name, given in (feed.selectors.model_extra or {}).items()
    }
    if is_json:
        site.set(source="json")
        site.notes.append("JSON keys are read at the depth and in the case that the selectors name; check the preview")
    with site.translating("selectors.items"):
        if not items.selector.strip():
            raise Untranslatable("it has no selector")
        site.set(item_selector=json_items(items.selector) if is_json else standard_css(items.selector))
    site.set(reverse=items.order == "reverse")
    if items.order not in ("", "reverse"):
        site.missing.append(f"selectors.items.order: {items.order!r} is unknown")
    if items.pagination:
        with site.translating("selectors.items.pagination"):
            site.set(next_selector=_next_selector(items.pagination, is_json), max_pages=items.pagination.max_pages)
    site.missing += [f"selectors.items.{key} has no counterpart" for key in items.unknown()]
    Fields(site, named, is_json).add_all(feed.selectors.categories, feed.selectors.guid)
    if items.enhance and not is_json:
        _enhance(site)


def _enhance(site: TranslatedSite) -> None:
    """html2rss guesses the fields that have no selector. A title, a link and an enclosure are found here anyway."""
    given = site.keys.keys() | {SELECTOR_KEYS.get(field) for field in site.keys.get("templates", ())}
    if guessed := {key: selector for key, selector in _USUAL_SELECTORS.items() if key not in given}:
        site.set(**guessed)
        site.notes.append(f"`enhance` is on, so it got {', '.join(guessed)}; take out any that finds nothing")


def _next_selector(pagination: Pagination, is_json: bool) -> str:
    if pagination.strategy == "rel_next" and not is_json:
        return 'link[rel~="next"], a[rel~="next"]'
    if pagination.strategy == "custom_selector" and pagination.selector and not is_json:
        return standard_css(pagination.selector)
    if pagination.strategy == "json_cursor" and pagination.next_url_path and is_json:
        return pagination.next_url_path
    raise Untranslatable(f'{pagination.strategy} gives no link to follow; list the pages in "url"')
