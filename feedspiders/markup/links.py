"""Links as a browser resolves them, without what only tracks the reader."""

import codecs
import re
from collections.abc import Collection
from contextlib import suppress
from functools import lru_cache
from urllib.parse import quote, unquote, urljoin

from w3lib.url import safe_url_string

from feedspiders.markup.text import xml_safe

# Only names that are known to track. One that merely looks like them, such as pk_id, may say which item it is.
_TRACKING = re.compile(
    r"utm_\w+|(mtm|pk)_(campaign|cpn|kwd|keyword|source|medium|content|cid|vid|group|placement)"
    r"|hsa_(acc|cam|grp|ad|src|tgt|kw|mt|net|ver|ol|la)|vero_(id|conv)|(g|d|fb|y|ys|tt|tw|rb)clid"
    r"|[gw]braid|gclsrc|gad_source|srsltid|mc_[ce]id|_ga|_gl|_hs(enc|mi)|igshid|mkt_tok|oly_(anon|enc)_id|ref_src|xtor"
    r"|wt_z?mc|wt\.mc_id|trk|trackingid|phpsessid|jsessionid|aspsessionid\w*",
    re.IGNORECASE,
)
_PATH_SESSION = re.compile(r";jsessionid=[^/?#]*", re.IGNORECASE)
# What is left of a line break in an href once a tool has rewritten the page.
_ESCAPED_LINE_END = re.compile(r"%0[9AD](%0[9AD]|%20){0,200}$")
# Browsers let these stand, and feed validators do not. The brackets of an IPv6 host must stay.
_NOT_IN_A_URI = re.compile(r"^(\w+://[^/?#]*)|[\[\]{}|^`\\]|%(?![0-9A-Fa-f]{2})")
_SCHEMES = ("http://", "https://", "ftp://", "mailto:", "magnet:")
_HAS_HOST = re.compile(r"https?://(?:[^/?#]*@)?+[^/?#:]")
_NOT_ASCII = re.compile(r"[^\x00-\x7f]+")
# The encodings of the web besides Unicode, by Python's names.
LEGACY_ENCODINGS = (
    *(f"cp{number}" for number in (*range(1250, 1259), 866, 874, 932, 949, 950)),
    *(f"iso8859-{number}" for number in range(1, 17) if number != 12),
    *("koi8-r", "koi8-u", "mac-roman", "mac-cyrillic", "shift_jis", "euc_jp", "euc_kr", "gbk", "gb18030"),
    *("big5", "big5hkscs"),
)
_MAX_LENGTH = 8_000
_WEB_LINK = re.compile(r"https?://(?:(?:www\d?|m|mobile)\.(?=[^/.]+\.))*([^/?#]*)([^?#]*)\??([^#]*)#?((?s:.*))")


@lru_cache(maxsize=256)
def absolute(href: str, base: str, encoding: str = "utf-8") -> str | None:
    """The address that `href` leads to, or None if it leads to no document. `encoding` is that of its page."""
    href = _ESCAPED_LINE_END.sub("", xml_safe(href).strip()[: _MAX_LENGTH + 1])
    if href in ("", "#", "#!") or len(href) > _MAX_LENGTH:
        return None
    path, mark, query = href.partition("?")
    if not query.isascii() and "#" not in path:
        query = _escaped_query(query, encoding)
    try:
        url = safe_url_string(urljoin(base, path.replace("\\", "/") + mark + query))
        if not url.startswith(_SCHEMES) or (url.startswith("http") and not _HAS_HOST.match(url)):
            return None
    except ValueError:
        return None
    return _NOT_IN_A_URI.sub(lambda found: found[1] or quote(found[0]), url)


def _escaped_query(query: str, encoding: str) -> str:
    """A browser sends a query in the encoding of the page, and the rest of the address in UTF-8."""
    arguments, hash_mark, fragment = query.partition("#")
    with suppress(UnicodeEncodeError):
        if codecs.lookup(encoding).name in LEGACY_ENCODINGS:
            arguments = _NOT_ASCII.sub(lambda found: quote(found[0], safe="", encoding=encoding), arguments)
    return arguments + hash_mark + fragment


def web_url(href: str, base: str, encoding: str = "utf-8") -> str | None:
    """Like `absolute`, for an address that is to be fetched."""
    url = absolute(href, base, encoding)
    return url if url and url.startswith("http") else None


def clean_link(href: str, base: str, strip_params: Collection[str] = (), encoding: str = "utf-8") -> str | None:
    url = absolute(href, base, encoding)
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
def link_key(link: str, errors: str = "backslashreplace") -> str:
    """What all spellings of a cleaned link share: no scheme, `www.` or final slash, and sorted arguments.

    `errors` says what becomes of escaped bytes that are not UTF-8. By default, different ones stay different.
    """
    if not (parts := _WEB_LINK.match(link)):
        return link
    host, path, query, fragment = parts.groups()
    key = host.lower().removesuffix(":80").removesuffix(":443")
    key += unquote(path, errors=errors).removesuffix("/index.html").removesuffix("/index.htm").rstrip("/")
    if query:
        key += "?" + "&".join(sorted(unquote(pair.replace("+", " "), errors=errors) for pair in query.split("&")))
    return f"{key}#{fragment}" if fragment else key
