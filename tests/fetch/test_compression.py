import gzip
import zlib

import brotli
import pytest

from feedspiders.fetch.compression import UnpacksTooLarge, unpacked, zstd

TEXT = "".join(f"<p>Berth {n} costs {n * 7919 % 97}.</p>" for n in range(20_000)).encode()
PACKED = [
    ("gzip", gzip.compress(TEXT)),
    ("gzip", gzip.compress(TEXT[:999]) + gzip.compress(TEXT[999:]) + b"\n"),
    ("deflate", zlib.compress(TEXT)),
    ("deflate", zlib.compress(TEXT, wbits=-15)),
    ("br", brotli.compress(TEXT, quality=2)),
    ("zstd", zstd.compress(TEXT)),
]


@pytest.mark.parametrize(("encoding", "body"), PACKED, ids=range(len(PACKED)))
def test_a_body_comes_whole_or_not_at_all(encoding, body):
    assert unpacked(body, encoding, len(TEXT)) == TEXT
    with pytest.raises(EOFError):
        unpacked(body[: len(body) * 3 // 4], encoding, len(TEXT))
    with pytest.raises(UnpacksTooLarge):
        unpacked(body, encoding, len(TEXT) - 1)
