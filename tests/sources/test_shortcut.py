import json

import pytest
from scrapy.http import HtmlResponse

from feedspiders.errors import CrawlError
from feedspiders.fetch.document import ApiAnswer
from feedspiders.sources.shortcut.learning import storable
from feedspiders.sources.shortcut.model import PlainRequest
from tests.detect.json.answers import TITLES, text
from tests.support.offline import DAY, HOUR, Offline
from tests.support.pages import STORY, html, stories, story

JOBS = [{"id": 400 + n, "name": name, "at": f"2026-03-0{4 - n}T09:00:00Z"} for n, name in enumerate(TITLES)]
SHELL = html("<main></main><script src='/app.js'></script>")


class Scripted(Offline):
    """A site whose page builds its list from an API. A stand-in for the browser counts how often it is opened."""

    def __init__(self, root):
        super().__init__(root)
        self.opened, self.has_browser, self.card = 0, True, lambda job: ""
        self.beside = ""
        self.detect(dynamic="auto")
        self.web.serve("/", SHELL)
        self.offer(JOBS[1:])

    def offer(self, jobs, path="/api", shown=None):
        self.answer = ApiAnswer(self.web.origin + path, "GET", "", {}, json.dumps({"jobs": jobs}))
        self.web.serve(path, self.answer.text)
        self.shown = shown or jobs

    @property
    def stored(self):
        return (self.root / "state/town.json").read_text()

    async def _download(self, request):
        if not (task := request.meta.get("browser_task")):
            return await super()._download(request)
        self.opened += 1
        if not self.has_browser:
            raise CrawlError("the browser did not start")
        task.api_answers = [self.answer]
        cards = (story(job["name"], f"/jobs/{job['id']}", self.card(job)) for job in self.shown)
        return HtmlResponse(request.url, body=stories(*cards, below=self.beside), encoding="utf-8")


@pytest.fixture
def site(tmp_path):
    return Scripted(tmp_path)


@pytest.mark.parametrize("keys", [{}, STORY, STORY | {"dynamic": True}], ids=["detected", "written", "dynamic"])
def test_a_later_crawl_makes_one_plain_request(site, keys):
    site.crawl(**keys)
    before = site.guids
    site.offer(JOBS)
    site.web.calls.clear()
    site.crawl()
    assert (site.opened, site.web.paths, site.guids) == (1, ["/api"], ["https://town.example/jobs/400", *before])


def test_the_same_answer_is_not_read_again(site):
    site.crawl()
    assert site.crawl().outcome == "unchanged"


def test_a_written_field_is_read_from_the_answer(site):
    site.card = lambda job: f"<i>No. {job['id']}</i>"
    site.crawl(**STORY, fields={"number": "i"})
    site.offer(JOBS)
    site.crawl()
    assert (site.opened, site.entry(TITLES[0]).fields) == (1, {"number": "No. 400"})


def test_a_written_field_that_the_answer_lacks_keeps_the_browser(site):
    site.card = lambda job: f"<p>{job['name'][::-1]}</p>"
    site.crawl(**STORY, desc_selector="p")
    site.crawl()
    assert site.opened == 2


def test_an_answer_that_the_page_filters_is_not_learned(site):
    site.offer(JOBS, shown=[JOBS[0], JOBS[2], JOBS[3]])
    site.crawl()
    site.crawl()
    assert (site.opened, len(site.entries)) == (2, 3)


def test_an_answer_that_lacks_what_a_filter_looks_for_is_not_learned(site):
    site.card = lambda job: f"<p>This post is open in {'Leith' if job['id'] % 2 else 'Bergen'}.</p>"
    site.crawl(include=["leith"])
    assert sorted(site.titles()) == sorted(TITLES[1::2])


def test_an_answer_that_lacks_the_pages_dates_is_not_learned(site):
    site.offer([{"id": job["id"], "name": job["name"]} for job in JOBS], shown=JOBS)
    site.card = lambda job: f"<time datetime='{job['at']}'>{job['at'][:10]}</time>"
    site.crawl()
    assert {entry.dating for entry in site.entries} == {"page"}


def test_a_list_that_loads_late_beats_the_teasers_of_the_plain_page(site):
    cards = (
        f'<div class="card"><h3><a href="/blog/{n}">How we work, told in part {n}</a></h3><p>{text(n)}</p></div>'
        for n in range(3)
    )
    site.beside = f"<section><h2>Life here</h2>{''.join(cards)}</section>"
    site.crawl(
        html(f"<h1>Join us</h1><p>{text(9)}</p><div id=list>Loading</div>{site.beside}<script src='/app.js'></script>")
    )
    assert site.titles() == TITLES[1:]


def test_a_request_that_lists_its_items_is_not_learned(site):
    site.offer(JOBS, "/api?ids=400,401,402,403")
    site.crawl()
    site.crawl()
    assert site.opened == 2


def test_a_key_that_the_api_needs_is_not_stored(site):
    site.offer(JOBS, "/members?token=opensesame")
    site.crawl()
    assert (site.crawl().outcome, site.opened, "opensesame" in site.stored) == ("unchanged", 2, False)


def test_a_key_that_the_api_does_not_need_is_left_out(site):
    site.offer(JOBS[1:], "/api?token=opensesame")
    site.crawl()
    site.crawl()
    assert (site.opened, "opensesame" in site.stored) == (1, False)


@pytest.mark.parametrize("answer", ["gone", '{"jobs": []}', '{"jobs": [{"id": 1, "name": "Something else"}]}'])
def test_a_request_that_fails_or_loses_the_items_is_learned_anew(site, answer):
    site.crawl()
    site.web.serve("/api", answer)
    site.offer(JOBS, "/v2")
    site.crawl()
    site.crawl()
    assert (site.opened, site.titles()) == (2, TITLES)


def test_a_check_notices_a_request_that_has_gone_stale(site):
    site.crawl()
    site.offer(JOBS, "/v2")
    site.crawl(after=DAY)
    assert site.titles() == TITLES


def test_a_check_that_finds_nothing_new_counts(site):
    site.crawl()
    site.crawl(after=DAY)
    site.crawl()
    assert site.opened == 2


def test_a_failed_check_breaks_no_feed_and_is_not_repeated_at_once(site):
    site.crawl()
    site.has_browser = False
    site.offer(JOBS)
    outcomes = [site.crawl(after=DAY).outcome, site.crawl().outcome]
    assert (outcomes, site.titles(), site.opened) == (["ok", "unchanged"], TITLES, 2)


def test_a_request_that_stays_unconfirmed_is_reported_until_a_check_passes(site):
    site.crawl()
    site.has_browser = False
    outcomes = [site.crawl(after=DAY).outcome, site.crawl(after=DAY).outcome, site.crawl().outcome]
    site.has_browser = True
    assert [*outcomes, site.crawl(after=DAY).outcome] == ["unchanged", "partial", "partial", "ok"]


def jobs(*numbers, **more):
    return [{"id": 400 + n, "name": f"{TITLES[n % 4]}, grade {n}", "status": "open", **more} for n in numbers]


def numbers(site):
    return sorted(int(entry.link[-2:]) for entry in site.entries)


@pytest.mark.parametrize(
    "sign", [{"status": "draft"}, {"hidden": True}, {"meta": {"live": 0}}, {"from": None}, {"from": "2031-01-01"}]
)
def test_a_row_that_the_page_hides_is_not_published_until_it_shows_it(site, sign):
    usual = {"meta": {"live": 1}, "from": "2026-01-01"}
    site.offer(jobs(3, 2, 1, **usual))
    site.crawl()
    site.offer(jobs(4, **usual | sign) + site.shown, shown=site.shown)
    site.crawl()
    assert numbers(site) == [1, 2, 3]
    site.offer(jobs(4, 3, 2, 1, **usual))
    site.crawl()
    assert numbers(site) == [1, 2, 3, 4]


def test_a_new_kind_of_row_that_the_page_shows_needs_the_browser_once(site):
    for more in ([], jobs(4, status="urgent"), jobs(5, 4, status="urgent")):
        site.offer(more + jobs(3, 2, 1))
        site.crawl()
    assert (numbers(site), site.opened) == ([1, 2, 3, 4, 5], 2)


@pytest.mark.parametrize("are_last", [False, True])
def test_open_rows_are_not_cut_off_where_closed_ones_once_began(site, are_last):
    shown, closed = jobs(1, 2, 3, 4, 5), jobs(11, 12, status="closed")
    site.offer(shown + closed, shown=shown)
    site.crawl()
    site.offer(shown + closed + jobs(6, 7) if are_last else shown + jobs(6, 7) + closed, shown=shown + jobs(6, 7))
    site.crawl()
    assert numbers(site) == [1, 2, 3, 4, 5, 6, 7]


@pytest.mark.parametrize(("new", "after"), [(3, HOUR), (8, HOUR), (8, DAY)])
def test_rows_that_passed_through_a_page_of_five_arrive_and_older_ones_do_not(site, new, after):
    for newest in (20, 20 + new):
        rows = jobs(*range(newest, newest - 15, -1))
        site.offer(rows, shown=rows[:5])
        site.crawl(after=after)
    assert numbers(site) == [*range(16, 21 + new)]


def test_a_new_build_is_noticed_at_once_where_the_page_names_it(site):
    for build, rows in (("b41", JOBS[1:]), ("b41", JOBS[1:]), ("b42", JOBS)):
        site.beside = f"<script>start('{build}')</script>"
        site.offer(rows, f"/data/{build}/jobs.json")
        site.crawl(SHELL.replace("</main>", f"</main>{site.beside}"))
    assert (site.titles(), site.opened) == (TITLES, 2)


@pytest.mark.parametrize(("hours_an_item", "most_opened"), [(1, 60), (6, 15), (1000, 8)])
def test_no_item_passes_unseen_while_a_request_is_stale(site, hours_an_item, most_opened):
    for hour in range(80):
        newest = 5 + hour // hours_an_item
        site.offer(jobs(*range(newest, newest - 5, -1)), "/old" if hour < 50 else "/new")
        site.crawl(retention="30d")
    assert numbers(site)[: newest - 2] == [*range(1, newest - 1)] and site.opened <= most_opened


def test_an_edit_is_tried_in_the_browser(site):
    site.crawl(**STORY)
    site.crawl(title_selector="h2 a")
    assert site.opened == 2


def test_robots_txt_holds_for_the_api(site):
    site.web.serve("/robots.txt", "User-agent: *\nDisallow: /api", content_type="text/plain")
    assert (site.crawl().outcome, site.web.calls_to("/api")) == ("ok", [])


def test_links_are_learned_for_the_pages_state(site):
    def page(jobs):
        return html(f"<main></main><script>window.store = {json.dumps({'jobs': jobs})}</script>")

    site.offer([], shown=JOBS[1:])
    site.crawl(page(JOBS[1:]))
    site.crawl(page(JOBS))
    assert (site.opened, site.entry(TITLES[0]).link) == (1, "https://town.example/jobs/400")


API = "https://town.example/api"


@pytest.mark.parametrize(
    "argument",
    [
        "api_key=abc",
        "accessToken=abc",
        "x-algolia-api-key=abc",
        "t=9f86d081884c7d65",
        "k=AIzaSyDaGmWKaJsXZ",
        "_=1772355600000",
    ],
)
def test_secrets_and_moments_leave_an_address(argument):
    assert storable(PlainRequest(f"{API}?q=a%20b&{argument}&page=1"), API).url == f"{API}?q=a%20b&page=1"


@pytest.mark.parametrize(
    ("body", "kept"),
    [
        ('{"team": "all"}', '{"team": "all"}'),
        ('{"a": {"csrf": "x", "n": 5}, "auth": {"user": "me"}}', '{"a":{"n":5}}'),
        ('{"query": "{ jobs(token: \\"abc\\") { id } }"}', "{}"),
        ('{"sha256Hash": "9f86d081884c7d65"}', '{"sha256Hash": "9f86d081884c7d65"}'),
        ("action=list&_wpnonce=abc", "action=list"),
    ],
)
def test_secrets_leave_a_body(body, kept):
    assert storable(PlainRequest(API, "POST", body), API).body == kept


@pytest.mark.parametrize("url", [f"{API}/9f86d081884c7d65/jobs", "https://me:word@town.example/api"])
def test_a_secret_that_cannot_be_left_out_rules_a_request_out(url):
    assert storable(PlainRequest(url), API) is None


def test_what_stands_in_the_sites_own_address_is_no_secret():
    request = PlainRequest(f"{API}/9f86d081884c7d65/jobs")
    assert storable(request, "https://town.example/board/9f86d081884c7d65") == request


def test_a_real_browser_is_needed_only_once(workspace, website):
    draw = "job => `<div class=story><h2><a href=/jobs/${job.id}>${job.name}</a></h2></div>`"
    fetch = "fetch('/api', {method: 'POST', body: 'team=all'}).then(answer => answer.json())"
    page = html(
        f"<main id=list></main><script>{fetch}.then(jobs => list.innerHTML = jobs.map({draw}).join(''))</script>"
    )
    website.serve("/api", json.dumps(JOBS[1:]))
    workspace.write_sites(town={"url": website.serve("/", page), "dynamic": "auto"})
    workspace.scrapy_crawl()
    website.serve("/api", json.dumps(JOBS))
    website.calls.clear()
    workspace.scrapy_crawl()
    assert [(call.method, call.path, call.body) for call in website.calls] == [("POST", "/api", b"team=all")]
    assert workspace.titles() == TITLES
