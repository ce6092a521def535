import pytest

from tests.history.board import news_after

REST = [("Fares go up", "/news/fares-go-up-70000001.html"), ("The quay is shut", "/news/quay-shut-70000002.html")]


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("/news/talks-70004711.html", "/politics/town/mayor-yields-70004711.html"),
        ("/news/id_704711/talks.html", "/town/id_704711/mayor-yields.html"),
        ("/article704711/talks", "/article704711/mayor-yields"),
        ("/story-70471-talks", "/story-70471-mayor-yields"),
        ("/2026/06/14/talks-704711", "/2026/06/15/mayor-yields-704711"),
        ("/talks-70004711", "/mayor-pays-250000-euros-70004711"),
        ("/12/talks/704711", "/15/mayor-yields/704711"),
        ("/?p=704711", "/704711/mayor-yields"),
        ("/read?id=704711&slug=talks", "/read?id=704711&slug=mayor-yields"),
        ("/talks-3f9a1c07be42", "/mayor-yields-3f9a1c07be42"),
        ("/talks-a-0b1c2d3e-aaaa-4bbb-8ccc-0123456789ab", "/mayor-a-0b1c2d3e-aaaa-4bbb-8ccc-0123456789ab"),
    ],
)
def test_a_number_identifies_an_article_through_a_new_headline_and_slug(old, new):
    assert news_after([("Talks begin", old), *REST], [("The mayor yields", new), *REST]) == []


def test_a_number_that_a_section_shares_may_change_beside_the_articles_own():
    rest = [("Fares go up", "/fares_6200001_823448.html"), ("The quay is shut", "/quay_6200002_651865.html")]
    before, after = ("Talks begin", "/talks_6204711_823448.html"), ("The mayor yields", "/mayor_6204711_651865.html")
    assert news_after([before, *rest], [after, *rest]) == []


def test_a_rewritten_article_is_known_after_it_was_away():
    first, back = ("Talks begin", "/talks-70004711"), ("The mayor yields", "/mayor-70004711")
    assert news_after([first, *REST], REST, [back, *REST]) == []


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("/20260615/talks", "/20260615/mayor"),
        ("/202606/talks", "/202606/mayor"),
        ("/talks-15062026", "/mayor-15062026"),
        ("/260615-talks", "/260615-mayor"),
        ("/202624/talks", "/202624/mayor"),
        ("/n/123/talks", "/n/123/mayor"),
        ("/page/10400/talks", "/page/10400/mayor"),
        ("/talks?offset=10400", "/mayor?offset=10400"),
        ("/company/704711/talks", "/company/704711/mayor"),
        ("/thread/704711/1", "/thread/704711/2"),
        ("/thread/704711#talks", "/thread/704711#mayor"),
        ("/shop/704711?colour=red", "/shop/704711?colour=blue"),
        ("/talks-on-250000-euros", "/mayor-wants-250000-more"),
        ("//one.example/talks-704711", "//other.example/mayor-704711"),
    ],
)
def test_other_numbers_identify_nothing(old, new):
    assert news_after([("Talks begin", old), *REST], [("The mayor yields", new), *REST]) == ["The mayor yields"]


def test_a_number_that_the_headline_names_is_its_subject():
    before, after = ("We hold ISO 27001", "/we-hold-iso-27001"), ("What is ISO 27001?", "/what-is-iso-27001")
    assert news_after([before, *REST], [after, *REST]) == ["What is ISO 27001?"]


def test_a_number_that_two_items_have_had_identifies_neither():
    nurse, cook, clerk = ((role, f"/at/704711/{role}") for role in ("nurse", "cook", "clerk"))
    assert news_after([nurse, cook, *REST], [cook, *REST], [clerk, *REST]) == ["clerk"]


def test_numbers_that_many_links_share_stand_for_firms():
    others = [(f"{role} at {firm}", f"/at/{firm}/{role}") for firm in (70001, 70002) for role in ("nurse", "cook")]
    assert news_after([("Clerk", "/at/70003/clerk"), *others], [("Welder", "/at/70003/welder"), *others]) == ["Welder"]


def test_the_sites_own_number_hides_no_item_on_a_page_of_one():
    assert news_after([("Talks begin", "/groups/704711/talks")], [("Fares rise", "/groups/704711/fares")]) == [
        "Fares rise"
    ]
