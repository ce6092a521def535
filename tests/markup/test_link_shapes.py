import pytest

from feedspiders.markup.link_shapes import LinkShape, host_of

SITE = "https://www.town.example"


@pytest.mark.parametrize(
    ("one", "other", "are_alike"),
    [
        ("/2025/ferry", "/2026/harbour", True),
        ("/news/ferry", "/jobs/ferry", False),
        ("/news/ferry", "/news/2026/ferry", False),
        ("/ferry-fares-go-up", "/1234", True),
        ("/ferry-fares-go-up", "/about", False),
        ("/read?id=7", "/about", False),
    ],
)
def test_the_links_of_one_list_have_one_rough_shape(one, other, are_alike):
    assert (LinkShape.rough(SITE + one) == LinkShape.rough(SITE + other)) is are_alike
    assert LinkShape.rough(SITE + one).host == host_of(SITE + other) == "town.example"


def test_a_lists_shape_fits_another_section_once_it_is_loosened():
    shape = LinkShape.shared_by([f"{SITE}/sport/{number}" for number in range(12345, 12350)])
    assert shape.is_telling
    assert not shape.fits(f"{SITE}/culture/54321")
    assert shape.loosened().fits(f"{SITE}/culture/54321")
    assert not shape.loosened().fits(f"{SITE}/about")


def test_a_menus_shape_tells_nothing():
    assert not LinkShape.shared_by([f"{SITE}/{name}" for name in ("about", "contact", "help")]).is_telling
