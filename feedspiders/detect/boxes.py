"""Telling a page's own list from a box beside an article, a product or a list that is still to come."""

import re
from itertools import islice

from feedspiders.detect.link_patterns import LinkPattern, traits_of
from feedspiders.detect.names import Zone
from feedspiders.detect.outline import Block, Outline
from feedspiders.detect.signals import Signals
from feedspiders.extract.links import link_key
from feedspiders.extract.page import Page

_BOX_HEADING = re.compile(
    r"\brelated\b|\bsimilar\b|\brecommend|\bpopular\b|\btrending\b|\bmost (?:read|viewed|watched|shared|commented)"
    r"|\b(?:may|might|'ll|’ll|will) (?:also )?(?:like|love|enjoy|be interested)|\balso (?:like|bought|viewed|read)"
    r"|\bread (?:next|also)|\b(?:see also|up next|keep reading|further reading|more like this|recently viewed)\b"
    r"|\bbought together|\bsponsored\b|\bbest ?sellers\b"
    r"|meist ?(?:gelesen|gesehen)|ähnliche|auch (?:interess|gefallen|gekauft)|beliebt|zuletzt angesehen"
    r"|les plus lus|lire aussi|aimerez aussi|similaires|populaires|más le[ií]d|relacionad|te puede interesar"
    r"|più lett|correlat[ei]|mais lid[ao]s|meest gelezen|gerelateerd|популярн|похожие|читайте также"
    r"|関連|人気|ランキング|おすすめ|相关|相關|热门|推荐|관련|인기",
    re.IGNORECASE,
)
_ONE_THING = re.compile(r'"@type"\s*:\s*\[?\s*"(?:\w*Article|BlogPosting|Product(?:Group)?|Recipe|JobPosting)"')
_MANY_THINGS = re.compile(r'"@type"\s*:\s*\[?\s*"(?:CollectionPage|ItemList|SearchResultsPage)"')
_LOADING = re.compile(r"\W*(?:loading|please wait|lädt|wird geladen|chargement|cargando)\b.{0,25}", re.IGNORECASE)
_PLACEHOLDER_NAME = re.compile(r"loading|spinner|skeleton", re.IGNORECASE)
_VACANCIES = re.compile(r"job|career|karriere|vacanc|opening|position|stellen", re.IGNORECASE)
_MAX_LABEL = 60
_MAX_LOOK_BACK = 3
_PARAGRAPH = 80
_ARTICLE = 600
# Teasers come in a row or two, and a carousel of related things is seldom longer than this.
_TEASERS, _ROW, _CAROUSEL = 4, 6, 24


def label_of(outline: Outline, item: Block) -> Block | None:
    """The heading that stands above an item's list."""
    for holder in (item, *islice(item.ancestors(), 8)):
        before = (block for block in reversed(holder.parent.children[: holder.position - 1]) if block.size)
        for block in islice(before, _MAX_LOOK_BACK):
            if block.size > 3 * _MAX_LABEL:
                return None
            parts = outline.blocks[block.index : min(block.end, block.index + 12)]
            label = next((part for part in parts if part.size and (part.heading or "title" in part.names.hints)), None)
            if label and label.size <= _MAX_LABEL:
                return label
    return None


def is_in_box(outline: Outline, item: Block) -> bool:
    """Whether a heading such as "Most read" or "You may also like" stands above the first item of a list."""
    label = label_of(outline, item)
    is_page_title = label and label.heading in outline.by_tag["h1"][:1]
    return bool(label and not is_page_title and _BOX_HEADING.search(outline.text(label)))


def weight_of_place(outline: Outline, members: list[Block], signals: Signals) -> float:
    """How much less likely a run is to be the page's list for the heading that it stands under."""
    if is_in_box(outline, members[0]):
        return 0.3
    label = label_of(outline, members[0]) if len(members) <= _TEASERS and not signals.dated else None
    return 0.6 if label and label.heading not in outline.by_tag["h1"] else 1


def is_about(page: Page, links: list[str]) -> bool:
    """Whether the page is there for these absolute links: they lead below it, or to the jobs of a career page."""
    own = link_key(page.url).partition("?")[0]
    below = sum(link_key(link).startswith(own + "/") for link in links) if "/" in own else 0
    vacancies = sum(bool(_VACANCIES.search(link)) for link in links) if _VACANCIES.search(own) else 0
    return 2 * max(below, vacancies) > len(links)


def is_minor(outline: Outline, members: list[Block], links: list[str], signals: Signals) -> bool:
    """Whether the page is about something else than this list, whose absolute links are `links`."""
    page, count = outline.page, len(members)
    before, after = _prose_around(outline, members)
    bulk = max(signals.bulk, sum(block.size for block in members))
    if count <= _CAROUSEL and is_in_box(outline, members[0]) and before + after > bulk / 2:
        return True
    if is_about(page, links) or signals.versioned > 0.5:
        return False
    if count <= _ROW and _follows_placeholder(outline, members[0]):
        return True
    pattern = LinkPattern.of(links)
    is_plain = not (pattern.is_telling or signals.dated or signals.headed)
    if is_plain and before > _ARTICLE < after and before + after > bulk:
        # Links to other sites, in the midst of a text.
        return True
    if _shows_one_thing(page, pattern, count, before):
        return True
    if count <= _ROW:
        return before > _ARTICLE and before + after > max(2 * _ARTICLE, 3 * bulk)
    return count <= 2 * _ROW and before > max(3 * _ARTICLE, 3 * bulk)


def _shows_one_thing(page: Page, pattern: LinkPattern, count: int, prose_before: int) -> bool:
    """Whether the page is an article or a product. The fewer signs of that it gives, the more text it must have."""
    declared = _declared_kind(page)
    # The page is one of the things that the list links to.
    is_sibling = pattern.is_telling and pattern.loosened().fits(page.url)
    is_item = is_sibling and any(kind in ("slug", "number") for kind, _ in traits_of(page.url))
    if declared == "product":
        return is_sibling or count <= 2 * _ROW
    if is_item and (declared or count <= _ROW):
        return prose_before > 0
    return bool(declared or is_item) and prose_before > (_ARTICLE if count <= 2 * _ROW else 3 * _ARTICLE)


def _prose_around(outline: Outline, members: list[Block]) -> tuple[int, int]:
    """The size of the running text ahead of the list, and after it."""

    def prose(blocks: list[Block]) -> int:
        paragraphs = (block for block in blocks if block.own >= _PARAGRAPH and not block.link)
        return sum(block.own for block in paragraphs if outline.zone(block) == Zone.CONTENT)

    return prose(outline.blocks[: members[0].index]), prose(outline.blocks[members[-1].end :])


def _declared_kind(page: Page) -> str:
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


def _follows_placeholder(outline: Outline, first: Block) -> bool:
    """Whether something is still to be shown between the page's title and the heading of this list."""
    label, titles = label_of(outline, first), outline.by_tag["h1"]
    if not label or not titles:
        return False

    def is_placeholder(block: Block) -> bool:
        if block.size:
            return block.own == block.size < _MAX_LABEL and bool(_LOADING.fullmatch(outline.text(block)))
        names = f"{block.node.get('class', '')} {block.node.get('id', '')}"
        return block.tag == "div" and bool(_PLACEHOLDER_NAME.search(names))

    return any(map(is_placeholder, outline.blocks[titles[0].end : label.index]))
