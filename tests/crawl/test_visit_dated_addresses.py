import pytest

from feedspiders.errors import DefinitionError
from feedspiders.site import parse_site
from tests.support.offline import DAY, HOUR
from tests.support.pages import stories


@pytest.fixture
def monthly(offline):
    """It is June 2026, and that month's page has been read."""
    offline.web.serve("/2026/06/", stories("B", "A"))
    offline.crawl(url="https://town.example/{date:%Y/%m}/", retention="90d")
    return offline


def test_the_list_goes_on_when_the_address_rolls_over(monthly):
    before = monthly.guids
    monthly.web.serve("/2026/07/", stories("C", "B"))
    assert monthly.crawl(after=20 * DAY).outcome == "ok"
    assert (monthly.titles(), monthly.guids[1:]) == (["C", "B", "A"], before)


def test_a_new_address_that_does_not_exist_yet_is_no_failure_and_loses_nothing(monthly):
    record = monthly.crawl(after=20 * DAY, retention=0)
    assert (record.outcome, monthly.titles()) == ("ok", ["B", "A"])
    assert "/2026/07/ does not exist yet" in record.message


def test_an_address_that_never_comes_is_reported(monthly):
    monthly.crawl(after=20 * DAY)
    record = monthly.crawl(after=20 * DAY)
    assert record.outcome == "empty" and "check the date" in record.message


def test_an_address_that_was_read_and_is_gone_is_a_failure(monthly):
    monthly.web.serve("/2026/06/", status=404)
    assert monthly.crawl().outcome == "failed"


def test_today_is_that_of_the_sites_zone(offline):
    offline.web.serve("/16", stories("A"))
    offline.crawl(url="https://town.example/{date:%d}", timezone="Pacific/Auckland", after=2 * HOUR)
    assert offline.titles() == ["A"]


@pytest.mark.parametrize("part", ["{date:YYYY}", "{date:%Q}", "{date:%Y/%}", "{date}", "{date:%Y", "{Date:%Y}"])
def test_a_wrong_date_format_is_refused(part):
    with pytest.raises(DefinitionError, match=r"url: .*\{date:%Y/%m/%d\}"):
        parse_site("town", {"url": f"https://town.example/{part}"})
