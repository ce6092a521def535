"""How a watched text or price stands, for showing a user."""

from msgspec import Raw
from msgspec.json import decode, encode

from feedspiders.extract.filters import holds_word
from feedspiders.extract.page import Page
from feedspiders.extract.prices import Price
from feedspiders.history.notes import Notes
from feedspiders.preview.protocol import Watched
from feedspiders.site import Site
from feedspiders.watch.counters import words_of_counter
from feedspiders.watch.lines import lines_of, without_bullet
from feedspiders.watch.product import ProductLog
from feedspiders.watch.text import TextLog, learned_counters


def watched_by(site: Site, notes: Notes) -> Watched | None:
    """As of the crawl that left these notes. None for a site that follows a list."""
    sources = {url: choice.source for url, choice in notes.choices.items() if url in notes.source_memories}
    watched = Watched()
    for url, source in sources.items():
        if source == "product":
            product = decode(notes.source_memories[url], type=ProductLog)
            watched.price, watched.stock = product.price, product.stock
        elif source == "text":
            _add_text(watched, decode(notes.source_memories[url], type=TextLog), site)
    return watched if {"text", "product"}.intersection(sources.values()) else None


def only_counters(notes: Notes) -> dict[str, Raw]:
    """Memories with which a text is read as for the first time, but its counters are still known."""
    texts = (url for url, choice in notes.choices.items() if choice.source == "text" and url in notes.source_memories)
    logs = {url: decode(notes.source_memories[url], type=TextLog) for url in texts}
    return {url: Raw(encode(TextLog(reading=log.reading, rises=log.rises))) for url, log in logs.items()}


def unwatched_lines(page: Page, watched: Watched) -> list[str]:
    """Every line of the page that is not watched, even outside `watch_selector` or inside `remove_selector`."""
    whole = Page(page.url, page.text, limits=page.limits).root
    taken = set(watched.lines)
    return [line for line in map(without_bullet, lines_of(whole)) if line not in taken]


def _add_text(watched: Watched, log: TextLog, site: Site) -> None:
    counters = map(without_bullet, learned_counters(log, site))
    watched.counters |= {line: words_of_counter(line) for line in counters}
    for line in map(without_bullet, log.lines or ()):
        if any(holds_word(line, word) for word in site.ignore):
            watched.left_out.append(line)
        elif line not in watched.counters:
            watched.lines.append(line)
    watched.left_out += map(without_bullet, log.rest)
    if site.watches_a_price and log.prices.marks:
        watched.price, watched.stock = str(Price(log.prices.marks[0].last, log.prices.marks[0].currency)), log.stock
