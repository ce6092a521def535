import pytest

from feedspiders.errors import LimitError
from feedspiders.extract.page import Page
from feedspiders.extract.sitemap import is_sitemap, locations
from feedspiders.limits import Limits

FIRST, SECOND = "https://town.example/read?id=1&copy=2", "https://town.example/2"
NAMESPACE = 'xmlns="http://www.sitemaps.org/schemas/sitemap/0.9"'
URLSET = f"<urlset {NAMESPACE}><url><loc>{{}}</loc></url><url><loc>{SECOND}</loc></url></urlset>"
SITEMAPS = {
    "a bare ampersand": URLSET.format(FIRST),
    "an escaped ampersand": URLSET.format(FIRST.replace("&", "&amp;")),
    "a literal section": URLSET.format(f"\n <![CDATA[ {FIRST} ]]>\n"),
    "a notice before it": '<b>Warning</b>: oops<br>\n<?xml version="1.0"?>' + URLSET.format(FIRST),
    "plain text": f"\ufeff{FIRST}\r\n\r\n# Older\r\n {SECOND} \r\n",
}


def urls_in(text, **limits):
    return [one.url for one in locations(Page("https://town.example/sitemap", text, limits=Limits(**limits)))]


@pytest.mark.parametrize("text", SITEMAPS.values(), ids=SITEMAPS)
def test_sitemaps_as_they_are_written(text):
    assert is_sitemap(Page("https://town.example/sitemap", text))
    assert urls_in(text) == [FIRST, SECOND]


def test_a_feed_can_stand_in_an_index():
    links = f'<link rel="edit" href="/edit"/><link href="{SECOND}"/>'
    assert urls_in(f'<feed xmlns="http://www.w3.org/2005/Atom"><entry>{links}</entry></feed>') == [SECOND]


@pytest.mark.parametrize("text", ["", "Not found", f"See {SECOND}", f"{SECOND} has moved"])
def test_other_text_is_no_sitemap(text):
    assert not is_sitemap(Page("https://town.example/sitemap.txt", text))


def test_the_limit_holds_for_plain_text_too():
    with pytest.raises(LimitError, match="FEEDSPIDERS_MAX_SITEMAP_URLS"):
        urls_in(SITEMAPS["plain text"], sitemap_urls=1)
