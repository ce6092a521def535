import resource
import signal

import pytest

from feedspiders.errors import StoreError
from feedspiders.files import replace_file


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
