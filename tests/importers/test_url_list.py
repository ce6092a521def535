import pytest

from feedspiders.errors import UsageError
from feedspiders.importers.url_list import read_url_list

LIST = "# to follow\r\nhttps://town.example/news\r\n\r\n  port.example/ships  \r\n"


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_each_line_is_a_page_to_follow(mover, encoding):
    mover.take(LIST.encode(encoding), "urls.txt")
    assert mover.sites == {
        "town-example-news": {"url": "https://town.example/news"},
        "port-example-ships": {"url": "https://port.example/ships"},
    }


def test_a_second_import_adds_nothing(mover):
    mover.take(LIST, "urls.txt")
    assert not any(arrival.is_new for arrival in mover.take(LIST, "urls.txt"))


def test_a_line_that_is_no_address_is_named():
    (skipped,) = read_url_list(f"{LIST}see also\n").skipped
    assert skipped.startswith("line 5: 'see also' is not")


def test_prose_with_one_address_is_no_list(mover):
    with pytest.raises(UsageError, match="a list of URLs"):
        mover.take("Dear all\nplease read\nhttps://town.example/\n", "letter.txt")


def test_a_bare_address_follows_the_homes_filters(mover):
    mover.offline.write_sites({"exclude": ["Advert"]})
    mover.take("https://town.example/", "urls.txt")
    assert mover.sites == {"town-example": {"url": "https://town.example/"}}


A, B = "https://a.example/", "https://b.example/"


@pytest.mark.parametrize(
    ("line", "sites"),
    [
        (f"{A} {B}\tc.example", [{"url": A}, {"url": B}, {"url": "https://c.example"}]),
        (f'"{A}","{B}"', [{"url": A}, {"url": B}]),
        (f"{A}; {B}", [{"url": A}, {"url": B}]),
        (f"{A}1,2?to=x,{B}", [{"url": f"{A}1,2?to=x,{B}"}]),
        (f"{A} software,free tools", [{"url": A, "tags": ["software", "free tools"]}]),
        (f"{A} the news of the town", [{"url": A}]),
        (f"- <{A}> # see {B}", [{"url": A}]),
    ],
)
def test_an_address_ends_where_people_mean_it_to(line, sites):
    assert [site.keys for site in read_url_list(line).sites] == sites


@pytest.mark.parametrize(
    "line", ['"https://town.example/a_(b)","Town news"', "- [Town news](https://town.example/a_(b))"]
)
def test_an_address_in_a_table_or_in_markdown(line):
    assert [site.keys["url"] for site in read_url_list(line).sites] == ["https://town.example/a_(b)"]


def test_the_password_of_a_mistyped_address_is_not_shown():
    (skipped,) = read_url_list("htp:/kim:hunter2@town.example").skipped
    assert "hunter2" not in skipped and "town.example" in skipped
