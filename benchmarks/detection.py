"""List detection beside parsing the same page, as the page grows."""

import time
from statistics import median

from parsel import Selector

from benchmarks.pages import listing
from feedspiders.detect import detect_lists
from feedspiders.extract.page import Page


def _round(html: str, items: int) -> tuple[float, float]:
    page = Page("https://example.org/", html)
    assert page.root is not None
    start = time.process_time()
    Selector(text=html, type="html")
    parsed = time.process_time()
    (found,) = detect_lists(page, 1)
    detected = time.process_time()
    assert found.count == items
    return parsed - start, detected - parsed


def main() -> None:
    for items in (30, 300, 3_000, 10_000):
        html = listing(0, items)
        parsing, detection = map(median, zip(*(_round(html, items) for _ in range(9)), strict=True))
        print(
            f"{items:,} items, {len(html) / 1000:,.0f} KB: {detection * 1000:.1f} ms,",
            f"{detection / parsing:.1f} times parsing",
        )


if __name__ == "__main__":
    main()
