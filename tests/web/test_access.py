import pytest

PASSWORD = "blåbær: pie"


def test_a_password_guards_all_but_public_feeds_and_liveness(visit):
    client = visit(PASSWORD)
    assert [client.get(path).status_code for path in ("/healthz", "/feeds/town.xml")] == [200, 200]
    for path in ("/", "/new", "/sites/town", "/metrics", "/feeds.opml", "/import", "/api/sites"):
        assert [client.get(path, auth=auth).status_code for auth in (None, ("me", "pie"))] == [401, 401]
        assert client.get(path, auth=("anyone", PASSWORD)).status_code == 200
    assert client.get("/feeds/_health.xml").status_code == 401
    assert client.post("/sites/town/delete").status_code == 401


@pytest.mark.parametrize("header", ["Basic", "Basic !!!", "Basic QQ", "Bearer x", b"Basic \xff"])
def test_a_malformed_login_is_asked_again(visit, header):
    assert visit(PASSWORD).get("/", headers={"Authorization": header}).status_code == 401


@pytest.mark.parametrize("path", ["/feeds/town.xml", "/feeds/town.json", "/static/rss/town.xml"])
def test_a_private_feed_needs_the_password_and_is_not_served_without_one(visit, path):
    client = visit(PASSWORD, private=True)
    assert [client.get(path, auth=auth).status_code for auth in (None, ("me", PASSWORD))] == [401, 200]
    assert visit(private=True).get(path).status_code == 403


def test_a_feed_is_private_from_the_moment_the_file_says_so(visit, offline):
    client = visit(PASSWORD)
    offline.write_sites(town=offline.definition | {"private": True})
    assert client.get("/feeds/town.xml").status_code == 401


@pytest.mark.parametrize(
    ("keys", "status"), [({"private": True, "limit": "x"}, 401), ({"privat": True}, 401), ({"limit": "x"}, 200)]
)
def test_a_wrong_definition_keeps_its_feed_as_private_or_public_as_it_was(visit, keys, status):
    assert visit(PASSWORD, **keys).get("/feeds/town.xml").status_code == status


def test_an_open_route_tells_nothing_of_a_broken_file(visit, offline):
    client = visit(PASSWORD)
    offline.home.sites_file.write_text("{")
    for path in ("/healthz", "/feeds/town.xml"):
        assert "sites.json" not in client.post(path).text


@pytest.mark.parametrize(
    ("host", "status"),
    [("127.0.0.1:8080", 200), ("[::1]:80", 200), ("FEEDS.example", 200), ("other.example", 403), ("localhost.x", 403)],
)
def test_without_a_password_only_its_own_host_names_are_answered(visit, host, status):
    assert visit(public_url="https://feeds.example/").get("/", headers={"Host": host}).status_code == status


@pytest.mark.parametrize(
    ("headers", "is_taken"),
    [
        ({"Origin": "http://other.example"}, False),
        ({"Origin": "http://localhost:3000"}, False),
        ({"Origin": "null"}, False),
        ({"Sec-Fetch-Site": "same-site"}, False),
        ({"Origin": "http://localhost"}, True),
        ({"Origin": "https://proxy.example", "Sec-Fetch-Site": "same-origin"}, True),
    ],
)
def test_other_origins_cannot_post(visit, offline, headers, is_taken):
    assert visit().post("/sites/town/delete", headers=headers).status_code == (200 if is_taken else 403)
    assert offline.store().exists() != is_taken


def test_a_link_from_another_site_starts_no_preview(visit):
    client, path = visit(), "/new?url=https://town.example/"
    assert "data-starts-at-once" in client.get(path, headers={"Sec-Fetch-Site": "same-origin"}).text
    assert "data-starts-at-once" not in client.get(path, headers={"Sec-Fetch-Site": "cross-site"}).text


def test_an_oversized_post_is_refused(visit):
    assert visit().post("/new", data={"title": "x" * 300_000}).status_code == 413


def test_under_a_base_path_every_route_is_there_and_nowhere_else(visit):
    client = visit(PASSWORD, base_path="/tools/rss")
    statuses = {"/tools/rss/feeds/town.xml": 200, "/tools/rss": 401, "/feeds/town.xml": 404, "/tools/rssx/healthz": 404}
    assert {path: client.get(path).status_code for path in statuses} == statuses
    assert client.post("/tools/rss/sites/town/pause", auth=("", PASSWORD)).url.path == "/tools/rss/sites/town"
