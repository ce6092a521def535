"""What the made pages are built from."""

from collections.abc import Iterable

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
PLACES = ["Bergen", "Leith", "Remote", "Bergen", "Cork", "Ghent", "Leith", "Turku"]
PROSE = (
    "The council met to talk it over, heard from the people who live nearby, and agreed to look at the matter "
    "again once the engineers have finished their survey."
)
MENU = "<nav><ul>" + "".join(f'<li><a href="/part/{n}">Section {n}</a></li>' for n in range(12)) + "</ul></nav>"


def each(template: str, numbers: Iterable[int] = range(8)) -> str:
    """The template, filled in for each story."""
    return "".join(
        template.format(
            n=n,
            title=TITLES[n],
            href=f"/news/{n}",
            slug=TITLES[n].lower().replace(" ", "-"),
            place=PLACES[n],
            day=28 - n,
            date=f"2026-03-{28 - n}",
            stripe=("light", "dark")[n % 2],
        )
        for n in numbers
    )


def text(paragraphs: int) -> str:
    return f"<p>{PROSE}</p>" * paragraphs


def framed(content: str) -> str:
    return f"<html><body>{MENU}<div>{content}</div><footer>{MENU}</footer></body></html>"
