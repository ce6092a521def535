"""What all requests for single items share: those for articles, for a sitemap's pages and about enclosures."""

from feedspiders.errors import CrawlError, HttpError, WallError
from feedspiders.extract.page import Page
from feedspiders.extract.walls import wall_on
from feedspiders.fetch.answers import NotSent
from feedspiders.fetch.document import Document
from feedspiders.problems import problem


def is_put_off(error: CrawlError) -> bool:
    """Whether the host only asked for a pause. That says nothing about the item, so it counts as no try."""
    return isinstance(error, NotSent) or (isinstance(error, HttpError) and error.status == 429)


def page_without_wall(document: Document) -> Page:
    """Raises WallError for a login form or a notice that stands in the page's place. Call it in a thread."""
    if wall := wall_on(document.page):
        raise WallError(problem("wall", "{url} shows {wall}", url=document.page.url, wall=wall.phrase))
    return document.page
