"""FreshRSS's options that have a language of their own: cURL's settings, searches and PHP's date formats."""

import re

from feedspiders.importers.translation import TranslatedSite, Untranslatable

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

_DIRECTIVES = {"dj": "%d", "Dl": "%a", "mn": "%m", "M": "%b", "F": "%B", "Y": "%Y", "y": "%y", "HG": "%H", "hg": "%I"}
_DIRECTIVES |= {"i": "%M", "s": "%S", "uv": "%f", "aA": "%p", "OPp": "%z", "l": "%A", "!|": "", "%": "%%"}
_STRPTIME = {letter: directive for letters, directive in _DIRECTIVES.items() for letter in letters}
# Timestamps, ordinals, zone names and wildcards.
_BEYOND_STRPTIME = set("USTez#?*+xX")


def add_request(site: TranslatedSite, settings: dict[str, str]) -> None:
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


def add_filters(site: TranslatedSite, searches: str) -> None:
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


def date_format(php: str) -> str:
    """The strptime format, or "" where dates need none."""
    pieces = re.findall(r"\\.|.", php)
    if _BEYOND_STRPTIME.isdisjoint(pieces):
        return "".join(_STRPTIME.get(piece, piece[-1].replace("%", "%%")) for piece in pieces)
    # Timestamps, months in words and dates that start with the year are read without a format.
    if {"U", "M", "F"}.isdisjoint(pieces) and not re.match(r"!?Y.m.d", php):
        raise Untranslatable(f"{php!r} has no counterpart in strptime; set date_format or date_order")
    return ""
