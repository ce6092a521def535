"""Podcasts, read back as a podcast app would."""

import json
from io import BytesIO

import podcastparser
import pytest
from lxml import etree

from feedspiders.crawl import enriching
from feedspiders.exporters.feed import Feed
from feedspiders.exporters.rss import render_rss
from feedspiders.history.after_visit import apply
from feedspiders.history.merged_feed import join_members
from feedspiders.history.model import History
from feedspiders.site import parse_site
from feedspiders.store.histories import read_history
from tests.support.pages import html, stories, story

COVER = '<meta property="og:image" content="/cover.jpg">'
SHOW = """<rss version="2.0" xmlns:it="http://www.itunes.com/DTDs/Podcast-1.0.dtd"
  xmlns:podcast="https://podcastindex.org/namespace/1.0"><channel>
  <title>Tides</title><copyright>CC0</copyright><it:image href="https://town.example/show.jpg"/>
  <it:category text="Science"><it:category text="Nature"/></it:category>
  <it:owner><it:name>Kim & Åse</it:name><it:email>kim@town.example</it:email></it:owner>
  <image><url>https://town.example/tiny.png</url></image>
  <it:new-feed-url>https://town.example/moved</it:new-feed-url>
  <item><title>Ebb</title><guid>ebb</guid><it:duration>1:02:03</it:duration><it:episode>2</it:episode>
    <it:image href="https://town.example/ebb.jpg"/>
    <podcast:transcript url="https://town.example/ebb.vtt" type="text/vtt"/>
    <enclosure url="https://town.example/ebb.mp3" type="audio/mpeg" length="77"/></item>
  <item><title>Trailer</title><guid>trailer</guid></item>
</channel></rss>"""


def in_an_app(rss):
    return podcastparser.parse("https://feeds.example/town.xml", BytesIO(rss))


def file_of(offline, title="Bells"):
    (episode,) = [one for one in in_an_app(offline.feed_bytes())["episodes"] if one["title"] == title]
    (file,) = episode["enclosures"]
    return file["url"].removeprefix(offline.web.origin), file["mime_type"], file["file_size"]


def talks(*names, more="", query=""):
    rows = (story(name.title(), more=f'<audio src="/{name}.mp3{query}"></audio>{more}') for name in names)
    return stories(*rows, head=COVER)


@pytest.fixture
def town(offline):
    for name in ("bells", "gulls"):
        offline.web.serve(f"/{name}.mp3", content_type="audio/mpeg", Content_Length="5000")
    return offline


@pytest.mark.parametrize("has_selectors", [True, False])
def test_a_page_of_talks_plays(town, has_selectors):
    if not has_selectors:
        town.detect()
    town.crawl(talks("bells", "gulls", more="<span>42:10</span>"))
    podcast = in_an_app(town.feed_bytes())
    assert podcast["cover_url"] == "https://town.example/cover.jpg"
    assert [episode["total_time"] for episode in podcast["episodes"]] == [2530, 2530]
    assert file_of(town) == ("/bells.mp3", "audio/mpeg", 5000)


def test_the_channels_image_goes_ahead_of_the_pages(town):
    town.crawl(talks("bells"), channel={"image": "https://town.example/own.png"})
    assert in_an_app(town.feed_bytes())["cover_url"] == "https://town.example/own.png"


def test_a_file_is_asked_about_once_even_if_its_address_is_signed_anew(town):
    town.crawl(talks("bells"))
    town.crawl(force=True)
    town.crawl(talks("bells", query="?signature=2"))
    assert [call.method for call in town.web.calls if "bells.mp3" in call.path] == ["HEAD"]
    assert file_of(town) == ("/bells.mp3?signature=2", "audio/mpeg", 5000)


def test_a_list_of_files_downloads_none_even_with_full_text(town):
    assert town.crawl(stories(story("Bells", "/bells.mp3")), full_text=True).outcome == "ok"
    assert [call.method for call in town.web.calls_to("/bells.mp3")] == ["HEAD"]
    assert file_of(town) == ("/bells.mp3", "audio/mpeg", 5000)


def test_an_items_own_page_gives_its_file_for_good(town):
    town.web.serve("/story/bells", html('<h1>Bells</h1><audio src="/bells.mp3"></audio>'))
    assert town.crawl(stories("Bells"), full_text=True).outcome == "ok"
    town.crawl(force=True)
    assert file_of(town) == ("/bells.mp3", "audio/mpeg", 5000)
    assert len(town.web.calls_to("/bells.mp3")) == 1


def test_a_vague_type_gives_way_to_the_files_name(town):
    town.web.serve("/bells.mp3", content_type="application/octet-stream", Content_Length="9")
    town.crawl(talks("bells"))
    assert file_of(town) == ("/bells.mp3", "audio/mpeg", 9)


def test_a_host_that_refuses_head_is_not_asked_again(town):
    town.web.serve("/bells.mp3", status=405)
    assert town.crawl(talks("bells")).outcome == "ok"
    town.crawl(force=True)
    assert (file_of(town)[:2], len(town.web.calls_to("/bells.mp3"))) == (("/bells.mp3", "audio/mpeg"), 1)


def test_a_host_that_asks_for_a_pause_is_asked_at_the_next_crawl(town):
    town.web.serve("/bells.mp3", status=429)
    town.crawl(talks("bells"))
    town.web.serve("/bells.mp3", content_type="audio/mpeg", Content_Length="9")
    town.crawl()
    assert file_of(town)[2] == 9


def test_the_next_crawl_goes_on_with_a_long_list(town, monkeypatch):
    monkeypatch.setattr(enriching, "_MOST_FILES_ASKED", 1)
    town.crawl(talks("bells", "gulls"))
    assert not town.web.calls_to("/gulls.mp3")
    town.crawl()
    assert file_of(town, "Gulls")[2] == 5000


def test_a_page_about_a_file_is_no_enclosure(town):
    town.web.serve("/wiki/File:Bells.ogg", html("A recording"))
    town.crawl(stories(story("Bells", "/wiki/File:Bells.ogg")))
    assert town.entry("Bells").enclosure == ""


@pytest.fixture
def filtered(offline):
    offline.detect(exclude=["trailer"], formats=["json"])
    offline.crawl(SHOW)
    return offline


def merged(offline):
    site = parse_site("all", {"merge": ["town", "other"]})
    members = [(parse_site(name, offline.definition), read_history(offline.home, name)) for name in site.merge]
    history, _ = apply(History.new(), join_members(site, History.new(), members, offline.now))
    return render_rss(Feed.of(site, history))


@pytest.mark.parametrize("rss_of", [lambda offline: offline.feed_bytes(), merged], ids=["filtered", "merged"])
def test_a_podcast_stays_one(filtered, rss_of):
    rss = rss_of(filtered)
    podcast = in_an_app(rss)
    assert podcast["cover_url"] == "https://town.example/show.jpg"
    assert podcast["itunes_categories"] == [["Science", "Nature"]]
    assert podcast["itunes_owner"] == {"name": "Kim & Åse", "email": "kim@town.example"}
    (episode,) = podcast["episodes"]
    assert (episode["total_time"], episode["number"]) == (3723, 2)
    assert episode["episode_art_url"] == "https://town.example/ebb.jpg"
    channel = etree.fromstring(rss)[0]
    assert channel.find("item/{https://podcastindex.org/namespace/1.0}transcript").get("type") == "text/vtt"
    assert channel.findtext("copyright") == "CC0"


def test_an_app_is_not_sent_to_the_original_feed(filtered):
    assert "new_url" not in in_an_app(filtered.feed_bytes())


def test_a_length_that_the_podcast_gives_is_not_asked_for(filtered):
    assert (file_of(filtered, "Ebb")[2], filtered.web.calls_to("/ebb.mp3")) == (77, [])


def test_an_element_of_the_definition_replaces_the_podcasts(filtered):
    filtered.crawl(channel={"itunes:category": "History"})
    assert in_an_app(filtered.feed_bytes())["itunes_categories"] == [["History"]]


def test_json_feed_has_the_duration(filtered):
    (item,) = json.loads(filtered.feed_bytes(format_name="json"))["items"]
    assert item["attachments"][0]["duration_in_seconds"] == 3723
