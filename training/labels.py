"""Labelled pages, and whether the items that were read from one are the labelled ones."""

import json
import lzma
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from difflib import SequenceMatcher
from pathlib import Path
from typing import Any, Literal, NamedTuple
from urllib.parse import urlsplit

from feedspiders.detect import Candidate
from feedspiders.extract.html_list import read_list
from feedspiders.extract.page import Page
from feedspiders.markup.links import clean_link, link_key
from feedspiders.markup.text import clean_text, html_to_text
from feedspiders.site import SELECTOR_KEYS

Kind = Literal["list", "thread", "none"]
Label = dict[str, str]

# A list is right when its links reach this F1, and this share of its titles match.
RIGHT = 0.9
# Posts are right when they hold this share of a thread's labelled phrases.
_MOST_PHRASES = 0.6
_SAME_TITLE = 0.8
_TITLES = {"title", "alt_title"}


class Item(NamedTuple):
    title: str
    link: str
    text: str = ""


@dataclass(frozen=True)
class LabelledPage:
    name: str
    url: str
    html: str
    kind: Kind
    # Each has a `title` and an `href`, and may have an `alt_title` and an `alt_href`. One without a link has no `href`.
    items: Sequence[Label] = ()
    optional_hrefs: Sequence[str] = ()
    # What the posts of a thread say.
    phrases: Sequence[str] = ()
    # The collection that it was taken from. Pages of one collection often share templates.
    source: str = ""
    # It was written for training, and counts in no figure.
    is_made: bool = False
    _keys: dict[str, str] = field(default_factory=dict)

    @property
    def site(self) -> str:
        return urlsplit(self.url).netloc.removeprefix("www.")

    def match(self, page: Page, items: Sequence[Item]) -> tuple[list[tuple[Item, Label]], int]:
        """The items with their labels, and the number of those that are neither labelled nor optional."""
        waiting: dict[str, list[Label]] = {}
        for label in self.items:
            for key in self.keys_of(page, label):
                waiting.setdefault(key, []).append(label)
        optional = {self._key(page, href) for href in self.optional_hrefs}
        pairs, wrong = [], 0
        for item in dict.fromkeys(items):
            key = link_key(item.link)
            found = waiting.get(key) or waiting.get(item.title) or _with_other_arguments(key, waiting)
            if found:
                pairs.append((item, found[0]))
            else:
                wrong += key not in optional
        return list({id(label): (item, label) for item, label in reversed(pairs)}.values()), wrong

    def keys_of(self, page: Page, label: Label) -> list[str]:
        return [self._key(page, label[key]) for key in ("href", "alt_href") if key in label] or [label["title"]]

    def judge(self, page: Page, items: Sequence[Item]) -> tuple[float, float]:
        """The F1 of the links, and the share of right titles."""
        pairs, wrong = self.match(page, items)
        labelled = len({self.keys_of(page, label)[0] for label in self.items})
        return 2 * len(pairs) / max(len(pairs) + wrong + labelled, 1), self.share_of_right_titles(pairs)

    def share_of_right_titles(self, pairs: Sequence[tuple[Item, Label]]) -> float:
        """A made page's titles are known to the letter."""
        is_same = str.__eq__ if self.is_made else _is_same_title
        right = sum(any(is_same(item.title, label[key]) for key in label.keys() & _TITLES) for item, label in pairs)
        return right / max(len(pairs), 1)

    def are_its_posts(self, items: Sequence[Item]) -> bool:
        text = _letters("".join(html_to_text(item.text) for item in items))
        held = sum(_letters(phrase) in text for phrase in self.phrases)
        return self.kind == "thread" and len(items) > 1 and held >= _MOST_PHRASES * len(self.phrases)

    def _key(self, page: Page, href: str) -> str:
        if href not in self._keys:
            self._keys[href] = link_key(clean_link(href, page.base_url) or "")
        return self._keys[href]


def read_folder(folder: Path) -> Iterator[LabelledPage]:
    """The HTML pages that a folder's labels.json describes."""
    for entry in json.loads((folder / "labels.json").read_text(encoding="utf-8")):
        name = entry["id"]
        paths = (folder / path for path in (entry.get("file"), f"{name}.html", f"files/{name}.html.xz") if path)
        path = next(path for path in paths if path.exists())
        if ".html" in path.suffixes:
            body = lzma.decompress(path.read_bytes()) if path.suffix == ".xz" else path.read_bytes()
            yield _labelled(entry, body.decode(entry.get("encoding", "utf-8"), errors="replace"))


def _labelled(entry: dict[str, Any], html: str) -> LabelledPage:
    kind: Kind = "list" if entry.get("items") else "thread" if entry.get("group") == "threads" else "none"
    return LabelledPage(
        entry["id"],
        entry["url"],
        html,
        kind,
        entry.get("items", ()),
        entry.get("optional_hrefs", ()),
        entry.get("with", ()),
        entry.get("repo", ""),
    )


def items_of(page: Page, found: Candidate, fields: Sequence[str] = ("title", "link")) -> list[Item]:
    """What a crawl reads with the candidate's selectors."""
    selectors = {name: css for name in fields if (css := found.selectors.get(SELECTOR_KEYS[name]))}
    rows = [row.values for row in read_list(page, found.selectors["item_selector"], selectors).rows]
    return [
        Item(
            clean_text(row.get("title", [""])[0]),
            clean_link(row.get("link", [""])[0], page.base_url) or "",
            " ".join(row.get("description", ())),
        )
        for row in rows
    ]


def _is_same_title(found: str, label: str) -> bool:
    """A title may go on for a while after its label, and for long after one that the page cut short."""
    is_cut = label.endswith(("...", "…"))
    found, label = ("".join(text.split()).casefold().rstrip(".…") for text in (found, label))
    goes_on = len(label) > 9 and found.startswith(label) and (is_cut or len(found) < 2 * len(label))
    is_near = 3 * min(len(found), len(label)) >= 2 * max(len(found), len(label))
    return found == label or goes_on or (is_near and SequenceMatcher(None, found, label).ratio() >= _SAME_TITLE)


def _with_other_arguments(key: str, labels: dict[str, list[Label]]) -> list[Label]:
    """More or fewer arguments are fine while the link still names one item."""

    def parts(link: str) -> set[str]:
        return set(re.split("[?&]|(?=#)", link))

    place = re.split("[?#]", key)[0]
    near = [
        other
        for other in labels
        if other.startswith(place) and (parts(key) <= parts(other) or parts(other) <= parts(key))
    ]
    return labels[near[0]] if place and len(near) == 1 else []


def _letters(text: str) -> str:
    return re.sub(r"\W+", "", text).casefold()
