"""Plain text out of markup."""

import re
from collections.abc import Callable, Collection, Iterator
from hashlib import blake2b
from html import unescape
from itertools import islice
from typing import Any, TypeAlias, TypeVar

from lxml import etree

# lxml ships no types.
Node: TypeAlias = Any
T = TypeVar("T")

_NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff\ufeff]")
_REFERENCE = re.compile(r"&#?\w{1,8};")
_UNSEEN = frozenset({"script", "style", "template", "noscript", "svg", "iframe", "head"})
# The most elements that a notice has.
_NOTICE = 25
_WORD = re.compile(r"\w+")
# Past this many keys, searching the texts for each takes longer than making the texts' own keys.
_MOST_KEYS_SOUGHT = 20
HEADINGS = ("h1", "h2", "h3", "h4", "h5", "h6")
BLOCK_TAGS = frozenset(
    {"address", "article", "aside", "blockquote", "br", "dd", "div", "dl", "dt", "figcaption", "figure", "footer"}
    | {*HEADINGS, "header", "hr", "li", "ol", "p", "pre", "section", "table", "td", "th", "tr", "ul"}
)


def xml_safe(text: str) -> str:
    """Without the characters that XML cannot hold."""
    return text if text.isprintable() else _NOT_IN_XML.sub("", text)


def clean_text(text: str) -> str:
    """One line of text that any feed format can hold."""
    return " ".join(xml_safe(text.replace("\x0c", " ").replace("\x0b", " ")).split())


def text_of(node: Node, separator: str = "") -> str:
    """What a reader sees of an element, not yet cleaned. `separator` goes around inline elements."""
    if not len(node):
        return node.text or ""
    if len(node) == 1 and not len(child := node[0]) and child.tag == "a":
        # The usual title, a heading around a link, needs no walk.
        return separator.join((node.text or "", child.text or "", child.tail or ""))
    return "".join(_pieces(node, separator))


def _pieces(root: Node, separator: str) -> Iterator[str]:
    walk = etree.iterwalk(root, events=("start", "end", "comment", "pi"))
    for event, node in walk:
        if event == "start":
            if node.tag in _UNSEEN and node is not root:
                walk.skip_subtree()
            else:
                yield (" " if node.tag in BLOCK_TAGS else separator) + (node.text or "")
        elif node is not root:
            yield (" " if node.tag in BLOCK_TAGS else separator) + (node.tail or "")


def own_text_of(node: Node) -> str:
    """Without that of the elements inside it."""
    return " ".join(filter(None, [node.text, *(child.tail for child in node)]))


def within(node: Node, *tags: str) -> bool:
    return next(node.iterancestors(*tags), None) is not None


def holds(node: Node, *tags: str) -> bool:
    return next(node.iter(*tags), None) is not None


def is_page_without_scripts(node: Node) -> bool:
    """Whether the element is a <noscript> that holds the page's content, and not only a picture or a notice."""
    return node.tag == "noscript" and next(islice(node.iterdescendants(), _NOTICE, None), None) is not None


def parse_fragment(html: str) -> Node:
    """A tree whose body holds the markup in one <div>."""
    return etree.HTML(f"<div>{xml_safe(html)}</div>")


def without_references(title: str) -> str:
    """For plain text in which a generator left its character references. A bare "&copy" in an address stays."""
    return _REFERENCE.sub(lambda found: unescape(found[0]), title)


def html_to_text(html: str) -> str:
    if "<" not in html and "&" not in html:
        return clean_text(html)
    return clean_text(text_of(parse_fragment(html)))


def that_could_give(keys: Collection[str], items: Collection[T], text: Callable[[T], str]) -> Collection[T]:
    """The items whose text holds all words of one of the keys, or may hide them in percent escapes.

    Where a key only leaves parts of a link or title out, no other item can have it. So a new item is ruled out of a
    long history without making a key for each entry, which takes ten times as long.
    """
    if len(keys) > _MOST_KEYS_SOUGHT:
        return items
    texts = [(text(item).casefold(), item) for item in items] if keys else []
    found = [item for its_text, item in texts if "%" in its_text]
    for key in keys:
        holders = texts
        # The last words of a link are the rarest.
        for word in reversed(_WORD.findall(key.casefold())):
            if not (holders := [pair for pair in holders if word in pair[0]]):
                break
        found += [item for _, item in holders]
    return found


def shorten(text: str, length: int) -> str:
    if len(text) <= length:
        return text
    cut = text[:length]
    return (cut.rpartition(" ")[0] if " " in cut[length // 2 :] else cut) + "…"


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def digest(*parts: object) -> str:
    """A short hash that is the same in every run."""
    return blake2b(ascii(parts).encode(), digest_size=8).hexdigest()
