"""An element's text, in the lines that a browser would show."""

import re
from collections.abc import Collection, Iterable
from contextlib import suppress
from urllib.parse import unquote

from lxml import etree

from feedspiders.extract.prices import CURRENCY
from feedspiders.markup.nodes import decimal_mark, is_hidden
from feedspiders.markup.text import HEADINGS, Node, clean_text
from feedspiders.markup.vocabulary import wording

# These keep a page's lists and tables readable. Like spaces, they are ignored when texts are compared.
BULLET, CELL_BORDER = "•", "|"
# It starts the line that names a linked file.
FILE = "⤓"
UNSEEN = frozenset({"head", "script", "style", "template", "noscript", "svg", "iframe", "object", "video", "audio"})

_BLOCKS = frozenset(
    {"address", "article", "aside", "blockquote", "br", "caption", "center", "dd", "details", "dialog", "div", "dl"}
    | {"dt", "fieldset", "figcaption", "figure", "footer", "form", "header", "hr", "legend", "li", "main", "nav", "ol"}
    | {"option", "p", "pre", "section", "summary", "table", "tr", "ul", *HEADINGS}
)
_CELLS = ("td", "th")
# No parsed text holds this character, so it can stand for the end of a line.
_BREAK = "\0"
# A page may keep a word or a sentence hidden until it applies, as with "Open" and "Closed". More is a folded section.
# At twice as many characters, 2 of the 305 real texts lose content.
_HIDDEN_LABEL = 120
# A price before its raised cents has at most so many pieces of text and characters: a sign, a number and a point.
_PRICE_PIECES, _PRICE_LENGTH = 3, 20
_DOWNLOAD = re.compile(
    r"(?:[^/?=&]*\d[^/?=&]*/){0,3}[^/?=&]+\.(?:pdf|docx?|xlsx?|pptx?|od[tsp]|csv|epub|zip|7z|rar|t?gz|bz2|xz|zst|tar|exe"
    r"|msi|dmg|pkg|deb|rpm|apk|appimage|iso|img|bin|jar|whl)(?=$|[?&])",
    re.IGNORECASE,
)
# A folder with a long name of letters and digits may be a key that expires.
_KEY_FOLDER = re.compile(r".*[A-Za-z0-9]{16}[^/]*/|.*\d{10}/")
# The end of an address that is looked at.
_ADDRESS_END = 300


def lines_of(root: Node, left_out: Collection[Node] = ()) -> list[str]:
    """A link to a file gives a line with the file's name, after the line that holds the link.

    A new timetable or release often shows in nothing else.
    """
    pieces: list[str] = []
    files: list[str] = []
    walk = etree.iterwalk(root, events=("start", "end", "comment", "pi"))
    preformatted = 0
    for event, node in walk:
        tag = node.tag
        if tag in _BLOCKS:
            pieces += [_BREAK, *files]
            files.clear()
            preformatted += (tag == "pre") * (1 if event == "start" else -1)
        if event != "start":
            text = node.tail if node is not root else ""
        elif node is not root and (tag in UNSEEN or node in left_out or _is_hidden_label(node)):
            walk.skip_subtree()
            continue
        else:
            text = _opening_text(node)
            if tag == "a" and (name := _file_name(node.get("href", ""))):
                files.append(f"{FILE} {name}{_BREAK}")
            elif tag == "sup" and re.search(CURRENCY, before := "".join(pieces[-_PRICE_PIECES:])[-_PRICE_LENGTH:]):
                # Raised cents would otherwise turn £49.99 into £4999.
                text = decimal_mark(before, node) + text
        if text:
            pieces.append(text.replace("\n", _BREAK) if preformatted else text)
    return tidy_lines("".join([*pieces, _BREAK, *files]).split(_BREAK))


def _file_name(href: str) -> str:
    """With the folders that hold a version or a date. The host and arguments may differ at each request."""
    address = href.partition("#")[0]
    if not re.search(r"\.\w{2,8}(?:$|[?&])", address):
        return ""
    parts = (part[-_ADDRESS_END:] for part in re.sub(r"^(?:\w+:)?//[^/]*", "", address).split("?", 1))
    found = next(filter(None, map(_DOWNLOAD.search, parts)), None)
    return _KEY_FOLDER.sub("", unquote(found[0])) if found else ""


def tidy_lines(raw: Iterable[str]) -> list[str]:
    lines, bullet = [], ""
    for text in raw:
        line = clean_text(text).strip(CELL_BORDER + " \u200b") if text else ""
        if line == BULLET:
            bullet = BULLET + " "  # The item's text is in a block of its own.
        elif line:
            lines.append(line if line.startswith(BULLET) else bullet + line)
            bullet = ""
    return lines


def without_bullet(line: str) -> str:
    """As the user's words and patterns see it."""
    return line.removeprefix(f"{BULLET} ")


def _opening_text(node: Node) -> str:
    text: str = node.text or ""
    if node.tag == "li":
        return f"{BULLET} {text}"
    if node.tag in _CELLS:
        # A table may say "available" with a picture alone.
        is_picture = len(node) == 1 and node[0].tag == "img" and not text.strip() and not (node[0].tail or "").strip()
        return f" {CELL_BORDER} {node[0].get('alt', '') if is_picture else text}"
    if scrambled := node.get("data-cfemail"):
        # Cloudflare hides addresses from robots: the first byte is the key to the others.
        # The text in their place is the same for all, so a new address would go unseen.
        with suppress(ValueError):
            key, *codes = bytes.fromhex(scrambled)
            return clean_text(bytes(code ^ key for code in codes).decode())
    return text


def _is_hidden_label(node: Node) -> bool:
    if not is_hidden(node):
        return False
    names = f"{node.get('class', '')} {node.get('role', '')}".lower()
    return not wording("folded_name").search(names) and len(clean_text(node.text_content())) <= _HIDDEN_LABEL
