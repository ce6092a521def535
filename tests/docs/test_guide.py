"""Each recipe of the guide is run as it is written, against a site on loopback."""

import json
import os
import re
import shutil
import subprocess

import pytest

from benchmarks.pdf import pdf_of
from feedspiders.markup.text import html_to_text
from tests.support.pages import html, stories, story
from tests.support.workspace import PROGRAMS, PROJECT, Workspace

GUIDE = (PROJECT / "docs/guide.md").read_text()
NEWS = stories("The new bridge opens in May", "The library keeps longer hours", "Ferry fares go up again")


def blocks_under(heading, origin):
    """A recipe's code blocks by language, with its addresses at `origin`."""
    text = GUIDE.partition(f"## {heading}\n")[2].partition("\n## ")[0]
    blocks = {}
    for language, code in re.findall(r"```(\w+)\n(.*?)```", text, re.DOTALL):
        blocks.setdefault(language, []).append(code.replace("https://example.org", origin).strip())
    return blocks


@pytest.fixture
def recipe(workspace, website):
    """Defines the sites of the recipe under a heading, and gives its code blocks."""

    def follow(heading):
        blocks = blocks_under(heading, website.origin)
        for definition in map(json.loads, blocks.get("json", ())):
            workspace.write_sites(**definition.get("sites", {"town": definition}))
        return blocks

    return follow


@pytest.fixture
def offline_recipe(offline):
    """The same without a process, for a recipe that is about what crawls find."""

    def follow(heading):
        blocks = blocks_under(heading, offline.web.origin)
        offline.detect(**json.loads(blocks["json"][0]))
        return blocks

    return follow


def run(script, home):
    path = f"{PROGRAMS}:{os.environ['PATH']}"
    subprocess.run(["sh", "-ec", script], cwd=home.root, env=home.env | {"PATH": path}, check=True)


def product(name, price, **offer):
    data = {"@type": "Product", "name": name, "offers": {"price": price, "priceCurrency": "EUR", **offer}}
    return html(f"<h1>{name}</h1>", f'<script type="application/ld+json">{json.dumps(data)}</script>')


def serve_in_pages(web, path, rows, size):
    pages = [rows[start : start + size] for start in range(0, len(rows), size)]
    for number, page in enumerate(pages, 1):
        pager = f'<nav><a href="{path}?page={number + 1}">Next</a></nav>' if number < len(pages) else ""
        web.serve(path if number == 1 else f"{path}?page={number}", stories(*page, below=pager))


def crawl(workspace):
    done = workspace.cli("crawl", "town")
    assert done.returncode == 0, done.output
    return "\n".join(workspace.titles())


def test_a_news_page(recipe, workspace, website):
    website.serve("/news", NEWS)
    assert recipe("A news page")["text"] == [crawl(workspace)]


def test_a_forum_thread(offline_recipe, offline):
    (expected,) = offline_recipe("A forum thread")["text"]
    said = [
        ("Kim", "Our bilge pump drips at the shaft whenever it has run for more than a minute."),
        ("Lee", "That is nearly always the seal, which wears out after five or six seasons."),
        ("Mara", "Mine did the same last spring, so I have ordered a new one from the maker."),
        ("Kim", "Thank you both. I will take it apart at the weekend and have a look inside."),
        expected.split(": "),
    ]
    posts = [
        f'<div class="post" id="p{n}"><a class="username" href="/members/{name}">{name}</a> <a href="#p{n}">'
        f'<time datetime="2026-06-1{n}T09:00:00Z">1{n} June 2026</time></a><div class="message">{text}</div></div>'
        for n, (name, text) in enumerate(said, 1)
    ]
    for count in (4, 5):
        serve_in_pages(offline.web, "/topic/7", posts[:count], 4)
        assert (offline.crawl().outcome, len(offline.entries)) == ("ok", count)
    newest = offline.entries[0]
    assert f"{newest.author}: {html_to_text(newest.description)}" == expected


def test_a_busy_list(offline_recipe, offline):
    offline_recipe("A busy list")
    for count in (20, 90):
        adverts = [f"Mooring number {n} is for sale" for n in range(count, 0, -1)]
        serve_in_pages(offline.web, "/ads", adverts, 10)
        assert offline.crawl().outcome == "ok"
    assert [entry.title for entry in offline.entries] == adverts


def test_events(offline_recipe, offline):
    (cancelled,) = offline_recipe("Events")["text"]
    planned = ["Shanty night at the boathouse", "Lantern parade on the quay", "Regatta around the islands"]
    for titles in (planned, [planned[0], cancelled, planned[2]]):
        events = [story(title, f"/events/{n}", f"<time>1{n} July</time>") for n, title in enumerate(titles)]
        offline.web.serve("/events", stories(*events))
        offline.crawl()
    newest, *earlier = [entry.title for entry in offline.entries]
    assert (newest, sorted(earlier)) == (cancelled, sorted(planned))


def test_a_job_search(recipe, workspace, website):
    def publish(*jobs):
        website.serve("/jobs", stories(*(story(title, more=f"<span>{place}</span>") for title, place in jobs)))

    (title,) = recipe("A job search, sent to your phone")["text"]
    workspace.env["PHONE"] = website.serve("/phone").replace("http:", "json:")
    old = [("Welder for the dry dock", "Bergen"), ("Cook for the night ferry", "Leith"), ("Clerk for customs", "Oslo")]
    publish(*old)
    crawl(workspace)
    publish((title, "Remote"), ("Summer intern for the office", "Remote"), *old)
    assert crawl(workspace) == title
    assert [title in call.body.decode() for call in website.calls_to("/phone")] == [True]


def test_a_merged_search(recipe, workspace, website):
    wooden, sailing, inflatable = recipe("A merged search")["text"][0].splitlines()
    website.serve("/north?q=dinghy", stories(wooden, sailing, "Wanted: a dinghy for the children"))
    website.serve("/south?q=dinghy", stories(sailing, inflatable, "Wanted: any old dinghy"))
    assert workspace.cli("crawl").returncode == 0
    assert sorted(workspace.titles("boats")) == sorted([wooden, sailing, inflatable])


def test_a_price(recipe, workspace, website):
    (expected,) = recipe("A price")["text"]
    for price in ("349.00", "279.00"):
        website.serve("/shop/lantern", product("Storm lantern", price))
        titles = crawl(workspace)
    assert titles == expected


def test_back_in_stock(recipe, workspace, website):
    (expected,) = recipe("Tell me when it is back in stock")["text"]
    workspace.env["PHONE"] = website.serve("/phone").replace("http:", "json:")
    for price, stock in (("499.00", "OutOfStock"), ("449.00", "OutOfStock"), ("449.00", "InStock")):
        website.serve("/shop/bell", product("Brass bell", price, availability=stock))
        crawl(workspace)
    assert workspace.titles()[:-1] == [expected]
    assert [expected in json.loads(call.body)["message"] for call in website.calls_to("/phone")] == [True]


def test_a_pages_changes(recipe, workspace, website):
    (passage,) = recipe("A page's changes")["html"]
    for closing, checked in (("six", "Monday"), ("six", "Tuesday"), ("four", "Friday")):
        text = f"<p>The office closes at {closing} on weekdays.</p><p>Last checked on {checked}</p>"
        website.serve("/hours", html(f"<main><h1>Opening hours</h1>{text}</main>"))
        crawl(workspace)
    change, _ = workspace.feed().entries
    assert passage in change.summary


def test_a_pdf(offline_recipe, offline):
    expected = offline_recipe("A PDF")["text"]
    for fee, saved in ((12, b""), (12, b"/ID[(b)(b)]"), (19, b"")):
        offline.web.serve("/fees.pdf", pdf_of([f"A berth costs {fee} euros a night."], trailer=saved))
        offline.crawl()
    assert [html_to_text(entry.description) for entry in offline.entries[:-1]] == expected


def test_a_login(recipe, workspace, website):
    (expected,) = recipe("A page behind a login")["text"]
    workspace.env["PRESS_PASSWORD"] = "tide&table"
    form = html('<form method="post" action="/enter"><input name="user"><input type="password" name="password"></form>')
    website.serve("/login", form)
    website.serve("/enter", status=303, Location="/press", Set_Cookie="member=kim")
    website.serve("/press", NEWS)
    assert crawl(workspace) == expected
    assert [call.body for call in website.calls_to("/enter")] == [b"user=kim&password=tide%26table"]


def test_a_podcast(recipe, workspace, website):
    (enclosure,) = recipe("A podcast")["xml"]
    files = {n: website.serve(f"/audio/{n}.mp3", bytes(4000), content_type="audio/mpeg") for n in (3, 2, 1)}
    players = {n: f'<audio src="{url}"></audio>' for n, url in files.items()}
    website.serve(
        "/talks", stories(*(story(f"Voices of the harbour, part {n}", more=one) for n, one in players.items()))
    )
    crawl(workspace)
    assert enclosure in workspace.feed_bytes().decode()


def test_a_spider(recipe, workspace, website):
    blocks = recipe("A Scrapy spider that you have")
    workspace.write_spider("headlines", blocks["python"][0])
    website.serve("/news", NEWS)
    assert blocks["text"] == [crawl(workspace)]


def test_moving_in(recipe, workspace, website):
    blocks = recipe("Moving in")
    website.serve("/hours", html('<p id="hours">The office closes at six.</p><p>Ferries run all night.</p>'))
    workspace.write_sites()
    (workspace.root / "urls.yaml").write_text(blocks["yaml"][0])
    run(blocks["sh"][0], workspace)
    (entry,) = workspace.feed("opening-hours").entries
    assert "closes at six" in entry.summary and "Ferries" not in entry.summary


def test_backup_and_restore(recipe, workspace, website, tmp_path_factory):
    website.serve("/news", NEWS)
    recipe("A news page")
    crawl(workspace)
    backup, restore = recipe("Backup and restore")["sh"]
    run(backup, workspace)
    moved = Workspace(tmp_path_factory.mktemp("moved"))
    shutil.copy(workspace.root / "backup.tar.gz", moved.root)
    run(restore, moved)
    assert moved.feed_bytes() == workspace.feed_bytes()
