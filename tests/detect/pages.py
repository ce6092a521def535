"""Small pages to detect lists in."""

from feedspiders.extract.html_list import read_list
from feedspiders.extract.page import Page
from feedspiders.markup.text import clean_text

URL = "https://example.org/news"
TITLES = [
    "Ferry timetable changes for the summer",
    "New cycle lane opens by the river",
    "School choir wins a regional prize",
    "Market moves to the station square",
    "Old mill becomes a youth centre",
    "Recycling days change after Easter",
    "Town hall clock is ticking again",
    "Allotments have ten free plots",
]
PROSE = (
    "The council met to talk it over, heard from the people who live nearby, and agreed to look at the matter "
    "again once the engineers have finished their survey."
)
MENU = "<nav><ul>" + "".join(f'<li><a href="/part/{n}">Section {n}</a></li>' for n in range(12)) + "</ul></nav>"


def each(template, numbers=range(8)):
    """The template, filled in for each story."""
    return "".join(
        template.format(
            n=n,
            title=TITLES[n],
            href=f"/news/{n}",
            day=28 - n,
            date=f"2026-03-{28 - n}",
            stripe=("light", "dark")[n % 2],
        )
        for n in numbers
    )


def page_with(content):
    return Page(URL, f"<html><body>{MENU}<div>{content}</div><footer>{MENU}</footer></body></html>")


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
