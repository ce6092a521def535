import os

import feedparser
import pytest
from lxml import etree
from prometheus_client.parser import text_string_to_metric_families

from feedspiders.health.alerts import Finding
from feedspiders.health.feed import report_health
from feedspiders.problems import problem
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


@pytest.mark.parametrize("file", ["", "town", "none.xml", "..%2Fsites.json", "..%2Fstate%2Ftown.json", "%00.xml"])
def test_nothing_but_feeds_is_served(visit, file):
    others = {"new": {"url": "https://new.example/"}, "../sites": {"url": "https://new.example/"}}
    assert visit(others=others).get(f"/feeds/{file}").status_code == 404


def test_opml_lists_each_feed_where_it_is_published(visit):
    public = {"url": "https://port.example/", "title": 'Ships & "boats"', "public_url": "https://feeds.example/rss/"}
    outlines = etree.fromstring(visit(others={"port": public}).get("/feeds.opml").content).iter("outline")
    assert {one.get("text"): one.get("xmlUrl").partition("?")[0] for one in outlines} == {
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


def test_a_format_that_a_site_does_not_write_names_the_key(visit):
    response = visit(others={"new": {"url": "https://new.example/"}}).get("/feeds/new.atom")
    assert (response.status_code, '"formats"' in response.text) == (404, True)


@pytest.mark.parametrize("file", ["new.xml", "new.atom", "wrong.xml", "_health.xml"])
def test_a_feed_that_is_not_written_yet_has_no_items(visit, offline, file):
    client = visit(others={"new": {"url": "https://new.example/", "formats": "atom"}, "wrong": {}})
    parsed = feedparser.parse(client.get(f"/feeds/{file}").raise_for_status().content)
    assert (parsed.bozo, parsed.entries) == (False, [])
    assert file not in os.listdir(offline.home.output)


def test_only_a_browsers_own_window_gets_a_page(visit, offline):
    client, as_document = visit(), {"Sec-Fetch-Dest": "document"}
    page = client.get("/feeds/town.json", headers=as_document)
    assert "Flood" in page.text and page.headers["Content-Type"].startswith("text/html")
    feed = client.get("/feeds/town.xml", headers={"Accept": "text/html", "Sec-Fetch-Dest": "empty"})
    assert feed.content == client.get("/feeds/town.xml?raw", headers=as_document).content == offline.feed_bytes()
    assert page.headers["Vary"] == feed.headers["Vary"] == "Sec-Fetch-Dest"


def test_a_feeds_page_tells_nothing_of_the_service(visit, offline):
    client = visit("secret")
    offline.home.sites_file.write_text("{")
    page = client.get("/feeds/town.xml", headers={"Sec-Fetch-Dest": "document"})
    assert "Flood" in page.text and "sites.json" not in page.text


def test_a_private_feeds_page_needs_the_password(visit):
    client = visit("secret", private=True)
    assert client.get("/feeds/town.xml", headers={"Sec-Fetch-Dest": "document"}).status_code == 401


def test_opml_has_a_folder_for_each_tag(visit):
    body = etree.fromstring(visit(tags=["Sea & port", "town"]).get("/feeds.opml").content).find("body")
    folders = {one.get("text"): [inner.get("text") for inner in one] for one in body if len(one)}
    assert folders == {"Sea & port": ["Town news"], "town": ["Town news"]}


def test_the_health_page_gives_each_cause_of_a_shared_entry_a_line(visit, offline):
    client = visit()
    report_health(offline.home, {f"port{n}": Finding("empty", f"page {n} is gone") for n in range(6)}, offline.now)
    assert client.get("/feeds/_health.xml", headers={"Sec-Fetch-Dest": "document"}).text.count("gone<br>port") == 5


def test_the_health_page_words_a_cause_with_its_controls(visit, offline):
    client = visit()
    cause = problem("gone", "the list is gone", "{run.repair}", site="town")
    report_health(offline.home, {"town": Finding("empty", cause)}, offline.now)
    told = client.get("/feeds/_health.xml", headers={"Sec-Fetch-Dest": "document"}).text
    assert "Repair</" in told
    assert "feedspiders repair" not in told
