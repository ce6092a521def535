"""A page's elements with their measures, taken in one pass so that no later step walks the tree again."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator
from itertools import islice, takewhile

from lxml import etree

from feedspiders.detect.html.names import Zone, read_names
from feedspiders.extract.page import Page
from feedspiders.markup.links import clean_link, link_key
from feedspiders.markup.nodes import script_link_of
from feedspiders.markup.text import Node, is_page_without_scripts, own_text_of

HEADINGS = frozenset({"h1", "h2", "h3", "h4", "h5", "h6"})
_UNSEEN = frozenset({"head", "script", "style", "template", "noscript", "svg", "iframe", "select", "textarea"})
_ZONES = {
    **dict.fromkeys(("nav", "footer", "navigation", "contentinfo", "menu", "menubar", "tablist"), Zone.NAVIGATION),
    **dict.fromkeys(("aside", "header", "dialog", "complementary", "banner", "alertdialog"), Zone.ASIDE),
}
_NOT_PAGES = ("javascript:", "mailto:", "tel:")
_SCRIPTED = etree.XPath("(//@onclick | //@data-href | //@data-url | //@data-link)/parent::*[not(self::img)]")
_PLAIN_LINK = re.compile(r"(?:https?://[a-z\d.-]+)?(?:/[\w~-][\w.~-]*)+/?", re.ASCII)
# Of a page with more tags than this, the outline holds the start of each long run, and a limited number of blocks.
_HUGE_PAGE, _MAX_CHILDREN, _MAX_BLOCKS = 100_000, 500, 50_000
# An element that is named as a sidebar or a menu is a wrapper of the content if it has this share of the page's text.
# It takes little if it holds the page's title, more for a sidebar, and the most for a menu.
_WRAPS_WITH_TITLE, _WRAPS_AS_ASIDE, _WRAPS_AS_MENU = 0.2, 0.5, 0.8
# An article's own header or footer lies at most so many levels inside it.
_ARTICLE_DEPTH = 3
_ROUTE = re.compile(r"#!|#/.")
_NO_NAMES = read_names("")
_NO_CHILDREN: Iterator[Node] = iter(())


class Block:
    """An element. Sizes are widths of text, in which a Chinese character counts as two letters."""

    __slots__ = (
        *("children", "end", "first_text", "heading", "href", "index", "last_text", "link", "linked", "longest"),
        *("names", "node", "own", "parent", "position", "size", "tag"),
    )

    def __init__(self, node: Node, tag: str, parent: "Block | None", index: int, first_text: int) -> None:
        self.node = node
        self.tag = tag
        self.parent: Block = parent or self
        self.children: list[Block] = []
        # Its number among its parent's children, from 1.
        self.position = 1
        # It and its descendants are `Outline.blocks[index:end]`.
        self.index = self.end = index
        self.first_text = self.last_text = first_text
        classes = node.get("class")
        self.names = read_names(classes) if classes else _NO_NAMES
        self.href = ""
        # The link and the heading that it is, or is inside.
        self.link: Block | None = parent.link if parent else None
        self.heading: Block | None = parent.heading if parent else None
        # All its text, the text outside its children, and the text in links.
        self.size = self.own = self.linked = 0
        # The size of the longest link or heading in it; at least 1 if it has a link.
        self.longest = 0

    @property
    def is_headline(self) -> bool:
        """Whether it is a heading, a term or a wrapper of only a heading: what opens an item without holding it."""
        wraps_heading = not self.own and any(child.heading and child.size == self.size for child in self.children[:2])
        return bool(self.heading) or self.tag == "dt" or (wraps_heading and self.tag == "div")

    @property
    def is_anchor(self) -> bool:
        """Whether it links to a place on this page. A route such as "#!/jobs/7" leads to another page."""
        return self.href[:1] == "#" and not _ROUTE.match(self.href)

    def holds(self, other: "Block") -> bool:
        return self.index <= other.index < self.end

    def ancestors(self) -> Iterator["Block"]:
        block = self
        while block.index:
            block = block.parent
            yield block


def width_of(text: str) -> int:
    """Its length, in which a Chinese character, of three bytes, counts as two letters."""
    return max(len(text), len(text.encode()) * 2 // 3)


def _target_of(node: Node) -> str:
    href: str = node.get("href", "").strip() if node.tag == "a" else ""
    leads_nowhere = href in ("", "#", "#!") or href[:11].lower().startswith(_NOT_PAGES)
    return script_link_of(node) if leads_nowhere else href


class Outline:
    def __init__(self, page: Page) -> None:
        self.page = page
        self.blocks: list[Block] = []
        self.links: list[Block] = []
        self._origin = "/".join(page.base_url.split("/")[:3])
        self.own_target = link_key(page.url).partition("#")[0]
        self._addresses: dict[str, str] = {}
        self.by_tag: dict[str, list[Block]] = defaultdict(list)
        self._texts: list[str] = []
        self._zones: dict[Block, Zone] = {}
        self.is_partial = page.text.count("<") > _HUGE_PAGE
        self._walk(page.root)
        self.root = self.blocks[0]

    def text(self, block: Block) -> str:
        return " ".join(self._texts[block.first_text : block.last_text])

    def address(self, link: Block) -> str:
        """The absolute and cleaned address of a link."""
        if link.href not in self._addresses:
            if _PLAIN_LINK.fullmatch(link.href):
                # Cleaning would change nothing, and is slow for the hundreds of links on a front page.
                return self._origin + link.href if link.href[0] == "/" else link.href
            self._addresses[link.href] = clean_link(link.href, self.page.base_url, encoding=self.page.encoding) or ""
        return self._addresses[link.href]

    def target(self, link: Block) -> str:
        """What all links to the same page share."""
        key = link_key(self.address(link))
        return key if _ROUTE.search(key) else key.partition("#")[0]

    def inside(self, block: Block) -> list[Block]:
        """The block and its descendants."""
        return self.blocks[block.index : block.end]

    def own_text(self, block: Block) -> str:
        return " ".join(own_text_of(block.node).split())

    def block_of(self, node: Node) -> Block | None:
        """The node's block, or that of the element around it if readers do not see the node."""
        blocks = {block.node: block for block in self.blocks}
        return next((blocks[holder] for holder in (node, *node.iterancestors()) if holder in blocks), None)

    def zone(self, block: Block) -> Zone:
        """The farthest zone that the block or an element around it declares."""
        unknown = []
        while block.index and block not in self._zones:
            unknown.append(block)
            block = block.parent
        zone = self._zones.get(block, Zone.CONTENT)
        for block in reversed(unknown):
            if block.tag == "main":
                zone = Zone.CONTENT
            elif zone is not Zone.NAVIGATION:
                zone = max(zone, self._declared_zone(block))
            self._zones[block] = zone
        return zone

    def _declared_zone(self, block: Block) -> Zone:
        node = block.node
        marked = _ZONES.get(block.tag) or _ZONES.get(node.get("role"), Zone.CONTENT)
        named = max(block.names.zone, read_names(node.get("id", "")).zone)
        if block.tag in ("header", "footer") and any(
            one.tag == "article" for one in islice(block.ancestors(), _ARTICLE_DEPTH)
        ):
            # They belong to the article, and not to the page.
            return Zone.CONTENT
        if not marked and not named:
            return Zone.CONTENT
        return Zone.CONTENT if self._wraps_content(block, marked, named) else max(marked, named)

    def _wraps_content(self, block: Block, marked: Zone, named: Zone) -> bool:
        """Whether it holds the content, as a wrapper named "right-sidebar" or an unclosed header does."""
        page = self.root
        if block.tag == "body" or any(map(block.holds, self.by_tag["main"][:1])):
            return True
        if marked and block.tag != "header":
            return False
        has_title = any(map(block.holds, self.by_tag["h1"][-1:]))
        has_prose = 2 * (block.size - block.linked) > page.size - page.linked
        least = _WRAPS_WITH_TITLE if has_title else _WRAPS_AS_ASIDE if named <= Zone.ASIDE else _WRAPS_AS_MENU
        return has_prose and block.size > page.size * least

    def _first_children(self, node: Node) -> Iterator[Node]:
        return takewhile(lambda _: len(self.blocks) < _MAX_BLOCKS, islice(node, _MAX_CHILDREN))

    def _walk(self, root: Node) -> None:
        blocks, texts, by_tag = self.blocks, self._texts, self.by_tag
        block = Block(root, root.tag, None, 0, 0)
        blocks.append(block)
        scripted = set(_SCRIPTED(root))
        children_of: Callable[[Node], Iterator[Node]] = self._first_children if self.is_partial else iter
        pending = [children_of(root)]
        while pending:
            node = next(pending[-1], None)
            if node is None:
                pending.pop()
                block.end, block.last_text = len(blocks), len(texts)
                block.size += block.own
                if block.href:
                    block.linked = block.size
                    block.longest = block.size or 1
                elif block.heading is block:
                    block.longest = block.size
                if not pending:
                    return
                text, closed, block = block.node.tail, block, block.parent
                block.size += closed.size
                block.linked += closed.linked
                if closed.longest > block.longest:
                    block.longest = closed.longest
            elif isinstance(tag := node.tag, str):
                siblings = block.children
                block = Block(node, tag, block, len(blocks), len(texts))
                siblings.append(block)
                block.position = len(siblings)
                blocks.append(block)
                by_tag[tag].append(block)
                if href := _target_of(node) if tag == "a" or node in scripted else "":
                    block.href, block.link = href, block
                    self.links.append(block)
                if tag in HEADINGS:
                    block.heading = block
                seen = tag not in _UNSEEN or is_page_without_scripts(node)
                pending.append(children_of(node) if seen and len(node) else _NO_CHILDREN)
                text = node.text if seen else None
            else:
                text = node.tail
            if text and not text.isspace():
                text = " ".join(text.split())
                texts.append(text)
                block.own += len(text) if text.isascii() else width_of(text)
