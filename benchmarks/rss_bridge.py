"""Debian's RSS-Bridge, the peer that speed is measured against."""

import os
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from itertools import count
from pathlib import Path

import httpx
import psutil

from benchmarks.measure import environment, unused_port
from benchmarks.pages import ITEMS

_INSTALLED = Path("/usr/share/rss-bridge")
_QUERY = {
    "action": "display",
    "bridge": "XPathBridge",
    "format": "Mrss",
    "item": '//div[@class="story"]',
    "title": ".//h2",
    "uri": ".//h2/a/@href",
}


@contextmanager
def rss_bridge() -> Iterator[Callable[[list[str]], float]]:
    """Gives a function from pages' URLs to the CPU seconds that RSS-Bridge spends on each page's feed."""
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

        def seconds_per_feed(urls: list[str]) -> float:
            before = sum(server.cpu_times()[:2])
            for url in urls:
                # It caches by URL and cannot be told not to, and a full cache would slow it down.
                shutil.rmtree(root / "cache", ignore_errors=True)
                (root / "cache").mkdir()
                feed = client.get("/", params=_QUERY | {"url": f"{url}?request={next(requests)}"}).text
                if feed.count("<item>") != ITEMS:
                    sys.exit(f"RSS-Bridge did not give {ITEMS} items:\n{feed[:2000]}")
            return float(sum(server.cpu_times()[:2]) - before) / len(urls)

        try:
            time.sleep(0.5)
            yield seconds_per_feed
        finally:
            server.kill()
