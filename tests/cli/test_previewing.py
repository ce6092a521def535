import json
import os
import pty
import subprocess

import pytest

from tests.sources.test_rivals import cards, main, tiles, title
from tests.support.pages import STORY, html, stories, story
from tests.support.workspace import PROGRAMS

TITLES = [
    "New bridge opens in May",
    "Library keeps [bold]longer hours",
    "Ferry fares go up again",
    "School wins a prize",
]
PAGE = stories(
    *(story(title, f"/story/{n}", f'<span class="on">2026-05-0{9 - n}</span>') for n, title in enumerate(TITLES))
)
REDESIGNED = PAGE.replace('"story"', '"teaser"').replace("h2", "h3").replace('"on"', '"when"')


@pytest.fixture
def url(workspace, website):
    workspace.write_sites()
    return website.serve("/", PAGE)


def test_preview_of_a_url_a_name_and_a_file_stores_nothing(workspace, url):
    shown = json.loads(workspace.cli("preview", url, "--json").stdout)
    assert [item["title"] for item in shown["items"]] == TITLES and shown["items"][0]["date"] == "2026-05-09T00:00:00Z"
    workspace.write_sites(town=shown["site"])
    (workspace.root / "saved.html").write_bytes(PAGE.encode("utf-16"))
    for target in ("town", "saved.html"):
        assert all(title in workspace.cli("preview", target).stdout for title in TITLES[1:2])
    assert not workspace.home.state.exists() and not workspace.home.output.exists()


def test_preview_starts_with_what_it_found_and_shows_ten_whole_links(workspace, website):
    links = [f"/news/{'long-' * 50}{number}" for number in range(12)]
    cards = (f'<article><h2><a href="{link}">The ferry is late on day {link[-2:]}</a></h2></article>' for link in links)
    url = website.serve("/", f"<main>{''.join(cards)}</main>")
    for options, count in (((), 10), (("--all",), 12)):
        lines = workspace.cli("preview", url, "--item", "article", *options).stdout.splitlines()
        assert lines[0] == "Found a list of 12 items."
        assert sum(f"    {website.origin}{link}" in lines for link in links) == count


def test_preview_says_why_a_selector_fails_and_offers_the_pages_lists(workspace, url):
    done = workspace.cli("preview", url, "--item", "div.storie")
    assert done.returncode == 1 and 'did you mean "story"' in done.output and "--item div.story" in done.output
    assert "date_selector" in workspace.cli("preview", url, "--item", "div.story", "--date", "time").stderr
    assert [workspace.cli("preview", *wrong).returncode for wrong in ([url, "--item", "div["], ["missing.html"])] == [
        2,
        2,
    ]


def test_add_saves_only_what_was_given_and_never_overwrites(workspace, website, url):
    assert workspace.cli("add", url, "--name", "town").returncode == 0
    saved = workspace.home.sites_file.read_text()
    assert json.loads(saved)["sites"] == {"town": {"url": url}} and workspace.titles() == TITLES
    refused = [[url], [url, "--name", "town"], [url, "--name", "../up"], [website.serve("/blank", html(""))]]
    assert [workspace.cli("add", *arguments).returncode for arguments in refused] == [2, 2, 2, 1]
    assert workspace.home.sites_file.read_text() == saved
    assert "town: unchanged" in workspace.cli("crawl").stdout


def test_repair_proposes_applies_and_keeps_guids_and_dates(workspace, website, url):
    workspace.write_sites(town={"url": url, "date_selector": ".on", **STORY})
    workspace.cli("crawl")
    before, written = workspace.feed().entries, workspace.home.sites_file.read_text()
    assert "nothing to repair" in workspace.cli("repair", "town").output
    website.serve(
        "/", stories(*(story(f"While we are away, tip {n}", f"/help/{n}") for n in range(4))).replace("story", "tip")
    )
    assert workspace.cli("repair", "town", "--apply").returncode == 1
    website.serve("/", REDESIGNED)
    assert "teaser" in workspace.cli("repair", "town").stdout
    assert workspace.home.sites_file.read_text() == written
    workspace.cli("repair", "town", "--apply")
    assert "town: ok, 4 items, 0 new" in workspace.cli("crawl").stdout
    assert workspace.feed().entries == before


def test_repair_of_one_rotten_field_leaves_the_other_selectors(workspace, website, url):
    workspace.write_sites(town={"url": url, "date_selector": ".on", **STORY})
    workspace.cli("crawl")
    website.serve("/", PAGE.replace('"on"', '"when"'))
    workspace.cli("repair", "town", "--apply")
    repaired = json.loads(workspace.home.sites_file.read_text())["sites"]["town"]
    assert repaired.pop("date_selector") != ".on" and repaired == {"url": url, **STORY}


def test_a_saved_definition_reads_a_saved_page_as_if_it_came_from_its_address(workspace, website):
    workspace.write_sites(town={"url": website.origin + "/news/", "limit": 1, **STORY})
    done = workspace.run("feedspiders", "preview", "town", "--file", "/dev/stdin", "--json", input=PAGE)
    assert [item["link"] for item in json.loads(done.stdout)["items"]] == [website.origin + "/story/0"]
    assert not website.calls


def test_add_watches_a_page_without_a_list(workspace, website):
    workspace.write_sites()
    url = website.serve("/", html("<main><h1>Opening hours</h1><p>The pool is open from nine to five.</p></main>"))
    added = workspace.cli("add", url, "--name", "town")
    assert added.returncode == 0 and "its text is watched" in added.stderr
    assert "nine to five" in workspace.feed().entries[0].description


def test_add_saves_a_list_that_has_no_items_yet(workspace, website):
    workspace.write_sites()
    arguments = ("add", website.serve("/", stories()), "--name", "town", "--item", "div.story")
    assert "--allow-empty" in workspace.cli(*arguments).stderr
    assert workspace.cli(*arguments, "--allow-empty").returncode == 0
    assert workspace.titles() == []


def test_choose_lists_the_choices_and_preview_shows_the_chosen_one(workspace, website):
    workspace.write_sites(town={"url": website.serve("/", main(cards(1, 20) + tiles(1, 7)))})
    listed = workspace.cli("choose", "town").stdout
    assert (
        listed.index("1. A list of 20 items (followed now)") < listed.index(title(20)) < listed.index("2. A list of 7")
    )
    assert workspace.cli("choose", "town", "9").returncode == 2
    assert workspace.cli("choose", "town", "2").returncode == 0
    shown = workspace.cli("preview", "town", "--why").stdout
    assert shown.index("Notice to mariners 7") < shown.index("followed since") < shown.index(title(20))


def test_add_asks_at_a_terminal_when_it_is_unsure(workspace, website):
    workspace.write_sites()
    website.serve("/", main(cards(1, 20) + tiles(1, 7)))
    url = website.serve("/notices", status=301, Location="/")
    keyboard, terminal = pty.openpty()
    os.write(keyboard, b"2\n")
    command = [PROGRAMS / "feedspiders", "add", url, "--name", "town"]
    subprocess.run(
        command, env=workspace.env, cwd=workspace.root, stdin=terminal, stdout=terminal, timeout=180, check=True
    )
    assert b"Which one is meant" in os.read(keyboard, 100_000)
    os.close(keyboard)
    os.close(terminal)
    assert (workspace.titles()[0], workspace.status()["state"]) == ("Notice to mariners 7", "ok")


def test_preview_shows_a_price_that_is_over_its_limit(workspace, website):
    url = website.serve("/", html('<h1>A tent</h1><p class="cost">€349</p>'))
    workspace.write_sites(tent={"url": url, "watch_selector": ".cost", "below": {"price": 300}})
    done = workspace.cli("preview", "tent")
    assert (done.returncode, done.stderr) == (0, "") and "Now: 349.00 EUR" in done.stdout


def test_preview_names_what_the_filters_turn_away(workspace, url):
    workspace.write_sites(town={"url": url, **STORY, "exclude": ["fare"]})
    shown = workspace.cli("preview", "town").stdout
    assert shown.startswith("Found a list of 4 items.") and 'Ferry fares go up again  (has "fare")' in shown


@pytest.mark.parametrize("command", ["add", "serve"])
def test_help_names_what_an_option_takes(workspace, command):
    assert " <" not in workspace.cli(command, "--help").stdout.partition("Options:")[2]
