import random

import pytest

from feedspiders.extract.filters import holds_word
from feedspiders.watch.comparing import Passage
from feedspiders.watch.difference import describe_change
from feedspiders.web.changes import DiffPiece, passages_in, pattern_like, title_html


def changed_lines(old, new):
    passages = passages_in(describe_change([Passage(old, new)])[1])
    return [line for lines in passages for line in lines if line.is_changed]


@pytest.mark.parametrize(
    ("old", "new", "later", "other"),
    [
        ("12 guests (3 new)", "14 guests (3 new)", "1,014 guests (25 new)", "14 guests left"),
        ("Tip of the day: float", "Tip of the day: dive", "Tip of the day: rest well", "Dish of the day: dive"),
        ("Stand: 3. März", "Stand: 1. April", "Stand: 9. Mai", "Der Stand"),
        ("A fee", "A toll", "A toll", "A closure"),
    ],
)
def test_the_pattern_of_a_changed_line_fits_its_like_and_no_other(old, new, later, other):
    (line,) = changed_lines([old], [new])
    word = pattern_like(line, [new, "The pool is open."])
    assert (holds_word(later, word), holds_word(other, word)) == (True, False)


def test_the_only_watched_line_is_not_offered_for_ignoring():
    (line,) = changed_lines(["Places left: 4"], ["Places left: 3"])
    assert not pattern_like(line, ["Places left: 3"])


def test_words_that_many_lines_share_are_not_left_open():
    (line,) = changed_lines(["Course: crawl"], ["Course: diving"])
    assert pattern_like(line, ["Welcome", *(f"Course: {name}" for name in ("diving", "a", "b", "c"))]) == (
        "/^Course: diving$/"
    )


def test_any_changed_line_is_read_back_as_it_stands():
    chance = random.Random(25)
    words = ["<b>", "a&b", "[x]", "→", "10", "2.5", "שלום", "(", "*", "\\", "fee", "pool", "/"]
    for _ in range(200):
        old, new = (" ".join(["Line", *chance.choices(words, k=4), "ends"]) for _ in range(2))
        for line in changed_lines([old], [new]):
            assert line.text.split() == new.split()
            assert holds_word(new, pattern_like(line, [new, "Other"]))


def test_a_change_without_signs_has_the_same_pieces():
    ((line,),) = passages_in("<p>Open at <del>nine</del><ins>ten &lt;del&gt;</ins></p>")
    assert line.pieces == [DiffPiece("Open at "), DiffPiece(old="nine", new="ten <del>")]


def test_a_titles_arrow_follows_the_titles_direction_and_its_text_stays_text():
    assert title_html("<b>: “ישן” ← “חדש”").striptags() == "<b>: “ישן” → “חדש”"
    assert title_html("מחיר: 349.00 ILS → 299.00 ILS").striptags() == "מחיר: 349.00 ILS ← 299.00 ILS"
