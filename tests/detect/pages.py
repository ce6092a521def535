"""Small pages to detect lists in."""

from feedspiders.extract.html_list import read_list
from feedspiders.extract.page import Page
from feedspiders.markup.text import clean_text
from training.made.parts import URL, framed


def page_with(content):
    return Page(URL, framed(content))


def rows_of(page, candidate):
    """What a crawl with the candidate's selectors reads."""
    fields = {
        key.removesuffix("_selector").removeprefix("fields.").replace("desc", "description"): selector
        for key, selector in candidate.selectors.items()
    }
    return [
        {name: clean_text("".join(row.values.get(name, []))) for name in ("title", "link", "description", "image")}
        | {name: clean_text(values[0]) for name, values in row.values.items() if name == "price"}
        | {"dates": row.values.get("date", [])}
        for row in read_list(page, fields.pop("item"), fields).rows
    ]
