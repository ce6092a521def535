"""Selectors for the posts of a thread."""

from collections.abc import Callable
from functools import cache

from feedspiders.detect.candidate import Candidate
from feedspiders.detect.html.outline import Block, Outline
from feedspiders.detect.html.regions import Region
from feedspiders.detect.html.threads import Posts, numbered_part
from feedspiders.detect.selectors.fields import OWN_PLACE, agreement
from feedspiders.detect.selectors.items import item_selector
from feedspiders.detect.selectors.paths import fit
from feedspiders.extract.html_list import opening_of, select_items
from feedspiders.markup.safe_html import outer_html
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
    if (text := paths["description"]) is None:
        return None
    text_in = cache(lambda block: next(iter(text.find_in(block, outline.inside(block))), None))
    # A match without a text is not read, and so does no harm.
    path, matched = item_selector(outline, posts.members, lambda block: 1 if text_in(block) else 0.01)
    texts = list(filter(None, map(text_in, matched)))
    if not 1 < len(texts) <= _MOST_STRAYS * len(posts.members):
        return None
    selectors = {"title": OPENING} | {field: found.css for field, found in paths.items() if found}
    selectors.setdefault("link", _own_place(posts.regions))
    keyed = {SELECTOR_KEYS[field]: selector for field, selector in selectors.items()}
    count = len(select_items(outline.page, path.css)) if outline.is_partial else len(texts)
    sample = tuple(opening_of(outer_html(block.node)) for block in texts[:3])
    return Candidate({"item_selector": path.css, **keyed}, count, sample, is_thread=True)


def _agreement(outline: Outline, field: str) -> Callable[[list[Block], Block], bool]:
    return agreement(outline, "title" if field == "author" else field)


def _own_place(regions: list[Region]) -> str:
    """For posts with no link to themselves: their id. Without a selector, the crawl would take their author's link."""
    if all(numbered_part(region) in (region.block, None) for region in regions):
        return OWN_PLACE
    return f'xpath:concat("#", (.//@id | .//a/@name)[{_HAS_DIGIT}][1])'
