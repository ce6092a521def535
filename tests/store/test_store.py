import json
import os
import resource
import shutil
from contextlib import contextmanager
from pathlib import Path

import pytest

from feedspiders.errors import StoreError
from feedspiders.store import histories
from feedspiders.store.histories import read_record
from tests.support.pages import stories, story

FIXTURES = Path(__file__).parent.parent / "fixtures"


def identities(offline):
    return [(entry.title, entry.guid, entry.date) for entry in offline.entries]


@pytest.mark.parametrize(
    "damage", [b"", b"\x00" * 50, b'{"version":1,"entries":[{"ti', b'{"version":1,"record":7}', b"[]"]
)
def test_a_damaged_store_is_kept_reported_and_rebuilt(offline, damage):
    notices = [story("Notice", "", f"<p>Street {n}</p>") for n in (1, 2)]
    offline.crawl(stories("Left", "A", *notices), desc_selector="p")
    before = identities(offline)
    offline.store().write_bytes(damage)
    assert "damaged" in read_record(offline.home, "town").message
    record = offline.crawl(stories("New", *reversed(notices), "A"))
    assert record.outcome == "partial" and "town.json is damaged" in record.message
    assert identities(offline)[1:] == before
    assert [path.read_bytes() for path in offline.home.state.glob("*.damaged-*")] == [damage]
    assert offline.crawl().outcome == "unchanged"


def test_a_store_from_a_newer_release_is_left_alone(offline):
    offline.crawl(stories("A"))
    offline.store().write_text('{"entries": "in some new shape", "version": 2}')
    with pytest.raises(StoreError, match="newer release"):
        offline.crawl()
    assert json.loads(offline.store().read_text())["version"] == 2


def test_a_crash_between_store_and_feed_heals_though_the_page_is_unchanged(offline, monkeypatch):
    offline.crawl(stories("A"))

    def crash_at_the_feed(part, path):
        if path.endswith(".xml"):
            raise KeyboardInterrupt
        os.rename(part, path)

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(os, "replace", crash_at_the_feed)
        offline.crawl(stories("B", "A"))
    assert offline.titles() == ["A"]
    assert offline.crawl().outcome == "unchanged"
    assert offline.titles() == ["B", "A"]


@contextmanager
def disk_that_fills_at(size):
    before = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (size, before[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, before)


def test_a_full_disk_leaves_the_old_files_whole_and_no_others(offline):
    offline.crawl(stories("A"))
    files = {path: path.read_bytes() for path in offline.root.rglob("*") if path.is_file()}
    with disk_that_fills_at(200), pytest.raises(StoreError, match=r"cannot write .*town\.json"):
        offline.crawl(stories("B", "A"))
    assert {path: path.read_bytes() for path in offline.root.rglob("*") if path.is_file()} == files
    offline.crawl()
    assert offline.titles() == ["B", "A"]


def test_a_feed_that_cannot_be_written_is_a_failure_and_follows_later(offline):
    (offline.home.output / ".town.xml.part").mkdir(parents=True)
    with pytest.raises(StoreError, match=r"town\.xml"):
        offline.crawl(stories("A"))
    assert read_record(offline.home, "town").outcome == "failed"
    (offline.home.output / ".town.xml.part").rmdir()
    offline.crawl()
    assert offline.titles() == ["A"]


def test_the_same_items_rewrite_no_feed(offline):
    offline.crawl(stories("A", "B"))
    written = os.stat(offline.home.feed_file("town"))
    offline.crawl()
    offline.crawl(stories("B", "A", below="<footer>Another advert</footer>"))
    offline.crawl(force=True)
    assert os.stat(offline.home.feed_file("town")).st_ino == written.st_ino


@pytest.mark.parametrize("status", [200, 500])
def test_a_missing_feed_comes_back_byte_for_byte(offline, status):
    offline.crawl(stories("A"))
    before = offline.feed_bytes()
    os.unlink(offline.home.feed_file("town"))
    offline.web.serve("/", stories("A"), status=status)
    offline.crawl()
    assert offline.feed_bytes() == before


def test_a_version_1_store_opens_whole(offline):
    offline.home.state.mkdir()
    shutil.copy(FIXTURES / "store-v1.json", offline.store())
    history = histories.read_history(offline.home, "town")
    histories.save_store(str(offline.root / "again.json"), history)
    assert json.loads((offline.root / "again.json").read_text()) == json.loads((FIXTURES / "store-v1.json").read_text())
    offline.now = history.record.last_attempt
    offline.crawl(stories("Returns", "Listed", story("Notice", "", "<p>Street 1</p>")), desc_selector="p")
    assert {(entry.guid, entry.date) for entry in offline.entries} == {
        (entry.guid, entry.date) for entry in history.known
    }
