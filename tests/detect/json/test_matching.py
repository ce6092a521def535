from datetime import UTC, datetime

import pytest

from feedspiders.detect import KnownItem
from feedspiders.detect.json import find_again, find_shown
from feedspiders.extract.json_list import members_of
from feedspiders.extract.json_paths import search
from feedspiders.extract.rows import Listing, Row
from tests.detect.json.answers import ANSWERS, LINKS, MENU, TITLES, plain, rows

URL = "https://town.example/"
KNOWN = [KnownItem(title, link) for title, link in zip(TITLES, LINKS, strict=True)]
JOBS = [
    {"id": 400 + n, "name": name, "slug": f"role-{n}", "team": "deck", "at": f"202{n}-0{n + 1}-1{n}T09:00:00Z"}
    for n, name in enumerate(["Café Cook", "Pilot, nights", "Data Analyst", "Deck Cadet", "Head of Crew", "Purser"])
]


def shown(link, jobs=JOBS, **more):
    values = ({"title": job["name"], "link": link(job)} | {k: read(job) for k, read in more.items()} for job in jobs)
    return Listing(URL, URL, [Row({field: [text] for field, text in row.items()}) for row in values])


def matched(jobs, listing, **options):
    return find_shown({"jobs": jobs}, listing, URL, **options)


def by_slug(job):
    return f"/careers/{job['slug']}"


@pytest.mark.parametrize("shape", ANSWERS)
def test_the_known_items_are_found_in_any_shape(shape):
    assert find_again(ANSWERS[shape], URL, KNOWN).sample == tuple(TITLES[:3])


def test_other_items_are_not_taken_for_the_known_ones():
    others = [row | {"title": f"Story {row['id']}", "url": f"/{row['id']}"} for row in rows(plain)]
    assert find_again({"news": others, "menu": MENU}, URL, KNOWN) is None


def test_a_box_with_a_few_of_the_known_items_is_not_their_list():
    assert find_again({"mostRead": rows(plain)[:2]}, URL, KNOWN) is None


def test_stored_links_are_built_again_when_the_answer_loses_them():
    answer = rows(lambda n, title, link, date: {"title": title, "key": link.rpartition("/")[2]})
    assert find_again(answer, URL, KNOWN).selectors["link_selector"] == "join('', ['/news/', key])"


def test_the_date_is_the_one_that_was_stored():
    known = [KnownItem(TITLES[n], LINKS[n], date=datetime(2026, 3, n + 1, tzinfo=UTC)) for n in range(4)]
    answer = rows(lambda n, title, link, date: {"title": title, "url": link, "published": "2020-01-01", "seen": date})
    assert find_again(answer, URL, known).selectors["date_selector"] == "seen"


def test_a_field_is_found_by_its_stored_values():
    known = [KnownItem(TITLES[n], LINKS[n], fields={"number": str(70 + n)}) for n in range(4)]
    assert find_again(rows(plain), URL, known).selectors["fields.number"] == "id"


@pytest.mark.parametrize(
    ("link", "expected"),
    [
        (by_slug, "/careers/new"),
        (lambda job: f"/job?id={job['id']}&lang=en", "/job?id=9000&lang=en"),
        (lambda job: f"https://jobs.example/{job['slug']}/{job['id']}", "https://jobs.example/new/9000"),
        (lambda job: f"/{job['team']}/{job['slug']}", "/shore/new"),
        (lambda job: f"/{job['at'][:4]}/{job['at'][5:7]}/{job['slug']}", "/2030/12/new"),
        (lambda job: f"#/jobs/{job['id']}", "/#/jobs/9000"),
        (
            lambda job: "/j/" + job["name"].lower().replace("é", "e").replace(",", "").replace(" ", "-"),
            "/j/port-captain",
        ),
    ],
)
def test_how_links_are_built_holds_for_a_new_row(link, expected):
    new = {"id": 9000, "name": "Port Captain", "slug": "new", "team": "shore", "at": "2030-12-24T09:00:00Z"}
    assert search(matched(JOBS, shown(link)).selectors["link_selector"], new) == expected


def test_links_that_the_rows_do_not_explain_are_not_learned():
    assert matched(JOBS, shown(lambda job: f"/careers/{job['id'] * 7919}")) is None


def test_namesakes_are_told_apart_by_their_links():
    jobs = [job | {"name": "Deckhand"} for job in JOBS]
    assert matched(jobs, shown(by_slug, [jobs[at] for at in (2, 0, 1, 5, 4, 3)]))


def test_a_list_that_lacks_a_shown_item_is_not_the_same():
    assert matched(JOBS[1:], shown(by_slug)) is None


@pytest.mark.parametrize("jobs", [JOBS[::-1], JOBS[:5], JOBS[:0:-1]], ids=["reversed", "first page", "both"])
def test_the_rows_are_taken_as_the_page_shows_them(jobs):
    found = matched(JOBS, shown(by_slug, jobs))
    assert members_of({"jobs": JOBS}, found.selectors["item_selector"]) == jobs


def test_an_exact_field_may_be_built_from_several_values():
    listing = shown(by_slug, author=lambda job: f"{job['name']} (no. {job['id']})")
    found = matched(JOBS, listing, exact=["title", "author"])
    assert search(found.selectors["author_selector"], JOBS[5]) == "Purser (no. 405)"


def test_an_exact_field_that_the_rows_lack_rules_them_out():
    listing = shown(by_slug, author=lambda job: job["name"][::-1])
    assert matched(JOBS, listing, exact=["title", "author"]) is None
