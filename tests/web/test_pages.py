import time
from dataclasses import replace

import pytest
from parsel import Selector

from feedspiders.service.board import Board, last_good_file
from tests.support.offline import DAY
from tests.support.pages import stories
from tests.support.workspace import eventually

MARKUP = '<img src=x onerror="alert(1)">'


def listed(response):
    return Selector(response.text).css(".sites tbody th a::text").getall()


def test_the_dashboard_puts_trouble_first_and_has_search_filters_and_pages(visit):
    others = {f"port{n:02}": {"url": f"https://port.example/{n}", "enabled": n != 7} for n in range(60)}
    client = visit(others=others | {"wrong": {"url": "nowhere"}})
    first = client.get("/")
    assert listed(first)[:2] == ["wrong", "port00"]
    assert "not an http" in first.text
    second = client.get(Selector(first.text).css("[rel=next]").attrib["href"])
    assert len(listed(first)) == 50
    assert len(set(listed(first) + listed(second))) == 62
    assert listed(client.get("/?q=NEWS+town.example")) == ["Town news"]
    assert listed(client.get("/?show=paused")) == ["port07"]
    assert listed(client.get("/?page=999")) == listed(second)
    assert listed(client.get("/?page=x&show=y")) == listed(first)


def test_the_chart_has_a_bar_for_each_day_with_new_items(visit, offline, monkeypatch):
    client = visit()
    offline.crawl(stories("Storm"), after=2 * DAY)
    monkeypatch.setattr(time, "time", lambda: offline.now)
    chart = Selector(client.get("/").text).css(".chart")
    assert chart.attrib["aria-label"] == "3 new items in 28 days"
    assert chart.css(".bars").attrib["d"] == "M102 24v-24M110 24v-12"


@pytest.mark.parametrize("path", ["/", "/sites/town", "/sites/town/edit", "/sites/town/delete", "/new", "/sites/<img>"])
def test_text_from_pages_and_users_stays_text(visit, offline, path):
    client = visit(title=MARKUP, others={MARKUP: {}, "odd": {"url": "https://odd.example/", f"`{MARKUP}`": 1}})
    offline.crawl(stories("&lt;img src=x&gt; Fair"))
    response = client.get(path, params={"url": MARKUP, "done": "clean", "dropped": MARKUP})
    assert "&lt;img" in response.text
    assert not Selector(response.text).css("main img")


@pytest.mark.parametrize("definition", [{"merge": ["town"]}, {"url": 5, "limit": "x"}, "text", {"url": [None, {}]}])
def test_every_kind_of_site_has_its_pages(visit, definition):
    client = visit(others={"odd": definition})
    assert [client.get(f"/sites/odd{page}").status_code for page in ("", "/edit", "/delete")] == [200] * 3
    assert listed(client.post("/sites/odd/delete")) == ["Town news"]


def test_a_member_of_a_merged_feed_is_not_deleted(visit, offline):
    response = visit(others={"all": {"merge": ["town"]}}).post("/sites/town/delete")
    assert (response.status_code, "merged feed" in response.text) == (409, True)
    assert offline.titles() == ["Fair", "Flood"]


def test_clean_drops_expired_items_and_counts_them(visit, offline, monkeypatch):
    client = visit()
    offline.crawl(stories("Fair"))
    monkeypatch.setattr(time, "time", lambda: offline.now + 4 * DAY)
    assert "Dropped 1 expired item." in client.post("/sites/town/clean").text
    assert offline.titles() == ["Fair"]


def test_an_unknown_site_suggests_the_nearest(visit):
    response = visit().get("/sites/towm")
    assert response.status_code == 404
    assert 'did you mean "town"' in Selector(response.text).css("main p::text").get()


@pytest.mark.parametrize(("interval", "shown"), [("150m", "150 min"), ("60h", "60 h"), ("48h", "2 d"), (0.5, "0.5 s")])
def test_the_interval_is_shown_exactly(visit, interval, shown):
    facts = Selector(visit(interval=interval).get("/sites/town").text)
    assert facts.xpath("//dt[.='Interval']/following-sibling::dd[1]/text()").get() == shown


def test_the_address_of_a_repair_leads_back_to_the_site(visit):
    assert visit().get("/sites/town/repair").url.path == "/sites/town"


def test_a_broken_file_with_no_good_copy_is_not_shown_as_a_fresh_start(visit, offline):
    client = visit()
    offline.home.sites_file.write_text('{"sites": {')
    last_good_file(offline.home).unlink()
    service = client.app.state.service
    client.app.state.service = replace(service, board=Board(offline.home))
    text = client.get("/").text
    assert "line 1" in text
    assert "last good" not in text and "Find items" not in text


def test_the_file_is_read_again_when_only_its_permissions_change(visit, offline):
    board = visit().app.state.service.board
    eventually(lambda: offline.home.sites_file.chmod(0o640) or board.is_behind)
