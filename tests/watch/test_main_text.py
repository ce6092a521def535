import pytest

from feedspiders.extract.page import Page
from feedspiders.watch.main_text import page_lines

PROSE = "<p>" + "Vessels keep to the marked channel. " * 20 + "</p>"
LINKS = '<a href="/a">Marker of one</a> <a href="/b">Marker of two</a>'
CARD = '<div><img src="/{0}.jpg"><h3><a href="/{0}">Marker {0}</a></h3><p>A story.</p></div>'


def lines(body):
    found = page_lines(Page("https://example.org/", f"<html><body>{body}</body></html>").root)
    return found.main + found.notes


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
        '<div class="cookie-bar">Marker <button>Accept</button></div>',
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
        f"<div>{CARD.format(1)}{CARD.format(2)}</div>",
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


@pytest.mark.parametrize(
    ("box", "is_watched"),
    [
        ("<aside><h2>Hours</h2><p>Marker: by appointment</p></aside>", True),
        (f"<aside><div>{LINKS.replace('Marker', 'Story')}</div><div>Marker: the lift is out</div></aside>", True),
        ('<div class="modal" hidden><p>Marker: closed on 4 May</p><button>OK</button></div>', True),
        ("<aside>Marker: the book sale is for members only</aside>", True),
        ('<div class="site-notice">Marker: no ferry today</div>', True),
        ("<dialog><p>Marker: closed on 4 May</p></dialog>", True),
        pytest.param(f"<dialog><p>Marker</p>{PROSE * 3}</dialog>", True, id="terms in a pop-up"),
        ("<footer><p>Marker, Mon to Fri 9:00 to 17:00</p><p>© Harbour</p></footer>", True),
        ('<header><nav>Home</nav><div class="alert">Marker: no ferry today</div></header>', True),
        ('<aside><div class="weather">Marker: 12 degrees and rain</div></aside>', False),
        ('<div role="dialog">Marker: join our list <input type="email"></div>', False),
        ('<div class="popup">Marker: 20% off all weekend</div>', False),
        ("<dialog>Marker: we use cookies <button>OK</button></dialog>", False),
    ],
)
def test_around_the_main_text_only_what_tells_something_is_watched(box, is_watched):
    assert is_kept(box, "<main><h1>Rules</h1>{prose}</main>{box}") is is_watched


@pytest.mark.parametrize("holder", ['<div class="latest-posts">{}</div>', "<h2>Featured stories</h2><div>{}</div>"])
def test_cards_that_are_what_a_page_is_for_are_watched(holder):
    cards = holder.format("".join(map(CARD.format, range(9))))
    assert is_kept(cards, "<main><h1>News</h1><p>" + "Keep to the marked channel. " * 6 + "</p>{box}</main>")


@pytest.mark.parametrize(
    ("href", "files"),
    [
        ("https://cdn7.example.org/get/foo-1.3.tar.gz?token=1", ["⤓ foo-1.3.tar.gz"]),
        ("/uploads/2026/05/time%20table.pdf#page=2", ["⤓ 2026/05/time table.pdf"]),
        ("/9f8e7d6c5b4a39281706/setup.exe", ["⤓ setup.exe"]),
        ("/get.php?file=fees.xlsx&s=4", ["⤓ fees.xlsx"]),
        ("https://example.zip", []),
        ("/about.html", []),
    ],
)
def test_a_link_to_a_file_gives_its_name(href, files):
    assert lines(f'<p>Get <a href="{href}">it</a> here</p>') == ["Get it here", *files]


def test_links_amid_the_text_are_no_menu():
    assert is_kept(MENU, "<h1>Rules</h1>{prose}{box}{prose}")


def test_dated_links_are_no_menu():
    assert is_kept(MENU.replace("Privacy", "May 2026"), "{box}<h2>Rules</h2>{prose}")


def test_a_sale_above_the_text_is_no_notice():
    assert not is_kept('<p role="alert">Marker: 20% off today</p>', "{box}<main>{prose}</main>")


def test_a_long_section_after_related_links_is_no_teaser():
    assert is_kept(f"<h2>Related</h2><div><h3>Questions</h3>{PROSE * 2}{LINKS}</div>{PROSE * 3}")


def test_links_beside_a_long_article_are_teasers():
    assert not is_kept(f"<ul><li>{LINKS}</li></ul>", "<article><h1>Rules</h1>{prose}{prose}</article>{box}")


def test_an_empty_main_does_not_hide_the_text():
    assert is_kept("<p>Marker</p>", "<main></main>{prose}{box}")


def test_lines_are_those_that_a_browser_shows():
    body = "<p>One\n<b>two</b><br>three</p><ul><li><p>four</p></li></ul><table><tr><th>a<td>b</table><pre>x\ny</pre>"
    assert lines(body) == ["One two", "three", "• four", "a | b", "x", "y"]


def test_a_scrambled_address_reads_as_in_a_browser():
    assert lines('<p><a data-cfemail="016041632f6f6d">[email protected]</a></p>') == ["a@b.nl"]
