"""The links from one page of a list to its next and its last page."""

import re
from collections.abc import Iterator
from itertools import islice
from typing import Any
from urllib.parse import parse_qsl, urlsplit

from w3lib.url import add_or_replace_parameter

from feedspiders.extract.html_list import next_page
from feedspiders.extract.json_list import is_json
from feedspiders.extract.page import Page
from feedspiders.extract.rows import Listing
from feedspiders.markup.link_shapes import host_of
from feedspiders.markup.links import clean_link, link_key, web_url
from feedspiders.markup.text import Node
from feedspiders.markup.vocabulary import names_of, naming, wording, words

# What a list's path gains or changes from page to page: /page/2, /page-2, /p2.html, /index2.html, -s15.html or /2.
# A bare number of more than three digits is an id.
_PAGE_IN_PATH = re.compile(
    rf"[/_,-](?:(?P<word>{words('page_in_path')})[/_=-]?\d{{1,6}}|\d{{1,3}})(?=/?$|\.\w{{3,4}}$)", re.IGNORECASE
)
_PATH_END = re.compile(r"(?:/index)?(?:\.\w{3,4})?/?$")
_NUMBER = re.compile(r"\d{1,7}")
_NUMBERS = re.compile(r"\d+(\W+\d+)?")
_NEXT_IN_HEADER = re.compile(r"""<([^>]+)>[^<]*\brel=["']?next\b""")
_ARROWS = "›»>→❯«‹<← \xa0\n"
# What a later page adds to the path of the first, in any language: /strona/2, /sivu-2 or _2.html.
_ADDED_TO_PATH = re.compile(r"(?:/[^\W\d]+[/_-]?|[_-])(\d{1,3})(?:/|\.\w{3,4})?")
# Where a button keeps the address that a script loads.
_ADDRESSES = "@href | @hx-get | @data-href | @data-url | @data-next"

# The figures in this file are of the 267 modern lists and threads among the real pages.
# The most characters of a pager's link. At half of it 3 next pages are lost, and twice as many find no more.
_LONGEST_LABEL = 30
# So many of the elements around a button may be named as a pager, as in .pager > ul > li > button.
_HOLDERS = 3
# The page after one without a number may be called 1 or 2.
_LONGEST_STEP = 2
# In JSON, what tells of pages stands no deeper than meta.pagination.next.
_KEYS_DEEP = 3


def with_next_page(listing: Listing, page: Page, next_selector: str | None) -> Listing:
    if next_selector:
        listing.next_url = next_page(page, next_selector)
    return listing


def next_link(page: Page, link_header: str = "") -> str | None:
    """By what the page declares, else by a link's label, else by the number after the page's own.

    Each is the only way for some pages: for 8, 16 and 5.
    """
    declared = _NEXT_IN_HEADER.findall(link_header)
    if is_json(page):
        urls = (web_url(href, page.url) for href in (*declared, *_next_values(page.json)))
        return next((url for url in urls if url and _is_on_same_host(url, page.url) and url != page.url), None)
    if page.kind not in ("html", "xml"):
        return None
    own, links = _number_in(page.url), _labelled_links(page)
    for is_next in (_is_declared_next, _is_labelled_next):
        urls = (_other_page(node, page, may_leave_path=True) for node, label in links if is_next(node, label))
        if url := next(filter(None, urls), None):
            return url
    numbered = {label: url for node, label in links if label.isdecimal() and (url := _other_page(node, page))}
    if not own:
        return numbered.get("2")
    later = [(number, url) for label, url in numbered.items() if label != "1" and (number := _number_in(url)) > own]
    return min(later)[1] if later else None


def guessed_next_link(page: Page, first_url: str, is_logged_in: bool = False) -> str | None:
    """By the address alone: that of the list's first page, with the next higher number or with a cursor.

    Such a link may as well be a filter, so the caller must check what it leads to. For a member it may be an action,
    as "Delete" is at ?delete=2, so there its label must be a number or a known word for "Next".
    """
    if page.kind != "html":
        return _numbered_answer_after(page) if is_json(page) else None
    nodes = page.root.xpath(f"//*[self::a or self::button][string-length(normalize-space()) <= {_LONGEST_LABEL}]")
    if is_logged_in:
        labelled = ((node, node.text_content().strip()) for node in nodes)
        nodes = [node for node, label in labelled if _NUMBERS.fullmatch(label) or _is_labelled_next(node, label)]
    urls = (clean_link(href.partition("#")[0], page.base_url) for node in nodes for href in node.xpath(_ADDRESSES))
    counters = {url: _added_counter(url, first_url) for url in urls if url and _is_on_same_host(url, first_url)}
    own = _added_counter(page.url, first_url)
    numbers = {url: int(counter) for url, counter in counters.items() if _NUMBER.fullmatch(counter)}
    # The first page may be 0 or 1.
    later = [url for url in numbers if numbers[url] > (int(own) if _NUMBER.fullmatch(own) else 1)]
    cursors = (url for url, counter in counters.items() if counter not in ("", own) and url not in numbers)
    return min(later, key=numbers.__getitem__) if later else next(cursors, None)


def has_scripted_pager(page: Page) -> bool:
    """Whether it offers a next page that has no address. A carousel's "Next" stands in no pager."""
    if page.kind != "html":
        return is_json(page) and any(
            value and wording("json_has_more").fullmatch(name) for name, value in _plain_values(page.json)
        )
    for node in page.root.xpath("//button | //a[not(@href) or @href='#' or starts-with(@href, 'javascript:')]"):
        names = " ".join(map(names_of, (node, *islice(node.iterancestors(), _HOLDERS))))
        is_off = "disabled" in names or node.get("disabled") is not None or node.get("aria-disabled") == "true"
        if wording("paging_name").search(names) and not is_off and _is_labelled_next(node, node.text_content().strip()):
            return True
    return False


def last_link(page: Page) -> str | None:
    """The link with the highest page number, if that lies past this page."""
    links = _labelled_links(page) if page.kind == "html" else []
    urls = filter(None, (_other_page(node, page) for node, label in links if _is_in_pager(node, label)))
    number, url = max(((_number_in(url), url) for url in urls), default=(0, ""))
    return url if number > _number_in(page.url) else None


def _labelled_links(page: Page) -> list[tuple[Node, str]]:
    nodes = page.root.xpath(
        "//*[@href][self::a or @rel][string-length(normalize-space()) <= $most]", most=_LONGEST_LABEL
    )
    return [(node, node.text_content().strip()) for node in nodes]


def _other_page(node: Node, page: Page, may_leave_path: bool = False) -> str | None:
    """Where a link leads, if that is another page of this list. On an article, "Next" leads to another article."""
    url = clean_link(node.get("href").partition("#")[0], page.base_url, (), page.encoding)
    if not url or link_key(url) == link_key(page.url) or not _is_on_same_host(url, page.url):
        return None
    here, there = urlsplit(page.url), urlsplit(url)
    arguments = dict(parse_qsl(there.query))
    # Only an argument that counts pages may change. Another one names another thread or search.
    changed = (name for name, value in _arguments(here.query) if arguments.get(name, value) != value)
    if not all(map(wording("page_argument", "cursor_argument").fullmatch, changed)):
        return None
    own_paths = (_PATH_END.sub("", path) for path in (here.path, _PAGE_IN_PATH.sub("", here.path, 1)))
    if _PATH_END.sub("", _PAGE_IN_PATH.sub("", there.path, 1)) in own_paths or here.path == there.path:
        return url
    # A list's later pages may lie at another path, as those of a front page often do. Four real lists need this.
    in_path = _PAGE_IN_PATH.search(there.path)
    is_counted = not in_path or in_path["word"]
    return (
        url if may_leave_path and is_counted and 0 < _number_in(url) <= _number_in(page.url) + _LONGEST_STEP else None
    )


def _number_in(url: str) -> int:
    """A page's number or offset, or 0 if the address has none."""
    parts = urlsplit(url)
    counters = [value for name, value in parse_qsl(parts.query) if wording("page_argument").fullmatch(name)]
    in_path = _PAGE_IN_PATH.search(parts.path)
    number = _NUMBER.search(counters[0] if counters else in_path[0] if in_path else "")
    return int(number[0]) if number else 0


def _added_counter(url: str, first_url: str) -> str:
    """The number or cursor that is an address's only difference from the first page's, or ""."""
    here, first = urlsplit(url), urlsplit(first_url)
    added, own = set(_arguments(here.query)) - set(_arguments(first.query)), dict(_arguments(first.query))
    if here.path != first.path:
        base = _PATH_END.sub("", first.path)
        in_path = here.path.startswith(base) and _ADDED_TO_PATH.fullmatch(here.path, len(base))
        return in_path[1] if in_path and not added else ""
    if len(added) != 1:
        return ""
    name, value = added.pop()
    is_counter = _NUMBER.fullmatch(value) or wording("cursor_argument").fullmatch(name)
    return value if is_counter and own.get(name, "0") in ("0", "1") else ""


def _arguments(query: str) -> list[tuple[str, str]]:
    """Without a checksum of the others, such as TYPO3's cHash, which changes with any of them."""
    return [(name, value) for name, value in parse_qsl(query) if not name.lower().endswith("hash")]


def _plain_values(document: Any, depth: int = _KEYS_DEEP) -> Iterator[tuple[str, Any]]:
    """The keys and values of an answer, outside of arrays."""
    for name, value in document.items() if isinstance(document, dict) and depth else ():
        yield from _plain_values(value, depth - 1) if isinstance(value, dict) else [(name, value)]


def _numbered_answer_after(page: Page) -> str | None:
    """An answer that says "page": 1 most likely takes ?page=2."""
    numbers = (value for name, value in _plain_values(page.json) if wording("json_own_page").fullmatch(name))
    number = next((value for value in numbers if isinstance(value, int)), None)
    return None if number is None else add_or_replace_parameter(page.url, "page", str(number + 1))


def _is_on_same_host(url: str, other: str) -> bool:
    return host_of(url) == host_of(other)


def _is_declared_next(node: Node, label: str) -> bool:
    return "next" in node.get("rel", "").lower().split()


def _is_labelled_next(node: Node, label: str) -> bool:
    labels = (
        label,
        node.get("aria-label", ""),
        node.get("title", ""),
        *(img.get("alt", "") for img in node.iter("img")),
    )
    if label in ("›", ">", "→", "❯") or any(wording("next_page").fullmatch(one.strip(_ARROWS)) for one in labels):
        return True
    return bool(naming("next_name").search(f"{names_of(node)} {names_of(node.getparent())}"))


def _is_in_pager(node: Node, label: str) -> bool:
    is_last = "last" in node.get("rel", "").split() or wording("last_page").fullmatch(label.strip(_ARROWS))
    return label.isdecimal() or label in ("»", ">>") or bool(is_last)


def _next_values(document: Any, depth: int = _KEYS_DEEP) -> Iterator[str]:
    """The addresses under a key such as "next", outside of arrays."""
    for name, value in document.items() if isinstance(document, dict) and depth else ():
        if not wording("json_next_link").fullmatch(name):
            yield from _next_values(value, depth - 1)
        elif isinstance(href := value.get("href") if isinstance(value, dict) else value, str):
            # Anything else is a cursor, and only the API's manual says where that goes.
            yield from [href] if href.startswith(("http", "/", "?")) else []
