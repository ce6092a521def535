"""Telling a page's own list from a box beside an article, a product or a list that is still to come."""

import re
from itertools import islice

from feedspiders.detect.html.link_patterns import LinkPattern, traits_of
from feedspiders.detect.html.measures import Signals
from feedspiders.detect.html.names import Zone
from feedspiders.detect.html.outline import Block, Outline
from feedspiders.detect.purpose import (
    are_its_vacancies,
    declared_kind,
    has_listing_address,
    is_paged,
    lead_below,
    says_it_is_an_article,
)
from feedspiders.extract.page import Page

_BOX_HEADING = re.compile(
    r"\brelated\b|\bsimilar\b|\brecommend|\bpopular\b|\btrending\b|\bmost (?:read|viewed|watched|shared|commented)"
    r"|\b(?:may|might|'ll|’ll|will) (?:also )?(?:like|love|enjoy|be interested)|\balso (?:like|bought|viewed|read)"
    r"|\bread (?:next|also)|\b(?:see also|up next|keep reading|further reading|more like this|recently viewed)\b"
    r"|\bbought together|\bsponsored\b|\bbest ?sellers\b|\beditors?['’]?s? (?:picks?|choice)|\bdon['’]t miss"
    r"|meist ?(?:gelesen|gesehen)|ähnliche|auch (?:interess|gefallen|gekauft)|beliebt|zuletzt angesehen"
    r"|les plus lus|lire aussi|aimerez aussi|similaires|populaires|más le[ií]d|relacionad|te puede interesar"
    r"|più lett|correlat[ei]|mais lid[ao]s|meest gelezen|gerelateerd|популярн|похожие|читайте также"
    r"|関連|人気|ランキング|おすすめ|相关|相關|热门|推荐|관련|인기",
    re.IGNORECASE,
)
_APPENDIX_HEADING = re.compile(
    r"\b(?:comments|responses|replies|thoughts on|customer reviews|references|sources|footnotes|bibliography"
    r"|kommentare|quellen|einzelnachweise|commentaires|références|comentarios|referencias)\b",
    re.IGNORECASE,
)
_OPENINGS_HEADING = re.compile(
    r"^(?:\w+ )?(?:open (?:positions|roles)|openings|vacancies|offene stellen)", re.IGNORECASE
)
_LOADING = re.compile(r"\W*(?:loading|please wait|lädt|wird geladen|chargement|cargando)\b.{0,25}", re.IGNORECASE)
_PLACEHOLDER_NAME = re.compile(r"loading|spinner|skeleton", re.IGNORECASE)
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
    """How much more or less likely a run is to be the page's list for what stands above and below it."""
    if is_in_box(outline, members[0]) or _is_above_the_title(outline, members, signals):
        return 0.3
    if _are_openings(outline, members[0], signals) or is_paged(outline, members[-1]):
        return 2
    return 0.6 if len(members) <= _TEASERS and not signals.dated and _has_own_heading(outline, members[0]) else 1


def is_about(outline: Outline, members: list[Block], signals: Signals) -> bool:
    """Whether the page is there for this list, however much else it has to say."""
    if signals.linked < 0.5 or _is_above_the_title(outline, members, signals):
        return False
    is_below = lead_below(outline.page, signals.links)
    return is_below or _are_openings(outline, members[0], signals) or is_paged(outline, members[-1])


def is_minor(outline: Outline, members: list[Block], signals: Signals) -> bool:
    """Whether the page is about something else than this list."""
    page, count = outline.page, len(members)
    before, after = _prose_around(outline, members)
    bulk = max(signals.bulk, sum(block.size for block in members))
    is_boxed = count <= _CAROUSEL and is_in_box(outline, members[0]) and not is_paged(outline, members[-1])
    if is_boxed and (before + after > bulk / 2 or (count <= _ROW and _between_title_and_label(outline, members[0]))):
        return True
    if signals.versioned > 0.5:
        return False
    if before > _ARTICLE and _is_appendix(outline, members[0], signals):
        return True
    if is_about(outline, members, signals):
        return False
    if count <= _ROW and _follows_placeholder(outline, members[0]):
        return True
    if _is_above_the_title(outline, members, signals):
        return after > _ARTICLE
    if has_listing_address(page) and signals.stands_out and signals.linked >= 0.5:
        return False
    pattern = LinkPattern.of(signals.links)
    if _shows_one_thing(page, pattern, count, before) or _are_parts_of_the_page(page, signals, pattern):
        return True
    return _is_outweighed(signals, pattern, before, after, bulk, _has_own_heading(outline, members[0]))


def _are_parts_of_the_page(page: Page, signals: Signals, pattern: LinkPattern) -> bool:
    """Whether the items are only the chapters of an article, or the blocks of a layout, each with some link."""
    size = signals.bulk / signals.count
    if signals.dated >= 0.5:
        return False
    if signals.count <= _ROW and not pattern.is_telling and signals.alike < 0.8 and size > _ARTICLE / 2:
        return True
    return size > _ARTICLE and says_it_is_an_article(page)


def _is_outweighed(signals: Signals, pattern: LinkPattern, before: int, after: int, bulk: int, is_part: bool) -> bool:
    """Whether the text around a list is the greater thing. `is_part`: the list has a heading of its own."""
    count, prose = signals.count, before + after
    if max(signals.dated, signals.headed) < 0.5 and prose > bulk:
        # Links to other sites in the midst of a text, or a table of contents beside a long one.
        is_bare = max(signals.pictured, signals.detailed) < 0.5
        if (not pattern.is_telling and before > _ARTICLE < after) or (is_bare and prose > 6 * _ARTICLE):
            return True
    # The features, cases or people that a page shows in one of its parts.
    is_showcase = (is_part and before > _ARTICLE and count <= 2 * _ROW) or (count <= _ROW and not signals.pictured)
    if is_showcase and max(signals.dated, signals.priced) < 0.5 and prose > 2 * max(_ARTICLE, bulk):
        return True
    if count <= _ROW:
        return before > _ARTICLE and prose > max(2 * _ARTICLE, 3 * bulk)
    return count <= 2 * _ROW and signals.priced < 0.5 and before > max(3 * _ARTICLE, 3 * bulk)


def _are_openings(outline: Outline, first: Block, signals: Signals) -> bool:
    if are_its_vacancies(outline.page, signals.links):
        return True
    label = label_of(outline, first)
    return bool(label and _OPENINGS_HEADING.search(outline.text(label)))


def _has_own_heading(outline: Outline, item: Block) -> bool:
    label = label_of(outline, item)
    return bool(label and label.heading not in outline.by_tag["h1"])


def _is_above_the_title(outline: Outline, members: list[Block], signals: Signals) -> bool:
    """Links without dates or pictures ahead of the page's only title are a menu, whatever their markup."""
    titles = outline.by_tag["h1"]
    return len(titles) == 1 and members[-1].end <= titles[0].index and max(signals.dated, signals.pictured) < 0.5


def _is_appendix(outline: Outline, first: Block, signals: Signals) -> bool:
    """Whether the items are the comments, reviews or footnotes of the text above them."""
    if signals.linked < 0.5 and (signals.zone != Zone.CONTENT or declared_kind(outline.page)):
        return True
    label = label_of(outline, first)
    return bool(label and _APPENDIX_HEADING.search(outline.text(label)))


def _shows_one_thing(page: Page, pattern: LinkPattern, count: int, prose_before: int) -> bool:
    """Whether the page is an article or a product. The fewer signs of that it gives, the more text it must have."""
    declared = declared_kind(page)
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


def _between_title_and_label(outline: Outline, first: Block) -> list[Block]:
    """The elements between the page's title and the heading of this list."""
    label, titles = label_of(outline, first), outline.by_tag["h1"]
    between = outline.blocks[titles[0].end : label.index] if label and titles else []
    return [block for block in between if not block.holds(first)]


def _follows_placeholder(outline: Outline, first: Block) -> bool:
    """Whether something is still to be shown ahead of this list."""

    def is_placeholder(block: Block) -> bool:
        if block.size:
            return block.own == block.size < _MAX_LABEL and bool(_LOADING.fullmatch(outline.text(block)))
        names = f"{block.node.get('class', '')} {block.node.get('id', '')}"
        return block.tag == "div" and bool(_PLACEHOLDER_NAME.search(names))

    return any(map(is_placeholder, _between_title_and_label(outline, first)))
