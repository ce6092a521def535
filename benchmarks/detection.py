"""List detection beside parsing the same page, as the page grows, and the memory that it takes on a 20 MB page."""

import time
import tracemalloc
from statistics import median

from parsel import Selector

from benchmarks.pages import listing
from feedspiders.detect import detect_lists
from feedspiders.extract.page import Page

_HUGE = 20_000_000


def _parsed(html: str) -> Page:
    page = Page("https://example.org/", html)
    assert page.root is not None
    return page


def _round(html: str, items: int) -> tuple[float, float]:
    page = _parsed(html)
    start = time.process_time()
    Selector(text=html, type="html")
    parsed = time.process_time()
    (found,) = detect_lists(page, 1)
    detected = time.process_time()
    assert found.count == items
    return parsed - start, detected - parsed


def _memory_on_a_huge_page() -> int:
    """In bytes, without the page's text and tree."""
    page = _parsed(listing(0, _HUGE * 10_000 // len(listing(0, 10_000))))
    tracemalloc.start()
    assert detect_lists(page, 1)
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    return peak


def main() -> None:
    for items in (30, 300, 3_000, 10_000):
        html = listing(0, items)
        parsing, detection = map(median, zip(*(_round(html, items) for _ in range(9)), strict=True))
        print(
            f"{items:,} items, {len(html) / 1000:,.0f} KB: {detection * 1000:.1f} ms,",
            f"{detection / parsing:.1f} times parsing",
        )
    print(f"a page of 20 MB: {_memory_on_a_huge_page() / 1e6:.0f} MB besides the page")


if __name__ == "__main__":
    main()
