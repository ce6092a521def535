"""What a page gives away about whether its visitor is logged in."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from urllib.parse import parse_qsl, urlsplit
from zlib import crc32

from scrapy.http import Response
from w3lib.url import safe_url_string

from feedspiders.extract.page import Page
from feedspiders.extract.walls import wall_on
from feedspiders.fetch.addresses import is_same_server, origin_of
from feedspiders.fetch.answers import is_html, redirect_target
from feedspiders.fetch.document import Document
from feedspiders.fetch.login.form import LoginForm
from feedspiders.markup.links import web_url
from feedspiders.markup.vocabulary import words

# The word must stand alone, as in "/logout.php" or "?do=logout", and not within a headline or its slug.
_LOGOUT_ADDRESS = re.compile(rf"(?i)(^|[/=?&]){words('logout')}($|[/.=?&#])")
_LOGOUT_LABEL = re.compile(rf"(?i)\s*{words('logout')}\s*")
# In JSON, XML or plain text: a run between quotes, tags or line breaks.
_PHRASE = re.compile(r"""[^"<>\n]+""")
_SCRIPTED_REDIRECT = re.compile(r"""location(?:\.href|\.replace|\.assign)?\s*[=(]\s*["']([^"']+)""")


@dataclass(frozen=True, slots=True)
class Signs:
    # The page is a login wall, or has the login's form.
    asks_for_login: bool = False
    links_to_login: bool = False
    # This rules out the other two, since some sites keep their login box on every page.
    offers_logout: bool = False


@dataclass(frozen=True, slots=True)
class Answer:
    """What came for an address that the site asked for."""

    url: str
    document: Document
    signs: Signs
    # For one of the site's lists: what it is known by, whatever date its address holds. Otherwise empty.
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
