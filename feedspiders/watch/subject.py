"""What a page shows of the product that it is about: its headline, its address, its price, its button to buy."""

import re
from collections.abc import Iterator
from itertools import islice

from feedspiders.extract.page import Page
from feedspiders.extract.prices import CURRENCY, Price, price_to_pay
from feedspiders.markup.links import web_url
from feedspiders.markup.nodes import is_struck_out, price_of
from feedspiders.markup.text import BLOCK_TAGS, Node, clean_text, own_text_of, text_of, within
from feedspiders.markup.vocabulary import names_of, naming, wording
from feedspiders.threads import cached_property
from feedspiders.watch.boxes import has_linked_heading
from feedspiders.watch.stock import LABEL, is_buy_button, is_shown, label_of, stock_in, stock_shown_by

TITLE_PARTS = re.compile(r" [-|–—·] |[|｜]")

_NOT_SHOWN = ("script", "style", "option", "svg", "title")
_BESIDE = ("nav", "footer", "dialog")

# The figures in this file are of the real pages in docs/performance.md.
# The elements after the headline in which the price and a label of stock stand. A button or a label that is named as
# one may come later. The 41 products read the same at half and at twice this and the next three.
_NEAR = 600
# The elements after the button in which the price may still come, and the characters of a label that has no name.
_AFTER_BUTTON, _BARE_LABEL = 30, 60
# The most words of a card that leads to another product.
_CARD_WORDS = 60
# The most words of a label that says nothing but the stock. At twice as many, one product seems sold out.
_PLAIN_WORDS = 3
# So many <h1> may be the product's name: a logo and a dialog's heading may rank beside it.
_HEADLINES = 3
# So many of the elements around a price or a label may name it, as in .price > b > span.
_HOLDERS = 2


class Subject:
    def __init__(self, page: Page) -> None:
        self._page = page
        titles = (clean_text(page.meta.get("og:title", "")), page.title)
        title_words = words_in(" ".join(titles))
        named = {node: text for node in page.root.iter("h1") if (text := clean_text(text_of(node)))}
        # Of several, the product's is the one that the page's title repeats. One real product needs that.
        ranked = sorted(named, key=lambda node: (within(node, "a"), -_share_in(named[node], title_words)))
        self._headline = next(iter(ranked), None)
        first_parts = (TITLE_PARTS.split(title)[0] for title in titles)
        # What the page calls itself. There is always one, if only its address.
        self.headlines = [*filter(None, (*map(named.get, ranked[:_HEADLINES]), *titles, *first_parts)), page.url]
        self._cards: dict[Node, bool] = {}
        self._words = [words_in(line) for line in self.headlines]
        self.is_tagged_as_product = page.meta.get("og:type", "").lower() in ("product", "og:product", "product.item")

    def likeness(self, name: str) -> float:
        """The share of their words that a product's name and the nearest headline have in common."""
        words = words_in(name)
        return max(len(words & other) / max(len(words), len(other), 1) for other in self._words)

    def overlap(self, name: str) -> float:
        """The same for the shorter of the two, since the other may add a brand or a size."""
        words = words_in(name)
        return max(len(words & other) / max(min(len(words), len(other)), 1) for other in self._words)

    def is_titled(self, name: str) -> bool:
        """Whether a page without a headline starts its title with this name."""
        return self._headline is None and self.headlines[0].casefold().startswith(name.casefold())

    def is_at(self, address: str) -> bool:
        """Whether this is the page's own address, but for its arguments."""
        return bool(address) and self._place(address) in self._own_places

    def links_to(self, name: str) -> bool:
        """Whether the name is that of a link to another page, as it is in a shop's list."""
        return frozenset(words_in(name)) in self._link_labels

    @cached_property
    def buy_buttons(self) -> int:
        return len(self._buttons)

    @cached_property
    def stock(self) -> str:
        """By the first button or label under the headline that tells."""
        labels = list(self._stock_labels())
        if not self._buttons.isdisjoint(labels):
            # Beside a button to buy, a sentence such as "More colours coming soon" is about something else.
            labels = [
                node for node in labels if _is_named_as_stock(node) or _is_plain_label(node) or node in self._buttons
            ]
        return stock_shown_by(labels)

    @cached_property
    def price(self) -> Price | None:
        """The price between the headline and the button to buy, or a label of stock in its place."""
        labels = list(filter(is_shown, self._stock_labels()))
        if self._headline is None or not labels:
            return None
        end = next(filter(self._buttons.__contains__, labels), labels[0])
        near = self._below[: self._below.index(end) + _AFTER_BUTTON]
        # A price may also stand just above the headline.
        above = [node for box in islice(self._headline.itersiblings("*", preceding=True), 2) for node in box.iter("*")]
        found = [(node, price) for node in (*near, *above) if (price := self._price_at(node)) and price.amount]
        # The first amount may be a voucher's or a fee, which would then be watched in silence.
        named = (price for node, price in found if _is_named_as_price(node))
        return next(named, found[0][1] if found else None)

    @cached_property
    def is_in_a_shop(self) -> bool:
        """By a button or a label of stock near its headline. An article or an advert has a link that says "Buy now"."""
        near = set(self._below[:_NEAR] if self._headline is not None else ())
        return any(map(self._is_a_shops, filter(is_shown, near.intersection(self._stock_labels()))))

    def _is_a_shops(self, node: Node) -> bool:
        """Without this, one list passes for a product."""
        if node in self._buttons:
            return node.tag != "a" or self.is_at(node.get("href") or "#") or "cart" in names_of(node)
        return any(wording("stock_name").search(names_of(box)) for box in _with_holders(node))

    @cached_property
    def _below(self) -> list[Node]:
        """The elements from the headline on."""
        nodes = [node for node in self._page.root.iter("*") if node.tag not in _NOT_SHOWN]
        return nodes if self._headline is None else nodes[nodes.index(self._headline) + 1 :]

    @cached_property
    def _buttons(self) -> set[Node]:
        return {node for node in self._below if is_buy_button(node) and is_shown(node)}

    def _stock_labels(self) -> Iterator[Node]:
        for at, node in enumerate(self._below):
            is_near = at < _NEAR and self._headline is not None
            is_bare_label = (
                is_near and 0 < len((node.text or "").strip()) <= _BARE_LABEL and not within(node, "a", "li")
            )
            is_label = (
                node.tag not in ("a", "label")
                and (is_bare_label or _is_named_as_stock(node))
                and not within(node, "label")
            )
            if (node in self._buttons or (is_label and stock_in(label_of(node)))) and not self._is_of_another(node):
                yield node

    def _is_of_another(self, node: Node) -> bool:
        """Whether it stands in a menu, a pop-up, or the card of another product or of one plan among several."""
        for box in node.iterancestors():
            if box in self._around_headline:
                break
            is_linked = box.tag == "a" and not self.is_at(box.get("href") or "#")
            if (
                is_linked
                or box.tag in _BESIDE
                or naming("teaser_name", "popup_name").search(names_of(box))
                or self._is_card(box)
            ):
                return True
        return False

    def _is_card(self, box: Node) -> bool:
        if box not in self._cards:
            is_teaser = len(text_of(box).split()) <= _CARD_WORDS and has_linked_heading(box)
            self._cards[box] = self._headline is not None and (is_teaser or self._is_one_offer_of_several(box))
        return self._cards[box]

    def _is_one_offer_of_several(self, box: Node) -> bool:
        """An offer has a price, and a button to buy or a linked picture. Without this, 3 lists pass for products."""

        def is_offer(one: Node) -> bool:
            is_active = one in self._around_buttons or one.find(".//a//img") is not None
            return is_active and one not in self._around_headline and bool(re.search(CURRENCY, one.text_content()))

        twins = (one for one in box.getparent().iterchildren(box.tag) if _first_class(one) == _first_class(box))
        return is_offer(box) and any(is_offer(one) for one in twins if one is not box)

    @cached_property
    def _around_headline(self) -> set[Node]:
        return set(self._page.root.iter("html", "body") if self._headline is None else self._headline.iterancestors())

    @cached_property
    def _around_buttons(self) -> set[Node]:
        return {box for button in self._buttons for box in button.iterancestors()}

    def _price_at(self, node: Node) -> Price | None:
        """The price in the short label around a currency sign. None if the label calls it a saving or the like."""
        own = own_text_of(node)
        if len(own.strip()) > LABEL or not re.search(CURRENCY, own) or self._is_of_another(node):
            return None
        boxes = _with_holders(node)
        if any(map(is_struck_out, boxes)) or not is_shown(node) or naming("charge_name").search(names_of(node)):
            return None
        labels = [box for box in boxes[1:] if box not in self._around_headline and len(label_of(box)) <= LABEL]
        label = [node, *labels][-1]
        if price := price_to_pay(clean_text(price_of(label))):
            return price
        # Words such as "Was" and "Delivery" may be about another price, beside this one's own line.
        line = next(filter(_starts_afresh, (node, *labels)), label)
        has_other_price = len(re.findall(CURRENCY, label.text_content())) > len(re.findall(CURRENCY, text_of(line)))
        return price_to_pay(clean_text(price_of(line))) if has_other_price else None

    @cached_property
    def _own_places(self) -> set[str]:
        return set(map(self._place, (self._page.url, *self._page.root.xpath("//link[@rel='canonical']/@href"))))

    @cached_property
    def _link_labels(self) -> set[frozenset[str]]:
        links = (
            link for link in self._page.root.iter("a") if link.get("href") and not self._leads_up(link.get("href"))
        )
        # A link around a whole card has the name as one of its texts.
        return {frozenset(words_in(text)) for link in links for text in (text_of(link, " "), *link.itertext())}

    def _leads_up(self, address: str) -> bool:
        """To this page or a shorter form of its address, as breadcrumbs do."""
        return any(f"{own}/".startswith(f"{self._place(address)}/") for own in self._own_places)

    def _place(self, address: str) -> str:
        return re.split("[?#]", web_url(address, self._page.url) or "")[0].partition("://")[2].rstrip("/")


def _with_holders(node: Node) -> list[Node]:
    return [node, *islice(node.iterancestors(), _HOLDERS)]


def _starts_afresh(node: Node) -> bool:
    """Whether it starts a line or follows a struck-out price, so that earlier words need not be about it."""
    before = node.getprevious()
    return node.tag in BLOCK_TAGS or (before is not None and is_struck_out(before) and not (before.tail or "").strip())


def _first_class(node: Node) -> list[str]:
    return str(node.get("class", "")).split()[:1]


def _share_in(text: str, others: set[str]) -> float:
    words = words_in(text)
    return len(words & others) / (len(words) + 1)


def _is_named_as_stock(node: Node) -> bool:
    return node.tag in ("button", "input") or bool(wording("stock_name").search(names_of(node)))


def _is_plain_label(node: Node) -> bool:
    return len(label_of(node).split()) <= _PLAIN_WORDS


def _is_named_as_price(node: Node) -> bool:
    return any(wording("price_name").search(names_of(box)) for box in _with_holders(node))


def words_in(text: str) -> set[str]:
    """Chinese and Japanese go by the character."""
    return set(re.findall(r"[\u3040-\u9fff]|[^\W\u3040-\u9fff]+", text.casefold()))
