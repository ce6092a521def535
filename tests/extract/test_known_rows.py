"""Skipping the rows that are stored must give what reading all of them gives."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from feedspiders.extract.html_list import read_list
from feedspiders.extract.known_rows import read_unknown_rows
from feedspiders.extract.page import Page
from feedspiders.extract.rows import StoredRow

URL = "https://town.example/"


class Store:
    """Remembers each row's values by its digest, as a history would."""

    def __init__(self, selectors):
        self.selectors, self.values = selectors, {}

    def stored_row(self, digest):
        values = self.values.get(digest)
        return values and StoredRow("", "", "description" in values, "link" in values)

    def read(self, html):
        listing = read_unknown_rows(Page(URL, html), "article", self.selectors, self.stored_row)
        for row in listing.rows:
            self.values.setdefault(row.digest, row.values)
        return listing


PARTS = st.sampled_from(
    [
        '<h2><a href="/a">Ferry</a></h2>',
        "<h2>Market</h2>",
        '<a href="/b">Read on</a>',
        "<p>By the quay</p>",
        "<time>3 June</time>",
        '<img src="/a.png">',
        '<meta content="Kim">',
        '<audio src="/a.mp3"></audio>',
    ]
)
AROUND = st.sampled_from(
    [
        "{}",
        '<a href="/one">{}</a>',
        '<a href="/two">{}</a>',
        '<div class="top">{}</div>',
        "{}<p>Sold</p>",
        "<b>New</b>{}",
    ]
)
ROW = st.tuples(AROUND, st.lists(PARTS, max_size=3)).map(
    lambda row: row[0].format(f"<article>{''.join(row[1])}</article>")
)
SELECTORS = st.fixed_dictionaries(
    {},
    optional={
        "title": st.sampled_from(["h2", ".top h2", ":opening", "article:first-child h2", "."]),
        "link": st.sampled_from(["a", "h2", "."]),
        "description": st.sampled_from(["p", ":rest", "+ p", "article + p"]),
        "date": st.sampled_from(["time", "page:b"]),
        "author": st.sampled_from(["meta", "./preceding-sibling::b"]),
    },
)


@settings(max_examples=300, derandomize=True, deadline=None)
@given(SELECTORS, st.lists(ROW, min_size=1, max_size=4), st.data())
def test_stored_rows_stand_for_what_a_full_reading_gives(selectors, rows, data):
    store = Store(selectors)
    for _ in range(3):
        html = "<main>" + "".join(rows) + "</main>"
        skipping, full = store.read(html), read_list(Page(URL, html), "article", selectors)
        assert [store.values[row.digest] for row in skipping.rows] == [row.values for row in full.rows]
        assert [list(row.dates) for row in skipping.rows] == [list(row.dates) for row in full.rows]
        assert skipping.matches == full.matches
        inner = [row[row.index("<article>") : row.index("</article>") + 10] for row in rows]
        rows = [data.draw(AROUND).format(row) for row in inner[data.draw(st.integers(0, 1)) :]] + [data.draw(ROW)]


@pytest.mark.parametrize("selector", ["h2", "./h2", "h2:first-child"])
def test_a_row_is_known_again_and_still_has_its_values(selector):
    store, row = (
        Store({"title": selector, "description": ":rest"}),
        "<article><h2>Ferry</h2><p>It is back.</p></article>",
    )
    (first,) = store.read(row).rows
    new, again = store.read("<article><h2>Market</h2></article>" + row).rows
    assert (bool(new.stored), bool(again.stored), again.values) == (False, True, first.values)


def test_a_selector_that_reads_what_nobody_sees_is_noticed_at_each_crawl():
    store, html = (
        Store({"title": "h2", "author": ".by"}),
        '<article><h2>Ferry</h2><meta class="by" content="Kim"></article>',
    )
    assert [store.read(html).reads_unseen for _ in range(2)] == [True, True]
