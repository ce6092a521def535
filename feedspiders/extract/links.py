"""Links as a browser resolves them, without what only tracks the reader."""

import re
from collections.abc import Collection
from functools import lru_cache
from urllib.parse import quote, unquote, urljoin, urlsplit

from w3lib.url import safe_url_string

from feedspiders.extract.text import xml_safe

_TRACKING = re.compile(
    r"(utm|mtm|pk|hsa|vero)_\w+|[a-z]{1,3}clid|[gw]braid|gclsrc|gad_source|srsltid|mc_[ce]id|_ga|_gl|_hs(enc|mi)|igshid"
    r"|mkt_tok|oly_(anon|enc)_id|ref_src|xtor|wt_z?mc|wt\.mc_id|trk|trackingid|phpsessid|jsessionid|aspsessionid\w*",
    re.IGNORECASE,
)
_PATH_SESSION = re.compile(r";jsessionid=[^/?#]*", re.IGNORECASE)
# What is left of a line break in an href once a tool has rewritten the page.
_ESCAPED_LINE_END = re.compile(r"%0[9AD](%0[9AD]|%20){0,200}$")
# Browsers let these stand, and feed validators do not. The brackets of an IPv6 host must stay.
_NOT_IN_A_URI = re.compile(r"^(\w+://[^/?#]*)|[\[\]{}|^`\\]|%(?![0-9A-Fa-f]{2})")
_INDEX_FILE = re.compile(r"/index\.html?$")
_SCHEMES = ("http://", "https://", "ftp://", "mailto:", "magnet:")
_MAX_LENGTH = 8_000
_SCHEME_AND_HOST = re.compile(r"https?://(?:(?:www\d?|m|mobile)\.(?=[^/.]+\.))*([^/?#]*?)(?::80|:443)?(?=[/?#]|$)")


@lru_cache(maxsize=256)
def absolute(href: str, base: str) -> str | None:
    """The address that `href` leads to, or None if it leads to no document."""
    href = _ESCAPED_LINE_END.sub("", xml_safe(href).strip()[: _MAX_LENGTH + 1])
    if href in ("", "#", "#!") or len(href) > _MAX_LENGTH:
        return None
    path, mark, query = href.partition("?")
    try:
        url = safe_url_string(urljoin(base, path.replace("\\", "/") + mark + query))
        if not url.startswith(_SCHEMES) or (url.startswith("http") and not urlsplit(url).hostname):
            return None
    except ValueError:
        return None
    return _NOT_IN_A_URI.sub(lambda found: found[1] or quote(found[0]), url)


def web_url(href: str, base: str) -> str | None:
    """Like `absolute`, for an address that is to be fetched."""
    url = absolute(href, base)
    return url if url and url.startswith("http") else None


def clean_link(href: str, base: str, strip_params: Collection[str] = ()) -> str | None:
    url = absolute(href, base)
    if url is None or ("?" not in url and ";" not in url):
        return url
    rest, hash_mark, fragment = _PATH_SESSION.sub("", url).partition("#")
    path, _, query = rest.partition("?")
    # The arguments that stay keep their spelling, since a server may depend on it.
    kept = [pair for pair in query.split("&") if pair and not _dropped(unquote(pair.partition("=")[0]), strip_params)]
    return path + ("?" + "&".join(kept) if kept else "") + hash_mark + fragment


def _dropped(name: str, strip_params: Collection[str]) -> bool:
    return bool(_TRACKING.fullmatch(name)) or any(
        name.startswith(param[:-1]) if param.endswith("*") else name == param for param in strip_params
    )


@lru_cache(maxsize=4096)
def link_key(link: str) -> str:
    """What all spellings of a cleaned link share: no scheme, `www.` or final slash, and sorted arguments."""
    start = _SCHEME_AND_HOST.match(link)
    if not start:
        return link
    rest, _, fragment = link[start.end() :].partition("#")
    path, _, query = rest.partition("?")
    key = start[1].lower() + _INDEX_FILE.sub("", unquote(path)).rstrip("/")
    if query:
        key += "?" + "&".join(sorted(unquote(pair.replace("+", " ")) for pair in query.split("&")))
    return f"{key}#{fragment}" if fragment else key
