"""One site's cookies, which its plain requests and its pages in the browser share.

The rules are those of RFC 6265, section 5. Python's own jar follows older ones, and drops cookies that browsers keep.
"""

import re
import time
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from datetime import UTC, datetime
from functools import cache
from typing import TYPE_CHECKING
from urllib.parse import urlsplit

from msgspec import Struct
from scrapy import Request
from scrapy.http import Response

from feedspiders.fetch.addresses import Reach, origin_of
from feedspiders.fetch.document import header_of
from feedspiders.site.values import cookie_pairs

if TYPE_CHECKING:
    from tldextract import TLDExtract

# Chromium's bounds: the characters of a name and value, the cookies of a domain, and the seconds that one lasts.
_MAX_SIZE, _MAX_COOKIES, _MAX_AGE = 4096, 180, 400 * 86400
_NO_END = -1
_CONTROL = re.compile(r"[\x00-\x08\x0a-\x1f\x7f]")
_IP_ADDRESS = re.compile(r"[\d.]+|.*:.*")
# A cookie goes back byte for byte. A byte that is no UTF-8 is kept as a private character, which JSON can hold.
_AS_TEXT = {0xDC00 + byte: 0xF700 + byte for byte in range(0x80, 0x100)}
_AS_BYTES = {private: surrogate for surrogate, private in _AS_TEXT.items()}
_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
# Each token of a date is the first of these that it fits and that is still missing.
_DATE_PARTS = {
    "time": re.compile(r"(\d\d?):(\d\d?):(\d\d?)(?!\d)"),
    "day": re.compile(r"\d\d?(?!\d)"),
    "month": re.compile("|".join(_MONTHS)),
    "year": re.compile(r"\d{2,4}(?!\d)"),
}


class PlainCookie(Struct, frozen=True, rename="camel"):
    """A cookie as Playwright takes and gives it, and as a session's file holds it."""

    name: str
    value: str
    # With a dot in front, it goes to subdomains too.
    domain: str
    path: str = "/"
    # In seconds since 1970.
    expires: float = _NO_END
    secure: bool = False
    http_only: bool = False

    @property
    def place(self) -> tuple[str, str, str]:
        """A cookie replaces the one that has the same place."""
        return self.domain.lstrip("."), self.path, self.name

    def is_for(self, host: str) -> bool:
        return f".{host}".endswith(self.domain) if self.domain.startswith(".") else host == self.domain

    def goes_to(self, url: str) -> bool:
        scheme, host, _ = origin_of(url)
        path = urlsplit(url).path or "/"
        is_inside = path == self.path or path.startswith(self.path.removesuffix("/") + "/")
        return self.is_for(host) and is_inside and (scheme == "https" or not self.secure)


class Cookies:
    """A jar for what servers set, in front of the cookies that the definition gives.

    The definition's cookies stay out of the jar, since a jar would send them to every port and scheme of their host.
    """

    def __init__(self, defined: Mapping[str, str], reach: Reach, holds_login: bool) -> None:
        self._defined, self._reach, self._holds_login = defined, reach, holds_login
        # By their places, oldest first.
        self._jar: dict[tuple[str, str, str], PlainCookie] = {}

    def __iter__(self) -> Iterator[PlainCookie]:
        """The cookies in the jar that have not expired."""
        now = time.time()
        return iter([cookie for cookie in self._jar.values() if cookie.expires == _NO_END or cookie.expires > now])

    def add_to(self, request: Request) -> None:
        """Set the Cookie header from the jar, the definition and a spider's own cookies. A name is taken from one."""
        if not self._jar and not self._defined:
            return
        given = _pop_cookies(request)
        fitting = [cookie for cookie in self if cookie.goes_to(request.url)] if self._applies_to(request) else []
        from_jar = [(cookie.name, cookie.value) for cookie in sorted(fitting, key=lambda cookie: -len(cookie.path))]
        defined = list(self._defined.items()) if self._reach.is_own(origin_of(request.url)) else []
        pairs: list[tuple[str, str]] = []
        for source in (from_jar, given, defined) if self._holds_login else (given, from_jar, defined):
            taken = {name for name, _ in pairs}
            pairs += [pair for pair in source if pair[0] not in taken]
        if pairs:
            header = "; ".join(f"{name}={value}" if name else value for name, value in pairs)
            request.headers["Cookie"] = header.translate(_AS_BYTES).encode(errors="surrogateescape")

    def take_from(self, response: Response, request: Request) -> None:
        if "Set-Cookie" in response.headers and self._applies_to(request):
            lines = map(_decoded, response.headers.getlist("Set-Cookie"))
            server_time = _moment(header_of(response, "Date"))
            self.update(filter(None, (_parsed(line, request.url, server_time) for line in lines)))

    def for_browser(self, request: Request) -> list[PlainCookie]:
        """What a page starts with: the jar, the definition's cookies, and those that a spider gave the request."""
        cookies = list(self)
        places = [(origin_of(request.url), _pop_cookies(request.copy()))]
        places += [(origin, list(self._defined.items())) for origin in self._reach.origins]
        for (scheme, host, _), pairs in places:
            taken = {cookie.name for cookie in cookies if cookie.is_for(host)}
            cookies += [PlainCookie(*pair, host, secure=scheme == "https") for pair in pairs if pair[0] not in taken]
        return cookies

    def update(self, cookies: Iterable[PlainCookie], before: Iterable[PlainCookie] = ()) -> None:
        """Put into the jar what `cookies` add to or change in `before`, and take out those that they lack."""
        old, new = ({cookie.place: cookie for cookie in side} for side in (before, cookies))
        for place in old.keys() - new.keys():
            self._jar.pop(place, None)
        for place, cookie in new.items():
            if place not in old or old[place].value != cookie.value or abs(old[place].expires - cookie.expires) > 1:
                self._jar[place] = cookie
        for domain in {domain for domain, _, _ in new}:
            for place in [place for place in self._jar if place[0] == domain][:-_MAX_COOKIES]:
                del self._jar[place]

    @contextmanager
    def set_aside(self) -> Iterator[None]:
        """Requests inside the block are a first-time visitor's, and leave nothing behind."""
        kept, self._jar = self._jar, {}
        try:
            yield
        finally:
            self._jar = kept

    def _applies_to(self, request: Request) -> bool:
        """A spider may keep a request's cookies apart by Scrapy's means, but a login holds for all its requests."""
        return self._holds_login or not ("cookiejar" in request.meta or request.meta.get("dont_merge_cookies"))


def _pop_cookies(request: Request) -> list[tuple[str, str]]:
    lines = request.headers.getlist("Cookie")
    request.headers.pop("Cookie", None)
    return cookie_pairs(_decoded(b";".join(lines)))


def _decoded(header: bytes) -> str:
    return header.decode(errors="surrogateescape").translate(_AS_TEXT)


def _parsed(line: str, url: str, server_time: float | None) -> PlainCookie | None:
    """A Set-Cookie header. An attribute that cannot be read is passed over, and of two alike the last one counts."""
    pair, *attributes = line.split(";")
    # Browsers take a bare word for a value without a name.
    name, value = (part.strip(" \t") for part in (pair.split("=", 1) if "=" in pair else ("", pair)))
    if not 0 < len(name + value) <= _MAX_SIZE or _CONTROL.search(line):
        return None
    given: dict[str, str] = {}
    ends: dict[str, float] = {}
    now = time.time()
    for attribute in attributes:
        key, _, text = (part.strip(" \t") for part in attribute.partition("="))
        key = key.lower()
        if key == "max-age" and re.fullmatch(r"-?[0-9]+", text):
            ends[key] = now + float(text)
        elif key == "expires" and (moment := _moment(text)) is not None:
            # The date is by the server's clock, which may be hours off, so only the time left is taken from it.
            ends[key] = now + moment - (server_time or now)
        elif text or key != "domain":
            given[key] = text
    if (domain := _domain(given.get("domain", ""), origin_of(url)[1])) is None:
        return None
    path = given["path"] if given.get("path", "").startswith("/") else urlsplit(url).path.rpartition("/")[0] or "/"
    end = ends.get("max-age", ends.get("expires"))
    expires = _NO_END if end is None else int(min(max(end, 0), now + _MAX_AGE))
    return PlainCookie(name, value, domain, path, expires, "secure" in given, "httponly" in given)


def _domain(wanted: str, host: str) -> str | None:
    """None if the host may not set a cookie for that domain."""
    wanted = wanted.lower().removeprefix(".")
    if not wanted:
        return host
    if _IP_ADDRESS.fullmatch(host) or "." not in wanted:
        return host if wanted == host else None
    if wanted == host or (host.endswith(f".{wanted}") and not _is_public_suffix(wanted)):
        return f".{wanted}"
    return None


def _is_public_suffix(domain: str) -> bool:
    """Such as "co.uk", for which nobody may set a cookie."""
    return not _public_suffixes()(domain).domain


@cache
def _public_suffixes() -> "TLDExtract":
    """From the library's own copy of the list. Few sites need it, so it is loaded late."""
    from tldextract import TLDExtract

    return TLDExtract(cache_dir=None, suffix_list_urls=(), include_psl_private_domains=True)


def _moment(text: str) -> float | None:
    """A date in any of the spellings that servers use."""
    found: dict[str, re.Match[str]] = {}
    for token in re.findall(r"[a-z0-9:]+", text.lower()):
        for part, pattern in _DATE_PARTS.items():
            if part not in found and (match := pattern.match(token)):
                found[part] = match
                break
    try:
        year, month, day = int(found["year"][0]), _MONTHS.index(found["month"][0]) + 1, int(found["day"][0])
        hour, minute, second = map(int, found["time"].groups())
        year += 2000 if year < 70 else 1900 if year < 100 else 0
        return datetime(year, month, day, hour, minute, second, tzinfo=UTC).timestamp()
    except (KeyError, ValueError):
        return None
