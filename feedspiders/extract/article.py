"""The full text of an item's own page.

trafilatura is good at telling an article from its surroundings, but it rebuilds the markup and loses parts on the way:
list items, captions, code, players and the words between them. So it only says where the article is, and the page's own
markup is taken from there.
"""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterator
from copy import deepcopy
from itertools import islice

from feedspiders.extract.html_list import read_first
from feedspiders.extract.page import Page
from feedspiders.extract.pdf import pdf_lines
from feedspiders.markup.nodes import image_source
from feedspiders.markup.safe_html import outer_html, sanitise, text_to_paragraphs
from feedspiders.markup.text import BLOCK_TAGS, HEADINGS, Node, holds, text_of, within
from feedspiders.markup.vocabulary import names_of, naming

# Texts are compared in pieces of this many letters, so that one with a few words missing is still recognised.
_PIECE = 16
# A block's surroundings are so many of the elements around it: a wrapper, a section and the article.
_HOLDERS = 3
_NO_LETTER = re.compile(r"[\W_]+")
_NEVER_SHOWN = ("script", "style", "template", "svg", "button", "select", "textarea", "annotation")
_HIDING_STYLE = re.compile(r"display\s*:\s*none|visibility\s*:\s*hidden")
_FURNITURE_TAGS = ("nav", "footer", "form", "dialog", "menu")
_FURNITURE_NAMES = (
    *("advert_name", "promotion_name", "banner_name", "share_name", "teaser_name", "newsletter_name", "consent_name"),
    *("comments_name", "tags_name", "byline_name", "breadcrumb_name", "sidebar_name", "menu_name", "pager_name"),
)
_MEDIA_TAGS = ("img", "picture", "audio", "video", "iframe")
_CONTENT_TAGS = frozenset(
    {"p", "ul", "ol", "dl", "pre", "table", "blockquote", "figure", "details", *HEADINGS, *_MEDIA_TAGS}
)
_WRAPPERS = frozenset({"html", "body", "div", "section", "article", "main", "aside", "form", "center", "td"})


def read_article(page: Page, content_selector: str | None) -> str:
    """Sanitised HTML, or "" if the page has no article."""
    if page.kind == "pdf":
        return text_to_paragraphs("\n".join(pdf_lines(page)))
    html = "\n".join(read_first(page, "content", content_selector)) if content_selector else _main_text(page)
    return sanitise(html, page.base_url)


def _main_text(page: Page) -> str:
    import trafilatura

    root = deepcopy(page.root)
    for image in root.iter("img"):
        image.set("src", image_source(image))
    found = trafilatura.bare_extraction(
        outer_html(root), include_comments=False, include_images=True, include_links=True
    )
    if not isinstance(found, trafilatura.settings.Document):
        return ""
    for node in [*root.iterchildren("head"), *root.iter(*_NEVER_SHOWN)]:
        node.drop_tree()
    wanted = _letters("".join(found.body.itertext()))
    if blocks := _blocks_with(wanted, root):
        article = _trimmed(root, blocks, {graphic.get("src") for graphic in found.body.iter("graphic")})
        if 2 * len(_letters(text_of(article))) > len(wanted):
            return outer_html(article)
    # The text is not in what the page shows, but in its JSON-LD or in a part that a script would reveal.
    return text_to_paragraphs("\n\n".join(" ".join(block.itertext()) for block in found.body))


def _letters(text: str) -> str:
    return _NO_LETTER.sub("", unicodedata.normalize("NFC", text))


def _block_around(node: Node) -> Node:
    holders = (holder for holder in (node, *node.iterancestors()) if holder.tag != "br")
    return next(holder for holder in holders if holder.tag in BLOCK_TAGS or holder.getparent() is None)


def _blocks_with(wanted: str, root: Node) -> set[Node]:
    """The paragraphs and other blocks whose own text is mostly part of `wanted`."""
    own_texts: dict[Node, list[str]] = defaultdict(list)
    for text in root.xpath(".//text()[normalize-space()]"):
        own_texts[_block_around(text.getparent().getparent() if text.is_tail else text.getparent())].append(text)
    letters = {block: text for block, texts in own_texts.items() if (text := _letters("".join(texts)))}
    pieces = dict(zip(letters, _pieces_of(list(letters.values())), strict=True))
    shared = set[str]().union(*pieces.values()).intersection(wanted[at : at + _PIECE] for at in range(len(wanted)))
    blocks = [block for block, own in pieces.items() if 2 * sum(map(shared.__contains__, own)) >= len(own)]
    # A menu or a teaser may repeat the headline or the lead. The copy with most of the article around it counts.
    around = Counter(holder for block in blocks for holder in islice(block.iterancestors(), _HOLDERS))
    blocks.sort(key=lambda block: [around[holder] for holder in islice(block.iterancestors(), _HOLDERS)], reverse=True)
    seen: set[str] = set()
    originals = set()
    for block in blocks:
        if not seen.issuperset(pieces[block]) or wanted.count(letters[block]) > 1:
            originals.add(block)
            seen.update(pieces[block])
    return originals


def _pieces_of(texts: list[str]) -> Iterator[list[str]]:
    for before, text, after in zip(["", *texts], texts, [*texts[1:], ""], strict=False):
        whole = [text[at : at + _PIECE] for at in range(0, len(text) - _PIECE + 1, _PIECE)]
        # A text that is shorter than a piece is compared together with the end or the start of its neighbour.
        yield whole or [(before + text)[-_PIECE:], (text + after)[:_PIECE]]


def _trimmed(root: Node, blocks: set[Node], pictures: set[str]) -> Node:
    """The tree with these blocks and pictures, what lies between them, and the content that stands beside them."""
    order = {node: position for position, node in enumerate(root.iter("*"))}
    holders = {holder for block in blocks for holder in (block, *block.iterancestors())}
    first, last = min(map(order.__getitem__, blocks)), max(map(order.__getitem__, blocks))
    prose = blocks | {block.getparent() for block in blocks}
    for image in (image for image in root.iter("img") if image.get("src") in pictures):
        pictures.discard(image.get("src"))
        holders.update((image, *image.iterancestors()))
    for holder in sorted(holders, key=order.__getitem__):
        is_all_content = holder.tag in _CONTENT_TAGS - {"table"} or _is_in_data_table(holder)
        if is_all_content:
            prose.update(holder.iter("*"))
        for child in [child for child in holder.iterchildren("*") if child not in holders]:
            is_beside = holder in prose and (holder in blocks or _has_content(child))
            if _is_furniture(child) or not (is_all_content or is_beside or first < order[child] < last):
                child.drop_tree()
            else:
                _drop_furniture_in(child)
        if holder not in prose and not first < order[holder] < last:
            _drop_loose_text(holder)
    while len(root) == 1 and root[0].tag in _WRAPPERS and not (root.text or root[0].tail or "").strip():
        root = root[0]
    root.tag = "div"
    return root


def _is_in_data_table(holder: Node) -> bool:
    """Old pages are laid out by tables, whose cells hold paragraphs."""
    if holder.tag not in ("table", "thead", "tbody", "tr"):
        return False
    table = holder if holder.tag == "table" else next(holder.iterancestors("table"), holder)
    return not table.xpath("boolean(.//td//table | .//td[count(.//p | .//br) > 2])")


def _has_content(node: Node) -> bool:
    return node.tag in _CONTENT_TAGS or holds(node, "pre", "table", "figure", "audio", "video")


def _is_furniture(node: Node) -> bool:
    """Whether a part that trafilatura left out really is no part of the article, such as a menu or an advert."""
    if node.get("hidden") is not None or _HIDING_STYLE.search(node.get("style", "")):
        return True
    if node.tag in _FURNITURE_TAGS:
        return not within(node, "blockquote", "figure")
    if node.tag not in BLOCK_TAGS or within(node, "pre", "code"):
        return False
    # A heading's id is made of its own words, which may name furniture by chance, so only its class counts.
    names = node.get("class", "").lower() if node.tag in HEADINGS else names_of(node)
    if naming(*_FURNITURE_NAMES).search(names):
        return True
    if node.tag == "aside" or (
        node.tag in ("div", "section") and not any(child.tag in _CONTENT_TAGS for child in node)
    ):
        linked = sum(len(_letters(text_of(link))) for link in node.iter("a"))
        return 2 * linked > len(_letters(text_of(node))) and not _has_content(node)
    return False


def _drop_furniture_in(part: Node) -> None:
    for node in [node for node in part.iterdescendants("*") if _is_furniture(node)]:
        node.drop_tree()


def _drop_loose_text(holder: Node) -> None:
    holder.text = None
    for child in holder:
        child.tail = None
