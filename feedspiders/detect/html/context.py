"""What a page says that it is there for, and what stands around a run of items on it.

A number inside a feature only sets its scale. The models weigh the result, so fit them again if you change one.
"""

import re
from bisect import bisect_left
from itertools import accumulate, islice

from feedspiders.detect.html.names import Zone, is_pager
from feedspiders.detect.html.outline import Block, Outline
from feedspiders.detect.models import Features, scaled
from feedspiders.extract.page import Page
from feedspiders.markup.link_shapes import LinkShape
from feedspiders.markup.links import link_key
from feedspiders.markup.vocabulary import wording, words

_DECLARED_TYPE = re.compile(r'"@type"\s*:\s*\[?\s*"(\w+)"')
_ARTICLE_TYPE = re.compile(r"\w*Article|BlogPosting|Recipe|JobPosting|HowTo")
_LIST_TYPES = frozenset({"CollectionPage", "ItemList", "SearchResultsPage", "Blog"})
_THREAD_TYPE = re.compile(r"DiscussionForumPosting|QAPage")
_SECOND_PAGE = re.compile(
    rf"(?:[/?&_-]{words('address_second_page')}[=/-]?2|[?&]p=2|[?&](?:start|offset)=[1-9]\d?)(?:/?$|[&#.])"
)
# Sizes of text: a button's label, a heading, and a paragraph.
_BUTTON, _MAX_HEADING, _PARAGRAPH = 30, 60, 80
# A list's heading is one of so many siblings ahead of it, or ahead of an element around it.
_MAX_LOOK_BACK, _MAX_LOOK_UP = 3, 8
# Pieces of text between a list and the link to its second page: enough for "Showing 1 to 10 of 52" and "Previous".
_MAX_TO_PAGER = 12
# Only so many links of the content are compared with each other.
MAX_LINKS = 600
# A run that is more than this many pieces of text below the page's title counts as this far.
FAR = 300
# Only so many elements are searched: at the start of a sibling for a heading, and after the title for a placeholder.
_HEADING_REACH, _PLACEHOLDER_REACH = 12, 100
# A page about one thing may declare it twice. With more articles or products than that, it is a list of them.
_MAX_DECLARED = 2
# A sibling with more text, or more of it in links, is content and ends the search for a heading.
_MAX_HEADER, _MAX_HEADER_LINKS = 3 * _MAX_HEADING, 2 * _MAX_HEADING
# What hides a list stands at most so many levels above its items.
_HIDING_REACH = 4
# A piece of text seldom takes more elements than this.
_ELEMENTS_PER_TEXT = 10
# An element with less than one part in so many of the page's text is too small to change the content's size.
_NEGLIGIBLE = 100


class PageContext:
    """What is measured once for a page."""

    def __init__(self, outline: Outline) -> None:
        self.outline = outline
        self.place = _place_of(outline.page)
        # The size of the text outside menus, sidebars and footers.
        self.content_size = max(_content_size(outline), 1)
        self.links = [link for link in outline.links if outline.zone(link) == Zone.CONTENT]
        # The shape of each address that those links lead to.
        targets = {outline.target(link): link for link in self.links[:MAX_LINKS] if not link.is_anchor}
        self.targets = [LinkShape.of(outline.address(link)) for link in targets.values()]
        titles = [block for block in outline.by_tag["h1"] if block.size and outline.zone(block) == Zone.CONTENT]
        # Several <h1> elements that are links are the titles of items, and not of the page.
        self.title = titles[0] if titles and (len(titles) == 1 or not titles[0].linked) else None
        paragraphs = [block for block in outline.blocks if block.own >= _PARAGRAPH and not block.link]
        paragraphs = [block for block in paragraphs if outline.zone(block) == Zone.CONTENT]
        self._paragraphs = [block.index for block in paragraphs]
        self._prose = [0, *accumulate(block.own for block in paragraphs)]
        about = self.place.partition("/")[2] + (outline.text(self.title)[:_MAX_HEADING] if self.title else "")
        is_one_job = re.search(r"\d{5}", about) or LinkShape.of(outline.page.url).has("slug")
        self.is_career_page = bool(wording("vacancy").search(about)) and not is_one_job
        self.features = self._measure()

    def prose_between(self, start: int, end: int) -> int:
        """The size of the running text between two blocks, by their indexes."""
        return self._prose[bisect_left(self._paragraphs, end)] - self._prose[bisect_left(self._paragraphs, start)]

    def is_below(self, link: str) -> bool:
        """Whether an absolute link leads below the page's own address."""
        return "/" in self.place and link_key(link).startswith(self.place.removesuffix(".html") + "/")

    def is_vacancy(self, link: str) -> bool:
        return self.is_career_page and bool(wording("vacancy").search(link)) and link_key(link) != self.place

    def _measure(self) -> Features:
        outline, page = self.outline, self.outline.page
        data = " ".join(page.root.xpath("//script[@type='application/ld+json']/text()"))
        types = _DECLARED_TYPE.findall(data)
        articles, products = sum(bool(_ARTICLE_TYPE.fullmatch(one)) for one in types), types.count("Product")
        og_type = page.meta.get("og:type", "").lower()
        name = self.place.rpartition("/")[2] if "/" in self.place else ""
        return {
            "declared_article": articles == 1,
            "declared_product": products == 1 or og_type in ("product", "og:product", "product.item"),
            "declared_list": not _LIST_TYPES.isdisjoint(types) or articles > _MAX_DECLARED or products > _MAX_DECLARED,
            "declared_thread": bool(_THREAD_TYPE.search(data + "".join(page.root.xpath("//@itemtype")[:20]))),
            "shared_as_article": og_type == "article",
            "published": "article:published_time" in page.meta,
            "listing_address": has_listing_address(page),
            "thread_address": bool(wording("thread_address").search(page.url)),
            "front_page": not name,
            "slug_address": min(max(len(re.findall(r"[-_]", name)) - 1, 0) / 3, 1),
            "deep_address": min(self.place.count("/") / 4, 1),
            "long_title": min((self.title.size if self.title else 0) / _MAX_HEADING, 1),
            "code": scaled(len(outline.by_tag["pre"]) + len(outline.by_tag["code"]), 20),
            "for_sale": len(wording("buy").findall(" ".join(map(outline.text, outline.by_tag["button"][:200]))))
            in (1, 2),
        }


def has_listing_address(page: Page) -> bool:
    """Whether the address is one that sites give to lists, such as /blog or /category/bread."""
    listing, category = words("listing_folder"), words("category_folder")
    pattern = rf"/{listing}(?:\.\w+)?$|/{category}(?:/(?!products?/)[^/]+){{1,3}}$|/page/\d+$"
    return bool(re.search(pattern, _place_of(page), re.IGNORECASE))


def heading_above(outline: Outline, item: Block) -> Block | None:
    """The heading that stands above an item's list."""
    for holder in (item, *islice(item.ancestors(), _MAX_LOOK_UP)):
        before = (block for block in reversed(holder.parent.children[: holder.position - 1]) if block.size)
        for block in islice(before, _MAX_LOOK_BACK):
            if block.size > _MAX_HEADER or block.linked > _MAX_HEADER_LINKS:
                return None
            parts = outline.blocks[block.index : min(block.end, block.index + _HEADING_REACH)]
            label = next((part for part in parts if part.size and (part.heading or "title" in part.names.hints)), None)
            if label and label.size <= _MAX_HEADING:
                return label
    return None


def is_in_box(outline: Outline, item: Block) -> bool:
    """Whether a heading such as "Most read" or "You may also like" stands above the first item of a list."""
    label = heading_above(outline, item)
    is_page_title = label and label.heading in outline.by_tag["h1"][:1]
    return bool(label and not is_page_title and wording("box_heading").search(outline.text(label)))


def surroundings(context: PageContext, first: Block, last: Block) -> Features:
    """What stands above and below the items from `first` to `last`."""
    outline, title = context.outline, context.title
    label = heading_above(outline, first)
    is_own = label is not None and label.heading not in outline.by_tag["h1"]
    heading = outline.text(label) if label and is_own else ""
    before, after = context.prose_between(0, first.index), context.prose_between(last.end, len(outline.blocks))
    zone = min(outline.zone(first), outline.zone(last))
    has_box_word = bool(wording("box_heading").search(heading) or wording("teaser_heading").match(heading))
    around = [first, *islice(first.ancestors(), _HIDING_REACH)]
    return {
        "aside": zone == Zone.ASIDE,
        "navigation": zone == Zone.NAVIGATION,
        "outside_main": bool(outline.by_tag["main"]) and not any(main.holds(first) for main in outline.by_tag["main"]),
        "hidden": any(_is_hidden(block) for block in around),
        "carousel": any(wording("carousel_name").search(block.node.get("class", "")) for block in around[:3]),
        "own_heading": is_own,
        "box_heading": has_box_word and not _names_a_subject(heading),
        "box_word": has_box_word,
        "appendix_heading": bool(wording("appendix_heading").search(heading)),
        "openings_heading": bool(label and wording("openings_heading").search(outline.text(label))),
        "above_title": title is not None and last.end <= title.index,
        "far_from_title": scaled(max(first.first_text - title.last_text, 0), FAR) if title else 0.5,
        "prose_before": min(before / 4_000, 1) ** 0.5,
        "prose_after": min(after / 6_000, 1) ** 0.5,
        "prose_share": min((before + after) / context.content_size, 1),
        "paged": _is_paged(outline, last),
        "after_placeholder": bool(label and title and _has_placeholder(outline, title, label, first)),
    }


def leads_to_more(outline: Outline, block: Block) -> bool:
    """Whether the element leads to the further items of a list."""
    if block.tag in ("a", "button") and block.size < _BUTTON and wording("load_more").match(outline.text(block)):
        return True
    return _is_second_page(block.href) or (bool(block.linked) and is_pager(block.names))


def _names_a_subject(heading: str) -> bool:
    """Whether a heading has words besides those that any box may have."""
    rest = re.sub(rf"\w*{words('box_heading', 'teaser_heading')}\w*", " ", heading, flags=re.IGNORECASE)
    return not all(map(wording("box_heading_filler").fullmatch, re.findall(r"\w+", rest)))


def _is_paged(outline: Outline, last: Block) -> bool:
    following = outline.blocks[last.end : last.end + _ELEMENTS_PER_TEXT * _MAX_TO_PAGER]
    return any(leads_to_more(outline, one) for one in following if one.first_text - last.last_text <= _MAX_TO_PAGER)


def _is_second_page(href: str) -> bool:
    return bool(href and _SECOND_PAGE.search(href)) and "comment" not in href


def _is_hidden(block: Block) -> bool:
    return block.node.get("hidden") is not None or "display:none" in block.node.get("style", "").replace(" ", "")


def _has_placeholder(outline: Outline, title: Block, label: Block, first: Block) -> bool:
    """Whether a placeholder for content to come stands between the page's title and this list's heading."""

    def is_placeholder(block: Block) -> bool:
        if block.size:
            return block.own == block.size < _BUTTON and bool(wording("loading").match(outline.text(block)))
        names = f"{block.node.get('class', '')} {block.node.get('id', '')}"
        return block.tag == "div" and bool(wording("placeholder_name").search(names))

    between = outline.blocks[title.end : min(label.index, title.end + _PLACEHOLDER_REACH)]
    return any(is_placeholder(block) for block in between if not block.holds(first))


def _content_size(outline: Outline) -> int:
    size, pending = outline.root.size, [outline.root]
    least = size / _NEGLIGIBLE
    while pending:
        for child in pending.pop().children:
            if child.size > least:
                if outline.zone(child) == Zone.CONTENT:
                    pending.append(child)
                else:
                    size -= child.size
    return size


def _place_of(page: Page) -> str:
    return link_key(page.url).partition("#")[0].partition("?")[0]
