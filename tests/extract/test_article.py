"""Full text keeps all of an article as its page marks it up, and nothing around it."""

import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from feedspiders.extract.article import read_article
from feedspiders.extract.page import Page
from tests.support.pages import html

OPENING = "<p>" + "The harbour board met on Monday to hear from the owners of the fishing boats. " * 5 + "</p>"
CLOSING = "<p>" + "A decision on the dredging of the northern channel is expected before the spring. " * 5 + "</p>"
MENU = '<nav><a href="/">Front page</a> <a href="/sport">Sport</a></nav>'
FOOTER = "<footer><p>Published by the town, which keeps all rights to every text on this site.</p></footer>"

KEPT = {
    "inline code": "<p>Type <code>tides -n</code> and then <code>quit</code> to leave again.</p>",
    "keys and samples": "<p>Press <kbd>Ctrl</kbd>+<kbd>C</kbd> when <samp>done</samp> shows, or set <var>n</var>.</p>",
    "a quotation in a line": "<p>She said <q>never</q> and left the room.</p>",
    "a correction": "<p>It costs <del>five</del> <ins>six</ins> crowns, or 10<sup>3</sup> in all.</p>",
    "nested emphasis": '<p>It is <b>very <i>deep <a href="https://sea.example/">here</a></i> now</b>, they say.</p>',
    "line breaks": "<p>Quay 1<br>Quay 2<br>Quay 3</p>",
    "indented code": "<pre><code>if tide &lt; 2:\n    wait()\n\n    sail()</code></pre>",
    "a numbered list": '<ol start="3"><li>Cast off</li><li><p>Steer</p><ul><li>North</li></ul></li></ol>',
    "a list of links": '<ul><li><a href="https://sea.example/1">Chart</a></li><li><a href="https://sea.example/2">Log</a></li></ul>',
    "definitions": "<dl><dt>Ebb</dt><dd>Out</dd></dl>",
    "a table": '<table><caption>Fares</caption><tbody><tr><th colspan="2">Day</th></tr><tr><td></td><td>4</td></tr></tbody></table>',  # noqa: E501
    "a short heading": "<h3>Why</h3>",
    "a heading with code": "<h2>The <code>--all</code> switch</h2>",
    "a block quotation": "<blockquote><p>We stay.</p><footer>The skipper</footer></blockquote>",
    "a caption": '<figure><img alt="Pier" src="https://sea.example/p?id=1"><figcaption>At dawn</figcaption></figure>',
    "a player": '<audio controls="" src="https://sea.example/1.mp3"></audio>',
    "a folded part": "<details><summary>More</summary><p>Not much.</p></details>",
    "ruby": "<p><ruby>港<rt>みなと</rt></ruby>へ</p>",
}


def full_text(inside, around="", head=""):
    page = html(f"{MENU}<main><article><h1>Dredging</h1>{inside}</article>{around}</main>{FOOTER}", head)
    return read_article(Page("https://town.example/story/1", page), None)


@pytest.mark.parametrize("markup", KEPT.values(), ids=KEPT)
@pytest.mark.parametrize("frame", [OPENING + "{}" + CLOSING, OPENING + CLOSING + "{}", "{}" + OPENING + CLOSING])
def test_content_comes_through_as_it_is(markup, frame):
    assert markup in full_text(frame.format(markup))


@settings(max_examples=20)
@given(st.lists(st.sampled_from(list(KEPT.values())), max_size=6), st.sampled_from(["{}", "<div>{}</div>"]))
def test_any_mixture_of_content_keeps_its_order(parts, wrapper):
    body = "".join(map(wrapper.format, [OPENING, *parts, CLOSING]))
    assert body in full_text(body)


@pytest.mark.parametrize(
    "furniture",
    [
        '<div class="share-buttons"><a href="https://social.example/">Unwanted</a></div>',
        '<aside><a href="/2">Unwanted</a></aside>',
        '<div><a href="/2">Unwanted story</a> <a href="/3">Another</a></div>',
        '<p style="display: none">Unwanted</p>',
        "<button>Unwanted</button>",
    ],
)
def test_furniture_inside_an_article_is_left_out(furniture):
    assert "Unwanted" not in full_text(OPENING + furniture + CLOSING)


def test_what_surrounds_an_article_is_left_out():
    comments = '<div id="comments"><p>I never liked the harbour board, and I said so at the time.</p></div>'
    text = full_text(OPENING + CLOSING, comments)
    assert [words for words in ("Front page", "never liked", "all rights") if words in text] == []


def test_a_teaser_that_repeats_the_opening_is_left_out():
    text = full_text(OPENING + CLOSING, f'<div class="related"><h2>Most read</h2>{OPENING}</div>')
    assert (text.count(OPENING), "Most read" in text) == (1, False)


def test_an_embedded_video_becomes_a_link():
    text = full_text(f'{OPENING}<iframe data-src="https://video.example/1"></iframe>{CLOSING}')
    assert '<a href="https://video.example/1">' in text


def test_a_short_last_line_in_a_wrapper_of_its_own():
    assert "So be it." in full_text(f"<div>{OPENING}</div><div>{CLOSING}</div><div><p>So be it.</p></div>")


def test_a_custom_element_keeps_its_content():
    assert OPENING in full_text(f'<list is="story">{OPENING}</list>{CLOSING}')


def test_a_formula_keeps_its_signs():
    formula = "<math><semantics><mi>x</mi><mo>=</mo><mn>2</mn><annotation>x=2</annotation></semantics></math>"
    assert "<p>So x=2 holds.</p>" in full_text(f"{OPENING}<p>So {formula} holds.</p>{CLOSING}")


def test_a_picture_may_appear_twice():
    assert full_text(f'{OPENING}<p>Yes <img src="/y.png"> and yes <img src="/y.png"></p>{CLOSING}').count("<img") == 2


def test_a_page_that_is_laid_out_by_a_table():
    cells = f'<td><a href="/">Front page</a></td><td>{OPENING}<p>At <i>r</i> or 3<i>r</i>/2 knots.</p>{CLOSING}</td>'
    text = read_article(Page("https://town.example/1", html(f"<table><tr>{cells}</tr></table>")), None)
    assert "<p>At <i>r</i> or 3<i>r</i>/2 knots.</p>" in text


def test_an_article_that_is_only_in_json_ld():
    body = json.dumps({"@type": "NewsArticle", "articleBody": OPENING[3:-4]})
    assert "owners of the fishing boats" in full_text("", head=f'<script type="application/ld+json">{body}</script>')


def test_a_very_short_article():
    assert "Closed today." in full_text("<p>Closed today.</p>")
