"""OPML subscription lists, with the `frss:` attributes that FreshRSS adds."""

import re

from lxml import etree

from feedspiders.extract.json_paths import json_key
from feedspiders.importers import dialects
from feedspiders.importers.rss_bridge import site_for_bridge
from feedspiders.importers.translation import BrokenFile, TranslatedFile, TranslatedSite, Untranslatable, as_template
from feedspiders.markup.text import Node, clean_text
from feedspiders.site import SELECTOR_KEYS

_FRESHRSS = re.compile(r"https?://freshrss\.org/opml/?")

# The `frss:` attributes of an outline, by their names in lower case.
_FreshRssSettings = dict[str, str]

_FIELDS = {
    "title": "title",
    "uri": "link",
    "content": "description",
    "timestamp": "date",
    "author": "author",
    "categories": "categories",
    "thumbnail": "image",
    "uid": "guid",
}
_IDENTITY_PARTS = {"link": "{link}", "published": "{date}", "title": "{title}", "content": "{description}"}
# These say how the reader shows a feed.
_READER_ONLY = {"priority", "unicitycriteriaforced"}
_JOINED_PART = re.compile(dialects.STRING + r"""|([^&"'\s][^&"']*)""")
# Redirects are followed, and cookies kept on the way, for every site.
_ALWAYS_ON = ("curlopt_followlocation", "curlopt_maxredirs", "curlopt_cookiefile")
_PROXY_SCHEMES = {"0": "http", "1": "http", "2": "https"}
_NO_PROXY = ("-1", "3")

_SEARCHED = {
    "": ("title", "description"),
    "intitle:": ("title",),
    "intext:": ("description",),
    "inurl:": ("link",),
    "author:": ("author",),
}
_TERM = re.compile(
    r"""(intitle:|intext:|inurl:|author:|)(?:"([^"/][^"]*)"|'([^'/][^']*)'|(/.+/)i|([^\s"'()/:#!-][^\s"'():]*))"""
)


def read_opml(root: Node) -> TranslatedFile:
    found = TranslatedFile()
    for outline in root.iter("*"):
        if etree.QName(outline).localname.lower() == "outline":
            _read_outline(outline, found)
    if not found.sites:
        cause = found.skipped[0] if found.skipped else "no <outline> has an xmlUrl"
        raise BrokenFile(f"it is OPML without subscriptions: {cause}")
    return found


def _read_outline(outline: Node, found: TranslatedFile) -> None:
    # Readers disagree on the case of attributes.
    plain: dict[str, str] = {}
    freshrss: dict[str, str] = {}
    for name, value in outline.attrib.items():
        namespace, _, local = name.lstrip("{").rpartition("}")
        if value.strip() and (not namespace or _FRESHRSS.fullmatch(namespace)):
            (freshrss if namespace else plain)[local.lower()] = value.strip()
    title, kind = clean_text(plain.get("text") or plain.get("title", "")), plain.get("type", "").lower()
    url = plain.get("xmlurl") or (plain.get("url") if kind in ("rss", "atom") else None)
    where = f'line {outline.sourceline}, "{title}"'
    if url:
        url = _web_address(url)
        site = None if _changes_the_items(kind, freshrss) else site_for_bridge(url)
        site = site or TranslatedSite("", {"url": url, "source": "feed"})
        site.set(title=title, description=clean_text(plain.get("description", "")), tags=_folders_of(outline))
        _add_freshrss_settings(site, kind, freshrss)
        found.add(site, where)
    elif remote := freshrss.get("opmlurl") or (kind == "include" and plain.get("url")):
        found.skipped.append(f"{where}: the list at {remote} is not followed; download it and import that file")
    elif not len(outline) and (freshrss or plain.keys() & {"type", "url", "htmlurl"}) and kind != "folder":
        found.skipped.append(f"{where}: it has no xmlUrl and is left out; follow its page with `feedspiders add URL`")


def _folders_of(outline: Node) -> list[str]:
    """The names of the outlines around it, outermost first."""
    around = ({name.lower(): text for name, text in node.attrib.items()} for node in outline.iterancestors())
    names = [clean_text(one.get("text") or one.get("title", "")) for one in around if "xmlurl" not in one]
    return list(dict.fromkeys(filter(None, reversed(names))))


def _web_address(url: str) -> str:
    """Without the `feed:` scheme that some readers write."""
    return re.sub(r"^feed:(//)?(?=https?:)|^(feed:)(?=//)", lambda found: "http:" if found[2] else "", url, flags=re.I)


def _changes_the_items(kind: str, settings: _FreshRssSettings) -> bool:
    return "xpath" in kind or "dot" in kind or not settings.keys() <= {"ttl", *_READER_ONLY}


def _add_freshrss_settings(site: TranslatedSite, kind: str, settings: _FreshRssSettings) -> None:
    """Each step takes the settings that it knows out of `settings`."""
    if "dot" in kind or "jsonitem" in settings:
        _add_json(site, settings)
    elif "xpath" in kind or "xpathitem" in settings:
        _add_xpaths(site, settings)
    if site.keys.get("source", "feed") != "feed" and "item_selector" not in site.keys:
        site.missing.append("item_selector: the entry does not say where its items are")
    _add_full_text(site, settings)
    _add_request(site, settings)
    _add_filters(site, settings.pop("filtersactionread", ""))
    with site.translating("frss:unicityCriteria"):
        _add_identity(site, settings.pop("unicitycriteria", "id"))
    # FreshRSS marks a muted feed by a negative ttl.
    ttl = settings.pop("ttl", "")
    site.set(interval=(seconds := ttl.lstrip("-0")) and seconds + "s")
    if ttl.startswith("-"):
        site.keys["enabled"] = False
        site.notes.append("it is paused, as it was muted in FreshRSS")
    site.missing += [f"frss:{name} has no counterpart" for name in settings if name not in _READER_ONLY]


def _add_xpaths(site: TranslatedSite, settings: _FreshRssSettings) -> None:
    site.set(source="page", item_selector=dialects.marked(settings.pop("xpathitem", "")))
    if any("<" in text for text in re.findall(dialects.STRING, settings.get("xpathitemcontent", ""))):
        site.missing.append("frss:xPathItemContent builds markup from strings; write that in templates.description")
    for suffix, field in _FIELDS.items():
        site.set(**{SELECTOR_KEYS[field]: dialects.from_item(settings.pop("xpathitem" + suffix, ""))})
    with site.translating("frss:xPathItemTimeFormat"):
        site.set(date_format=dialects.php_date_format(settings.pop("xpathitemtimeformat", "")))


def _add_json(site: TranslatedSite, settings: _FreshRssSettings) -> None:
    site.set(source="json", json_selector=dialects.marked(settings.pop("xpathtojson", "")))
    if items := settings.pop("jsonitem", ""):
        site.set(item_selector=_jmespath(items))
    for suffix, field in _FIELDS.items():
        path = settings.pop("jsonitem" + suffix, "")
        if re.search("[&\"']", path):
            site.put("templates", field, _joined(site, field, path))
        elif path:
            site.keys[SELECTOR_KEYS[field]] = _jmespath(path)
    with site.translating("frss:jsonItemTimeFormat"):
        site.set(date_format=dialects.php_date_format(settings.pop("jsonitemtimeformat", "")))


def _jmespath(dotted: str) -> str:
    path = ""
    for step in re.findall(r"[^.\[\]]+", dotted.strip().removeprefix("$.")) if dotted != "$" else ():
        path += f"[{step}]" if step.isdecimal() else f".{json_key(step)}"
    return path.removeprefix(".") or "@"


def _joined(site: TranslatedSite, field: str, expression: str) -> str:
    """The template for paths and quoted texts that are joined with "&"."""
    template = ""
    for number, (text, path) in enumerate(_JOINED_PART.findall(expression), 1):
        if path:
            site.put("fields", f"{field}_{number}", _jmespath(path))
        template += f"{{{field}_{number}}}" if path else as_template(text[1:-1])
    if field == "description" and re.search(r"\{description_\d+\}", template):
        site.notes.append("values that are joined into the description are shown as text, even if they hold markup")
    return template


def _add_full_text(site: TranslatedSite, settings: _FreshRssSettings) -> None:
    content = settings.pop("cssfullcontent", "")
    unwanted = settings.pop("csscontentfilter", "") or settings.get("cssfullcontentfilter", "")
    settings.pop("cssfullcontentfilter", None)
    site.set(content_selector=content)
    if unwanted and not content:
        site.missing.append(f"frss:cssContentFilter: {unwanted!r} cannot be taken out of a feed's own text")
    elif unwanted:
        with site.translating("frss:cssContentFilter"):
            site.set(remove_selector=dialects.css_inside(content, unwanted))


def _add_identity(site: TranslatedSite, criteria: str) -> None:
    if criteria == "id":
        return
    words = criteria.removeprefix("sha1:").split("_")
    if not set(words) <= _IDENTITY_PARTS.keys():
        raise Untranslatable(f"{criteria!r} is unknown")
    site.put("templates", "guid", " ".join(_IDENTITY_PARTS[word] for word in words))


def _add_request(site: TranslatedSite, settings: dict[str, str]) -> None:
    for line in settings.pop("curlopt_httpheader", "").splitlines():
        name, _, value = line.partition(":")
        site.put("headers", name.strip(), value.strip())
    site.put("headers", "User-Agent", settings.pop("curlopt_useragent", ""))
    site.set(cookies=settings.pop("curlopt_cookie", ""), body=settings.pop("curlopt_postfields", ""))
    if settings.pop("curlopt_post", "0").lower() not in ("0", "false") and "body" not in site.keys:
        site.missing.append("frss:CURLOPT_POST: a POST needs a body")
    proxy, kind = settings.pop("curlopt_proxy", ""), settings.pop("curlopt_proxytype", "0")
    if proxy and kind in _PROXY_SCHEMES:
        site.set(proxy=proxy if "://" in proxy else f"{_PROXY_SCHEMES[kind]}://{proxy}")
    elif proxy and kind not in _NO_PROXY:
        site.missing.append("frss:CURLOPT_PROXY: a SOCKS proxy cannot be used; set an HTTP one in proxy")
    for name in _ALWAYS_ON:
        settings.pop(name, None)


def _add_filters(site: TranslatedSite, searches: str) -> None:
    """A feed cannot mark an item as read, so it leaves the item out."""
    excluded: dict[str, list[str]] = {}
    for search in filter(None, map(str.strip, searches.splitlines())):
        terms = [term for part in search.split(" OR ") if (term := _TERM.fullmatch(part.strip()))]
        if len(terms) <= search.count(" OR "):
            site.missing.append(f"frss:filtersActionRead: {search!r} is more than a list of words to exclude")
            continue
        for term in terms:
            for field in _SEARCHED[term[1]]:
                excluded.setdefault(field, []).append(term[term.lastindex or 0])
    if excluded:
        site.set(exclude=excluded)
        site.notes.append('the items that FreshRSS marked as read are left out; see "exclude"')
