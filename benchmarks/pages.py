"""The pages that the benchmarks crawl."""

SELECTORS = {"item_selector": "div.story", "title_selector": "h2", "link_selector": "h2 a"}
DATED_SELECTORS = SELECTORS | {"desc_selector": "p", "date_selector": "time"}
# What one would write for RSS-Bridge. It is quicker there than the translation of our CSS.
XPATHS = {"item": '//div[@class="story"]', "title": ".//h2", "uri": ".//h2/a/@href"}
ITEMS = 30

_MENU = "".join(f'<li class="menu-entry"><a href="/section/{n}">Section number {n}</a></li>' for n in range(60))
_ICON = '<svg viewBox="0 0 24 24" aria-hidden="true"><path d="M4 4h16v16H4zM8 8l8 8M16 8l-8 8"></path></svg>'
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


def _card(number: int) -> str:
    pictures = "".join(f'<source srcset="/img/{number}-{width}.webp {width}w">' for width in (320, 640, 1280))
    shares = "".join(
        f'<li class="share-{to}"><a class="button" href="https://{to}.example/share?u={number}">{_ICON}</a></li>'
        for to in ("mail", "chat", "board")
    )
    extras = f'<picture>{pictures}<img src="/img/{number}.jpg" alt=""></picture><ul class="share">{shares}</ul>'
    return _story(number, SUMMARY[:261]).replace("</p>", f"</p>{extras}")


def real_size_listing() -> str:
    """The same list in a page as sites serve them: 105 KB, with styles, scripts, menus, icons and a side box."""
    styles = "".join(f".block-{n}{{margin:{n % 9}px auto;color:#{n * 7919 % 4096:03x}}}\n" for n in range(500))
    script = "".join(f"window.modules[{n}]=function(a,b){{return a<b?load({n}):null}};\n" for n in range(400))
    facts = "".join(f'<meta name="fact-{n}" content="Value {n}"><link rel="preload" href="/{n}.js">' for n in range(15))
    menus = "".join(f'<div class="menu"><button>{_ICON}</button><ul>{_MENU}</ul></div>' for _ in range(4))
    popular = "".join(f'<li><a href="/popular/{n}">What people read most, part {n}</a></li>' for n in range(8))
    cards = "".join(map(_card, range(ITEMS, 0, -1)))
    return (
        f'<!doctype html><html lang="en"><head><meta charset="utf-8"><title>Local news</title>{facts}'
        f"<style>{styles}</style></head><body><header><nav>{menus}</nav></header><main><h1>Local news</h1>{cards}"
        f"</main><aside><h2>Most read</h2><ul>{popular}</ul></aside><footer><ul>{_MENU}</ul></footer>"
        f"<script>{script}</script></body></html>"
    )


def sitemap(origin: str, urls: int) -> str:
    rows = "".join(
        f"<url><loc>{origin}/article/{n}</loc><lastmod>2026-01-{1 + n % 28:02}T{n % 24:02}:{n % 60:02}:00Z</lastmod>"
        "<changefreq>weekly</changefreq><priority>0.5</priority></url>\n"
        for n in range(urls)
    )
    return f'<?xml version="1.0"?><urlset xmlns="http://www.sitemaps.org/schemas/sitemap/0.9">{rows}</urlset>'
