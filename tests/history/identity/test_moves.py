import pytest

from tests.history.board import Board, Row, news_after

NAMES = ["Tide tables", "Ferry times", "Quay works", "Market day", "Road salt", "New pilot"]
HEADLINE = "The harbour budget passes after a long night"


def posts(form, numbers=range(6)):
    return [(NAMES[n], form.format(n=n + 1, other=900 - n, slug=NAMES[n].lower().replace(" ", "-"))) for n in numbers]


FORMS = [
    ("/posts/{n}", "/articles/story-{n}/"),
    ("/2026/05/{slug}", "/{slug}"),
    ("/{slug}", "/2026/05/{slug}"),
    ("/?p={n}", "/blog/{slug}"),
    ("/blog/{slug}.html", "/blog/{slug}"),
    ("/blog/{slug}", "//blog.town.example/{slug}"),
]


@pytest.mark.parametrize(("old", "new"), [*FORMS, ("/node/{n}", "/article/{other}")])
@pytest.mark.parametrize("redefined", [False, True])
def test_moved_items_keep_their_guids_and_take_their_new_links(old, new, redefined):
    board = Board()
    guids = [entry.guid for entry in board.crawl(*posts(old))]
    assert board.news(*posts(new), redefined=redefined) == []
    assert [entry.guid for entry in board.history.entries] == guids
    assert [entry.link for entry in board.history.entries] == [entry.link for entry in Board().crawl(*posts(new))]


@pytest.mark.parametrize(("old", "new"), FORMS)
def test_an_item_that_expired_before_a_move_is_known_when_it_returns_after_it(old, new):
    board = Board(retention=0)
    for page in (posts(old), posts(old, range(5)), posts(new, range(5))):
        board.crawl(*page)
    assert board.news(*posts(new)) == []


def test_a_move_shows_in_the_few_items_that_a_busy_list_has_kept():
    def others(word):
        return [(f"{word} {n}", f"/{word}/{n}") for n in range(10)]

    after = news_after([*posts("/a/{slug}", range(2)), *others("old")], [*others("new"), *posts("/b/{slug}", range(2))])
    assert after == [title for title, _ in others("new")]


def test_an_item_whose_title_is_edited_during_a_move_is_known_by_its_slug():
    before = [("Talks begin", "/a/ferry-talks-begin"), *posts("/a/{slug}")]
    assert news_after(before, [("The mayor yields", "/b/ferry-talks-begin"), *posts("/b/{slug}")]) == []


def test_dates_tell_namesakes_apart_through_a_move_and_a_redesign():
    board = Board()
    week, older = board.crawl(Row("Weekly", "/a/x", 7), Row("Weekly", "/a/y", 14), *posts("/a/{slug}"))[:2]
    rows = Row("Weekly", "/b/p", 0), Row("Weekly", "/b/q", 7), Row("Weekly", "/b/r", 14)
    (new,) = board.crawl(*rows, *posts("/b/{slug}"), redefined=True)
    assert [entry.guid for entry in board.listed[:3]] == [new.guid, week.guid, older.guid]


def test_a_repost_during_a_move_is_new():
    after = [("Tide tables", "/articles/story-77"), *posts("/articles/story-{n}", range(1, 6))]
    assert news_after(posts("/posts/{n}"), after) == ["Tide tables"]


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("/2026/05/{}.pdf", "/2026/06/{}.pdf"),
        ("/{}-2026-12-15.pdf", "/files/{}-2027-01-12.pdf"),
        ("/{}-28-05.pdf", "/{}-25-06.pdf"),
        ("/{}-december.pdf", "/{}-january.pdf"),
        ("/{}-3rd-meeting.pdf", "/{}-4th-meeting.pdf"),
        ("/9f8e7d6c/{}-mai.pdf", "/0a1b2c3d/{}-juni.pdf"),
        ("/{}.pdf", "/{}-2.pdf"),
        ("/doc?meeting=41&kind={}", "/doc?meeting=42&kind={}"),
        ("/doc?day=2026-05-28&kind={}", "/doc?day=2026-06-25&kind={}"),
    ],
)
@pytest.mark.parametrize("redefined", [False, True])
def test_next_months_agenda_and_minutes_are_new(old, new, redefined):
    before, after = ([(title, form.format(title.lower())) for title in ("Agenda", "Minutes")] for form in (old, new))
    assert news_after(before, after, redefined=redefined) == ["Agenda", "Minutes"]


def test_papers_with_a_new_date_are_new_whatever_their_links():
    before = [Row("Agenda", "/get/kqx", 40), Row("Minutes", "/get/wzp", 41)]
    assert news_after(before, [Row("Agenda", "/get/mmr", 9), Row("Minutes", "/get/tfd", 10)]) == ["Agenda", "Minutes"]


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("/?p=972", "/town/2026/06/harbour-budget"),
        ("/harbour-budget", "/politics/harbour-budget"),
        ("/news/harbour-budgte", "/news/harbour-budget"),
        ("/north/2026/06/14/budget", "/south/2026/06/14/budget"),
        ("/2026/06/14/budget", "/2026/06/14/2026-6-8-budget.md"),
        ("/budget?ref=hero", "/budget?ref=list"),
    ],
)
def test_one_headline_may_move_alone(old, new):
    assert news_after([(HEADLINE, old), *posts("/{slug}")], [(HEADLINE, new), *posts("/{slug}")]) == []


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("/jobs/105", "/jobs/200"),
        ("/jobs/200", "/jobs/105"),
        ("/jobs/pilot", "/jobs/pilot-2"),
        ("/acme/pilot", "/bolt/pilot"),
        ("/jobs/9f8e7d6c", "/jobs/0a1b2c3d"),
        ("//acme.example/careers", "//bolt.example/careers"),
    ],
)
@pytest.mark.parametrize("redefined", [False, True])
def test_one_old_title_under_another_items_link_is_new(old, new, redefined):
    title, rest = "Senior harbour pilot for the night shift", posts("/{slug}")
    assert news_after([(title, old), *rest], [(title, new), *rest], redefined=redefined) == [title]


@pytest.mark.parametrize(("latest", "new"), [("2026/06/14", []), ("2019/02/03", [HEADLINE])])
def test_a_link_that_is_a_day_later_is_the_next_issue_unless_the_day_is_long_past(latest, new):
    rest = posts(f"/{latest}/{{slug}}")
    assert news_after([*rest, (HEADLINE, "/2019/02/03/budget")], [*rest, (HEADLINE, "/2019/02/04/budget")]) == new


def test_a_long_headline_may_get_another_slug():
    title, rest = HEADLINE + " of debate in the town hall", posts("/{slug}")
    assert news_after([(title, "/vote-tonight"), *rest], [(title, "/council-agrees"), *rest]) == []


def test_reposts_are_new_though_they_are_most_of_the_list():
    before = [(name, f"/jobs/9f8e7d{n}c") for n, name in enumerate(NAMES)]
    after = [(name, f"/jobs/0a1b2c{n}d") for n, name in enumerate(NAMES[:4])] + before[4:]
    assert news_after(before, after) == NAMES[:4]


def test_a_stream_of_headlines_may_get_later_numbers_all_at_once():
    def page(start, *more):
        return [(f"{name}: what changes for the town", f"/node/{start + n}") for n, name in enumerate([*NAMES, *more])]

    assert len(news_after(page(1), page(701, "Ice warning"))) == 1


def test_documents_that_name_another_month_in_any_language_are_new():
    def page(month):
        return [(name, f"/{name.lower()}-{month}.pdf") for name in ("Agenda", "Minutes")]

    assert len(news_after(page("marzec"), page("kwiecien"))) == 2
