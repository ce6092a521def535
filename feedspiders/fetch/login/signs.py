"""Telling whether a visitor is still logged in, by what a page gives away.

Some sites give no sign, and just leave out the members' items. So after a login, the member's list is compared with a
stranger's. The texts that only the member got must then stay.
"""

import asyncio
import re
import time
from collections.abc import Awaitable, Callable, Mapping
from dataclasses import dataclass
from urllib.parse import parse_qsl, urlsplit
from zlib import crc32

from scrapy.http import Response
from w3lib.url import safe_url_string

from feedspiders.errors import CrawlError
from feedspiders.extract.page import Page
from feedspiders.extract.walls import wall_on
from feedspiders.fetch.addresses import is_same_server, origin_of
from feedspiders.fetch.cookies import Cookies
from feedspiders.fetch.document import Document
from feedspiders.fetch.login.form import LoginForm
from feedspiders.fetch.login.session import StrangersView
from feedspiders.fetch.responses import NotSent, is_html, redirect_target
from feedspiders.markup.links import web_url
from feedspiders.markup.vocabulary import words

# The word must stand alone, as in "/logout.php" or "?do=logout", and not within a headline or its slug.
_LOGOUT_ADDRESS = re.compile(rf"(?i)(^|[/=?&]){words('logout')}($|[/.=?&#])")
_LOGOUT_LABEL = re.compile(rf"(?i)\s*{words('logout')}\s*")
# In JSON, XML or plain text: a run between quotes, tags or line breaks.
_PHRASE = re.compile(r"""[^"<>\n]+""")
_SCRIPTED_REDIRECT = re.compile(r"""location(?:\.href|\.replace|\.assign)?\s*[=(]\s*["']([^"']+)""")

_HOUR = 3600
# Where a stranger gets a list too, an ended session may go unnoticed, so it is renewed this often. That is sooner if
# the page has no members' texts whose loss would show it. Both times are far shorter than items stay on a page.
_RENEW_WITH_TEXTS, _RENEW_WITHOUT_TEXTS = 24 * _HOUR, 6 * _HOUR
# A site that refuses strangers may start to show them a list, so a comparison is made again after this long.
_COMPARISON_HOLDS = 30 * 24 * _HOUR
# The session is doubted when no more than this share of the members' texts is left. Old items leave one by one.
_DOUBTED_SHARE = 0.5
_MAX_TEXTS = 200


@dataclass(frozen=True, slots=True)
class Signs:
    # The page is a login wall, or has the login's form.
    asks_for_login: bool = False
    links_to_login: bool = False
    # This rules out the other two, since some sites keep their login box on every page.
    offers_logout: bool = False


@dataclass(frozen=True, slots=True)
class Reply:
    """What came for an address that the site asked for."""

    url: str
    document: Document
    signs: Signs
    # For one of the site's lists: a key that stays the same when a date in its address changes. Otherwise empty.
    list_key: str

    @property
    def response(self) -> Response:
        return self.document.response

    @property
    def leads_elsewhere(self) -> bool:
        """Some sites send a stranger to their home page."""
        reached = redirect_target(self.response) or self.response.url
        return urlsplit(reached).path.rstrip("/") != urlsplit(safe_url_string(self.url)).path.rstrip("/")

    @property
    def is_plain_page(self) -> bool:
        """The browser may show other links than the same page has without it."""
        return self.response.status == 200 and "playwright" not in self.response.flags and is_html(self.response)

    def texts(self) -> frozenset[int]:
        """Checksums of what a reader would see. Attributes and scripts hold tokens, which differ between visitors."""
        page = self.document.page
        if is_html(self.response) and page.root_name:
            texts = page.root.xpath("//body//text()[not(parent::script or parent::style)]")
        else:
            texts = [text for text in _PHRASE.findall(page.text) if " " in text.strip() or not text.isascii()]
        return frozenset(crc32(text.strip().encode(errors="replace")) for text in texts if any(map(str.isalpha, text)))


def signs_on(page: Page, login_url: str, values: Mapping[str, str]) -> Signs:
    if _offers_logout(page):
        return Signs(offers_logout=True)
    form, wall = LoginForm.find(page, values), wall_on(page)
    has_form = form is not None and form.has_all_fields and bool(form.password_fields)
    return Signs(has_form or (wall is not None and wall.kind == "login"), _links_to(page, login_url))


def is_home_page(url: str) -> bool:
    return urlsplit(url)[2:4] in (("", ""), ("/", ""))


def is_same_page(url: str, login_url: str) -> bool:
    """Sites add arguments to their login page's address, such as where to go afterwards."""
    seen, wanted = urlsplit(url), urlsplit(login_url)
    return (
        is_same_server(origin_of(url), [origin_of(login_url)])
        and seen.path.rstrip("/") == wanted.path.rstrip("/")
        and set(parse_qsl(wanted.query)) <= set(parse_qsl(seen.query))
    )


def _offers_logout(page: Page) -> bool:
    addresses, labels = page.root.xpath("//a/@href | //form/@action"), page.root.xpath("(//a | //button)//text()")
    return any(map(_LOGOUT_ADDRESS.search, addresses)) or any(map(_LOGOUT_LABEL.fullmatch, labels))


def _links_to(page: Page, login_url: str) -> bool:
    """Where the form is on the home page or on this one, a link to it says nothing."""
    if is_home_page(login_url) or is_same_page(page.url, login_url):
        return False
    last_segment = urlsplit(login_url).path.rstrip("/").rpartition("/")[2]
    hrefs = page.root.xpath("//a/@href[contains(., $part)]", part=last_segment)
    if not page.root.xpath("boolean(//a)"):
        hrefs += _SCRIPTED_REDIRECT.findall(page.text)
    return any(is_same_page(web_url(href, page.base_url) or page.url, login_url) for href in hrefs)


class PublicLists:
    """Comparing a site's lists with what a stranger gets. Each comparison is filed under its `Reply.list_key`."""

    def __init__(
        self, comparisons: dict[str, StrangersView], cookies: Cookies, shows_end: Callable[[Reply], bool]
    ) -> None:
        self._comparisons, self._cookies, self._shows_end = comparisons, cookies, shows_end
        for key in [key for key, one in comparisons.items() if not 0 <= time.time() - one.made < _COMPARISON_HOLDS]:
            del comparisons[key]

    def refuses_strangers(self, key: str) -> bool:
        return key in self._comparisons and self._comparisons[key].is_refused

    def can_tell(self, key: str) -> bool:
        """Whether the list is known to look different to a stranger."""
        return self.refuses_strangers(key) or (key in self._comparisons and bool(self._comparisons[key].members_texts))

    async def vouch_for(self, answer: Reply) -> bool:
        """Whether a list that shows no end of the session is known to be a member's."""
        comparison = self._comparisons.get(answer.list_key)
        if comparison is None or comparison.is_refused:
            return comparison is not None
        left = comparison.members_texts & await _texts_in(answer)
        if len(left) <= _DOUBTED_SHARE * len(comparison.members_texts):
            return False
        comparison.members_texts = left
        return True

    async def doubt(self, answer: Reply, ask: Callable[[], Awaitable[Reply]]) -> bool:
        """Whether the session is to be renewed, though the list shows no end of it."""
        if answer.list_key not in self._comparisons:
            # A session of unknown age proves nothing: even an ended one may make the page differ from a stranger's.
            await self.compare(answer, ask)
            return answer.list_key in self._comparisons and not self.refuses_strangers(answer.list_key)
        comparison = self._comparisons[answer.list_key]
        if comparison.is_refused or answer.response.status != 200:
            return False
        age = time.time() - comparison.made
        if not comparison.members_texts:
            return age > _RENEW_WITHOUT_TEXTS
        return age > _RENEW_WITH_TEXTS or not await self.vouch_for(answer)

    async def compare(self, answer: Reply, ask: Callable[[], Awaitable[Reply]]) -> None:
        """Note how a member's list differs from a stranger's. Nothing is noted while the site is down or busy."""
        if answer.response.status != 200 or self.refuses_strangers(answer.list_key):
            return
        try:
            with self._cookies.set_aside():
                stranger = await ask()
            if (status := stranger.response.status) >= 500 or status == 429:
                return
            comparison = StrangersView(time.time(), is_refused=status != 200 or self._shows_end(stranger))
            # The page is fetched as a member again, to leave out texts that differ at each request. In the browser
            # that also makes the task end up with the member's API answers, and not the stranger's.
            again = await ask() if not comparison.is_refused or "playwright" in answer.response.flags else answer
            if not comparison.is_refused:
                steady = await _texts_in(answer) & await _texts_in(again)
                comparison.members_texts = frozenset(sorted(steady - await _texts_in(stranger))[:_MAX_TEXTS])
        except NotSent:
            return
        except CrawlError:
            # A stranger may be redirected to a forbidden host, or never get the element of wait_for. That counts as a
            # refusal, but is backdated to expire in a day, since it may be a passing fault.
            comparison = StrangersView(time.time() - _COMPARISON_HOLDS + _RENEW_WITH_TEXTS, is_refused=True)
        self._comparisons[answer.list_key] = comparison


async def _texts_in(answer: Reply) -> frozenset[int]:
    return await asyncio.to_thread(answer.texts)
