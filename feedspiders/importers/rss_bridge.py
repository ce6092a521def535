"""Addresses of RSS-Bridge's generic bridges, as definitions that no longer need it."""

import re
from collections import defaultdict
from collections.abc import Callable
from urllib.parse import parse_qsl, unquote_plus

from feedspiders.importers import dialects
from feedspiders.importers.translation import TranslatedSite, Untranslatable, as_duration

# An absent or blank parameter is "".
Parameters = defaultdict[str, str]

_MAX_DEPTH = 8
# RSS-Bridge's default `limit` for its CSS bridges, and the most feeds that its merging bridge takes.
_CSS_LIMIT, _MERGED_FEEDS = 10, 10
_TARGETS = {"title": ("title",), "content": ("description", "content"), "author": ("author",), "uri": ("link",)}
_XPATH_KEYS = {"title": "title", "content": "desc", "uri": "link", "author": "author", "timestamp": "date"}
_XPATH_KEYS |= {"enclosures": "image", "categories": "category"}
_ENDS_IN_A_LINK = re.compile(r"(^|[\s>+~])a([.#\[:][^\s>+~]*)?$")
_NO_FEED = re.compile(r"(?<=[?&]format=)(html|plaintext|sfeed)\b", re.IGNORECASE)


def site_for_bridge(url: str, depth: int = 0) -> TranslatedSite | None:
    """None for an address that is no bridge's. A bridge that was written for one site stays the feed's source."""
    query = url.partition("#")[0].partition("?")[2]
    given: Parameters = defaultdict(str, parse_qsl(query) if "bridge=" in query else ())
    if given["action"].lower() != "display" or not given["bridge"]:
        return None
    site = TranslatedSite("")
    try:
        if (translate := _BRIDGES.get(given["bridge"].lower().removesuffix("bridge"))) is None:
            raise Untranslatable("it is not one of the five generic bridges")
        if depth > _MAX_DEPTH:
            raise Untranslatable(f"it stands inside more than {_MAX_DEPTH} other bridges")
        translate(site, given, depth)
    except Untranslatable as cause:
        site = TranslatedSite("", {"url": _NO_FEED.sub("Atom", url), "source": "feed"})
        site.notes.append(f"it still needs RSS-Bridge, since {cause}")
    if "merge" not in site.keys:
        site.set(interval=as_duration(_number(given["_cache_timeout"])))
    return site


def _required(given: Parameters, name: str) -> str:
    if not given[name].strip():
        raise Untranslatable(f"its address lacks {name}")
    return given[name].strip()


def _is_on(value: str) -> bool:
    return value.lower() in ("on", "1", "true", "yes")


def _number(value: str) -> int:
    return int(value) if re.fullmatch(r"\s*[0-9]{1,9}\s*", value) else 0


def _add_css_list(site: TranslatedSite, given: Parameters, items: str, articles: str) -> None:
    site.set(url=_required(given, "home_page"), item_selector=items, content_selector=articles)
    site.set(limit=_number(given["limit"] or str(_CSS_LIMIT)))
    if not all(map(_ENDS_IN_A_LINK.search, dialects.css_members(items))):
        site.set(desc_selector=".")
    if pattern := given["url_pattern"]:
        site.set(include={"link": [f"/{dialects.heeding_case(pattern)}/"]})
    with site.translating("content_cleanup"):
        site.set(remove_selector=dialects.css_inside(articles or items, given["content_cleanup"]))


def _css_selector(site: TranslatedSite, given: Parameters, _: int) -> None:
    _add_css_list(site, given, _required(given, "url_selector"), given["content_selector"].strip())
    site.set(link_selector="a")
    if cut := re.escape(given["title_cleanup"].strip()):
        site.put("patterns", "title", rf"^(?:{cut})?\s*(.+?)\s*(?:{cut})?$")
    if "content_selector" in site.keys:
        site.notes.append("titles come from the list, not from each article's page; check the preview")
    else:
        site.set(title_selector="a")


def _css_selector_complex(site: TranslatedSite, given: Parameters, _: int) -> None:
    uses_articles = _is_on(given["use_article_pages"])
    articles = given["article_page_content_selector"].strip() if uses_articles else ""
    _add_css_list(site, given, _required(given, "entry_element_selector"), articles)
    site.set(link_selector=given["url_selector"].strip() or "a", cookies=given["cookie"].strip())
    if uses_articles:
        site.set(full_text=not articles)
        site.notes.append(
            "titles, authors and dates come from the list, not from each article's page; check the preview"
        )
        return
    site.set(**{key: given[key].strip() for key in ("title_selector", "author_selector", "category_selector")})
    if selector := given["time_selector"].strip():
        site.set(date_selector=selector)
        with site.translating("time_format"):
            site.set(date_format=dialects.php_date_format(given["time_format"]))


def _xpath(site: TranslatedSite, given: Parameters, _: int) -> None:
    """XPathBridge URL-decodes its expressions a second time."""
    site.set(url=_required(given, "url"), item_selector=dialects.marked(unquote_plus(_required(given, "item"))))
    for name, field in _XPATH_KEYS.items():
        site.set(**{f"{field}_selector": dialects.from_item(unquote_plus(given[name]))})


def _feed_at(url: str, depth: int) -> TranslatedSite:
    return site_for_bridge(url, depth + 1) or TranslatedSite("", {"url": url, "source": "feed"})


def _filter(site: TranslatedSite, given: Parameters, depth: int) -> None:
    inner = _feed_at(_required(given, "url"), depth)
    key, pattern = "exclude" if given["filter_type"] == "block" else "include", given["filter"]
    fields = [field for name, its in _TARGETS.items() if _is_on(given[f"target_{name}"]) for field in its]
    # A second `include` on one site would let more items pass, not fewer, and a site's filters never see articles.
    # In those cases the filter goes on a merged feed around the site.
    has_articles = "content" in fields and not inner.keys.keys().isdisjoint(("content_selector", "full_text"))
    if has_articles or (key == "include" and key in inner.keys):
        site.merge([inner])
    else:
        site.keys, site.missing, site.notes, site.members = inner.keys, inner.missing, inner.notes, inner.members
    site.set(title=given["name"].strip())
    if _is_on(given["title_from_content"]):
        site.notes.append("title_from_content: items keep their own titles, where they have any")
    # An empty pattern matches all, and without a field nothing does.
    if not (pattern and fields):
        if bool(fields) == (key == "exclude"):
            site.missing.append("its filter lets no item pass")
        return
    pattern = pattern if _is_on(given["case_insensitive"]) else dialects.heeding_case(pattern)
    if length := _number(given["length_limit"]):
        pattern = rf"(?:{pattern})(?<=\A[\s\S]{{0,{length}}})"
    for field in fields:
        site.keys.setdefault(key, {}).setdefault(field, []).append(f"/{pattern}/")


def _feed_merge(site: TranslatedSite, given: Parameters, depth: int) -> None:
    urls = [url for number in range(1, _MERGED_FEEDS + 1) if (url := given[f"feed_{number}"].strip())]
    site.merge([_feed_at(url, depth) for url in urls or [_required(given, "feed_1")]])
    site.set(title=given["feed_name"].strip(), limit=_number(given["limit"]))


_BRIDGES: dict[str, Callable[[TranslatedSite, Parameters, int], None]] = {
    "cssselector": _css_selector,
    "cssselectorcomplex": _css_selector_complex,
    "xpath": _xpath,
    "filter": _filter,
    "feedmerge": _feed_merge,
}
