import sqlite3
from contextlib import closing

import pytest

from feedspiders.errors import UsageError
from tests.importers.samples import URL, feed_row, write_database
from tests.support.pages import html


def test_a_feed_keeps_its_exact_name_and_gives_its_items(mover, tmp_path):
    write_database(tmp_path / "feeds", feed_row("My_Jobs.v2.xml", items="a.job"))
    mover.take(None, "feeds")
    mover.offline.definition = mover.sites["My_Jobs.v2"]
    mover.offline.crawl(html('<a class="job" href="/1"><b>Cook</b> in town</a>'))
    assert [(entry.title, entry.link) for entry in mover.offline.entries] == [("Cook", URL + "1")]


def test_a_changed_name_never_takes_that_of_another_feed(mover, tmp_path):
    write_database(tmp_path / "feeds", *(feed_row(name) for name in ("../my jobs.xml", "my-jobs.xml", "my-jobs-2.xml")))
    assert [arrival.name for arrival in mover.take(None, "feeds")] == ["my-jobs-3", "my-jobs", "my-jobs-2"]


def test_the_first_version_of_the_table_has_tags_and_classes(mover, tmp_path):
    columns = (
        "name, url, item_tag, item_cls, title_tag, title_cls, link_tag, link_cls, description_tag, description_cls"
    )
    write_database(
        tmp_path / "feeds", ("jobs", URL, "div", "job new", "", "name", "a", "", None, None), columns=columns
    )
    mover.take(None, "feeds")
    assert mover.sites == {
        "jobs": {"url": URL, "item_selector": "div.job.new", "title_selector": ".name", "link_selector": "a"}
    }


def test_a_selector_that_only_go_knows_pauses_its_site_alone(mover, tmp_path):
    write_database(tmp_path / "feeds", feed_row(items="li:containsOwn(x)"), feed_row("sound.xml"))
    paused, sound = mover.take(None, "feeds")
    assert "containsOwn" in paused.site.missing[0] and not sound.site.missing
    assert [site.get("enabled") for site in mover.sites.values()] == [False, None]


@pytest.mark.parametrize("is_running", [True, False])
def test_a_database_in_wal_mode_is_read_whole_and_left_untouched(mover, tmp_path, is_running):
    folder = tmp_path / "old?#"
    folder.mkdir()
    write_database(folder / "feeds.db")
    with closing(sqlite3.connect(folder / "feeds.db", isolation_level=None)) as running:
        running.execute("pragma journal_mode = wal")
        running.execute("insert into feed values (?, ?, ?, ?, ?, ?, ?, ?)", feed_row())
        if not is_running:
            running.close()
        before = {path: path.read_bytes() for path in folder.iterdir()}
        mover.take(None, "old?#/feeds.db")
        assert {path: path.read_bytes() for path in folder.iterdir()} == before
    assert list(mover.sites) == ["jobs"]


def test_another_programs_database_is_refused(mover, tmp_path):
    write_database(tmp_path / "reader.db", columns="id, url")
    with pytest.raises(UsageError, match=r"reader\.db.*not feedcreator's"):
        mover.take(None, "reader.db")
