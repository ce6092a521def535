"""Whatever a page goes through, no item is lost in a good state, and none comes twice."""

import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.crawl.test_page_turning import numbers, serve_board, serve_thread, title
from tests.sources.test_rivals import cards, main, tiles
from tests.support.offline import DAY, Offline
from tests.support.pages import html, stories, story


def announced_by(site, steps, **keys):
    """Crawl after each step. Gives the title of each guid that the feed ever held, and all the records."""
    titles, records = {}, []
    for step in steps:
        step()
        records.append(site.crawl(after=DAY, **keys))
        titles |= {entry.guid: entry.title for entry in site.entries}
    return sorted(titles.values()), records


def totals(first, gains):
    return [first + sum(gains[:count]) for count in range(len(gains) + 1)]


@settings(max_examples=8)
@given(gains=st.lists(st.integers(0, 39), max_size=6), pinned=st.sampled_from([(), (901,), (901, 902, 903)]))
def test_bursts_on_a_board(tmp_path_factory, gains, pinned):
    site, counts = Offline(tmp_path_factory.mktemp("home")), totals(10, gains)
    titles, records = announced_by(site, [lambda count=count: serve_board(site, count, pinned) for count in counts])
    assert titles == sorted(map(title, [*range(1, counts[-1] + 1), *pinned]))
    assert {record.outcome for record in records} <= {"ok", "unchanged"}


@settings(max_examples=8)
@given(gains=st.lists(st.integers(0, 35), max_size=5))
def test_bursts_in_a_thread(tmp_path_factory, gains):
    site, counts = Offline(tmp_path_factory.mktemp("home")), totals(3, [*gains, *[0] * 2 * len(gains)])
    steps = [lambda count=count: serve_thread(site, count) for count in counts]
    assert announced_by(site, steps, date_selector="time")[0] == sorted(map(title, range(1, counts[-1] + 1)))


@settings(max_examples=8)
@given(lengths=st.lists(st.integers(0, 4), max_size=7), allow_empty=st.booleans())
def test_empty_spells_beside_a_busy_list(tmp_path_factory, lengths, allow_empty):
    site, lengths = Offline(tmp_path_factory.mktemp("home")), [3, *lengths]
    pages = [
        main(cards(last - length + 1, last) + tiles(100 + day, 108 + day, "news"))
        for day, (length, last) in enumerate(zip(lengths, totals(3, lengths[1:]), strict=True))
    ]
    steps = [lambda page=page: site.web.serve("/", page) for page in pages]
    titles, _ = announced_by(site, steps, auto_repair=True, allow_empty=allow_empty)
    assert titles == sorted(map(title, range(1, sum(lengths) + 1)))


@settings(max_examples=8)
@given(perks=st.integers(3, 12), gains=st.lists(st.integers(1, 5), min_size=3, max_size=5))
def test_a_wrong_first_list(tmp_path_factory, perks, gains):
    site, counts = Offline(tmp_path_factory.mktemp("home")), totals(1, gains)
    site.detect()
    pages = [main(tiles(2, count, "jobs") + cards(1, perks, "perks")) for count in counts]
    titles, records = announced_by(site, [lambda page=page: site.web.serve("/", page) for page in pages])
    assert len(titles) == len(set(titles))
    assert records[-1].doubt or f"Notice to mariners {counts[-1]}" in titles


def serve_pages(offline, order, path="/?page={}", pager='<a href="{}">Next</a>', footed=()):
    for page in range(1, len(order) // 10 + 1):
        rows = [story(title(n), f"/news/{n}") for n in (*order[10 * page - 10 : 10 * page], *footed)]
        offline.web.serve(
            path.format(page) if page > 1 else "/", stories(*rows, below=pager.format(path.format(page + 1)))
        )


@pytest.mark.parametrize(
    ("path", "pager"),
    [
        ("/?sivu={}", '<a href="{}">Seuraava</a>'),
        ("/?news%5Bpage%5D={0}&cHash=a{0}f", '<a href="{}">Weiter</a>'),
        ("/strona/{}", '<a href="{}"><i class="chevron"></i></a>'),
        ("/?after=c{}x", '<a href="{}">Mehr laden</a>'),
        ("/?page={}", '<button hx-get="{}">More</button>'),
    ],
)
def test_a_burst_behind_a_pager_in_unknown_words(offline, path, pager):
    for top in (50, 75):
        serve_pages(offline, range(top, 0, -1), path, pager)
        assert offline.crawl().outcome == "ok"
    assert numbers(offline) == [*range(41, 76)]


def test_a_burst_behind_an_address_that_names_its_first_page(offline):
    for top in (50, 75):
        serve_pages(offline, range(top, 0, -1), "/?sivu={}")
        offline.web.serve_by("/?sivu=1", lambda call: (200, {}, offline.web.answer("GET", "/", {}, b"")[2].decode()))
        offline.crawl(url=offline.web.origin + "/?sivu=1")
    assert numbers(offline) == [*range(41, 76)]


@pytest.mark.parametrize(("key", "outcome", "count"), [("page", "ok", 35), ("has_more", "partial", 20)])
def test_a_burst_in_an_api_that_gives_no_next_address(offline, key, outcome, count):
    offline.detect()
    for top in (50, 75):
        for page in range(1, 5):
            rows = [{"title": title(n), "url": f"/news/{n}"} for n in range(top + 10 - 10 * page, top - 10 * page, -1)]
            answer = json.dumps({"data": rows, "meta": {key: page}})
            offline.web.serve(f"/?page={page}" if page > 1 else "/", answer, content_type="application/json")
        record = offline.crawl()
    assert (record.outcome, len(offline.entries)) == (outcome, count)


def test_a_link_that_only_looks_like_a_pager_gives_no_items(offline):
    offline.web.serve("/?year=2020", stories(*(story(title(n), f"/news/{n}") for n in range(5))))
    for top in (50, 75):
        serve_pages(offline, range(top, top - 10, -1), pager='<a href="/?year=2020">2020</a>')
        assert offline.crawl().outcome == "ok"
    assert numbers(offline) == [*range(41, 51), *range(66, 76)]


@pytest.mark.parametrize(
    ("holder", "outcome"), [("pagination", "partial"), ("carousel", "ok"), ("pager disabled", "ok")]
)
def test_a_burst_behind_a_pager_without_addresses_is_told(offline, holder, outcome):
    for top in (50, 75):
        serve_pages(offline, range(top, 0, -1), pager=f'<p class="{holder}"><button>Next</button></p>')
        record = offline.crawl()
    assert record.outcome == outcome


@pytest.mark.parametrize(("bumped", "footed"), [((48,), ()), ((), (900,))])
def test_one_known_item_among_new_ones_hides_no_burst(offline, bumped, footed):
    serve_pages(offline, range(50, 0, -1), footed=footed)
    offline.crawl()
    serve_pages(
        offline, [*range(75, 70, -1), *bumped, *(n for n in range(70, 0, -1) if n not in bumped)], footed=footed
    )
    offline.crawl()
    assert numbers(offline) == [*range(41, 76), *footed]


def test_deletions_bring_no_older_pages(offline):
    serve_pages(offline, range(50, 0, -1))
    offline.crawl()
    serve_pages(offline, [*range(55, 50, -1), 45, *range(40, 26, -1)])
    offline.crawl()
    assert numbers(offline)[0] == 37


def test_a_thread_is_read_to_its_end_without_a_date_selector(offline):
    steps = [lambda count=count: serve_thread(offline, count) for count in (8, 19)]
    assert announced_by(offline, steps)[0] == sorted(map(title, range(1, 20)))


def test_posts_that_link_to_their_authors_are_told_apart(offline):
    offline.define(date_selector="time", desc_selector="p")
    for posts in (range(4), range(4, 8), range(4, 9)):
        said = {n: f"<time>2026-06-0{n + 1}</time><p>I bid {n}.</p>" for n in posts}
        offline.crawl(stories(*(story(f"Member {n % 2}", f"/member/{n % 2}", said[n]) for n in posts)))
    assert len(offline.entries) == 9


def test_a_table_of_releases_in_an_article_is_followed_once_it_gains_a_row(offline):
    def article(count):
        rows = "".join(
            f'<tr><td><a href="/help/{700 + n}">{title(n)}</a></td><td>For all phones and tablets since 2019</td>'
            f"<td>{n + 1} March 2026</td></tr>"
            for n in reversed(range(count))
        )
        declared = '<script type="application/ld+json">{"@type": "Article", "headline": "Security"}</script>'
        prose = "<p>This document lists the updates that we have made, and says how each of them is installed.</p>" * 4
        head = f'<meta property="og:type" content="article">{declared}'
        return html(f"<main><h1>About the security of our updates</h1>{prose}<table>{rows}</table></main>", head)

    offline.detect()
    assert offline.crawl(article(12)).items == 1
    offline.crawl(article(13))
    assert offline.entry(title(12)).link.endswith("/help/712")


def test_a_heading_is_a_title_without_its_link_to_itself(offline):
    notes = "".join(f'<h2 id="v{n}">Version {n}<a href="#v{n}">¶</a></h2><p>Mends fault {n}.</p>' for n in (2, 1))
    offline.crawl(html(notes), item_selector="h2", title_selector=".", link_selector=None)
    assert offline.titles() == ["Version 2", "Version 1"]


def test_a_list_with_dates_beats_structured_data_without_them(offline):
    things = [{"@type": "ListItem", "name": title(n), "url": f"/news/{n}"} for n in range(1, 13)]
    head = f'<script type="application/ld+json">{json.dumps({"@type": "ItemList", "itemListElement": things})}</script>'
    rows = (story(title(n), f"/news/{n}", f"<time>2026-03-{30 - n}</time><p>What was said.</p>") for n in range(1, 13))
    offline.detect()
    offline.crawl(stories(*rows, head=head))
    assert [entry.dating for entry in offline.entries] == ["page"] * 12
