"""What a fetcher's methods send, and what they make of the answer."""

import time
from datetime import UTC, datetime
from email.utils import formatdate

import pytest
from scrapy import Request

from feedspiders.errors import CrawlError, HttpError
from feedspiders.fetch.responses import NotSent
from feedspiders.history.notes import Snapshot
from tests.support.pages import html, stories

STYLE = "<style>" + "b{color:red}" * 9000 + "</style>"


def snapshot(**fields):
    return Snapshot("", "", "ok", **fields)


def refresh(content):
    return f'<meta http-equiv="Refresh" content="{content}">'


@pytest.mark.parametrize(("stored", "asked"), [("/end", ["/end"]), ("/old", [])])
def test_validators_go_only_to_the_address_that_gave_them(client, website, stored, asked):
    url = website.serve("/", status=302, Location=website.serve("/end", "text"))
    client.run(client.fetcher(url).get(url, snapshot(etag='"1"', url=website.origin + stored)))
    assert [call.path for call in website.calls if "if-none-match" in call.headers] == asked


def test_a_last_modified_in_the_future_is_neither_kept_nor_sent(client, website):
    future = formatdate(time.time() + 3600, usegmt=True)
    url = website.serve("/", "text", Last_Modified=future, ETag='"1"')
    document = client.run(client.fetcher(url).get(url, snapshot(last_modified=future)))
    assert (document.not_modified, document.validators) == (False, ('"1"', ""))


def test_a_304_that_nobody_asked_for_is_an_error(client, website):
    with pytest.raises(HttpError, match="304"):
        client.get(website.serve("/", status=304))


@pytest.mark.parametrize(
    ("page", "headers", "ends_at"),
    [
        (html("Moved"), {"Refresh": "0;url=/new"}, "/new"),
        (html("Moved", STYLE + refresh("3; url=/new")), {}, "/new"),
        (html("News. " * 500, refresh("5; url=/new")), {}, "/"),
        (html("Moved", refresh("300; url=/new")), {}, "/"),
        (html("Wait"), {"Refresh": "1"}, "/"),
        (html("Moved", refresh("0,/new")), {}, "/new"),
        (html("Moved", refresh(" .5 URL = '/new' trailing")), {}, "/new"),
        (html("Moved", refresh("soon; url=/other") + refresh("0;/new")), {}, "/new"),
        (html("Moved", '<base href="/new"><META CONTENT=0;url=new HTTP-EQUIV=REFRESH>'), {}, "/new"),
        (html("Text", f"<!-- {refresh('0; url=/new')} -->"), {}, "/"),
        (html("Text", f"<noscript>{refresh('0; url=/new')}</noscript>"), {}, "/"),
        (f"<rss><description><![CDATA[{refresh('0; url=/new')}]]></description></rss>", {}, "/"),
    ],
)
def test_a_refresh_is_followed_from_a_signpost_only(client, website, page, headers, ends_at):
    website.serve("/new", stories("A"))
    assert client.get(website.serve("/", page, **headers)).url == website.origin + ends_at


@pytest.mark.parametrize("keys", [{"cookies": "id=old; b=2"}, {"headers": {"Cookie": "id=old; b=2"}}])
def test_a_rotated_cookie_goes_once(client, website, keys):
    client.get(website.serve("/", status=302, Location=website.serve("/next"), Set_Cookie="id=new"), **keys)
    assert website.calls[-1].headers["cookie"] == "id=new; b=2"


def test_head_gives_the_length_of_a_file_past_the_size_limit(client, website):
    file = website.serve("/talk.mp3", Content_Length=str(10**9))
    document = client.run(client.fetcher(website.origin).head(website.serve("/go", status=302, Location=file)))
    assert (document.header("Content-Length"), website.calls[-1].method) == (str(10**9), "HEAD")


def test_an_api_call_is_repeated_with_the_sites_headers(client, website):
    fetcher = client.fetcher(website.origin, headers={"X-Key": "k"})
    client.run(fetcher.call(website.serve("/api", "[]"), "POST", '{"a":1}', {"Content-Type": "application/json"}))
    (call,) = website.calls
    assert (call.body, call.headers["content-type"], call.headers["x-key"]) == (b'{"a":1}', "application/json", "k")


def test_an_api_call_is_guarded(client, website, neighbour):
    with pytest.raises(CrawlError, match="allow_private_hosts"):
        client.run(client.fetcher(website.origin).call(neighbour.serve("/api")))
    assert not neighbour.calls


def test_the_body_goes_to_an_address_with_a_date(client, website):
    now = datetime(2026, 3, 4, tzinfo=UTC).timestamp()
    fetcher = client.fetcher(website.origin + "/{date:%Y/%m}", now=now, body="a=1")
    client.run(fetcher.get(website.serve("/2026/03")))
    assert website.calls[0].body == b"a=1"


def test_a_request_after_a_429_is_known_to_be_unsent(client, website):
    fetcher = client.fetcher(url := website.serve("/", status=429))
    with pytest.raises(HttpError) as first:
        client.run(fetcher.get(url))
    with pytest.raises(NotSent):
        client.run(fetcher.get(url))
    assert not isinstance(first.value, NotSent) and len(website.calls) == 1


@pytest.mark.parametrize("status", [302, 404, 503])
def test_a_spiders_request_is_one_hop_whatever_its_status(client, website, status):
    url = website.serve("/", status=status, Location="/next")
    assert (client.run(client.fetcher(url).send(Request(url))).status, website.paths) == (status, ["/"])


def test_a_spiders_request_never_holds_the_secrets_that_were_sent(client, website):
    request = Request(url := website.serve("/"), headers={"Cookie": "own=1"})
    client.run(client.fetcher(url, headers={"X-Key": "k"}, cookies="id=7", body="a=1").send(request))
    (call,) = website.calls
    assert (call.headers["x-key"], call.headers["cookie"], call.body) == ("k", "own=1; id=7", b"a=1")
    assert (request.headers.to_unicode_dict(), request.body) == ({"Cookie": "own=1"}, b"")


@pytest.mark.parametrize(("status", "method"), [(303, "GET"), (307, "POST")])
def test_a_spiders_redirect_keeps_the_body_only_if_its_status_says_so(client, website, status, method):
    url = website.serve("/")
    client.run(
        client.fetcher(url, body="a=1").send(Request(url, meta={"redirect_urls": [url], "redirect_reasons": [status]}))
    )
    assert website.calls[0].method == method


def test_a_spider_keeps_its_own_cookie_jars_apart(client, website):
    fetcher = client.fetcher(url := website.serve("/", Set_Cookie="who=first"))
    for jar in (1, 2):
        client.run(fetcher.send(Request(url, meta={"cookiejar": jar})))
    assert "cookie" not in website.calls[1].headers


def test_a_spiders_request_learns_its_site_and_latency(client, website):
    request = Request(website.serve("/"))
    client.run(client.fetcher(request.url).send(request))
    assert request.meta["site"] == "town" and request.meta["download_latency"] > 0


def test_a_spider_cannot_switch_the_guard_off(client, website, neighbour):
    with pytest.raises(CrawlError, match="allow_private_hosts"):
        client.run(client.fetcher(website.origin).send(Request(neighbour.serve("/"), meta={"public_only": False})))


def test_a_spider_obeys_robots_txt(client, website):
    website.serve("/robots.txt", "User-agent: *\nDisallow: /")
    with pytest.raises(CrawlError, match=r"robots\.txt forbids"):
        client.run(client.fetcher(website.origin, robots=True).send(Request(website.origin + "/a")))


@pytest.mark.parametrize(
    ("page", "headers", "path"),
    [
        ("", {"status": 302, "Location": "/m\xfcnchen?\xe4"}, "/m%FCnchen?%E4"),
        ("", {"status": 302, "Location": "/münchen".encode().decode("latin-1")}, "/m%C3%BCnchen"),
        ("Moved", {"Refresh": "0; url=/m\xfcnchen"}, "/m%FCnchen"),
        (refresh("0;URL=/nächste?q=ä"), {}, "/n%C3%A4chste?q=%C3%A4"),
        (
            refresh("0;URL=/nächste?q=ä").encode("cp1252"),
            {"content_type": "text/html; charset=latin1"},
            "/n%C3%A4chste?q=%E4",
        ),
    ],
)
def test_an_address_outside_ascii_is_followed_as_a_browser_would(client, website, page, headers, path):
    website.serve(path, "there")
    assert client.get(website.serve("/", page, **headers)).page.text == "there"


@pytest.mark.parametrize("content", ["0", "2; url=/", "0; url="])
def test_a_page_that_sets_a_cookie_and_reloads_itself_is_asked_for_again(client, website, content):
    def gate(call):
        return (200, {}, "inside") if "cookie" in call.headers else (200, {"Set-Cookie": "seen=1"}, refresh(content))

    assert client.get(website.serve_by("/", gate)).page.text == "inside"


def test_a_page_that_always_sets_a_cookie_and_reloads_is_taken_as_it_is(client, website):
    url = website.serve_by("/", lambda call: (200, {"Set-Cookie": f"at={call.time}"}, refresh("5") + "Open"))
    assert "Open" in client.get(url).page.text and len(website.calls) == 3
