"""Each recipe of the guide is run as it is written, against a site on loopback."""

import json
import os
import re
import shutil
import subprocess

import pytest

from tests.support.pages import html, stories, story
from tests.support.workspace import PROGRAMS, PROJECT, Workspace

GUIDE = (PROJECT / "docs/guide.md").read_text()
NEWS = stories("The new bridge opens in May", "The library keeps longer hours", "Ferry fares go up again")


@pytest.fixture
def recipe(workspace, website):
    """Defines the site of the recipe under a heading, and gives its code blocks by language."""

    def follow(heading):
        text = GUIDE.partition(f"## {heading}\n")[2].partition("\n## ")[0]
        blocks = {}
        for language, code in re.findall(r"```(\w+)\n(.*?)```", text, re.DOTALL):
            blocks.setdefault(language, []).append(code.replace("https://example.org", website.origin).strip())
        for definition in blocks.get("json", ()):
            workspace.write_sites(town=json.loads(definition))
        return blocks

    return follow


def crawl(workspace):
    done = workspace.cli("crawl", "town")
    assert done.returncode == 0, done.output
    return "\n".join(workspace.titles())


def test_a_news_page(recipe, workspace, website):
    website.serve("/news", NEWS)
    assert recipe("A news page")["text"] == [crawl(workspace)]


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


def test_a_price(recipe, workspace, website):
    (expected,) = recipe("A price")["text"]
    for price in ("349.00", "279.00"):
        data = {"@type": "Product", "name": "Storm lantern", "offers": {"price": price, "priceCurrency": "EUR"}}
        website.serve(
            "/shop/lantern",
            html("<h1>Storm lantern</h1>", f'<script type="application/ld+json">{json.dumps(data)}</script>'),
        )
        titles = crawl(workspace)
    assert titles == expected


def test_a_pages_changes(recipe, workspace, website):
    (passage,) = recipe("A page's changes")["html"]
    for closing, checked in (("six", "Monday"), ("six", "Tuesday"), ("four", "Friday")):
        text = f"<p>The office closes at {closing} on weekdays.</p><p>Last checked on {checked}</p>"
        website.serve("/hours", html(f"<main><h1>Opening hours</h1>{text}</main>"))
        crawl(workspace)
    change, _ = workspace.feed().entries
    assert passage in change.summary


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


def test_backup_and_restore(recipe, workspace, website, tmp_path_factory):
    def run(script, home):
        path = f"{PROGRAMS}:{os.environ['PATH']}"
        subprocess.run(["sh", "-ec", script], cwd=home.root, env=home.env | {"PATH": path}, check=True)

    website.serve("/news", NEWS)
    recipe("A news page")
    crawl(workspace)
    backup, restore = recipe("Backup and restore")["sh"]
    run(backup, workspace)
    moved = Workspace(tmp_path_factory.mktemp("moved"))
    shutil.copy(workspace.root / "backup.tar.gz", moved.root)
    run(restore, moved)
    assert moved.feed_bytes() == workspace.feed_bytes()
