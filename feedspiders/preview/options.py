"""What a site could follow on its page, for `feedspiders choose`."""

from contextlib import suppress
from itertools import islice

from msgspec.structs import replace

from feedspiders.detect import Candidate
from feedspiders.errors import CrawlError
from feedspiders.extract.json_list import is_json
from feedspiders.history.notes import Choice
from feedspiders.preview.messages import Option
from feedspiders.sources.choosing import BY_NAME, FRAME, JSON, PAGE, TEXT, source_of_whole
from feedspiders.sources.detection import all_lists
from feedspiders.sources.known_items import titles_and_links
from feedspiders.sources.reader import Found, UrlReader
from feedspiders.sources.rivals import choice_for

_MOST_LISTS = 6
_SHOWN_TITLES = 3


def options_at(reader: UrlReader, followed: Found | None) -> list[Option]:
    """What is followed, then the list that a doubt names, the page's other lists, and its text."""
    choice = (followed.choice if followed else None) or reader.remembered
    options = [_option(followed or reader.nothing(), choice, reader, is_followed=True)] if choice else []
    document = followed.document if followed and choice and choice.source == FRAME.name else reader.document
    if document is None or reader.site.spider:
        return options
    page = document.page
    if page.kind not in ("html", "json") or (not is_json(page) and source_of_whole(page, reader)):
        return options
    lookout = (followed.lookout if followed else None) or reader.lookout
    candidates = [Candidate(lookout.rival, 0, ())] if lookout and lookout.rival else []
    # The crawl has told of broken JSON, or of a list past the limit, already.
    with suppress(CrawlError):
        candidates += all_lists(page, _MOST_LISTS)
        is_on_page = choice and choice.source in (PAGE.name, FRAME.name, JSON.name)
        taken = [_links(followed, reader)] if followed and is_on_page else []
        for candidate in candidates:
            other = replace(choice_for(candidate, page, choice, reader.site), is_chosen=True)
            found = BY_NAME[other.source].examine(document, reader, other)
            if (links := _links(found, reader)) and links not in taken:
                taken.append(links)
                options.append(_option(found, other, reader))
    if not (choice and choice.source == TEXT.name):
        text = Choice(TEXT.name, browser=reader.site.asks_for_browser, is_chosen=True)
        options.append(_option(reader.nothing(), text, reader))
    return options


def _links(found: Found, reader: UrlReader) -> set[tuple[str, str]]:
    return set(titles_and_links(found.listing, reader.site))


def _option(found: Found, choice: Choice, reader: UrlReader, is_followed: bool = False) -> Option:
    selectors = choice.selectors | choice.repaired
    keys = selectors if choice.source in (PAGE.name, FRAME.name, "spider") else selectors | {"source": choice.source}
    if choice.source == TEXT.name:
        return Option(reader.written_url, choice, keys, is_followed=is_followed)
    titles = tuple(title for title, _ in islice(titles_and_links(found.listing, reader.site), _SHOWN_TITLES))
    return Option(reader.written_url, choice, keys, len(found.listing.rows), titles, is_followed)
