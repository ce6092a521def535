import pytest
from hypothesis import given
from hypothesis import strategies as st

from feedspiders import find_items
from feedspiders.errors import DefinitionError
from feedspiders.site import parse_site
from feedspiders.site.secrets import hidden_arguments, hide_arguments, with_arguments
from tests.support.pages import STORY, stories, story

KEY = "Zk93hQ7pLw"


def stored(offline):
    return offline.feed_bytes().decode() + offline.store().read_text()


@pytest.mark.parametrize("argument", ["api_key", "apiKey", "access-token", "token", "key", "sig", "client_secret"])
def test_an_argument_that_is_named_like_a_key_is_hidden(argument):
    assert hide_arguments(f"https://a.example/?q=1&{argument}={KEY}#top").endswith(f"q=1&{argument}=REDACTED#top")


@pytest.mark.parametrize(
    "query", ["key=notice01", "key=20410001", "keyword=Pilot2026x", "author=Jo1234567", "token=ETH"]
)
def test_an_ordinary_argument_stays(query):
    assert hide_arguments(f"https://a.example/?{query}") == f"https://a.example/?{query}"


@given(st.lists(st.lists(st.sampled_from(["a=1", "token=abcdef", "token=ghijkl", "q=${Q}", "${ALL}", "", "b"]))))
def test_hidden_arguments_can_be_told_apart_and_put_back(queries):
    urls = [f"https://a.example/?{'&'.join(query)}" for query in queries]
    hidden = hidden_arguments(urls)
    shown = [with_arguments(url, hidden) for url in urls]
    assert not any(secret in url for url in shown for secret in ("abcdef", "ghijkl", "${"))
    assert [with_arguments(url, {new: old for old, new in hidden.items()}) for url in shown] == urls


@pytest.mark.parametrize(
    "url",
    ["https://${HOST}/", "https://a.example/${PATH}", "https://a.example/#${PART}", "https://a.example/?q=${OPEN"],
)
def test_a_variable_may_stand_only_in_the_query(url):
    with pytest.raises(DefinitionError, match="url"):
        parse_site("town", {"url": url})


@pytest.mark.parametrize(("written", "sent"), [(f"api_key={KEY}", f"api_key={KEY}"), ("q=${TERM}", "q=a%26b+c")])
def test_a_secret_argument_is_sent_to_every_page_that_asks_for_it_and_never_kept(offline, monkeypatch, written, sent):
    monkeypatch.setenv("TERM", "a&b c")
    offline.web.serve(f"/?{sent}", stories("Fair", below=f'<a id="more" href="/?page=2&amp;{sent}">More</a>'))
    offline.web.serve(f"/?page=2&{sent}", stories(story("Flood", href="")))
    record = offline.crawl(url=f"{offline.web.origin}/?{written}", next_selector="#more", private=False)
    assert (record.outcome, offline.titles()) == ("ok", ["Fair", "Flood"])
    assert sent.partition("=")[2] not in stored(offline) and offline.feed().feed.link == f"{offline.web.origin}/"


def test_a_message_names_the_address_without_its_key(offline):
    record = offline.crawl(url=f"{offline.web.origin}/gone?api_key={KEY}")
    assert record.outcome == "failed" and "/gone" in str(record.message) and KEY not in offline.store().read_text()


def test_another_server_cannot_ask_for_the_key(offline):
    offline.web.serve(f"/?api_key={KEY}", status=302, Location="https://other.example/list?api_key=REDACTED")
    offline.crawl(url=f"{offline.web.origin}/?api_key={KEY}", robots=False)
    assert offline.web.paths[-1] == "/list?api_key=REDACTED"


@pytest.mark.parametrize(
    "keys",
    [
        {"cookies": f"member={KEY}"},
        {"headers": {"Authorization": f"Bearer {KEY}"}},
        {"body": {"query": "tide", "apiKey": KEY}},
        {"body": f"query=tide&token={KEY}"},
    ],
)
def test_a_secret_that_is_written_in_the_definition_is_hidden_where_the_page_repeats_it(offline, keys):
    offline.crawl(stories(story("Fair", f"/fair?from={KEY}"), "Flood"), private=False, **keys)
    assert offline.titles() == ["Fair", "Flood"] and KEY not in stored(offline)


def test_headers_and_cookies_of_plain_words_leave_links_alone(offline):
    page = stories(story("Fair", "https://town.example/north-east/fair"))
    offline.crawl(page, cookies="region=north-east", headers={"Origin": "https://town.example"})
    assert offline.entry("Fair").link == "https://town.example/north-east/fair"


def test_a_store_from_when_keys_were_published_loses_them_and_keeps_its_items(offline):
    offline.web.serve(f"/?api_key={KEY}", stories("Fair", "Flood"))
    offline.crawl(url=f"{offline.web.origin}/?api_key={KEY}")
    before = offline.guids
    offline.store().write_text(offline.store().read_text().replace("REDACTED", KEY))
    offline.web.serve(f"/?api_key={KEY}", stories("Tides", "Fair", "Flood"))
    offline.crawl()
    assert offline.guids[1:] == before and KEY not in stored(offline)


def test_a_saved_page_may_have_a_key_in_its_address():
    assert len(find_items(stories("Fair", "Flood"), f"https://town.example/?api_key={KEY}", **STORY)) == 2
