"""The documents that a row links to, such as a meeting's agenda and minutes."""

import re
from collections.abc import Iterator

from lxml import etree

from feedspiders.extract.rows import Row
from feedspiders.markup.text import Node, clean_text, text_of, xml_safe
from feedspiders.markup.vocabulary import wording

_FILE = re.compile(r"\.(pdf|docx?|xlsx?|pptx?|od[tsp]|rtf|csv|epub)(?:$|[?#&])", re.IGNORECASE)
# "Approved minutes (PDF, 120 KB)" is a label. A longer text is a headline that has the word by chance.
_LONGEST_LABEL = 40


def attachments_of(row: Row) -> dict[str, str]:
    """Each one's label, by its address as the page spells it. The row's own link is left out."""
    found: dict[str, str] = {}
    for link in _links_in(row):
        href = link.get("href", "").strip()
        if href and href not in row.values.get("link", ()) and (label := _label_if_document(link, href)):
            found.setdefault(href, label)
    return found


def _links_in(row: Row) -> Iterator[Node]:
    if row.node is not None:
        yield from row.node.iter("a")
    # A description may stand outside the row's element, and the rows of JSON and feeds have none.
    for html in row.values.get("description", ()):
        if "href" in html:
            yield from etree.HTML(f"<div>{xml_safe(html)}</div>").iter("a")


def _label_if_document(link: Node, href: str) -> str:
    is_file = _FILE.search(href)
    if not is_file and not any(map(str.isdigit, href)):
        return ""
    icons = (icon.get("alt") for icon in link.iter("img"))
    label = clean_text(text_of(link)) or clean_text(next(filter(None, (link.get("title"), *icons)), ""))
    if is_file:
        return label or href.partition("?")[0].rpartition("/")[2] or is_file[1]
    # A council's software serves its files from addresses such as /View.ashx?id=4711, so only the label tells.
    return label if len(label) <= _LONGEST_LABEL and wording("document_label").search(label) else ""
