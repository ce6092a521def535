import pytest

from feedspiders.extract.page import Page
from feedspiders.watch.main_text import main_and_rest

PROSE = "<p>" + "Vessels keep to the marked channel. " * 20 + "</p>"
LINKS = '<a href="/a">Marker of one</a> <a href="/b">Marker of two</a>'
CARD = '<div><img src="/{0}.jpg"><h3><a href="/{0}">Marker {0}</a></h3><p>A story.</p></div>'


def lines(body):
    return main_and_rest(Page("https://example.org/", f"<html><body>{body}</body></html>").root)[0]


def is_kept(box, template="<div><h1>Rules</h1>{prose}{box}</div>"):
    text = " ".join(lines(template.format(prose=PROSE, box=box)))
    assert "marked channel" in text
    return "Marker" in text


@pytest.mark.parametrize(
    "box",
    [
        f"<nav>{LINKS}</nav>",
        f'<div class="mainMenu">{LINKS}</div>',
        f"<aside>{LINKS}</aside>",
        "<footer>Marker Ltd</footer>",
        f'<div class="related-posts">{LINKS}</div>',
        f"<h2>Meistgelesen</h2><div>{LINKS}</div>",
        f"<section><h2>You may also like</h2>{CARD.format(1)}</section>",
        f"<h2>Related</h2>{CARD.format(1)}{CARD.format(2)}",
        f"<div>{CARD.format(1)}{CARD.format(2)}</div>",
        '<div class="cookie-bar">Marker <button>Accept</button></div>',
        "<div><p>We use cookies, Marker.</p><button>Accept all</button></div>",
        '<div class="cookie-notice">Marker <a href="#">OK</a></div>',
        '<form><label>Marker: what is 3 + 4?</label><input name="sum"></form>',
        f"<h2>Recently viewed</h2><div>{LINKS}</div>",
        '<div class="random-quote">Marker</div>',
        '<div class="newsletter">Marker <input type="email"></div>',
        '<div class="ad">Marker</div>',
        f'<section id="comments"><p>Marker</p>{PROSE * 3}</section>',
        "<p hidden>Marker</p>",
        "<script>Marker()</script>",
    ],
)
def test_what_surrounds_the_text_is_left_out(box):
    assert not is_kept(box)


@pytest.mark.parametrize(
    "box",
    [
        f"<ul><li>{LINKS}</li></ul>",
        "<aside>Marker: open from nine.</aside>",
        '<div class="menu"><p>Marker soup, 6.50</p></div>',
        '<div class="menu"><a href="/week-12.pdf">Marker menu</a></div>',
        '<section id="cookies"><h2>Cookies</h2><p>Marker.</p><button>Settings</button></section>',
        '<section id="advertisements"><h2>7. Advertisements</h2><p>Marker.</p></section>',
        '<div class="plan popular"><h3>Most popular</h3><p>Marker, 9 a month</p><a href="/buy">Buy</a></div>',
        '<article><header><a href="/v2">Marker 2.0</a></header><footer>Signed</footer></article>',
        '<div class="accordion-body" hidden>Marker</div>',
        '<table><tr><td><img alt="Marker"></td></tr></table>',
        "<button>Marker sold out</button>",
        '<h2>Related documents</h2><ul><li><a href="/a.pdf">Marker</a><li><a href="/b.pdf">Minutes</a></ul>',
        '<form><label>Marker, early booking</label><input type="radio" name="ticket"></form>',
    ],
)
def test_what_may_be_the_text_is_kept(box):
    assert is_kept(box)


@pytest.mark.parametrize("template", ["<div>{box}</div><main>{prose}</main>", "{box}<div><h1>Rules</h1>{prose}</div>"])
def test_above_the_main_content_only_a_notice_is_kept(template):
    assert not is_kept("<p>Marker, 12 degrees</p>", template)
    assert is_kept('<p role="alert">Marker: closed today</p>', template.replace("<div>{box}</div>", "{box}"))


MENU = f'<div>{LINKS} <a href="/privacy">Privacy</a></div>'


@pytest.mark.parametrize(
    "template",
    [
        "{box}<div><h1>Rules</h1><p>Keep to the marked channel.</p></div>",
        "{box}<h2>Rules</h2>{prose}",
        "<div><h1>Rules</h1>{prose}</div>{box}",
        "<h1>Rules</h1>{prose}{box}",
    ],
)
def test_a_menu_or_footer_needs_no_name(template):
    assert not is_kept(MENU, template)


def test_links_amid_the_text_are_no_menu():
    assert is_kept(MENU, "<h1>Rules</h1>{prose}{box}{prose}")


def test_dated_links_are_no_menu():
    assert is_kept(MENU.replace("Privacy", "May 2026"), "{box}<h2>Rules</h2>{prose}")


def test_a_sale_above_the_text_is_no_notice():
    assert not is_kept('<p role="alert">Marker: 20% off today</p>', "{box}<main>{prose}</main>")


def test_links_beside_a_long_article_are_teasers():
    assert not is_kept(f"<ul><li>{LINKS}</li></ul>", "<article><h1>Rules</h1>{prose}{prose}</article>{box}")


def test_an_empty_main_does_not_hide_the_text():
    assert is_kept("<p>Marker</p>", "<main></main>{prose}{box}")


def test_lines_are_those_that_a_browser_shows():
    body = "<p>One\n<b>two</b><br>three</p><ul><li><p>four</p></li></ul><table><tr><th>a<td>b</table><pre>x\ny</pre>"
    assert lines(body) == ["One two", "three", "• four", "a | b", "x", "y"]


def test_a_scrambled_address_reads_as_in_a_browser():
    assert lines('<p><a data-cfemail="016041632f6f6d">[email protected]</a></p>') == ["a@b.nl"]
