"""Whether a product can be bought, by what a page's labels say and by the state of its button."""

from collections.abc import Iterable

from feedspiders.markup.nodes import is_hidden
from feedspiders.markup.text import Node, clean_text, text_of
from feedspiders.markup.vocabulary import wording

IN_STOCK, OUT_OF_STOCK = "in stock", "out of stock"
# The most characters of a label. More is a sentence, which may speak of anything.
# The 41 real products read the same at half and at twice that.
LABEL = 80
# A button with more text than this is not searched for hidden labels.
_ALL_LABELS = 10 * LABEL


def stock_in(label: str) -> str:
    """Empty where the label does not say."""
    if len(label) > LABEL or wording("other_availability").search(label):
        return ""
    return OUT_OF_STOCK if wording("sold_out").search(label) else IN_STOCK if wording("in_stock").search(label) else ""


def are_sold_out_badges(values: Iterable[str]) -> bool:
    """Whether a list's field only ever says "sold out". When no item has it any more, they are all back in stock."""
    return {stock_in(value) for value in values if value} == {OUT_OF_STOCK}


def stock_shown_by(nodes: Iterable[Node]) -> str:
    """By the first button or label that tells. Beside "in stock", a disabled button only waits for a choice."""
    said = ""
    for node in nodes:
        label = label_of(node)
        stock, buys = stock_in(label), is_buy_button(node)
        if not (stock or buys) or not is_shown(node):
            continue
        if stock == OUT_OF_STOCK:
            return said or stock
        if buys:
            return said or (OUT_OF_STOCK if is_disabled(node) else IN_STOCK)
        said = stock
    return said


def is_buy_button(node: Node) -> bool:
    is_button = node.tag in ("button", "input", "a") or node.get("role") == "button"
    return is_button and len(label := label_of(node)) <= LABEL and bool(wording("buy").search(label))


def label_of(node: Node) -> str:
    return clean_text(_shown_text(node) or node.get("value", "") or node.get("aria-label", ""))


def _shown_text(node: Node) -> str:
    """A button may hold a label for each state, and show one."""
    text = text_of(node, " ")
    for part in filter(_is_unseen, node.iterdescendants("*")) if len(text) < _ALL_LABELS else ():
        text = text.replace(text_of(part, " ").strip(), "", 1)
    return text.strip()


def is_shown(node: Node) -> bool:
    return not any(map(_is_unseen, (node, *node.iterancestors())))


def _is_unseen(node: Node) -> bool:
    is_classed_so = any(map(wording("hidden_name").fullmatch, classes := node.get("class", "").split()))
    # "hidden md:block" is hidden on narrow screens alone.
    is_classed_so = is_classed_so and not any(":" in name or "-md-" in name or "-lg-" in name for name in classes)
    return is_classed_so or is_hidden(node) or node.tag in ("template", "noscript") or node.get("type") == "hidden"


def is_disabled(button: Node) -> bool:
    is_marked = button.get("disabled") is not None or button.get("aria-disabled") == "true"
    is_marked = is_marked or any(box.get("disabled") is not None for box in button.iterancestors("fieldset"))
    return is_marked or bool(wording("disabled_name").search(button.get("class", "")))
