"""Script-built pages in real Chromium. Starting it is slow, so one crawl renders the pages of most tests."""

import json
import ssl
from contextlib import ExitStack
from types import SimpleNamespace

import pytest
import trustme

from tests.fetch.members import Members
from tests.support.pages import STORY, html, scripted_stories, stories, story
from tests.support.website import Website
from tests.support.workspace import Workspace

ADD = """function add(title, into = document.querySelector("main")) {
  into.insertAdjacentHTML("beforeend", `<div class="story"><h2><a href="/${title}">${title}</a></h2></div>`);
}"""
SHADOW = """
  const root = document.querySelector("main").attachShadow({mode: "open"});
  root.innerHTML = '<p></p><div class="story"><h2><a href="/slot"><slot></slot></a></h2></div>';
  document.querySelector("main").append("Slotted");
  add("Inside", root.firstChild)"""


def scripted(script, below=""):
    return html(f"<main></main>{below}<script>{ADD} {script}</script>")


def page_sites(web):
    never, slow = web.serve("/never", wait=60), web.serve("/slow", wait=6)
    late = 'add("A"); setTimeout(() => { add("B"); document.body.id = "done" }, 3200)'
    scroll = 'add("A"); onscroll = () => { add("B"); onscroll = null }'
    pages = {
        "busy": (scripted(f'add("A"); fetch("{never}")', f'<iframe src="{never}"></iframe>'), {}),
        "timer": (scripted('add("A"); setTimeout(() => add("B"), 1200)'), {}),
        "spinner": (scripted(f'add("A"); fetch("{slow}").then(() => add("B"))', "<p>Loading…</p>"), {}),
        "late": (scripted(late), {"wait_for": "#done"}),
        "missing": (scripted('add("A")'), {"wait_for": "#absent", "timeout": 5}),
        "click": (scripted("", "<button onclick='setTimeout(add, 1000, \"A\")'>More</button>"), {"click": ["button"]}),
        "scroll": (scripted(scroll, '<p style="height: 9000px">'), {"scroll": 2}),
        "shadow": (scripted(SHADOW), {}),
        "hungry": (scripted("const held = []; while (held.length < 60) held.push(new Uint8Array(1e7).fill(1))"), {}),
    }
    return {name: {"url": web.serve(f"/{name}", page), **keys} for name, (page, keys) in pages.items()}


def server_sites(web):
    web.serve("/robots.txt", "User-agent: *\nDisallow: /closed")
    statuses = iter([503, 200])
    urls = {
        "gone": web.origin + "/gone",
        "forbidden": web.serve("/forbidden", status=302, Location=web.serve("/closed", stories("A"))),
        "flaky": web.serve_by("/flaky", lambda _: (next(statuses), {}, stories("A"))),
        "download": web.serve("/download", "a,b", content_type="text/csv", Content_Disposition="attachment"),
    }
    return {name: {"url": url} for name, url in urls.items()}


def intruding_sites(web, inside):
    target = inside.serve("/", stories("Inside"))
    hop = web.serve("/hop", status=302, Location=target)
    tries = f"""
        fetch("{target}"); fetch("{hop}"); navigator.sendBeacon("{target}"); open("{target}");
        new WebSocket("{target.replace("http", "ws")}");
        new SharedWorker(URL.createObjectURL(new Blob(['fetch("{target}")'])));
        setTimeout(() => add("A"), 1000)"""
    return {
        "intruder": {"url": web.serve("/intruder", scripted(tries, f'<iframe src="{target}"></iframe>'))},
        "redirect": {"url": hop, "robots": False},
        "script": {"url": web.serve("/script", scripted(f'location = "{target}"')), "robots": False},
    }


def secure_site(stack, authority, name):
    context = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    authority.issue_cert(name).configure_cert(context)
    return {"url": stack.enter_context(Website(tls=context)).serve("/", scripted('add("A")')), "robots": False}


@pytest.fixture(scope="module")
def crawl(tmp_path_factory, authority):
    workspace = Workspace(tmp_path_factory.mktemp("browser"))
    authority.cert_pem.write_to_path(workspace.root / "ca.pem")
    workspace.env |= {"SSL_CERT_FILE": str(workspace.root / "ca.pem"), "FEEDSPIDERS_MAX_BROWSER_MB": "400"}
    with ExitStack() as stack:
        web, inside = stack.enter_context(Website()), stack.enter_context(Website("127.0.0.2"))
        workspace.write_sites(
            {"delay": 0, "dynamic": True, **STORY},
            **page_sites(web),
            **server_sites(web),
            **intruding_sites(web, inside),
            own_authority=secure_site(stack, authority, "127.0.0.1"),
            wrong_name=secure_site(stack, authority, "other.example"),
            other_authority=secure_site(stack, trustme.CA(), "127.0.0.1"),
        )
        workspace.scrapy_crawl()
    statuses = json.loads(workspace.cli("status", "--json").stdout)
    return SimpleNamespace(titles=workspace.titles, statuses=statuses, web=web, inside=inside)


@pytest.mark.parametrize(
    ("site", "titles"),
    [
        ("busy", ["A"]),
        ("timer", ["A", "B"]),
        ("spinner", ["A", "B"]),
        ("late", ["A", "B"]),
        ("click", ["A"]),
        ("scroll", ["A", "B"]),
        ("shadow", ["Inside", "Slotted"]),
        ("flaky", ["A"]),
        ("intruder", ["A"]),
        ("own_authority", ["A"]),
    ],
)
def test_the_whole_list_is_read(crawl, site, titles):
    assert crawl.titles(site) == titles


@pytest.mark.parametrize(
    ("site", "cause"),
    [
        ("missing", "wait_for (#absent) did not appear"),
        ("gone", "/gone answered 404"),
        ("forbidden", "robots.txt forbids"),
        ("download", "is a file to download"),
        ("hungry", "raise FEEDSPIDERS_MAX_BROWSER_MB"),
        ("redirect", "allow_private_hosts"),
        ("script", "allow_private_hosts"),
        ("wrong_name", "is not trusted"),
        ("other_authority", "is not trusted"),
    ],
)
def test_a_failure_is_named(crawl, site, cause):
    assert cause in crawl.statuses[site]["message"]


def test_a_redirect_does_not_reach_what_robots_txt_forbids(crawl):
    assert not crawl.web.calls_to("/closed")


def test_nothing_in_the_browser_reaches_another_private_address(crawl):
    assert not crawl.inside.calls


def test_the_browser_and_plain_requests_share_one_session(workspace, website):
    members = Members(website)
    members.news = scripted('add("A"); document.cookie = "seen=1"')
    members.guard("/A", lambda: html("<article>For members only</article>"))
    site = {"url": members.url, "login": members.login, "content_selector": "article", **STORY}
    workspace.write_sites({"delay": 0}, town=site)
    workspace.scrapy_crawl()
    assert "For members only" in workspace.feed().entries[0].content[0].value
    assert "seen=1" in website.calls_to("/A")[0].headers["cookie"]


def test_a_form_that_a_script_builds_renews_the_browsers_session(workspace, website):
    members = Members(website)
    members.form = f"<script>document.write('{members.form}')</script>"
    workspace.write_sites({"delay": 0}, town={"url": members.url, "login": members.login, "dynamic": True, **STORY})
    workspace.scrapy_crawl()
    members.end_session()
    members.news = stories("B", "A")
    workspace.scrapy_crawl()
    assert (workspace.titles(), len(members.logins)) == (["B", "A"], 2)


def test_auto_uses_the_browser_when_needed_and_remembers_it(workspace, website):
    titles = ["The first long story", "The second long story", "The third long story"]
    website.serve("/stories.json", json.dumps(titles), wait=0.5)
    url = website.serve("/", scripted_stories(), ETag='"shell"')
    workspace.write_sites({"delay": 0}, town={"url": url, **STORY}, detected={"url": url})
    assert workspace.scrapy_crawl().returncode == 0
    assert workspace.titles() == workspace.titles("detected") == titles
    website.serve("/stories.json", json.dumps(["New", *titles]))
    website.calls.clear()
    workspace.scrapy_crawl("-a", "site=town")
    assert workspace.titles()[0] == "New" and len(website.calls_to("/")) == 1


def test_the_browser_sends_secrets_to_the_own_host_only(workspace, website, neighbour):
    frame = neighbour.serve("/frame", html(""))
    neighbour.serve("/data", '["A"]', Access_Control_Allow_Origin="*")
    website.serve("/stories.json", status=302, Location=neighbour.origin + "/data")
    website.serve("/list", scripted_stories() + f'<iframe src="{frame}"></iframe>')
    access = {
        "headers": {"X-Key": "hush"},
        "cookies": {"id": "hush"},
        "allow_private_hosts": neighbour.host,
        "body": "q=1",
    }
    workspace.write_sites(
        town={"url": website.serve("/", status=303, Location="/list"), "dynamic": True, **access, **STORY}
    )
    workspace.scrapy_crawl()
    assert workspace.titles() == ["A"] and website.calls_to("/")[0].body == b"q=1"
    for path in ("/", "/list", "/stories.json"):
        (call,) = website.calls_to(path)
        assert (call.headers["x-key"], call.headers["cookie"]) == ("hush", "id=hush")
    assert set(neighbour.paths) == {"/frame", "/data"} and "hush" not in repr(neighbour.calls)


def test_a_missing_browser_is_explained_and_spares_static_sites(workspace, website):
    workspace.env["FEEDSPIDERS_BROWSER"] = "no-such-browser"
    url = website.serve("/script", scripted('add("A")'))
    static = website.serve("/", stories(story("A"), below="<script></script>"))
    workspace.write_sites(
        {"delay": 0, **STORY}, town={"url": static}, auto={"url": url}, always={"url": url, "dynamic": True}
    )
    assert workspace.scrapy_crawl().output.count("FEEDSPIDERS_BROWSER") == 2
    assert [workspace.status(name)["outcome"] for name in ("town", "auto", "always")] == ["ok", "empty", "failed"]


def test_a_click_that_used_to_work_is_told_when_it_finds_nothing_or_has_no_effect(workspace, website):
    more = """<button class="more" onclick='add("B")'>More</button>"""
    later = {"fine": more, "gone": "", "dead": '<button class="more">More</button>', "never": ""}
    for buttons in (dict.fromkeys(later, more) | {"never": ""}, later):
        urls = {name: website.serve(f"/{name}", scripted('add("A")', button)) for name, button in buttons.items()}
        workspace.write_sites(
            {"delay": 0, "dynamic": True, "click": ".more", **STORY},
            **{name: {"url": url} for name, url in urls.items()},
        )
        workspace.scrapy_crawl()
    statuses = json.loads(workspace.cli("status", "--json").stdout)
    told = [
        name for name, status in statuses.items() if status["state"] == "partial" and "(.more)" in status["message"]
    ]
    assert sorted(told) == ["dead", "gone"]
