import json

import pytest
from lxml import etree

from feedspiders.health.alerts import Finding
from feedspiders.health.feed import report_health
from feedspiders.site.definitions import Definitions

PASSWORD = "open sesame"
OWNER = ("me", PASSWORD)
SECRET = "Zk93hQ7pLw"


def addresses(client):
    """By the feed's name, as OPML gives them."""
    urls = etree.fromstring(client.get("/feeds.opml", auth=OWNER).content).xpath("//@xmlUrl")
    return {url.partition("/feeds/")[2].partition(".")[0]: url for url in urls}


@pytest.mark.parametrize("password", ["", PASSWORD])
def test_a_key_opens_its_own_feed_and_nothing_else(visit, offline, password):
    client = visit(password, private=True, others={"club": offline.definition | {"private": True}})
    key = client.get("/api/sites/town", auth=OWNER).json()["status"]["key"]
    assert addresses(client)["town"] == f"http://localhost/feeds/town.xml?key={key}"
    assert all("Fair" in client.get(f"/feeds/town.{suffix}?key={key}").text for suffix in ("xml", "json"))
    refusal = client.get("/feeds/town.xml")
    assert refusal.status_code == (401 if password else 403)
    for path in ("town.xml?key=", f"town.xml?key={key[:-1]}", "town.xml?key=%ff", f"club.xml?key={key}"):
        answer = client.get(f"/feeds/{path}")
        assert (answer.status_code, answer.text) == (refusal.status_code, refusal.text)
    assert not password or client.get(f"/sites/town?key={key}").status_code == 401


@pytest.mark.parametrize("name", ["town", "_health"])
def test_the_owner_can_replace_a_key(visit, name):
    client = visit(PASSWORD, private=True)
    old = addresses(client)[name]
    assert "Replace the key" in client.get(f"/sites/{name}/key", auth=OWNER).text
    assert client.get(old).status_code == client.post(f"/sites/{name}/key", auth=OWNER).status_code == 200
    assert (client.get(old).status_code, client.get(addresses(client)[name]).status_code) == (401, 200)


def test_the_pages_say_that_a_feed_is_private_and_why(visit):
    client = visit(cookies="auth=1")
    address = addresses(client)["town"]
    for shown in (client.get("/sites/town"), client.get(address, headers={"Sec-Fetch-Dest": "document"})):
        assert "private, since its page is read with cookies" in shown.text and address in shown.text


def test_only_its_key_opens_the_whole_health_feed_where_there_is_no_password(visit, offline):
    client = visit(private=True)
    definitions = Definitions.read(offline.home.sites_file)
    report_health(offline.home, {"town": Finding("empty", "it is gone")}, offline.now, definitions)
    whole = addresses(client)["_health"]
    assert "it is gone" in client.get(whole).text
    for headers in ({}, {"Sec-Fetch-Dest": "document"}):
        told = client.get("/feeds/_health.xml", headers=headers).text
        assert "needs a look" in told and "it is gone" not in told and whole.partition("?")[2] not in told


def test_a_key_in_the_address_is_neither_shown_nor_lost_nor_sent_elsewhere(visit, offline):
    url = f"https://town.example/?api_key={SECRET}"
    client = visit(url=url)
    paths = ("/", "/sites/town", "/sites/town/edit", "/api/sites/town", "/feeds.opml")
    assert not any(SECRET in client.get(path).text for path in paths)
    shown = client.get("/api/sites/town").json()["site"]
    assert client.put("/api/sites/town", json=shown | {"url": shown["url"] + "&q=1"}).status_code == 200
    assert json.loads(offline.home.sites_file.read_text())["sites"]["town"]["url"] == url + "&q=1"
    for moved in (shown["url"].replace("town", "other"), "https://town.example/?q=${HOME}"):
        assert client.put("/api/sites/town", json=shown | {"url": moved}).status_code == 422
