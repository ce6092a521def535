import pytest

from tests.support.pages import stories, story


@pytest.mark.parametrize(
    ("markup", "selector"),
    [
        ('<img data-srcset="/small.jpg 300w, /big.jpg 1200w">', "img::attr(data-srcset)"),
        ('<picture><source srcset="/big.jpg 2x"></picture>', ".//source/@srcset"),
        ("<b style='background-image:URL( \"/big.jpg\" )'></b>", "b::attr(style)"),
        ("<figure><span style='background: url(/big.jpg)'></span></figure>", "figure"),
        ("""<a class="x" href="/1"><b data-bg="/big.jpg" style="background: url('data:,')"></b></a>""", "a.x"),
        ('<figure><video poster="/big.jpg"></video></figure>', "figure"),
    ],
)
def test_a_picture_is_found_however_the_page_names_it(offline, markup, selector):
    offline.crawl(stories(story("A", "/a", markup)), image_selector=selector)
    assert offline.entry("A").image == "https://town.example/big.jpg"
