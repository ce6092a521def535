from dataclasses import replace

import pytest

from feedspiders.sources.verdict import Case, Comparison, Place, Verdict, judge
from tests.sources.test_rivals import cards, main

NOTHING = Comparison(stored=10, usual=10)
KNOWN = replace(NOTHING, rows=10, shared=9, agreeing=9, new=1, links_alike=True, links_tell=True)
ALL_NEW = replace(KNOWN, shared=0, agreeing=0, new=10)
UNLIKE = replace(ALL_NEW, links_alike=False)


@pytest.mark.parametrize(
    ("case", "verdict"),
    [
        (Case(KNOWN), Verdict.SAME),
        (Case(replace(KNOWN, rows=2, shared=2, agreeing=2)), Verdict.SAME),
        (Case(replace(UNLIKE, stored=0, usual=0)), Verdict.SAME),
        (Case(replace(KNOWN, redirect="up")), Verdict.SAME),
        (Case(ALL_NEW), Verdict.TURNED_OVER),
        (Case(ALL_NEW, replace(KNOWN, rows=3, shared=3, agreeing=3)), Verdict.TURNED_OVER),
        (Case(UNLIKE, is_written=True), Verdict.TURNED_OVER),
        (Case(replace(UNLIKE, rows=1), is_api=True), Verdict.TURNED_OVER),
        (Case(NOTHING, KNOWN), Verdict.MOVED),
        (Case(UNLIKE, ALL_NEW, is_written=True), Verdict.MOVED),
        (Case(replace(KNOWN, agreeing=0), KNOWN), Verdict.MOVED),
        (Case(replace(KNOWN, lost_fields=("date",)), KNOWN), Verdict.MOVED),
        (Case(UNLIKE), Verdict.FOREIGN),
        (Case(replace(UNLIKE, leads_away=True), is_written=True), Verdict.FOREIGN),
        (Case(replace(UNLIKE, place=lambda: Place(stood_beside=True)), is_written=True), Verdict.FOREIGN),
        (Case(replace(ALL_NEW, redirect="up")), Verdict.FOREIGN),
        (Case(NOTHING), Verdict.EMPTY),
        (Case(NOTHING, replace(KNOWN, place=lambda: Place(stood_beside=True))), Verdict.EMPTY),
        (Case(NOTHING, replace(KNOWN, place=lambda: Place(starts_bygone=True)), allow_empty=True), Verdict.EMPTY),
        (Case(replace(ALL_NEW, is_filler=True)), Verdict.EMPTY),
    ],
)
def test_the_table(case, verdict):
    assert judge(case).verdict is verdict


def test_the_log_says_what_turns_an_item_away(offline, caplog):
    with caplog.at_level("DEBUG", "feedspiders.crawl"):
        offline.crawl(main(cards(1, 4)), exclude=["matter 4"], limit=2)
    told = [line.partition("matter ")[2] for line in caplog.messages if "turned away" in line]
    assert told == ["4' is turned away by a filter", "1' is turned away by the limit"]


def test_each_decision_is_logged_with_its_reason(offline, caplog):
    offline.detect()
    with caplog.at_level("DEBUG", "feedspiders.sources"):
        for first in (1, 20):
            offline.crawl(main(cards(first, first + 7)))
    assert "jsonld: not taken, since the page has none" in caplog.text and "page: taken, with 8 items" in caplog.text
    assert "is turned over, since its links are built like the known ones" in caplog.text
