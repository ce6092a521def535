"""Where the items have their dates: in one of their parts, in a heading above a day's items, or beside each."""

import re
from collections import Counter
from itertools import islice

from feedspiders.detect.datelike import has_version, spot_date
from feedspiders.detect.html.fields import Offers, Parts, elect
from feedspiders.detect.html.names import is_plain
from feedspiders.detect.html.outline import Block, Outline
from feedspiders.detect.html.regions import Region
from feedspiders.detect.shares import MOST, SOME
from feedspiders.markup import nodes
from feedspiders.markup.text import clean_text

# Sizes of text: the most that an element with a date has, the most that loose text has, and the least that a date has.
_MAX_LINE, _MAX_LOOSE, _MIN_DATE = 160, 60, 4
# Two pieces of a date, such as a day and a month in elements of their own, are no longer than this together.
_MAX_SPLIT_DATE = 30
# Shares of a text that a date takes up. With less than the first, it is only mentioned in a sentence. From the
# second on, the text is a date with a label. From the third on, it is little else.
_MENTIONED, _LABELLED, MAINLY_DATE = 0.25, 0.4, 0.6
# What a date is worth by where it stands: in a <time>, in another attribute, or in text. They only rank an item's
# dates. A year adds to the last two, and so does filling the text, but neither lifts one above a <time>.
_IN_TIME_TAG, _IN_ATTRIBUTE, _IN_TEXT, _BONUS = 6.0, 2.5, 0.5, 1.5
# A day of editing counts for this much, so that the day of publishing wins.
_EDITED_WORTH = 0.7
_DATE_IN_LINK = re.compile(r"(?<=/)20[0-3]\d([/-])[01]\d\1([0-3]\d)(?!\d)")
_YEAR = re.compile(r"(?:19|20)\d\d")
# A day's heading is looked for so many elements up from an item, and among so many siblings ahead of each.
_MAX_LEVELS = 4
_MAX_LOOK_BACK = 30
# How many siblings one day's heading may stand above.
_MAX_DAY = 300
# The most text that a day's heading has.
_MAX_HEADING = 60
# Longer loose text, with its spaces and line breaks, is not searched for a date.
_MAX_SEARCHED = 240


def dates(outline: Outline, regions: list[Region], titles: Parts) -> Parts:
    offers = (date_offers(outline, region, title) for region, title in zip(regions, titles, strict=True))
    return elect(regions, offers, quorum=SOME)


def dated_titles(titles: list[str]) -> bool:
    """Whether most titles spell out a date, as those of minutes and releases do."""
    spotted = (spot_date(title) for title in titles if title)
    return sum(bool(date and date.full) for date in spotted) >= MOST * len(titles)


def links_hold_dates(links: Parts) -> bool:
    """Whether most links have a date in them, as /2026/03/28/ferry does."""
    return sum(bool(link and _DATE_IN_LINK.search(link.href)) for link in links) >= MOST * len(links)


def links_tell_the_dates(outline: Outline, links: Parts, dates: Parts) -> bool:
    """Whether the dates lack a year, and the links hold the same days with one."""
    if not _lack_years(dates):
        return False
    pairs = (
        (_DATE_IN_LINK.search(link.href), outline.text(date))
        for link, date in zip(links, dates, strict=True)
        if link and date
    )
    same_days = sum(bool(found and re.search(rf"\b0?{int(found[2])}(?!\d)", text)) for found, text in pairs)
    return same_days >= MOST * len(links)


def year_above(outline: Outline, dates: Parts) -> str | None:
    """An XPath from each item to its year, where the dates lack one and stand under headings such as "2026"."""
    if not _lack_years(dates):
        return None
    first = next(filter(None, dates))
    for block in reversed(outline.blocks[max(first.index - _MAX_LOOK_BACK, 0) : first.index]):
        if block.own == block.size == len("2026") and _YEAR.fullmatch(outline.text(block)) and block.tag.isalnum():
            # A year in a menu or a filter is not above the items.
            if not block.parent.parent.holds(first):
                return None
            return f"normalize-space(preceding::{block.tag}[. > 1900 and . < 2100][1])"
    return None


def _lack_years(dates: Parts) -> bool:
    """Whether they name a day and a month, in their text and attributes, and no more."""
    spellings = [clean_text(" ".join(nodes.date_texts_of(date.node))) for date in dates if date]
    return bool(spellings) and not any(
        _YEAR.search(text) or not (date := spot_date(text or "-")) or date.full for text in spellings
    )


def have_one_attribute(outline: Outline, dates: Parts) -> bool:
    """Whether a faulty template gives all the dates one `datetime`, while their texts differ."""
    found = [date for date in dates if date]
    attributes, texts = {date.node.get("datetime") for date in found}, set(map(outline.text, found))
    return (
        len(attributes) == 1 < len(texts) and None not in attributes and all(spot_date(text or "-") for text in texts)
    )


def date_offers(outline: Outline, region: Region, title: Block | None) -> Offers:
    offers: Offers = []
    for block in region.parts + region.trail_parts:
        if block is title or (block.size < _MIN_DATE and block.tag != "time" and "date" not in block.names.hints):
            continue
        if worth := _worth(outline, block, title):
            beside = block.index >= region.block.end
            offers.append((block, worth / (1 + len(offers) / 10 + beside)))
    return offers


def _worth(outline: Outline, block: Block, title: Block | None) -> float:
    hints = block.names.hints
    # An attribute such as "20:00" is only the time of day.
    if "time" in block.tag and len(block.node.get("datetime", "")) > len("20:00:00"):
        worth = _IN_TIME_TAG
    elif block.size > _MAX_LINE or (title and block.holds(title)):
        # Loose text beside the title or ahead of it.
        loose = outline.own_text(block) if _MIN_DATE <= block.own <= _MAX_LOOSE else (block.node.text or "").strip()
        date = spot_date(loose) if _MIN_DATE <= len(loose) <= _MAX_LOOSE else None
        return _IN_TEXT + date.full if date else 0
    elif "date" in hints and (date := spot_date(block.node.get("title") or block.node.get("content") or "")):
        worth = _IN_ATTRIBUTE + _BONUS * date.full
    elif not block.own and "date" not in hints and (len(block.children) < 2 or block.size > _MAX_SPLIT_DATE):
        return 0
    elif date := spot_date(outline.text(block)):
        in_sentence = date.share < _MENTIONED and "date" not in hints and "byline" not in hints
        if (in_sentence and not date.full) or (title and title.holds(block) and date.share < MAINLY_DATE):
            return 0
        worth = (_IN_TEXT + _BONUS * date.full + min(2 * date.share, _BONUS)) * (0.5 if in_sentence else 1)
    else:
        return 0
    worth += "date" in hints
    edited = "edited" in hints or "edited" in block.parent.names.hints
    return worth * _EDITED_WORTH if edited and "publish" not in block.node.get("class", "") else worth


def outside_date_selector(outline: Outline, regions: list[Region]) -> str | None:
    """An XPath from each item to its date, if most items have one in the same place."""
    items = [region.block for region in regions]
    return _loose_text(items) or _heading(outline, items)


def _is_date(text: str, least_share: float = _LABELLED) -> bool:
    date = spot_date(text.strip()) if len(text) < _MAX_SEARCHED else None
    return bool(date and date.share > least_share)


def _loose_text(items: list[Block]) -> str | None:
    if not items[0].parent.own:
        return None
    before = (item.parent.node.text if (node := item.node.getprevious()) is None else node.tail for item in items)
    counts = {
        "preceding": sum(_is_date(text or "") for text in before),
        "following": sum(_is_date(item.node.tail or "") for item in items),
    }
    side = max(counts, key=counts.__getitem__)
    return f"./{side}-sibling::text()[1]" if counts[side] >= MOST * len(items) else None


def _heading(outline: Outline, items: list[Block]) -> str | None:
    found = []
    for number, item in enumerate(items):
        if heading := _heading_before(outline, item):
            found.append(heading)
        elif number - len(found) >= SOME * len(items):
            return None
    # One date above the whole list is the page's, unless it is the heading of the items beside it.
    headings = {block for _, block in found}
    if len(headings) < 2 and not any(block.heading and block.parent is items[0].parent for block in headings):
        return None
    selector, count = Counter(selector for selector, _ in found).most_common(1)[0]
    return selector if count >= MOST * len(items) else None


def _heading_before(outline: Outline, item: Block) -> tuple[str, Block] | None:
    for level, holder in enumerate((item, *islice(item.ancestors(), _MAX_LEVELS - 1))):
        if holder.tag == "td":
            break
        before = holder.parent.children[max(0, holder.position - 1 - _MAX_DAY) : holder.position - 1]
        for distance, block in enumerate(reversed(before)):
            if distance >= _MAX_LOOK_BACK and not block.heading:
                continue
            if not 0 < block.size <= _MAX_HEADING or (test := _test_for(block, holder)) is None:
                continue
            text = outline.text(block)
            if _is_date(text, _MENTIONED if block.heading and not block.linked else _LABELLED) and not (
                block.heading and has_version(text)
            ):
                return f"{'../' * level or './'}preceding-sibling::{block.tag}{test}[1]", block
    return None


def _test_for(heading: Block, holder: Block) -> str | None:
    """The predicate that tells the heading from the items beside it, if there is one."""
    if not heading.tag.isalnum():
        return None
    if heading.tag != holder.tag and heading.tag not in ("div", "p", "span"):
        return ""
    own = (name for name in heading.names.lasting if is_plain(name) and name not in holder.node.get("class", ""))
    if name := next(own, ""):
        return f'[contains(@class, "{name}")]'
    if heading.tag != holder.tag:
        return ""
    return "[not(.//a)]" if holder.linked and not heading.linked else None
