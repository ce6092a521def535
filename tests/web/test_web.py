import time
from dataclasses import replace

import pytest
from parsel import Selector

from feedspiders.service.status_cache import StatusCache
from feedspiders.site.definitions import Definitions
from tests.support.offline import DAY
from tests.support.pages import stories
from tests.support.workspace import eventually

MARKUP = '<img src=x onerror="alert(1)">'


def listed(response):
    return Selector(response.text).css(".sites tbody th .name::text").getall()


def test_the_dashboard_puts_trouble_first_and_has_search_filters_and_pages(visit):
    others = {f"port{n:03}": {"url": f"https://port.example/{n}", "enabled": n != 7} for n in range(110)}
    client = visit(others=others | {"wrong": {"url": "nowhere"}})
    first = client.get("/")
    assert listed(first)[:2] == ["wrong", "port000"]
    assert "not an http" in first.text
    second = client.get(Selector(first.text).css("[rel=next]").attrib["href"])
    assert len(listed(first)) == 100
    assert len(set(listed(first) + listed(second))) == 112
    assert listed(client.get("/?q=NEWS+town.example")) == ["Town news"]
    assert listed(client.get("/?show=paused")) == ["port007"]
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


def test_a_second_delete_leads_to_the_dashboard_too(visit):
    client = visit()
    assert [client.post("/sites/town/delete").url.path for _ in range(2)] == ["/", "/"]


def test_a_tag_filters_the_dashboard(visit):
    client = visit(tags=["Sea & port"], others={"port": {"url": "https://port.example/", "tags": "sea"}})
    assert listed(client.get("/", params={"tag": "Sea & port"})) == ["Town news"]


def test_pausing_many_leaves_out_a_wrong_one_and_keeps_the_view(visit, offline):
    client = visit(others={"wrong": {"url": "nowhere"}})
    response = client.post("/selected?q=o", data={"action": "pause", "site": ["town", "wrong", "gone"]})
    assert "Paused 1 feed. Left out 1 feed" in response.text and response.url.params["q"] == "o"
    assert not Definitions.read(offline.home.sites_file).site("town").enabled


@pytest.mark.parametrize("path", ["/", "/sites/all"])
def test_a_merge_of_a_private_feed_is_shown_as_private(visit, path):
    shown = visit(private=True, others={"all": {"merge": ["town"]}}).get(path).text
    assert shown.count("Private · ") == 2 if path == "/" else "holds the items of the private feed" in shown


def test_a_wrong_receiver_is_pointed_out_without_its_secret(visit):
    text = visit(notify="pigeon://loft/hush").get("/sites/town").text
    assert "/sites/town/edit#notify" in text and "hush" not in text


@pytest.mark.parametrize("name", ["", "a/b", "..", "a?b#c"])
def test_any_wrong_name_leaves_the_dashboard_standing(visit, name):
    assert "/rename?name=" in visit(others={name: {"url": "https://port.example/"}}).get("/").text


def test_an_upload_sets_no_secret_and_inherits_none(visit, offline):
    client = visit(defaults={"headers": {"X-Key": "${TOKEN}"}})
    opml = '<opml><body><outline text="Port" xmlUrl="https://me:hush@port.example/"/></body></opml>'
    assert "is paused" in client.post("/import", files={"file": ("a.opml", opml)}, data={"urls": "b.example"}).text
    definitions = Definitions.read(offline.home.sites_file)
    assert [definitions.site(name).headers for name in ("port", "b-example")] == [{}, {}]


def test_an_upload_may_be_larger_than_a_form(visit):
    assert "Added 1 feed" in visit().post("/import", files={"file": ("a.txt", "b.example" + "\n" * 300_000)}).text


@pytest.mark.parametrize("content", ["<opml>", "<html/>", "feeds: {}", b"\xff\x00"])
def test_a_wrong_upload_adds_nothing_and_keeps_what_was_typed(visit, offline, content):
    response = visit().post("/import", files={"file": ("a.opml", content)}, data={"urls": "b.example"})
    assert response.status_code == 422 and "a.opml" in response.text and "b.example" in response.text
    assert Definitions.read(offline.home.sites_file).names == ["town"]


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
    offline.home.last_good_sites.unlink()
    service = client.app.state.service
    client.app.state.service = replace(service, statuses=StatusCache(offline.home))
    text = client.get("/").text
    assert "line 1" in text
    assert "last good" not in text and "Find items" not in text


def test_the_file_is_read_again_when_only_its_permissions_change(visit, offline):
    statuses = visit().app.state.service.statuses
    eventually(lambda: offline.home.sites_file.chmod(0o640) or statuses.is_behind)


def test_a_browser_checks_its_copy_of_a_script_before_using_it(visit):
    assert visit().get("/static/picker.js").headers["Cache-Control"] == "no-cache"


def test_a_watched_text_has_no_selectors_to_repair(visit):
    client = visit(others={"terms": {"url": "https://port.example/", "source": "text"}})
    assert ["/repair" in client.get(f"/sites/{name}").text for name in ("town", "terms")] == [True, False]


def test_wrong_lines_among_pasted_addresses_are_named_and_cost_no_others(visit):
    text = visit().post("/import", data={"urls": "My feeds\nb.example\nsee also"}).text
    assert "Added 1 feed" in text and "Line 1" in text and "Line 3" in text


def test_a_form_that_another_site_opened_says_how_to_start(visit):
    assert "Press Preview" in visit().get("/new?url=b.example", headers={"Sec-Fetch-Site": "cross-site"}).text


def test_repair_is_offered_only_with_items_to_look_for(visit):
    client = visit(others={"sea": {"url": "https://sea.example/", "item_selector": "li"}})
    assert ["/repair" in client.get(f"/sites/{name}").text for name in ("town", "sea")] == [True, False]


def test_the_form_of_a_merged_feed_starts_with_the_feed_and_not_with_watching(visit):
    form = Selector(visit().get("/new?merge=town").text)
    assert not form.css("#watch-fields") and form.css("[name=below]")
