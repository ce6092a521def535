"""One site's cookies, which its plain requests and its pages in the browser share."""

from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from http.cookiejar import Cookie, DefaultCookiePolicy

from msgspec import Struct
from scrapy import Request
from scrapy.http import Response
from scrapy.http.cookies import CookieJar

from feedspiders.fetch.addresses import Reach, origin_of
from feedspiders.fetch.secrets import cookie_pairs


class PlainCookie(Struct, frozen=True, rename="camel"):
    """A cookie as Playwright takes and gives it, and as a session's file holds it."""

    name: str
    value: str
    # With a dot in front, it goes to subdomains too.
    domain: str
    path: str = "/"
    # In seconds since 1970, or -1 for a cookie without an end.
    expires: float = -1
    secure: bool = False
    http_only: bool = False


class Cookies:
    """A jar for what servers set, in front of the cookies that the definition gives.

    The definition's cookies stay out of the jar, since a jar would send them to every port and scheme of their host.
    """

    def __init__(self, defined: Mapping[str, str], reach: Reach, holds_login: bool) -> None:
        self._defined, self._reach, self._holds_login = defined, reach, holds_login
        # Most sites set no cookie, and are spared a jar.
        self._jar: CookieJar | None = None

    def add_to(self, request: Request) -> None:
        """Set the Cookie header, where a spider may have put cookies of its own. One source supplies each name."""
        if not self._jar and not self._defined:
            return
        given = _pop_cookies(request)
        if self._jar and self._applies_to(request):
            self._jar.add_cookie_header(request)
        from_jar = _pop_cookies(request)
        defined = list(self._defined.items()) if self._reach.is_own(origin_of(request.url)) else []
        pairs: list[tuple[str, str]] = []
        for source in (from_jar, given, defined) if self._holds_login else (given, from_jar, defined):
            taken = {name for name, _ in pairs}
            pairs += [pair for pair in source if pair[0] not in taken]
        if pairs:
            request.headers["Cookie"] = "; ".join(f"{name}={value}" for name, value in pairs)

    def take_from(self, response: Response, request: Request) -> None:
        if "Set-Cookie" in response.headers and self._applies_to(request):
            self._open_jar().extract_cookies(response, request)

    def __iter__(self) -> Iterator[PlainCookie]:
        """The cookies in the jar that have not expired."""
        for cookie in self._jar or ():
            if not cookie.is_expired():
                # Python's jar files a host without a dot, such as "localhost", under "localhost.local".
                short = cookie.domain.removesuffix(".local")
                domain = short if self._reach.may_be_private(short.lstrip(".")) else cookie.domain
                http_only = cookie.has_nonstandard_attr("HttpOnly") or cookie.has_nonstandard_attr("httponly")
                value, expires = cookie.value or "", cookie.expires or -1
                yield PlainCookie(cookie.name, value, domain, cookie.path, expires, cookie.secure, http_only)

    def for_browser(self, request: Request) -> list[PlainCookie]:
        """What a page starts with: the jar, the definition's cookies, and those that a spider gave the request."""
        cookies = list(self)
        places = [(origin_of(request.url), _pop_cookies(request.copy()))]
        places += [(origin, list(self._defined.items())) for origin in self._reach.origins]
        for (scheme, host, _), pairs in places:
            taken = {cookie.name for cookie in cookies if f".{host}".endswith("." + cookie.domain.lstrip("."))}
            cookies += [PlainCookie(*pair, host, secure=scheme == "https") for pair in pairs if pair[0] not in taken]
        return cookies

    def update(self, cookies: Iterable[PlainCookie], before: Iterable[PlainCookie] = ()) -> None:
        """Take over what has changed between `before` and `cookies`."""
        old, new = ({_place_of(cookie): cookie for cookie in side} for side in (before, cookies))
        for place in old.keys() - new.keys():
            with suppress(KeyError):  # It was one of the definition's.
                self._open_jar().clear(*place)
        for place, cookie in new.items():
            if place not in old or old[place].value != cookie.value or abs(old[place].expires - cookie.expires) > 1:
                self._open_jar().set_cookie(_for_jar(cookie))

    def _applies_to(self, request: Request) -> bool:
        """A spider may keep a request's cookies apart by Scrapy's means, but a login holds for all its requests."""
        return self._holds_login or not ("cookiejar" in request.meta or request.meta.get("dont_merge_cookies"))

    def _open_jar(self) -> CookieJar:
        if self._jar is None:
            # As in a browser, a cookie that names no domain does not go to subdomains.
            self._jar = CookieJar(DefaultCookiePolicy(strict_ns_domain=DefaultCookiePolicy.DomainStrictNonDomain))
        return self._jar


def _pop_cookies(request: Request) -> list[tuple[str, str]]:
    lines = request.headers.getlist("Cookie")
    request.headers.pop("Cookie", None)
    return cookie_pairs(b";".join(lines).decode(errors="replace"))


def _place_of(cookie: PlainCookie) -> tuple[str, str, str]:
    """The domain, path and name that Python's jar files the cookie under."""
    return cookie.domain if "." in cookie.domain else f"{cookie.domain}.local", cookie.path, cookie.name


def _for_jar(cookie: PlainCookie) -> Cookie:
    domain, path, name = _place_of(cookie)
    return Cookie(
        version=0,
        name=name,
        value=cookie.value,
        port=None,
        port_specified=False,
        domain=domain,
        domain_specified=domain.startswith("."),
        domain_initial_dot=domain.startswith("."),
        path=path,
        path_specified=True,
        secure=cookie.secure,
        expires=int(cookie.expires) if cookie.expires > 0 else None,
        discard=False,
        comment=None,
        comment_url=None,
        rest={"HttpOnly": ""} if cookie.http_only else {},
    )
