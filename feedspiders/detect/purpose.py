"""What a page says that it is there for, by its address, its structured data and its links to further pages."""

import re
from itertools import islice

from feedspiders.detect.html.names import is_pager
from feedspiders.detect.html.outline import Block, Outline
from feedspiders.extract.page import Page
from feedspiders.markup.links import link_key

_ONE_THING = re.compile(r'"@type"\s*:\s*\[?\s*"(?:\w*Article|BlogPosting|Product(?:Group)?|Recipe|JobPosting)"')
_MANY_THINGS = re.compile(r'"@type"\s*:\s*\[?\s*"(?:CollectionPage|ItemList|SearchResultsPage)"')
_LISTING = re.compile(
    r"/(?:blogs?|news(?:room)?|articles|posts|stories|insights|press(?:-releases)?|events|episodes|archives?|shop|search"
    r"|aktuelles|actualites|noticias)(?:\.\w+)?$"
    r"|/(?:[\w-]*categor(?:y|ies|ia|ie)|collections|tags?)(?:/(?!products?/)[^/]+){1,3}$|/page/\d+$",
    re.IGNORECASE,
)
_VACANCIES = re.compile(r"job|career|karriere|vacanc|opening|position|stellen", re.IGNORECASE)
_NEXT_PAGE = re.compile(r"(?:[/?&_-](?:paged?|pg|seite)[=/-]?2|[?&]p=2|[?&](?:start|offset)=[1-9]\d?)(?:/?$|[&#.])")
# Pieces of text between a list and the link to its second page: enough for "Showing 1 to 10 of 52" and "Previous".
_MAX_TO_PAGER = 12
_LOAD_MORE = re.compile(r"load more|mehr laden|charger plus|cargar más", re.IGNORECASE)
_MAX_BUTTON = 30


def declared_kind(page: Page) -> str:
    """What the page tells search engines that it is: "product", "article", or "" for neither."""
    data = " ".join(page.root.xpath("//script[@type='application/ld+json']/text()"))
    kinds = _ONE_THING.findall(data)
    if page.meta.get("og:type", "").lower() in ("product", "og:product", "product.item"):
        return "product"
    if _MANY_THINGS.search(data) or len(kinds) > 1:
        return ""
    if not kinds:
        return "article" if "article:published_time" in page.meta else ""
    return "product" if "Product" in kinds[0] else "article"


def says_it_is_an_article(page: Page) -> bool:
    """Many pages say so that are none, so it counts only beside other signs."""
    return page.meta.get("og:type") == "article" or "article:published_time" in page.meta or bool(declared_kind(page))


def has_listing_address(page: Page) -> bool:
    """Whether the address is one that sites give to lists, such as /blog or /category/bread."""
    return bool(_LISTING.search(_place_of(page)))


def lead_below(page: Page, links: list[str]) -> bool:
    """Whether most of these absolute links lead below the page's own address."""
    own = _place_of(page)
    return "/" in own and 2 * sum(link_key(link).startswith(own + "/") for link in links) > len(links)


def are_its_vacancies(page: Page, links: list[str]) -> bool:
    """Whether this is a career page, and most of these links lead to jobs."""
    is_career_page = _VACANCIES.search(own := _place_of(page)) and not re.search(r"\d{5}", own)
    return bool(is_career_page) and 2 * sum(bool(_VACANCIES.search(link)) for link in links) > len(links)


def leads_to_more(outline: Outline, block: Block) -> bool:
    """Whether the element leads to the further items of a list."""
    if block.tag in ("a", "button") and block.size < _MAX_BUTTON and _LOAD_MORE.match(outline.text(block)):
        return True
    return _is_second_page(block.href) or (bool(block.linked) and is_pager(block.names))


def is_paged(outline: Outline, last: Block) -> bool:
    """Whether a link to a second page follows this last item of a list."""
    for block in islice(outline.blocks, last.end, last.end + 10 * _MAX_TO_PAGER):
        if block.first_text - last.last_text > _MAX_TO_PAGER:
            break
        if _is_second_page(block.href):
            return True
    return False


def _is_second_page(href: str) -> bool:
    return bool(href and _NEXT_PAGE.search(href)) and "comment" not in href


def _place_of(page: Page) -> str:
    return link_key(page.url).partition("?")[0]
