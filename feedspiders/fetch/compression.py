"""Unpacking a compressed body, whole or not at all. Scrapy's own code silently returns half of a cut-off one."""

import sys
import zlib
from typing import Any

import brotli

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

ENCODINGS = ("gzip", "x-gzip", "deflate", "br", "zstd")
GZIP_START = b"\x1f\x8b\x08"
_ZSTD_START = b"\x28\xb5\x2f\xfd"


class UnpacksTooLarge(Exception):
    pass


def unpacked(body: bytes, encoding: str, max_size: int) -> bytes:
    """Raises EOFError for a body that is cut off, and the library's own error for a damaged one."""
    parts, room = [], max_size + 1
    while True:
        part, is_whole, body = _first_stream(body, encoding, room)
        parts.append(part)
        if (room := room - len(part)) <= 0:
            raise UnpacksTooLarge
        if not is_whole:
            raise EOFError("its compressed data ends too early")
        # Another stream may follow. Anything else is what a careless script printed at the end.
        if not body.startswith(_ZSTD_START if encoding == "zstd" else GZIP_START):
            return b"".join(parts)


def _first_stream(body: bytes, encoding: str, room: int) -> tuple[bytes, bool, bytes]:
    """Its content up to about `room` bytes, whether it came to its end, and what follows it."""
    reader: Any
    if encoding == "br":
        reader = brotli.Decompressor()
        content = reader.process(body, output_buffer_limit=room)
        while (
            len(content) < room and not reader.is_finished() and (more := reader.process(b"", output_buffer_limit=room))
        ):
            content += more
        return content, reader.is_finished(), b""
    # Some servers send "deflate" without zlib's header.
    is_bare = encoding == "deflate" and not (body[0] & 0x0F == zlib.DEFLATED and int.from_bytes(body[:2]) % 31 == 0)
    window = -zlib.MAX_WBITS if is_bare else zlib.MAX_WBITS | 32
    reader = zstd.ZstdDecompressor() if encoding == "zstd" else zlib.decompressobj(window)
    return reader.decompress(body, room), reader.eof, reader.unused_data
