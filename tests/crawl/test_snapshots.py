"""A page whose bytes differ while its items stay ends the visit early. That must never hide a change."""

import json
import tempfile
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from feedspiders.files import version_of
from tests.support.offline import DAY, Offline
from tests.support.pages import html, stories, story


def noise(number):
    return [
        f"<!-- rendered in {number} ms -->",
        f'<script nonce="n{number}">for (i = 0; i<{number}; i++) go()</script>',
        f'<input type="hidden" name="csrf" value="{number}">',
        f"<footer>{number} visitors</footer>",
    ]


@pytest.mark.parametrize("kind", range(4))
@pytest.mark.parametrize("is_detected", [False, True])
def test_other_bytes_around_the_same_list_leave_the_store_alone(offline, kind, is_detected):
    def crawl(number):
        rows = [story(f"The harbour news, part {n}", more="<i>Quay</i>") for n in "abcde"]
        offline.web.serve("/", stories(*rows, below=noise(number)[kind]), ETag=f'"{number}"')
        return offline.crawl()

    if is_detected:
        offline.detect()
    crawl(1)
    written = version_of(offline.store())
    assert [crawl(number).outcome for number in (2, 3)] == ["unchanged"] * 2
    assert version_of(offline.store()) == written
    offline.crawl()
    assert offline.web.calls[-1].headers["if-none-match"] == '"3"'


def test_an_answer_with_another_time_in_it_leaves_the_store_alone(offline):
    def crawl(number):
        answer = {"time": number, "jobs": [{"title": "Cook", "url": "/cook"}]}
        offline.web.serve("/", json.dumps(answer), content_type="application/json")
        offline.crawl(source="json", item_selector="jobs", title_selector="title", link_selector="url")
        return version_of(offline.store())

    # While a site is new, each other answer gets a look, which is stored.
    assert len(set([crawl(number) for number in range(12)][-3:])) == 1


@pytest.mark.parametrize(
    ("page", "selector"),
    [
        (stories(story("A") + "<p>NAME</p>"), "+ p"),
        (stories("A", below="<footer><b>NAME</b></footer>"), "page:footer b"),
        (stories("A", below="<footer><b>NAME</b></footer>"), "./ancestor::body//b"),
        (stories("A", below='<script id="data">NAME</script>'), "page:#data::text"),
        (stories("A", below='<script id="data">NAME</script>'), "page:xpath:string(//*[@id='data'])"),
        (stories("A", below='<input name="token" value="NAME">'), "page:[name=token]::attr(value)"),
        (stories(story("A", more="<!--NAME-->")), "xpath:string(.//comment())"),
    ],
)
def test_a_field_is_followed_wherever_it_is_read(offline, page, selector):
    for name in ("Kim", "Lee"):
        offline.crawl(page.replace("NAME", name), author_selector=selector)
        assert offline.entry("A").author == name


@pytest.mark.parametrize("ahead", ["<textarea><script></textarea>", '<p title="<!--">', "<!-- <script> -->"])
def test_what_only_looks_like_a_script_or_comment_hides_no_item(offline, ahead):
    for titles in ("A", "BA"):
        offline.crawl(html(f"{ahead}<b>News</b>{''.join(map(story, titles))}<script></script><!-- -->"))
    assert offline.titles() == ["B", "A"]


def test_another_base_address_and_title_are_seen(offline):
    for folder in ("old", "new"):
        offline.crawl(
            stories(story("A", "a"), story("B", "b"), head=f'<base href="/{folder}/">').replace("Town news", folder)
        )
    assert (offline.entry("A").link, offline.feed().feed.title) == ("https://town.example/new/a", "new")


def test_a_next_link_that_appears_is_followed(offline):
    offline.web.serve("/2", stories("B"))
    assert offline.crawl(stories("A"), next_selector="a.next").message
    assert not offline.crawl(stories("A", below='<a class="next" href="/2">Next</a>')).message


def test_a_new_item_in_another_look_among_the_same_rows_is_told(offline):
    titles = [f"The harbour news, part {n}" for n in "abc"]
    offline.crawl(stories(*titles))
    other = '<div class="tile"><a href="/story/the-ferry-is-back-today">The ferry is back today</a></div>'
    assert offline.crawl(stories(other, *titles)).outcome == "partial"


def test_a_description_that_is_lost_stays_lost_while_the_rows_are_the_same(offline):
    offline.crawl(stories(*(story(title, more="<p>By the quay</p>") for title in "AB")), desc_selector=":rest")
    outcomes = [offline.crawl(stories(*titles)).outcome for titles in ("AB", "CAB")]
    assert (outcomes, offline.entry("A").description) == (["partial", "partial"], "<p>By the quay</p>")


def test_the_page_is_still_looked_at_each_day(offline):
    looks = []
    for number in range(6):
        offline.crawl(stories("A", below=noise(number)[0]), after=DAY / 2)
        looks.append(offline.notes.lookouts[offline.definition["url"]].at)
    assert len(set(looks)) >= 2


ROWS = st.lists(
    st.tuples(st.integers(0, 5), st.sampled_from(["", "<i>Oslo</i>", "<i>Bergen</i>", '<audio src="/a.mp3"></audio>'])),
    min_size=2,
    max_size=4,
    unique_by=lambda row: row[0],
)
PAGES = st.lists(st.tuples(st.none() | ROWS, st.sampled_from([*noise(1), *noise(2)])), min_size=2, max_size=5)


@settings(max_examples=25, derandomize=True, deadline=None)
@given(PAGES)
def test_skipping_gives_the_feed_that_reading_everything_gives(pages):
    with tempfile.TemporaryDirectory() as one, tempfile.TemporaryDirectory() as other:
        skipping, thorough, rows = Offline(Path(one)), Offline(Path(other)), [(0, ""), (1, "")]
        for changed, below in pages:
            rows = changed or rows
            page = stories(*(story(f"Story {number}", more=more) for number, more in rows), below=below)
            skipping.crawl(page, desc_selector=":rest")
            thorough.crawl(page, desc_selector=":rest", force=True)
            assert skipping.feed_bytes() == thorough.feed_bytes()


@pytest.mark.parametrize(
    ("below", "headers", "why"),
    [
        ("", {"ETag": '"1"'}, "the server answered 304"),
        ("", {}, "the body is the same"),
        (noise(2)[0], {}, "the page differs only in what no reader sees"),
        (noise(2)[3], {}, "the list's markup is the same"),
    ],
)
def test_the_log_says_why_a_visit_ended_early(offline, caplog, below, headers, why):
    offline.web.serve("/", stories("Tide", "Ferry"), **headers)
    offline.crawl()
    offline.web.serve("/", stories("Tide", "Ferry", below=below), **headers)
    with caplog.at_level("DEBUG", "feedspiders.sources"):
        assert offline.crawl().outcome == "unchanged"
    assert f"the visit ends early, since {why}" in caplog.text
