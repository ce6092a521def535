"""Selectors for the posts of a thread."""

from collections.abc import Callable

from feedspiders.detect.candidate import Candidate
from feedspiders.detect.html.outline import Block, Outline
from feedspiders.detect.html.regions import Region
from feedspiders.detect.html.threads import Posts, numbered_part
from feedspiders.detect.selectors.fields import OWN_PLACE, agreement
from feedspiders.detect.selectors.items import item_selector
from feedspiders.detect.selectors.paths import FieldPath, fit
from feedspiders.extract.html_list import read_list
from feedspiders.site import SELECTOR_KEYS
from feedspiders.site.selectors import OPENING

# As a factor on the number of posts.
_MOST_STRAYS = 1.3
_HAS_DIGIT = 'translate(., "0123456789", "") != .'


def write_posts(outline: Outline, posts: Posts) -> Candidate | None:
    """None if no selector gives their texts, or the best one matches much else."""
    # A selector must not match inside a post's text either, as in a quotation's byline.
    regions = [Region(one.block, outline.inside(one.block)[:2_000], [], []) for one in posts.regions]
    paths = {field: fit(regions, parts, _agreement(outline, field)) for field, parts in posts.parts.items()}
    if paths["description"] is None:
        return None
    wanted = set(posts.members)
    path, _ = item_selector(outline, posts.members, _harm(outline, wanted, paths["description"]))
    selectors = {"title": OPENING} | {field: found.css for field, found in paths.items() if found}
    selectors.setdefault("link", _own_place(posts.regions))
    rows = read_list(outline.page, path.css, selectors).rows
    if not 1 < len(rows) <= _MOST_STRAYS * len(wanted) and not outline.is_partial:
        return None
    sample = tuple(row.values["title"][0] for row in rows if "title" in row.values)[:3]
    keyed = {SELECTOR_KEYS[field]: selector for field, selector in selectors.items()}
    return Candidate({"item_selector": path.css, **keyed}, len(rows), sample, is_thread=True)


def _agreement(outline: Outline, field: str) -> Callable[[list[Block], Block], bool]:
    return agreement(outline, "title" if field == "author" else field)


def _harm(outline: Outline, wanted: set[Block], text: FieldPath) -> Callable[[Block], float]:
    """A match without a text is not read."""
    return lambda block: 1 if block not in wanted and text.find_in(block, outline.inside(block)) else 0.01


def _own_place(regions: list[Region]) -> str:
    """For posts with no link to themselves: their id. Without a selector, the crawl would take their author's link."""
    if all(numbered_part(region) in (region.block, None) for region in regions):
        return OWN_PLACE
    return f'xpath:concat("#", (.//@id | .//a/@name)[{_HAS_DIGIT}][1])'
