import json

import pytest


def shop(*rows):
    """Each row is a name, a price and perhaps a badge."""
    items = (
        f'<li><a href="/{name}">{name}</a><b>{price}</b><i>{"".join(badge)}</i></li>' for name, price, *badge in rows
    )
    return f"<html><body><ul>{''.join(items)}</ul></body></html>"


@pytest.fixture
def watched(offline):
    offline.detect(item_selector="li", fields={"price": "b", "badge": "i"}, watch_fields=["price", "badge"])
    offline.crawl(shop(("Bell", "£349"), ("Rope", "£9")))
    return offline


def changes(offline):
    return [entry.title for entry in reversed(offline.entries) if entry.change_of]


def test_a_change_is_an_item_with_the_link_and_both_values(watched):
    watched.crawl(shop(("Bell", "£279"), ("Rope", "£9")))
    newest = watched.entries[0]
    assert (newest.title, newest.link) == ("Bell: price £349 → £279", "https://town.example/Bell")


def test_every_return_to_an_earlier_value_is_news(watched):
    for price in ("£279", "£349", "£279"):
        watched.crawl(shop(("Bell", price), ("Rope", "£9")))
    assert len(changes(watched)) == 3 and len(set(watched.guids)) == 5


def test_a_new_item_is_no_change(watched):
    watched.crawl(shop(("Lamp", "£20"), ("Bell", "£349"), ("Rope", "£9")))
    assert changes(watched) == []


def test_a_badge_may_come_and_go(watched):
    watched.crawl(shop(("Bell", "£349", "Sold out"), ("Rope", "£9"), ("Lamp", "£20")))
    watched.crawl(shop(("Bell", "£300"), ("Rope", "£9"), ("Lamp", "£20")))
    assert changes(watched) == ["Bell: badge none → Sold out", "Bell: price £349 → £300, badge Sold out → none"]


def test_a_field_that_stopped_matching_keeps_its_last_value(watched):
    watched.crawl(shop(("Bell", ""), ("Rope", "")))
    watched.crawl(shop(("Bell", "£279"), ("Rope", "£9")))
    assert changes(watched) == ["Bell: price £349 → £279"]


def test_an_edit_of_how_a_field_is_read_is_no_change(watched):
    watched.crawl(patterns={"price": r"\d+"})
    assert changes(watched) == []


def test_a_price_that_comes_back_under_the_limit_is_news(watched):
    for price in ("£450", "£349"):
        watched.crawl(shop(("Bell", price), ("Rope", "£9")), below={"price": 400})
    assert changes(watched) == ["Bell: price £450 → £349"]


def test_an_item_that_was_away_for_long_is_compared_with_its_last_value(watched):
    for _ in range(2):
        watched.crawl(shop(("Rope", "£9")), retention="1m")
    watched.crawl(shop(("Bell", "£279"), ("Rope", "£9")))
    assert changes(watched) == ["Bell: price £349 → £279"]


def test_an_event_that_is_put_off_is_news(offline):
    offline.detect(item_selector="li", date_selector="b", watch_fields=["date"])
    for day in ("3 May 2031", "10 May 2031"):
        offline.crawl(shop(("Regatta", day)))
    assert changes(offline) == ["Regatta: date 3 May 2031 → 10 May 2031"]


def test_another_spelling_of_a_price_is_no_change(watched):
    watched.crawl(shop(("Bell", "£ 349.00"), ("Rope", "9 £")))
    assert changes(watched) == []


def test_sold_out_badges_may_all_come_and_go_at_once(watched):
    watched.crawl(shop(("Bell", "£349", "Agotado"), ("Rope", "£9", "Agotado")))
    assert watched.crawl(shop(("Bell", "£349"), ("Rope", "£9"))).outcome == "ok"
    assert len(changes(watched)) == 4


@pytest.mark.parametrize(
    ("stored", "shown", "is_change"),
    [
        ("£349", "£279", True),
        ("£1279", "£279", True),
        ("£349", "Sold out", True),
        ("£349 £279", "<s>£349</s> £279", False),
        ("349279", "<s>349</s>279", False),
        ("£6850", "£68<sup>50</sup>", False),
        ("£68 50", "£68 <sup>50</sup>", False),
    ],
)
def test_after_an_upgrade_a_price_has_changed_unless_the_new_reader_explains_it(watched, stored, shown, is_change):
    path = watched.root / "state" / "town.json"
    store = json.loads(path.read_text())
    store["notes"]["watched"] = {
        key.removesuffix(" 2"): {guid: value.replace("£349", stored) for guid, value in values.items()}
        for key, values in store["notes"]["watched"].items()
    }
    path.write_text(json.dumps(store))
    watched.crawl(shop(("Bell", shown), ("Rope", "£9")))
    assert len(changes(watched)) == is_change
