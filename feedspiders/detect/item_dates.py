"""Which element of each item is its date."""

from feedspiders.detect.datelike import spot_date
from feedspiders.detect.fields import Column, Offers, elect
from feedspiders.detect.outline import Block, Outline
from feedspiders.detect.regions import Region

_MAX_LINE = 160
_MAX_LOOSE = 60
_MIN_DATE = 4


def dates(outline: Outline, regions: list[Region], titles: Column) -> Column:
    offers = (date_offers(outline, region, title) for region, title in zip(regions, titles, strict=True))
    return elect(regions, offers, quorum=0.3)


def dated_titles(outline: Outline, titles: Column) -> bool:
    """Whether most titles spell out a date, as those of minutes and releases do."""
    spotted = (spot_date(outline.text(title)) for title in titles if title)
    return sum(bool(date and date.full) for date in spotted) >= 0.7 * len(titles)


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
    if "time" in block.tag and block.node.get("datetime"):
        worth = 6.0
    elif block.size > _MAX_LINE or (title and block.holds(title)):
        # Loose text beside the title or ahead of it.
        loose = outline.own_text(block) if _MIN_DATE <= block.own <= _MAX_LOOSE else (block.node.text or "").strip()
        date = spot_date(loose) if _MIN_DATE <= len(loose) <= _MAX_LOOSE else None
        return 0.5 + date.full if date else 0
    elif "date" in hints and (date := spot_date(block.node.get("title") or block.node.get("content") or "")):
        worth = 2.5 + 1.5 * date.full
    elif not block.own and "date" not in hints and (len(block.children) < 2 or block.size > 30):
        return 0
    elif date := spot_date(outline.text(block)):
        in_sentence = date.share < 0.25 and "date" not in hints and "byline" not in hints
        if (in_sentence and not date.full) or (title and title.holds(block) and date.share < 0.6):
            return 0
        worth = (0.5 + 1.5 * date.full + min(2 * date.share, 1.5)) * (0.5 if in_sentence else 1)
    else:
        return 0
    worth += "date" in hints
    edited = "edited" in hints or "edited" in block.parent.names.hints
    return worth * 0.7 if edited and "publish" not in block.node.get("class", "") else worth
