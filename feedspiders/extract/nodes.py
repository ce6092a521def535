"""What users mean when they point at an element for a link, an image or a date."""

import re

from feedspiders.extract.text import Node, text_of

_LAZY_SOURCES = ("data-src", "data-lazy-src", "data-original", "data-lazy", "data-url", "data-echo")
_SOURCE_SETS = ("data-srcset", "data-lazy-srcset", "srcset")
_BACKGROUND = re.compile(r"url\(\s*[\"']?([^\"')]+)")
_SET_MEMBER = re.compile(r"[\s,]*(\S*[^\s,])(?:\s+([\d.]+)[wx])?\s*(?:,|$)")
_DATE_ATTRIBUTES = ("datetime", "content", "data-datetime", "data-timestamp", "data-time", "data-date", "title")
_YEAR = re.compile(r"\d{4}")
_HEADINGS = ("h1", "h2", "h3", "h4", "h5", "h6")
_NO_TARGET = re.compile(r"\s*(#!?\s*$|javascript:|$)", re.IGNORECASE)


def _links_in(node: Node) -> list[Node]:
    return [anchor for anchor in node.iter("a") if not _NO_TARGET.match(anchor.get("href", ""))]


def link_of(node: Node) -> str:
    """The element's own address, else that of the first link inside it or around it."""
    if (href := node.get("href")) is not None:
        return str(href)
    if inside := _links_in(node):
        return str(next((anchor for anchor in inside if text_of(anchor).strip()), inside[0]).get("href"))
    around = next(node.iterancestors("a"), node)
    if href := around.get("href") or node.get("data-href") or node.get("data-url"):
        return str(href)
    text = (node.get("content") or node.text or "").strip()
    return text if text.startswith(("http://", "https://")) else ""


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
    background = _BACKGROUND.search(node.get("style", ""))
    return background[1] if background else node.get("content") or node.get("poster") or node.get("href") or ""


def title_of(node: Node) -> str:
    text = text_of(node)
    if stem := text.strip():
        return _uncut(node, stem.rstrip(".…").rstrip()) or text if stem.endswith(("...", "…")) else text
    labels = (child.get(name) for child in node.iter("*") for name in ("content", "title", "aria-label", "alt"))
    return next(filter(None, labels), "")


def _uncut(node: Node, stem: str) -> str:
    """The whole of a title that the page cut short, where a tooltip has it."""
    tooltips = (child.get("title", "").strip() for child in node.iter("*"))
    return next((tooltip for tooltip in tooltips if len(tooltip) > len(stem) and tooltip.startswith(stem)), "")


def date_texts_of(node: Node) -> list[str]:
    """The spellings of an element's date, the most exact first and the visible text last."""
    holders = [node, *node.iterdescendants("time", "relative-time", "abbr")][:3] if len(node) else [node]
    # An attribute without a year, such as a tooltip with the time of day, says less than the text.
    exact = [text for holder in holders for name in _DATE_ATTRIBUTES if _YEAR.search(text := holder.get(name, ""))]
    return [*exact, text_of(node, " ")]


def heading_in(item: Node) -> Node | None:
    return next((node for node in item.iter(*_HEADINGS) if text_of(node).strip()), None)


def likely_title(item: Node) -> Node:
    """The part of an item that names it: its first heading, else its wordiest link, else all of it."""
    if (heading := heading_in(item)) is not None:
        return heading
    named = (node for node in item.iterdescendants("*") if "title" in node.get("class", "").lower())
    titled = next((node for node in named if text_of(node).strip()), None)
    if titled is not None:
        return titled
    wordiest = max(_links_in(item), key=lambda anchor: len(text_of(anchor).strip()), default=item)
    return wordiest if title_of(wordiest).strip() else item
