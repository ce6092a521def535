"""Debian's RSS-Bridge, the peer that speed is measured against."""

import os
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from itertools import count
from pathlib import Path

import httpx
import psutil

from benchmarks.measure import environment, unused_port
from feedspiders.site.selectors import compile_selector

_INSTALLED = Path("/usr/share/rss-bridge")
_QUERY = {"action": "display", "bridge": "XPathBridge", "format": "Mrss"}


class NoItems(Exception):
    pass


def query_for(site: Mapping[str, str]) -> dict[str, str]:
    """What makes RSS-Bridge read the same items, titles and links as a definition with these selectors."""

    def in_item(key: str, default: str) -> str:
        return str(compile_selector(site.get(key, default)).in_item[0].path)

    return {
        "url": site["url"],
        "item": compile_selector(site["item_selector"]).on_page.path,
        "title": in_item("title_selector", "."),
        "uri": f"({in_item('link_selector', 'a')})/descendant-or-self::*/@href",
    }


@contextmanager
def rss_bridge() -> Iterator[Callable[[Sequence[dict[str, str]]], float]]:
    """Gives a function from `query_for`'s queries to the CPU seconds that RSS-Bridge spends on each one's feed."""
    if not _INSTALLED.is_dir() or not shutil.which("php"):
        sys.exit("RSS-Bridge is missing: apt-get install --no-install-recommends php-cli rss-bridge")
    with tempfile.TemporaryDirectory() as folder:
        # Debian's copy does not run in place, since its cache and settings are links into /var and /etc.
        root = Path(folder) / "bridge"
        shutil.copytree(
            _INSTALLED,
            root,
            ignore=shutil.ignore_patterns("cache", "whitelist.txt", "config.ini.php"),
        )
        (root / "whitelist.txt").write_text("XPathBridge\n")
        address, requests = f"127.0.0.1:{unused_port()}", count()
        trusted = f"curl.cainfo={os.environ.get('SSL_CERT_FILE', '')}"
        command = ["php", "-d", "opcache.enable_cli=1", "-d", trusted, "-S", address, "-t", str(root)]
        server = psutil.Popen(command, env=environment(root), stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
        client = httpx.Client(base_url=f"http://{address}", trust_env=False, transport=httpx.HTTPTransport(retries=5))

        def seconds_per_feed(queries: Sequence[dict[str, str]]) -> float:
            before = sum(server.cpu_times()[:2])
            for query in queries:
                # It caches by URL and cannot be told not to, and a full cache would slow it down.
                shutil.rmtree(root / "cache", ignore_errors=True)
                (root / "cache").mkdir()
                url = f"{query['url']}?request={next(requests)}"
                feed = client.get("/", params=_QUERY | query | {"url": url}).text
                if "<item>" not in feed or "Bridge returned error" in feed:
                    raise NoItems(f"RSS-Bridge gave no items for {query}:\n{feed[:2000]}")
            return float(sum(server.cpu_times()[:2]) - before) / len(queries)

        try:
            time.sleep(0.5)
            yield seconds_per_feed
        finally:
            server.kill()
