"""Whatever a page goes through, no item is lost in a good state, and none comes twice."""

from hypothesis import given, settings
from hypothesis import strategies as st

from tests.crawl.test_reading import serve_board, serve_thread, title
from tests.sources.test_rivals import cards, main, tiles
from tests.support.offline import DAY, Offline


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
