"""What users mean when they point at an element for a link, an image or a date."""

import re
from functools import lru_cache
from urllib.parse import unquote

from feedspiders.markup.text import BLOCK_TAGS, HEADINGS, Node, text_of
from feedspiders.markup.vocabulary import wording, words
from feedspiders.markup.xml import XmlElement

_LAZY_SOURCES = ("data-src", "data-lazy-src", "data-original", "data-lazy", "data-url", "data-echo")
_SOURCE_SETS = ("data-srcset", "data-lazy-srcset", "srcset")
_BACKGROUND = re.compile(r"""url\(\s*["']?(?!["']|data:)((?<=")[^"]+|(?<=')[^']+|[^"')\s]+)""", re.IGNORECASE)
_LAZY_BACKGROUNDS = ("data-bg", "data-background", "data-background-image")
_SET_MEMBER = re.compile(r"[\s,]*(\S*[^\s,])(?:\s+([\d.]+)[wx])?\s*(?:,|$)")
_DATE_ATTRIBUTES = ("datetime", "content", "data-datetime", "data-timestamp", "data-time", "data-date", "title")
_YEAR = re.compile(r"\d{4}")
_NO_TARGET = re.compile(r"\s*(#!?\s*$|javascript:|$)", re.IGNORECASE)
_LINK_ATTRIBUTES = ("data-href", "data-url", "data-link")
_ADDRESS = re.compile(r"\s*(?:https?:|[./?])|[\w-]+(?:/|\.\w+(?:$|\?))")
_GOES_TO = re.compile(r"""(?:\blocation(?:\.href)?\s*=|\b(?:open|assign|replace)\()\s*(["'`])([^"'`]+)\1(?!\s*\+)""")
_SIDE_LINK = re.compile(
    rf"(?:^|/){words('address_side_folder')}/[^/]+/?$|/@[^/]+/?$"
    rf"|[?&_.-]{words('address_side_argument')}="
    rf"|(?:^|[/?&_.-]){words('address_side_script')}\.(?:php|jsp|aspx?)\b"
    rf"|/{words('address_side_action')}/?\?|#{words('address_side_anchor')}$|{words('address_side_mark')}",
    re.IGNORECASE,
)
_CENTS = re.compile(r"\s*\d\d\s?[^\w\s%]?\s*")
_WHOLE_UNITS = re.compile(r"(?<![\d.,])(?:\d{1,3}([.,])(?:\d{3}\1)*\d{3}|\d+)\s*$")


def _links_in(node: Node) -> list[Node]:
    return [anchor for anchor in node.iter("a") if not _NO_TARGET.match(anchor.get("href", ""))]


def is_side_link(anchor: Node) -> bool:
    """Whether a link leads to an author, a tag, the comments or a way to share, and so not to an item."""
    return anchor.get("rel") in ("author", "tag", "category tag") or _leads_aside(anchor.get("href", ""))


@lru_cache(maxsize=1024)
def _leads_aside(href: str) -> bool:
    return bool(_SIDE_LINK.search(href))


def script_link_of(node: Node) -> str:
    """Where a script goes when the element is clicked, unless the element holds a proper link."""
    goes_to = _GOES_TO.search(node.get("onclick", ""))
    named = (value for name in _LINK_ATTRIBUTES if _ADDRESS.match(value := node.get(name, "")))
    href = str(goes_to[2]) if goes_to else next(named, "")
    return href if href and all(map(is_side_link, _links_in(node))) else ""


def link_of(node: Node) -> str:
    """The element's own address, else that of the first link inside it or around it."""
    if (href := node.get("href")) is not None:
        return (script_link_of(node) if _NO_TARGET.match(href) else "") or str(href)
    if href := script_link_of(node):
        return href
    if inside := _links_in(node):
        return str(next((anchor for anchor in inside if text_of(anchor).strip()), inside[0]).get("href"))
    if isinstance(node, XmlElement) and (address := _address_in_xml(node)):
        return address
    around = next(node.iterancestors("a"), node)
    if href := around.get("href") or node.get("data-href") or node.get("data-url"):
        return str(href)
    text = (node.get("content") or node.text or "").strip()
    return text if text.startswith(("http://", "https://")) else ""


def _address_in_xml(node: Node) -> str:
    """XML has an address as an element's text, or in a part that is named for it."""
    parts = [part for part in node.iterchildren("link", "url") if part.get("rel", "alternate") == "alternate"]
    texts = (one.get("href") or one.get("url") or (one.text or "").strip() for one in (*parts, node))
    is_named = bool(parts) or "link" in node.tag or "url" in node.tag
    return next((text for text in texts if text and " " not in text and (is_named or _ADDRESS.match(text))), "")


def media_of(node: Node) -> str:
    """The file that an enclosure's element plays or links to."""
    players = (player.get("src") for player in node.iter("audio", "video", "source", "embed"))
    return next(filter(None, players), "") or link_of(node) or image_of(node)


def image_source(image: Node) -> str:
    """The real source of an <img>, which a lazy loader keeps outside `src`."""
    lazy = [image.get(name) for name in _LAZY_SOURCES]
    sets = (_largest(image.get(name, "")) for name in _SOURCE_SETS)
    for source in (*lazy, next(sets), next(sets), image.get("src"), next(sets)):
        if source and not source.lstrip().startswith("data:"):
            return str(source)
    return ""


def _largest(source_set: str) -> str:
    members = _SET_MEMBER.findall(source_set[:4000])
    return str(max(members, key=lambda member: (len(member[1]), member[1]))[0]) if members else ""


def image_of(node: Node) -> str:
    if source := next(filter(None, map(image_source, node.iter("img"))), "") or image_source(node):
        return source
    pictures = node.iter("picture") if node.tag != "img" else node.iterancestors("picture")
    choices = (choice for picture in pictures for choice in picture.iter("source"))
    if source := next(filter(None, map(image_source, choices)), ""):
        return source
    if isinstance(node, XmlElement):
        return _address_in_xml(node)
    if own := _background_of(node) or node.get("content") or node.get("poster"):
        return str(own)
    inner = (_background_of(part) or part.get("poster") for part in node.iterdescendants("*"))
    return next(filter(None, inner), "") or node.get("href") or ""


def image_in_attribute(name: str, value: str) -> str:
    """An attribute may hold a set of sources or a style, in place of one address."""
    if name.endswith("set"):
        return _largest(value)
    return found[1] if (found := _BACKGROUND.search(value)) else value


def _background_of(node: Node) -> str:
    lazy = (image_in_attribute(name, node.get(name, "")) for name in _LAZY_BACKGROUNDS)
    return next(filter(None, lazy), "") or next(iter(_BACKGROUND.findall(node.get("style", ""))), "")


def title_of(node: Node) -> str:
    text = text_of(node)
    if text[-1:].isalnum():
        return text
    if text.endswith("..>") and node.get("href"):
        # A server's directory listing cuts a long file name short.
        return unquote(node.get("href"))
    # Site generators end each heading with a link to itself.
    text = text.rstrip().removesuffix("¶")
    if stem := text.strip():
        return _uncut(node, stem.rstrip(".…").rstrip()) or text if stem.endswith(("...", "…")) else text
    labels = (child.get(name) for child in node.iter("*") for name in ("content", "title", "aria-label", "alt"))
    return next(filter(None, labels), "")


def _uncut(node: Node, stem: str) -> str:
    """The whole of a title that the page cut short, where a tooltip has it."""
    tooltips = (child.get("title", "").strip() for child in node.iter("*"))
    return next((tooltip for tooltip in tooltips if len(tooltip) > len(stem) and tooltip.startswith(stem)), "")


def is_for_screen_readers(node: Node) -> bool:
    return bool(wording("screen_reader_name").search(node.get("class", "")))


def is_struck_out(node: Node) -> bool:
    if node.tag in ("del", "s", "strike") or "line-through" in node.get("style", "") or node.get("data-a-strike"):
        return True
    return bool(wording("former_price_name").search(node.get("class", "")))


def is_hidden(node: Node) -> bool:
    return node.get("hidden") is not None or "display:none" in node.get("style", "").replace(" ", "")


def price_of(node: Node) -> str:
    """The element's text, without the former price that a sale shows beside today's, and with raised cents as cents."""
    text = _price_text(node, "")
    return text if any(sign.isdigit() for sign in text) else title_of(node)


def _price_text(node: Node, text: str) -> str:
    text += decimal_mark(text, node) + (node.text or "")
    for part in node:
        gap = " " if part.tag in BLOCK_TAGS else ""
        if not isinstance(part.tag, str) or part.tag in ("script", "style", "svg"):
            pass
        elif is_struck_out(part) or is_for_screen_readers(part) or is_hidden(part) or _is_footnote(text, part):
            gap = " "
        else:
            text = _price_text(part, text.rstrip() if decimal_mark(text, part) else text + gap)
        text += gap + (part.tail or "")
    return text


def _is_footnote(before: str, node: Node) -> bool:
    """As in 19,99 €<sup>1</sup>. A raised digit right after a number is a fraction, and after "m" a power."""
    is_mark = node.tag == "sup" and re.fullmatch(r"\s*\d\)?\s*", text_of(node))
    return bool(is_mark and re.search(r"\d ?[^\d\s.,m]{1,4} ?$", before[-20:]))


def decimal_mark(before: str, node: Node) -> str:
    """The mark that a shop leaves out where it sets cents apart, as in 68<sup>50</sup>. Empty for other elements."""
    if len(node) or not _CENTS.fullmatch(node.text or "") or not (whole := _WHOLE_UNITS.search(before[-20:])):
        return ""
    if before[-1].isspace() and node.tag != "sup" and not wording("cents_name").search(node.get("class", "")):
        return ""
    return "," if whole[1] == "." else "."


@lru_cache(maxsize=64)
def _date_attributes(*present: str) -> list[str]:
    return [name for name in _DATE_ATTRIBUTES if name in present]


def date_texts_of(node: Node) -> list[str]:
    """The spellings of an element's date, the most exact first and the visible text last."""
    holders = [node, *node.iterdescendants("time", "relative-time", "abbr")][:3] if len(node) else [node]
    # An attribute without a year, such as a tooltip with the time of day, says less than the text.
    texts = (holder.get(name, "") for holder in holders for name in _date_attributes(*holder.keys()))
    exact = [text for text in texts if _YEAR.search(text)]
    return [*exact, text_of(node, " ")]


def heading_in(item: Node) -> Node | None:
    return next((node for node in item.iter(*HEADINGS) if text_of(node).strip()), None)


def likely_title(item: Node) -> Node:
    """The part of an item that names it: its first heading, else its wordiest link, else all of it."""
    if (heading := heading_in(item)) is not None:
        return heading
    if isinstance(item, XmlElement) and (title := next(item.iterchildren("title", "name"), None)) is not None:
        return title
    named = (node for node in item.iterdescendants("*") if "title" in node.get("class", "").lower())
    titled = next((node for node in named if text_of(node).strip()), None)
    if titled is not None:
        return titled
    wordiest = max(_links_in(item), key=lambda anchor: len(text_of(anchor).strip()), default=item)
    return wordiest if title_of(wordiest).strip() else item
