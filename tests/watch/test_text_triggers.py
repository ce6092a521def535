import pytest


def items_per_step(offline, texts, **keys):
    """Lines are separated by " / "."""
    offline.detect(source="text", **keys)
    added, seen = [], set()
    for text in texts:
        offline.crawl("<h1>Quay</h1>" + "".join(f"<p>{line}</p>" for line in text.split(" / ")))
        added.append(len(set(offline.guids) - seen))
        seen.update(offline.guids)
    return added[1:]


TICKETS = ["Sold out on Friday", "Sold out on Monday", "Tickets for Monday", "Tickets for Sunday", "Sold out"]


@pytest.mark.parametrize(
    ("keys", "texts", "added"),
    [
        ({"exclude": "sold out"}, TICKETS, [0, 1, 1, 0]),
        ({"include": "/^tickets/"}, TICKETS, [0, 1, 1, 0]),
        ({"appears": "tickets"}, TICKETS, [0, 1, 0, 0]),
        ({"disappears": "sold out", "appears": "sunday"}, TICKETS, [0, 1, 1, 0]),
        ({"while_present": "tickets"}, TICKETS, [0, 1, 1, 0]),
        ({"while_absent": ["friday", "monday"]}, TICKETS, [0, 0, 1, 1]),
        ({"while_present": "monday", "while_absent": "sold out"}, TICKETS, [0, 1, 0, 0]),
        ({"include": "quay"}, TICKETS, [0, 0, 0, 0]),
        ({"include": "crane"}, ["Slip / Crane", "Slip"], [1]),
        ({"appears": "1000 views"}, ["999 views", "1000 views"], [1]),
        ({"changes": "added"}, ["Slip and crane", "Slip", "Slip / Pontoon", "Slip / Dock"], [0, 1, 1]),
        ({"changes": "removed"}, ["Slip", "Slip and crane", "Slip"], [0, 1]),
    ],
)
def test_only_wanted_changes_are_items(offline, keys, texts, added):
    assert items_per_step(offline, texts, **keys) == added


@pytest.mark.parametrize(
    "line", ["Kävijöitä {:,}", "You are visitor #{}", "あなたは{}人目です", "Gäste / {}", "{0} in, {0} out"]
)
def test_a_counter_is_learned_and_the_third_item_says_so(offline, line):
    assert items_per_step(offline, [line.format(10234 + 17 * n) for n in range(6)]) == [1, 1, 1, 0, 0]
    assert ["ignored from now on" in entry.description for entry in offline.entries] == [True, False, False, False]


@pytest.mark.parametrize(
    "line",
    ["€{}", "It costs {} a night", "Price / {}", "Version {}", "Tool 2.{}", "Season 2{:03}", "{}.50 metres", "{}%"],
)
def test_a_price_a_date_or_a_version_is_no_counter(offline, line):
    start = 25 if "Season" in line else 120
    assert items_per_step(offline, [line.format(start + n) for n in range(6)]) == [1] * 5


def test_a_number_that_also_falls_is_no_counter(offline):
    assert items_per_step(offline, [f"Level {n}" for n in (300, 310, 320, 315, 330, 340, 335)]) == [1] * 6


def test_other_words_or_numbers_in_a_counters_line_are_a_change(offline):
    texts = [f"Hall 101 had {n} guests" for n in range(500, 505)]
    assert items_per_step(offline, [*texts, "Hall 102 had 505 guests"]) == [1, 1, 1, 0, 1]


def test_a_user_can_undo_a_counter(offline):
    items_per_step(offline, [f"Signatures so far: {n}" for n in range(500, 505)])
    assert "add “Signatures so far” to the site's never_ignore" in offline.entries[0].description
    items_per_step(offline, ["Signatures so far: 505"], never_ignore="signatures so far")
    assert "505" in offline.entries[0].title
