"""The pages that the benchmarks crawl."""

SELECTORS = {"item_selector": "div.story", "title_selector": "h2", "link_selector": "h2 a"}
DATED_SELECTORS = SELECTORS | {"desc_selector": "p", "date_selector": "time"}
ITEMS = 30

_MENU = "".join(f'<li class="menu-entry"><a href="/section/{n}">Section number {n}</a></li>' for n in range(60))
SUMMARY = "The council met on the matter and heard from residents, traders and the harbour board. " * 7


def _story(number: int, summary: str) -> str:
    return (
        f'<div class="story"><h2><a href="/news/{number}">Story number {number} of the local news</a></h2>'
        f'<ul class="facts"><li><a href="/by/{number % 7}">Reporter {number % 7}</a></li>'
        f"<li>{number % 40} comments</li>"
        f'<li><time datetime="2026-01-{1 + number % 28:02}T10:00:00Z">January</time></li></ul><p>{summary}</p></div>\n'
    )


def listing(newest: int, items: int = ITEMS) -> str:
    """About 35 KB for 30 items. A page with more has short summaries, to stay within the limit on its size."""
    summary = SUMMARY if items <= ITEMS else SUMMARY[:87]
    stories = "".join(_story(number, summary) for number in range(newest + items, newest, -1))
    return (
        '<!doctype html><html lang="en"><head><meta charset="utf-8"><title>Local news</title></head><body>'
        f"<nav><ul>{_MENU}</ul></nav><main>{stories}</main><footer><ul>{_MENU}</ul></footer></body></html>"
    )


def sitemap(origin: str, urls: int) -> str:
    rows = "".join(
        f"<url><loc>{origin}/article/{n}</loc><lastmod>2026-01-{1 + n % 28:02}T{n % 24:02}:{n % 60:02}:00Z</lastmod>"
        "<changefreq>weekly</changefreq><priority>0.5</priority></url>\n"
        for n in range(urls)
    )
    return f'<?xml version="1.0"?><urlset xmlns="http://www.sitemaps.org/schemas/sitemap/0.9">{rows}</urlset>'
