"""The full text of an item's own page."""

from lxml import etree

from feedspiders.extract.html_list import read_first
from feedspiders.extract.markup import outer_html, sanitise
from feedspiders.extract.nodes import image_source
from feedspiders.extract.page import Page


def read_article(page: Page, content_selector: str | None) -> str:
    """Sanitised HTML, or "" if the page has no article."""
    html = "\n".join(read_first(page, "content", content_selector)) if content_selector else _main_text(page)
    return sanitise(html, page.base_url)


def _main_text(page: Page) -> str:
    import trafilatura

    for image in page.root.iter("img"):
        image.set("src", image_source(image))
    found = trafilatura.extract(
        outer_html(page.root),
        output_format="html",
        include_comments=False,
        include_formatting=True,
        include_images=True,
        include_links=True,
    )
    body = etree.HTML(found).find("body") if found else None
    if body is None:
        return ""
    for image in body.iter("graphic"):
        image.tag = "img"
    return "".join(map(outer_html, body))
