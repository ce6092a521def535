import pytest
from lxml import etree
from prometheus_client.parser import text_string_to_metric_families

from feedspiders.service.dispatcher import Setback
from tests.support.pages import stories


@pytest.mark.parametrize(
    ("path", "format_name", "media_type"),
    [
        ("/feeds/town.xml", "rss", "application/rss+xml"),
        ("/static/rss/town.xml", "rss", "application/rss+xml"),
        ("/feeds/town.atom", "atom", "application/atom+xml"),
        ("/feeds/town.json", "json", "application/feed+json"),
        ("/feeds/town.rdf", "rdf", "application/rdf+xml"),
    ],
)
def test_a_feed_is_its_stored_bytes(visit, offline, path, format_name, media_type):
    response = visit().get(path)
    assert response.content == offline.feed_bytes("town", format_name)
    assert response.headers["Content-Type"].startswith(media_type)


def test_a_feed_is_sent_again_only_when_it_changed(visit, offline):
    client = visit()
    first = client.head("/feeds/town.xml").headers
    assert client.get("/feeds/town.xml", headers={"If-Modified-Since": first["Last-Modified"]}).status_code == 304
    assert client.get("/feeds/town.xml", headers={"If-None-Match": first["ETag"]}).status_code == 304
    offline.crawl(stories("Storm"))
    assert "Storm" in client.get("/feeds/town.xml", headers={"If-None-Match": first["ETag"]}).text


@pytest.mark.parametrize("file", ["", "town", "new.xml", "..%2Fsites.json", "..%2Fstate%2Ftown.json", "%00.xml"])
def test_nothing_but_feeds_is_served(visit, file):
    others = {"new": {"url": "https://new.example/"}, "../sites": {"url": "https://new.example/"}}
    assert visit(others=others).get(f"/feeds/{file}").status_code == 404


def test_opml_lists_each_feed_where_it_is_published(visit):
    public = {"url": "https://port.example/", "title": 'Ships & "boats"', "public_url": "https://feeds.example/rss/"}
    outlines = etree.fromstring(visit(others={"port": public}).get("/feeds.opml").content).iter("outline")
    assert {one.get("text"): one.get("xmlUrl") for one in outlines} == {
        "Town news": "http://localhost/feeds/town.xml",
        'Ships & "boats"': "https://feeds.example/rss/port.xml",
        "feedspiders: health": "http://localhost/feeds/_health.xml",
    }


def test_metrics_tell_each_sites_state(visit):
    families = text_string_to_metric_families(visit(others={"wrong": {}}).get("/metrics").text)
    values = {(one.name, *one.labels.values()): one.value for family in families for one in family.samples}
    assert values["feedspiders_site_items", "town"] == 2
    assert (values["feedspiders_site_up", "town"], values["feedspiders_site_up", "wrong"]) == (1, 0)
    assert values["feedspiders_sites", "invalid"] == 1


def test_metrics_count_a_site_that_stores_nothing_as_failed(visit):
    client = visit(others={"new": {"url": "https://new.example/"}})
    service = client.app.state.service
    service.dispatcher.setbacks["new"] = Setback(service.standing("new"), "the disk is full", 10, 0, False)
    assert 'feedspiders_sites{state="failed"} 1.0' in client.get("/metrics").text


def test_a_format_that_a_site_does_not_write_names_the_key(visit):
    response = visit(others={"new": {"url": "https://new.example/"}}).get("/feeds/new.atom")
    assert (response.status_code, '"formats"' in response.text) == (404, True)
