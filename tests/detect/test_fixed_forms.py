import pytest

from feedspiders import find_items
from feedspiders.detect.fixed_forms import list_of_players
from feedspiders.extract.page import Page

URL = "https://town.example/talks"
TALKS = ("The harbour in winter", "Voices of the fish market", "Keepers remember")


def talks(row):
    return "<html><body><h1>Talks</h1>" + "".join(row.format(title, n) for n, title in enumerate(TALKS))


@pytest.mark.parametrize(
    "row",
    [
        '<div><h2>{}</h2><p>In the hall</p><audio src="/{}.mp3"></audio></div>',
        '<h3>{}</h3><p>In the hall</p><audio controls><source src="/{}.mp3">No audio</audio>',
        '<figure><audio src="/{1}.mp3">No audio</audio><figcaption>{0}</figcaption></figure>',
        '<p>{}</p><figure><audio src="/{}.mp3"></audio></figure>',
    ],
)
def test_players_without_links_are_a_podcast(row):
    found = find_items(talks(row), URL, **list_of_players(Page(URL, talks(row))).selectors)
    expected = [(title, f"https://town.example/{n}.mp3") for n, title in enumerate(TALKS)]
    assert [(item.title, item.enclosure) for item in found] == expected


def test_players_without_titles_of_their_own_are_no_list():
    assert list_of_players(Page(URL, talks('<p>Listen</p><audio src="/{1}.mp3"></audio>'))) is None


def test_an_article_with_recordings_is_no_list():
    row = "<h2>{}</h2><p>" + "The gulls are loud. " * 60 + '</p><audio src="/{}.mp3"></audio>'
    assert list_of_players(Page(URL, talks(row))) is None
