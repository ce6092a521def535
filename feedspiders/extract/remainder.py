"""What an item says besides its title and date, such as a place or a price."""

import re
from collections.abc import Collection, Iterator

from feedspiders.markup.nodes import is_for_screen_readers, is_side_link
from feedspiders.markup.safe_html import outer_html, text_to_html
from feedspiders.markup.text import Node, clean_text, text_of
from feedspiders.markup.vocabulary import wording

_SILENT = frozenset(
    {"script", "style", "template", "noscript", "svg", "iframe", "button", "select", "label", "audio", "video"}
)
_INLINE = frozenset({"a", "abbr", "b", "bdi", "code", "em", "font", "i", "mark", "span", "strong", "sub", "sup", "u"})
_SEPARATOR = re.compile(r"[·•|–—]| - ")
_WORD = re.compile(r"\w")
# The most characters of a date with its label, as in "Published on Wednesday, 3 September 2026", and of a button.
_MAX_DATE, _MAX_BUTTON = 40, 20
_LINE_END = "\n"


def remainder_of(item: Node, titles: list[Node], dates: list[Node], link: str) -> list[str]:
    """The item's other lines, as HTML paragraphs. `link` is its address as the page spells it."""
    left_out = {*titles, *(date for date in dates if date is not item and _is_only_a_date(date))}
    if item in left_out:
        return []
    paragraphs: list[str] = []
    words: list[str] = []
    for piece in (*_pieces(item, left_out, link), _LINE_END):
        if isinstance(piece, str) and piece is not _LINE_END:
            words.append(piece)
            continue
        if _WORD.search(line := clean_text("".join(words))):
            paragraphs.append(f"<p>{text_to_html(line.strip('·•|–—-,: '))}</p>")
        words.clear()
        if piece is not _LINE_END:
            paragraphs.append(outer_html(piece))
    # A card may hold one text twice, for narrow and for wide screens.
    return list(dict.fromkeys(paragraphs))


def _is_only_a_date(node: Node) -> bool:
    text = clean_text(text_of(node))
    return node.tag == "time" or (len(text) <= _MAX_DATE and not _SEPARATOR.search(text))


def _pieces(item: Node, left_out: Collection[Node], link: str) -> Iterator[Node]:
    """Text, line ends, and whole paragraphs that keep their markup."""
    holders = {holder for node in left_out for holder in node.iterancestors()}
    pending: list[Node] = [item]
    while pending:
        node = pending.pop()
        if isinstance(node, str):
            yield node
        elif node in left_out or (node is not item and node not in holders and _is_silent(node, link)):
            yield " "
        elif node.tag == "p" and node not in holders and (node.text or "").strip():
            yield node
        else:
            # Inline elements with no text around them are badges, which only the page's styles set apart.
            has_loose_text = bool((node.text or "").strip()) or any((child.tail or "").strip() for child in node)
            for child in reversed(node):
                gap = _LINE_END if child.tag not in _INLINE else "" if has_loose_text or child.tag == "sup" else " "
                pending.append((child.tail or "").replace("\n", " "))
                if isinstance(child.tag, str):
                    pending += [gap, child, gap]
            yield (node.text or "").replace("\n", " ")


def _is_silent(node: Node, link: str) -> bool:
    """Whether the element is unseen or a control, and so says nothing about the item."""
    if node.tag in _SILENT or node.get("hidden") is not None or is_for_screen_readers(node):
        return True
    if node.tag != "a":
        return False
    href = node.get("href", "#")
    shares = is_side_link(node) and "//" in href and "?" in href
    is_control = shares or href == link or href.startswith("#") or wording("button_name").search(node.get("class", ""))
    return bool(is_control) and len(text_of(node).strip()) <= _MAX_BUTTON
