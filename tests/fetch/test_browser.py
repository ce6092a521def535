"""Script-built pages in real Chromium."""

import json

from tests.support.pages import STORY, html, scripted_stories, stories, story

ADD = """function add(title) {
  const story = `<div class="story"><h2><a href="/${title}">${title}</a></h2></div>`;
  document.querySelector("main").insertAdjacentHTML("beforeend", story);
}"""


def scripted(script, below=""):
    return html(f"<main></main>{below}<script>{ADD} {script}</script>")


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


def test_waiting_clicking_and_scrolling(workspace, website):
    never = website.serve("/never", wait=60)
    pages = {
        "busy": (scripted(f'add("A"); fetch("{never}")', f'<iframe src="{never}"></iframe>'), {}),
        "late": (
            scripted('add("A"); setTimeout(() => { add("B"); document.body.id = "done" }, 1500)'),
            {"wait_for": "#done"},
        ),
        "click": (scripted("", "<button onclick='setTimeout(add, 1000, \"A\")'>More</button>"), {"click": ["button"]}),
        "scroll": (
            scripted('add("A"); onscroll = () => { add("B"); onscroll = null }', '<p style="height: 9000px">'),
            {"scroll": 2},
        ),
        "missing": (scripted('add("A")'), {"wait_for": "#absent", "timeout": 3}),
    }
    sites = {name: {"url": website.serve(f"/{name}", page), **STORY, **keys} for name, (page, keys) in pages.items()}
    workspace.write_sites({"delay": 0, "dynamic": True}, gone={"url": website.origin + "/gone", **STORY}, **sites)
    output = workspace.scrapy_crawl().output
    assert [workspace.titles(name) for name in ("busy", "late", "click", "scroll")] == [
        ["A"],
        ["A", "B"],
        ["A"],
        ["A", "B"],
    ]
    assert "wait_for (#absent) did not appear" in output and "/gone answered 404" in output


def test_nothing_in_the_browser_reaches_another_private_address(workspace, website, neighbour):
    target = neighbour.serve("/", stories("Inside"))
    hop = website.serve("/hop", status=302, Location=target)
    tries = f"""
        fetch("{target}"); fetch("{hop}"); navigator.sendBeacon("{target}"); open("{target}");
        new WebSocket("{target.replace("http", "ws")}");
        new SharedWorker(URL.createObjectURL(new Blob(['fetch("{target}")'])));
        setTimeout(() => add("A"), 1000)"""
    workspace.write_sites(
        {"delay": 0, "dynamic": True, **STORY},
        town={"url": website.serve("/", scripted(tries, f'<iframe src="{target}"></iframe>'))},
        redirect={"url": hop},
        script={"url": website.serve("/script", scripted(f'location = "{target}"'))},
    )
    output = workspace.scrapy_crawl().output
    assert workspace.titles() == ["A"] and not neighbour.calls
    assert output.count("allow_private_hosts") == 2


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
