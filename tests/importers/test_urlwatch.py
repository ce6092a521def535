import pytest

from feedspiders.errors import UsageError
from feedspiders.importers.file_kinds import translate_file
from feedspiders.limits import Limits
from tests.importers.samples import URL
from tests.support.pages import html


def job(rest=""):
    return f"url: {URL}\n{rest}\n"


@pytest.mark.parametrize(
    ("rest", "keys"),
    [
        ("name: 2024\ntags: [no]\nenabled: false\nmax_tries: 3", {"title": "2024", "tags": ["no"], "enabled": False}),
        ("filter: element-by-id:a,html2text,strip", {"watch_selector": ["#a"]}),
        ("filter: [element-by-class: a b, html2text]", {"watch_selector": ['[class="a b"]']}),
        ("filter: [css: {selector: p, exclude: .ad}]", {"watch_selector": ["p"], "remove_selector": [".ad"]}),
        ("filter: [jq: '.a[].b']", {"watch_selector": ["json:a[].b"]}),
        ("diff_filter: [grep: '^[@+]']", {"changes": ["added"]}),
        ("diff_filter: [grepi: '^\\+']", {"changes": ["removed"]}),
        ("data: {q: a&b, n: [1, 2]}", {"body": "q=a%26b&n=1&n=2"}),
        ("method: GET\ndata: q=1", {}),
        (
            "data: {q: ['${HOME}']}\nheaders: {content-type: application/json}",
            {"body": {"q": ["$${HOME}"]}, "headers": {"Content-Type": "application/json"}},
        ),
        ("cookies: {a: 1}\nssl_no_verify: yes\ntimeout: 0", {"cookies": {"a": "1"}, "verify_tls": False}),
        ("http_proxy: http://a.example\nhttps_proxy: http://b.example", {"proxy": "http://b.example"}),
    ],
)
def test_what_means_the_same_is_carried_over(mover, rest, keys):
    assert mover.whole(job(rest)) == {"url": URL, "source": "text", "watch_selector": ["body"], **keys}


def test_a_job_in_the_browser(mover):
    assert mover.whole(f"---\nnavigate: {URL}\nwait_for: .news\n---\n")["dynamic"] is True


@pytest.mark.parametrize(
    ("rest", "cause"),
    [
        ("filter: [shellpipe: echo hush]", "shellpipe"),
        ("filter: [grep: href, html2text]", "markup"),
        ("filter: [html2text, re.sub: {pattern: a, repl: b}]", "re.sub"),
        ("filter: [pdf2text: {password: hush}]", "pdf2text"),
        ("filter: [ocr]", "ocr"),
        ("method: DELETE", "DELETE"),
        ("filtre: [css: p]", "filtre"),
    ],
)
def test_what_would_watch_something_else_is_paused_and_named_without_its_secret(mover, rest, cause):
    missing = mover.missing(job(rest))
    assert cause in missing and "hush" not in missing


def test_a_command_is_neither_run_nor_shown(tmp_path):
    (tmp_path / "urls.yaml").write_text(f"{job()}---\ncommand: touch {tmp_path}/hush")
    found = translate_file(tmp_path / "urls.yaml", Limits())
    assert (len(found.sites), found.skipped) == (1, ["job 2 is left out: its command is never run"])
    assert not (tmp_path / "hush").exists()


@pytest.mark.parametrize(
    ("second", "cause"), [("name: Quay", 'job 2, "Quay"'), ("[1]", "number 2"), (job("tags: {a: b}"), "tags")]
)
def test_a_wrong_job_is_named(mover, second, cause):
    with pytest.raises(UsageError, match=cause):
        mover.take(f"{job()}---\n{second}")


@pytest.mark.parametrize(
    ("filters", "watched"),
    [
        ("html2text, grepi: '^Open'", "open B, Shut C"),
        ("html2text, grep: 'pen [A-Z]', grep: '^o'", "open B"),
        ("css: {selector: 'ul li', skip: 1, maxitems: 1}, html2text", "open B"),
        ("element-by-tag: ul, xpath: '//li[@id]', html2text", "Shut C"),
    ],
)
def test_the_filters_leave_what_they_did(mover, filters, watched):
    (first,) = mover.entries(job(f"filter: [{filters}]"), html("<ul><li>Open A<li>open B<li id=c>Shut C</ul>"))
    assert first.description.replace("• ", "") == "".join(f"<p>{line}</p>" for line in watched.split(", "))


def test_items_lead_to_the_address_that_people_were_shown(mover):
    (first,) = mover.entries(job(f"user_visible_url: {URL}shown"), html("<p>The quay is open.</p>"))
    assert first.link == URL + "shown"


@pytest.mark.parametrize(
    "filters", ["[css: a, grep: 'href=.*zip']", "[html2text, grep: '^ *\\* ']", "[ical2text, grep: ': Gala']"]
)
def test_a_grep_that_could_match_no_line_here_pauses_the_site(mover, filters):
    assert "filter grep: it searches" in mover.missing(f"url: https://town.example/\nfilter: {filters}")
