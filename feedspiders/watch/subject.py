"""What a page shows of the product that it is about: its headline, its address, its button to buy."""

import re
from collections.abc import Iterator

from feedspiders.extract.page import Page
from feedspiders.markup.links import web_url
from feedspiders.markup.text import Node, clean_text, text_of
from feedspiders.threads import cached_property
from feedspiders.watch.lines import is_hidden
from feedspiders.watch.offers import IN_STOCK, OUT_OF_STOCK

TITLE_PARTS = re.compile(r" [-|–—·] |[|｜]")

_BUY = re.compile(
    r"add.?to.?(my )?(cart|basket|bag|trolley)|buy (it )?now|in den warenkorb|au panier|al carrito|a la cesta"
    r"|al carrello|ao carrinho|in winkelwagen|do koszyka|в корзину|カートに(入れる|追加)|加入购物车|장바구니 담기"
)
_SOLD_OUT = re.compile(
    r"((availability|currently|temporarily):? )?(sold out|out of stock|ausverkauft|nicht (auf lager|vorrätig)|épuisé"
    r"|(en )?rupture de stock|agotado|esaurito|esgotado|uitverkocht|нет в наличии|売り切れ|在庫切れ|已售罄|품절)\W*"
)
_IN_STOCK = re.compile(r"(availability:? |\d+ )?(in stock|auf lager|vorrätig|en stock|op voorraad|в наличии)\W*")
_SAYS_STOCK = (
    "(//h1)[1]/following::*[self::button or self::input[@type='submit'] or self::a[contains(@class, 'cart')]"
    " or contains(@class, 'stock') or contains(@class, 'availab')]"
)
_LABEL = 60


class Subject:
    def __init__(self, page: Page) -> None:
        self._page = page
        headings = [clean_text(text_of(node)) for node in page.root.iter("h1")][:3]
        titles = (clean_text(page.meta.get("og:title", "")), page.title)
        first_parts = (TITLE_PARTS.split(title)[0] for title in titles)
        # What the page calls itself. There is always one, if only its address.
        self.headlines = [*filter(None, (*headings, *titles, *first_parts)), page.url]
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

    def is_at(self, address: str) -> bool:
        """Whether this is the page's own address, but for its arguments."""
        return bool(address) and self._place(address) in self._own_places

    def links_to(self, name: str) -> bool:
        """Whether the name is that of a link to another page, as it is in a shop's list."""
        return frozenset(words_in(name)) in self._link_labels

    @cached_property
    def buy_buttons(self) -> int:
        return sum(bool(_BUY.search(label)) for node, label in self._stock_labels() if node.tag != "div")

    @cached_property
    def stock(self) -> str:
        """By the first button or label under the headline that tells. Later ones belong to other products."""
        for _, label in self._stock_labels():
            if _SOLD_OUT.fullmatch(label):
                return OUT_OF_STOCK
            if _BUY.search(label) or _IN_STOCK.fullmatch(label):
                return IN_STOCK
        return ""

    def _stock_labels(self) -> Iterator[tuple[Node, str]]:
        for node in self._page.root.xpath(_SAYS_STOCK):
            label = clean_text(text_of(node, " ") or node.get("value", "")).lower()
            if len(label) <= _LABEL and not any(map(is_hidden, (node, *node.iterancestors()))):
                yield node, label

    @cached_property
    def _own_places(self) -> set[str]:
        return set(map(self._place, (self._page.url, *self._page.root.xpath("//link[@rel='canonical']/@href"))))

    @cached_property
    def _link_labels(self) -> set[frozenset[str]]:
        links = (link for link in self._page.root.iter("a") if link.get("href") and not self.is_at(link.get("href")))
        # A link around a whole card has the name as one of its texts.
        return {frozenset(words_in(text)) for link in links for text in (text_of(link, " "), *link.itertext())}

    def _place(self, address: str) -> str:
        return re.split("[?#]", web_url(address, self._page.url) or "")[0].partition("://")[2].rstrip("/")


def words_in(text: str) -> set[str]:
    """Chinese and Japanese go by the character."""
    return set(re.findall(r"[\u3040-\u9fff]|[^\W\u3040-\u9fff]+", text.casefold()))
