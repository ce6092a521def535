"""The links from one page of a list to its next and its last page."""

import re
from collections.abc import Iterator
from typing import Any
from urllib.parse import parse_qsl, urlsplit

from feedspiders.extract.html_list import next_page
from feedspiders.extract.json_list import is_json
from feedspiders.extract.page import Page
from feedspiders.extract.rows import Listing
from feedspiders.markup.links import link_key, web_url
from feedspiders.markup.text import Node, clean_text
from feedspiders.markup.vocabulary import names_of, naming, wording

# What a list's address gains or changes from page to page: /page/2, /page-2, /p2.html, /index2.html or /2.
_PAGE_IN_PATH = re.compile(r"(?:/|[_,-])(?:(?:page|p|seite|pagina|index|start)[/_=-]?)?\d{1,6}(?=/?$|\.\w{3,4}$)", re.I)
_PATH_END = re.compile(r"(?:/index)?(?:\.\w{3,4})?/?$")
_NUMBER = re.compile(r"\d{1,7}")
_NEXT_KEY = re.compile(r"(?:@odata\.)?next(?:_?page)?(?:_?(?:url|uri|link|href))?", re.IGNORECASE)
_NEXT_IN_HEADER = re.compile(r"""<([^>]+)>[^<]*\brel=["']?next\b""")
_ARROWS = "›»>→❯ "
_LONGEST_LABEL = 30


def with_next_page(listing: Listing, page: Page, next_selector: str | None) -> Listing:
    if next_selector:
        listing.next_url = next_page(page, next_selector)
    return listing


def next_link(page: Page, link_header: str = "") -> str | None:
    """By what the page declares, else by a link's label, else by the number after the page's own."""
    declared = _NEXT_IN_HEADER.findall(link_header)
    if is_json(page):
        urls = (web_url(href, page.url) for href in (*declared, *_next_values(page.json)))
        return next((url for url in urls if url and _is_on_same_host(url, page.url) and url != page.url), None)
    own = _number_in(page.url)
    links = list(_links_to_other_pages(page))
    for is_next in (_is_declared_next, _is_labelled_next):
        if url := next((url for node, url in links if is_next(node)), None):
            return url
    numbered = sorted(
        (number, url) for node, url in links if _label(node).isdecimal() and (number := _number_in(url)) > own
    )
    # A pager that leaves pages out, as in "1 ... 7 8", has no link to the next one.
    is_unbroken = bool(own) or any(_label(node) == "2" for node, _ in links)
    return next((url for _, url in numbered if is_unbroken and _label_of(url, links) != "1"), None)


def last_link(page: Page) -> str | None:
    """The link with the highest page number, if that lies past this page."""
    if is_json(page):
        return None
    pages = (url for node, url in _links_to_other_pages(page) if _is_in_pager(node))
    number, url = max(((_number_in(url), url) for url in pages), default=(0, ""))
    return url if number > _number_in(page.url) else None


def _links_to_other_pages(page: Page) -> Iterator[tuple[Node, str]]:
    """Those that stay within the list. On an article, "Next" leads to another article."""
    here, path = link_key(page.url), _list_path(page.url)
    own_query = dict(parse_qsl(urlsplit(page.url).query))
    for node in page.root.xpath("//*[@href][self::a or @rel]"):
        if len(_label(node)) > _LONGEST_LABEL or not (url := web_url(node.get("href"), page.base_url, page.encoding)):
            continue
        url = url.partition("#")[0]
        if link_key(url) == here or not _is_on_same_host(url, page.url):
            continue
        query = dict(parse_qsl(urlsplit(url).query))
        # Only the argument that counts pages may change. Another one names another thread or search.
        changed = [name for name in own_query if query.get(name, own_query[name]) != own_query[name]]
        is_same_list = _list_path(url) == path or _list_path(url) == _PATH_END.sub("", urlsplit(page.url).path)
        if is_same_list and len(changed) <= 1:
            yield node, url


def _list_path(url: str) -> str:
    return _PATH_END.sub("", _PAGE_IN_PATH.sub("", urlsplit(url).path, 1))


def _number_in(url: str) -> int:
    """A page's number or offset, or 0 if the address has none."""
    parts = urlsplit(url)
    counters = [value for name, value in parse_qsl(parts.query) if wording("page_argument").fullmatch(name)]
    in_path = _PAGE_IN_PATH.search(parts.path)
    number = _NUMBER.search(counters[0] if counters else in_path[0] if in_path else "")
    return int(number[0]) if number else 0


def _is_on_same_host(url: str, other: str) -> bool:
    return urlsplit(url).hostname == urlsplit(other).hostname


def _label(node: Node) -> str:
    return clean_text(node.text_content())


def _label_of(url: str, links: list[tuple[Node, str]]) -> str:
    return next(_label(node) for node, target in links if target == url)


def _is_declared_next(node: Node) -> bool:
    return "next" in node.get("rel", "").lower().split()


def _is_labelled_next(node: Node) -> bool:
    labels = (_label(node), node.get("aria-label", ""), node.get("title", ""))
    if any(wording("next_page").fullmatch(label.strip(_ARROWS + "«‹<←")) for label in labels):
        return True
    names = f"{names_of(node)} {names_of(node.getparent())}"
    return _label(node) in ("›", ">", "→", "❯") or bool(naming("next_name").search(names))


def _is_in_pager(node: Node) -> bool:
    label = _label(node)
    is_last = "last" in node.get("rel", "").split() or wording("last_page").fullmatch(label.strip(_ARROWS))
    return label.isdecimal() or label in ("»", ">>") or bool(is_last)


def _next_values(document: Any, depth: int = 3) -> Iterator[str]:
    """The addresses under a key such as "next", outside of arrays."""
    for name, value in document.items() if isinstance(document, dict) and depth else ():
        if not _NEXT_KEY.fullmatch(name):
            yield from _next_values(value, depth - 1)
        elif isinstance(href := value.get("href") if isinstance(value, dict) else value, str):
            # Anything else is a cursor, and only the API's manual says where that goes.
            yield from [href] if href.startswith(("http", "/", "?")) else []
