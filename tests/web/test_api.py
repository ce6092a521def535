import json
import re
import shlex

import pytest

from feedspiders.site.definitions import Definitions
from tests.support.pages import STORY, stories
from tests.support.workspace import PROJECT

PORT = {"url": "https://port.example/ships"}
HOOKS = ["json://town.example/hush-1", "json://town.example/hush-2"]
SECRETS = {"headers": {"X-Key": "hush"}, "Cookies": "id=hush", "proxy": "http://me:hush@proxy.example", "notify": HOOKS}


def written(offline):
    return Definitions.read(offline.home.sites_file).written


def test_a_site_is_shown_with_its_state_and_items(visit, offline):
    client = visit()
    shown = client.get("/api/sites/town").json()
    assert (shown["site"], shown["status"]) == (offline.definition, client.get("/api/sites").json()["town"])
    assert [item["title"] for item in shown["items"]] == ["Fair", "Flood"]


def test_put_adds_and_then_replaces(visit, offline):
    client = visit()
    assert client.put("/api/sites/port", json=PORT | {"limit": 5}).status_code == 201
    assert client.put("/api/sites/port", json=PORT | {"itemSelector": "li"}).status_code == 200
    assert written(offline)["port"] == PORT | {"item_selector": "li"}


def test_what_was_shown_holds_no_secret_and_can_be_put_back(visit, offline):
    client = visit(**SECRETS, spider="changelog")
    before, shown = offline.home.sites_file.read_bytes(), client.get("/api/sites/town")
    answer = client.put("/api/sites/town", json=shown.json()["site"])
    assert answer.status_code == 200 and "hush" not in shown.text + answer.text
    assert offline.home.sites_file.read_bytes() == before


def test_a_misspelt_secret_is_not_shown(visit):
    assert "hush" not in visit(cokies="id=hush").get("/api/sites/town").text


def test_one_of_two_hidden_receivers_is_replaced(visit, offline):
    client = visit(notify=HOOKS)
    site = client.get("/api/sites/town").json()["site"]
    client.put("/api/sites/town", json=site | {"notify": [site["notify"][1], "json://town.example/new"]})
    assert written(offline)["town"]["notify"] == [HOOKS[1], "json://town.example/new"]


@pytest.mark.parametrize("route", [("PUT", "/api/sites/port"), ("POST", "/api/preview")])
@pytest.mark.parametrize(
    ("key", "value"),
    [
        *[
            (key, "x")
            for key in ("headers", "cookies", "body", "proxy", "login", "spider", "intervall", "limit", "url")
        ],
        ("notify", "json://port.example/${HOME}"),
        ("notify_health", [{"a": 1}]),
        ("title", "x" * 4001),
    ],
    ids=lambda value: str(value)[:20],
)
def test_a_wrong_key_is_named_and_nothing_is_saved(visit, offline, route, key, value):
    response = visit().request(*route, json=PORT | {key: value})
    assert (response.status_code, list(response.json()["errors"])) == (422, [key])
    assert list(written(offline)) == ["town"]


def test_a_secret_cannot_be_guessed_by_putting_it(visit, offline):
    assert visit(body="pin=1").put("/api/sites/town", json=offline.definition | {"body": "pin=1"}).status_code == 422


def test_a_site_with_secrets_is_not_moved_to_another_server(visit):
    assert "another server" in visit(**SECRETS).put("/api/sites/town", json=PORT).json()["errors"]["url"]


@pytest.mark.parametrize(
    ("method", "path", "body", "status"),
    [
        ("PUT", "/sites/port", "{", 400),
        ("PUT", "/sites/port", b'{"url": "\xff"}', 400),
        ("PUT", "/sites/port", "[" * 100_000, 400),
        ("PUT", "/sites/port", "[]", 422),
        ("PUT", "/sites/a b", json.dumps(PORT), 422),
        ("PUT", "/sites/loop", '{"merge": ["loop"]}', 422),
        ("GET", "/sites/none", None, 404),
        ("DELETE", "/sites/none", None, 404),
        ("DELETE", "/sites/town", None, 409),
        ("POST", "/sites/wrong/crawl", None, 422),
        ("GET", "/preview", None, 405),
    ],
    ids=lambda value: str(value)[:20],
)
def test_every_refusal_is_json(visit, method, path, body, status):
    response = visit(others={"all": {"merge": ["town"]}, "wrong": {}}).request(method, f"/api{path}", content=body)
    assert response.status_code == status and response.json()["errors"]


def test_a_crawl_is_asked_for(visit):
    client = visit()
    assert client.post("/api/sites/town/crawl").status_code == 202
    assert client.app.state.service.dispatcher.is_busy_with("town")


def test_delete_takes_the_feed_along(visit):
    client = visit()
    assert [client.delete("/api/sites/town").status_code, client.get("/feeds/town.xml").status_code] == [204, 404]


def test_a_preview_sends_none_of_the_homes_secrets(visit, website):
    site = {"url": website.serve("/", stories("Fair", "Flood")), **STORY, "exclude": ["Flood"]}
    with visit(defaults={"delay": 0, "headers": {"X-Key": "hush"}}) as client:
        shown = client.post("/api/preview", json=site).json()
    assert (shown["site"], [item["title"] for item in shown["items"]]) == (site, ["Fair"])
    assert not any("x-key" in call.headers for call in website.calls)


def test_each_example_in_the_manual_works(visit, website):
    manual = (PROJECT / "docs/service.md").read_text()
    manual = manual.replace("https://example.org/news", website.serve("/", stories("Fair", "Flood")))
    calls, statuses = re.findall(r"^(curl .*\$API.*)# (\d+)", manual, re.MULTILINE), []
    with visit() as client:
        for words in (shlex.split(call) for call, _ in calls):
            body = words[words.index("--json") + 1] if "--json" in words else None
            method = words[words.index("-X") + 1] if "-X" in words else "POST" if body else "GET"
            path = next(word for word in words if word.startswith("$API")).replace("$API", "/api")
            statuses.append(client.request(method, path, content=body).status_code)
    assert len(calls) == 6 and statuses == [int(status) for _, status in calls]
