import shutil

import pytest

from feedspiders.home.editing import editing_sites
from feedspiders.site.definitions import Definitions
from tests.importers.samples import URL, channel, channels, feed_row, html2rss, opml, outline, write_database

MINE = {"url": "https://mine.example/"}
FILES = [opml(outline()), html2rss(), channels(channel()), html2rss(url=URL + "%<id>s")]


@pytest.mark.parametrize("content", FILES)
@pytest.mark.parametrize("keeps_state", [True, False])
def test_a_taken_name_is_numbered_and_a_second_import_changes_nothing(mover, content, keeps_state):
    mover.offline.write_sites(town=MINE)
    mover.take(content)
    assert list(mover.sites) == ["town", "town-2"] and mover.sites["town"] == MINE
    once = mover.home.sites_file.read_bytes()
    if not keeps_state:
        shutil.rmtree(mover.home.state)
    assert [(arrival.name, arrival.is_new, arrival.differs) for arrival in mover.take(content)] == [
        ("town-2", False, False)
    ]
    assert mover.home.sites_file.read_bytes() == once


@pytest.mark.parametrize("content", FILES)
@pytest.mark.parametrize(("name", "edits"), [("town", {"url": URL + "moved", "enabled": True}), ("renamed", {})])
def test_a_site_that_was_edited_or_renamed_is_not_imported_again(mover, content, name, edits):
    mover.take(content)
    edited = {name: mover.sites["town"] | edits}
    mover.offline.write_sites(**edited)
    (arrival,) = mover.take(content)
    assert mover.sites == edited and arrival.differs == bool(edits)


def test_a_removed_site_comes_in_again_even_with_a_damaged_record(mover):
    mover.take(FILES[0])
    mover.offline.write_sites()
    assert mover.take(FILES[0])[0].is_new
    mover.offline.store("_imports").write_bytes(b"[\xff")
    assert not mover.take(FILES[0])[0].is_new


def test_namesakes_that_list_different_things_all_come_in_once(mover):
    content = opml(outline(), outline(xPathItem="//li"), outline(xPathItem="//p"), outline(url=URL + "other"))
    for _ in range(2):
        assert [arrival.name for arrival in mover.take(content)] == ["town", "town-2", "town-3", "town-4"]


def test_defaults_set_the_schedule_but_not_what_a_site_lists(mover):
    listing = {"itemSelector": "p", "limit": 2, "exclude": ["x"], "timezone": "Asia/Tokyo", "dynamic": True}
    mover.offline.write_sites(defaults={"interval": "2h", "delay": 5, **listing})
    mover.take(opml(outline()))
    site = Definitions.read(mover.home.sites_file).site("town")
    assert (site.interval, site.delay) == (7200, 5)
    assert (site.item_selector, site.limit, site.exclude, site.timezone, site.dynamic) == (
        None,
        None,
        {},
        "UTC",
        "auto",
    )


def test_the_command_reports_what_came_in_paused_or_under_another_name(workspace):
    workspace.home.sites_file.write_text('{"sites": {\n  // mine\n  "jobs": {"url": "https://mine.example/"}\n}}')
    write_database(workspace.root / "feeds.db", feed_row())
    (workspace.root / "hub.yml").write_text(html2rss(url=URL + "%<id>s"))
    done = workspace.cli("import", "feeds.db", "hub.yml")
    assert done.returncode == 0 and "Added 2 sites" in done.stdout
    assert "jobs-2, and its old address" in done.stderr and "hub is paused" in done.stderr and '"id"' in done.stderr
    assert "// mine" in workspace.home.sites_file.read_text()
    assert workspace.cli("check").returncode == 0


def test_with_one_bad_file_among_several_nothing_is_saved(workspace):
    workspace.write_sites()
    before = workspace.home.sites_file.read_bytes()
    for name, content in {"good.opml": FILES[0], "cut.opml": FILES[0][:-9], "notes.txt": "milk"}.items():
        (workspace.root / name).write_text(content)
    done = workspace.cli("import", "good.opml", "cut.opml", "notes.txt", "absent.db")
    assert done.returncode == 2 and workspace.home.sites_file.read_bytes() == before
    assert [line.split(":")[0] for line in done.stderr.splitlines()[:3]] == [
        "cut.opml",
        "notes.txt",
        "cannot read absent.db",
    ]


@pytest.mark.parametrize("way", ["command", "import", "hand"])
def test_a_removed_site_comes_in_again_though_its_name_was_reused(mover, way):
    mover.take(opml(outline()))
    mover.offline.write_sites(**{"town": MINE} if way == "hand" else {})
    if way == "command":
        with editing_sites(mover.home) as editor:
            editor.add({"town": MINE | {"title": "Town"}})
    elif way == "import":
        mover.take(opml(outline(url=MINE["url"])))
    assert [(arrival.name, arrival.is_new) for arrival in mover.take(opml(outline()))] == [("town-2", True)]


def test_a_near_duplicate_is_pointed_out(mover):
    mover.offline.write_sites(elm={"url": URL + "elm/"})
    elm, oak, again = mover.take(f"{URL}elm\n{URL}oak\nhttp://www.town.example/oak")
    assert "that of elm;" in elm.site.notes[0] and not oak.site.notes and f"that of {oak.name};" in again.site.notes[0]


def test_a_site_that_is_there_gains_its_folders_tag_once(mover):
    mover.offline.write_sites(mine={"url": URL, "tags": "own"})
    for new_tags in (["Local"], ()):
        (arrival,) = mover.take(opml(f'<outline text="Local">{outline()}</outline>'))
        assert (mover.sites, arrival.new_tags) == ({"mine": {"url": URL, "tags": ["own", "Local"]}}, new_tags)
