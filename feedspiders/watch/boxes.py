"""What can be told of a box on a page from its markup: how much text it has, what it holds, where it leads."""

import re
from collections import Counter

from lxml import etree

from feedspiders.markup.text import Node
from feedspiders.watch.lines import UNSEEN

# Their text is for getting around or typing in, and never a page's own.
CONTROLS = frozenset({"nav", "dialog", "select", "textarea"})
_FILE = re.compile(r"\.(pdf|docx?|xlsx?|zip|gz|jpe?g|png|webp)$", re.IGNORECASE)


class Sizes:
    """The characters in each element: `text` counts all, and `prose` those outside links and controls."""

    def __init__(self, body: Node) -> None:
        self.text: Counter[Node] = Counter()
        self.prose: Counter[Node] = Counter()
        self.prose_before: Counter[Node] = Counter()
        walk = etree.iterwalk(body, events=("start", "end", "comment"))
        # Running totals, and what they were where each open element began.
        text = prose = 0
        starts = []
        for event, node in walk:
            if event == "start":
                starts.append((text, prose))
                if node.tag in UNSEEN:
                    walk.skip_subtree()
                    continue
            elif event == "end":
                text_before, prose_before = starts.pop()
                if node.tag in CONTROLS or (node.tag == "a" and node.get("href")):
                    prose = prose_before
                self.text[node], self.prose[node] = text - text_before, prose - prose_before
                self.prose_before[node] = prose_before
            length = len(((node.text if event == "start" else node.tail) or "").strip())
            text, prose = text + length, prose + length

    def link_share(self, node: Node) -> float:
        return 1 - self.prose[node] / self.text[node]


def within(node: Node, *tags: str) -> bool:
    return next(node.iterancestors(*tags), None) is not None


def holds(node: Node, *tags: str) -> bool:
    return next(node.iter(*tags), None) is not None


def has_only_files(node: Node) -> bool:
    return not pages_linked(node) and any(link.get("href", "#")[:1] != "#" for link in node.iter("a"))


def pages_linked(node: Node) -> set[str]:
    """Files do not count: a link to one belongs to the text."""
    addresses = (link.get("href", "").partition("#")[0] for link in node.iter("a"))
    return {address for address in addresses if address and not _FILE.search(address.partition("?")[0])}
