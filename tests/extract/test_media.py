"""Finding an item's audio or video, and its duration."""

import pytest

from feedspiders.extract.html_list import read_list
from feedspiders.extract.media import add_media, duration_in, media_of_page
from feedspiders.extract.page import Page
from tests.support.pages import html, stories, story

URL = "https://town.example/"


def enclosure_in(markup):
    page = Page(URL, stories(story("Bells", "/bells", markup)))
    listing = read_list(page, "div.story", {})
    add_media(listing.rows, "enclosure" in listing.matches)
    return listing.rows[0].values.get("enclosure", [None])[0]


@pytest.mark.parametrize(
    ("markup", "file"),
    [
        ('<audio src="/play/7"></audio>', "/play/7"),
        ('<audio><source src="/7.ogg"><source src="/7.mp3"></audio>', "/7.mp3"),
        ('<video controls muted poster="/7.jpg"><source src="/7.m3u8"><source src="/7.mp4"></video>', "/7.mp4"),
        ('<a href="/7.M4A?from=list">Listen</a>', "/7.M4A?from=list"),
        ('<a href="/get?file=7.mp3">Listen</a>', "/get?file=7.mp3"),
        ('<button data-title="Bells.mp3" data-audio-url="/7.mp3">Play</button>', "/7.mp3"),
        ('<a href="https://social.example/?url=https://town.example/7.mp3">Share</a>', None),
        ('<a href="/7.mp3.html">About</a> <a href="https://radio.mov">Radio</a>', None),
        ('<video autoplay loop muted src="/waves.mp4"></video>', None),
        ('<audio src="blob:https://town.example/7"></audio>', None),
    ],
)
def test_the_file_of_a_row(markup, file):
    assert enclosure_in(markup) == file


@pytest.mark.parametrize(
    ("markup", "duration"),
    [
        ("<span>42:10</span>", "42:10"),
        ("<p>4 May 2026 · 1 hr 5 min</p>", "1:05:00"),
        ('<time>4 May 2026</time> <a href="/7.mp3">Listen (12:05)</a>', "12:05"),
        ("<p>Dauer: 01:02:03</p>", "1:02:03"),
        ('<time>4 May 2026</time><span class="duration">9:05</span>', "9:05"),
        ('<meta itemprop="duration" content="PT1H2M3S">', "1:02:03"),
        ("<span>0:00</span> / <span>31:07</span>", "31:07"),
        ("<p>4 May 2026 · 18:30</p>", ""),
        ("<p>On John 3:16, in under 20 minutes</p>", ""),
        ("<span>5 min read</span> <span>3 hours ago</span> <span>12</span>", ""),
    ],
)
def test_the_duration_that_a_row_shows(markup, duration):
    assert duration_in(Page(URL, stories(story("60 Minutes", "/1", markup))).root.find(".//div")) == duration


def test_a_pages_own_player_goes_ahead_of_those_in_its_margins():
    body = '<header><audio src="/live"></audio></header><article><h1>Bells</h1><audio src="/7.mp3"></audio></article>'
    assert media_of_page(Page(URL, html(body))) == ("/7.mp3", "")


def test_another_items_player_is_not_the_pages():
    assert media_of_page(Page(URL, html('<h1>Bells</h1><aside><audio src="/8.mp3"></audio></aside>'))) == ("", "")


def test_a_page_may_only_declare_its_file():
    page = Page(URL, html("<h1>Bells</h1>", '<meta property="og:audio" content="/7.mp3">'))
    assert media_of_page(page) == ("/7.mp3", "")
