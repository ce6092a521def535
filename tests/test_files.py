import os
import re
import resource
import signal

import pytest

from feedspiders.errors import StoreError
from feedspiders.files import NewFile, replace_file, replace_in_stages
from feedspiders.threads import at_once


def test_a_file_keeps_its_permissions_unless_others_are_asked_for(tmp_path):
    path = tmp_path / "new" / "feed.xml"
    replace_file(str(path), b"one")
    path.chmod(0o664)
    replace_file(str(path), b"two")
    assert (path.read_bytes(), path.stat().st_mode & 0o777) == (b"two", 0o664)
    replace_file(str(path), b"", 0o600)
    assert (path.read_bytes(), path.stat().st_mode & 0o777) == (b"", 0o600)


def test_a_write_that_is_cut_short_leaves_the_old_file(tmp_path):
    path = tmp_path / "feed.xml"
    path.write_bytes(b"old")
    limits, handler = resource.getrlimit(resource.RLIMIT_FSIZE), signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
    resource.setrlimit(resource.RLIMIT_FSIZE, (2**20, limits[1]))
    try:
        with pytest.raises(StoreError, match="cannot write"):
            replace_file(str(path), bytes(2**21))
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
        signal.signal(signal.SIGXFSZ, handler)
    assert (path.read_bytes(), list(tmp_path.iterdir())) == (b"old", [path])


def test_no_file_changes_before_all_are_written(tmp_path):
    store, feed = tmp_path / "store", tmp_path / "feed"
    store.write_bytes(b"old")
    for _ in replace_in_stages([NewFile(str(store), b"new"), NewFile(str(feed), b"items")]):
        assert store.read_bytes() == b"old" and not feed.exists()
    assert {path.name: path.read_bytes() for path in tmp_path.iterdir()} == {"store": b"new", "feed": b"items"}


def test_files_take_their_places_in_order_up_to_the_one_that_cannot(tmp_path):
    (tmp_path / "b" / "in the way").mkdir(parents=True)
    open_before = len(os.listdir("/dev/fd"))
    with pytest.raises(StoreError, match=re.escape(f"cannot write {tmp_path}/b: Is a directory")):
        at_once(replace_in_stages([NewFile(str(tmp_path / name), b"new") for name in "abc"]))
    assert sorted(os.listdir(tmp_path)) == ["a", "b"]
    assert len(os.listdir("/dev/fd")) <= open_before


def test_a_secret_is_closed_to_others_while_it_is_written_and_leaves_nothing_if_given_up(tmp_path):
    stages = replace_in_stages([NewFile(str(tmp_path / "session"), b"secret", 0o600)])
    next(stages)
    assert [path.stat().st_mode & 0o777 for path in tmp_path.iterdir()] == [0o600]
    stages.close()
    assert not list(tmp_path.iterdir())


def test_a_link_in_the_place_of_the_part_file_is_not_written_through(tmp_path):
    other = tmp_path / "other"
    other.write_bytes(b"mine")
    (tmp_path / ".feed.xml.part").symlink_to(other)
    replace_file(str(tmp_path / "feed.xml"), b"new")
    assert {path.name: path.read_bytes() for path in tmp_path.iterdir()} == {"other": b"mine", "feed.xml": b"new"}


def test_a_file_that_nobody_may_read_stays_so(tmp_path):
    (path := tmp_path / "feed.xml").touch(0)
    replace_file(str(path), b"new")
    assert path.stat().st_mode & 0o777 == 0
