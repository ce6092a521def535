"""A scratch home, with the product's real commands run against it."""

import json
import os
import socket
import subprocess
import sys
import time
from contextlib import contextmanager, suppress
from pathlib import Path

import feedparser
import psutil

from feedspiders.store.paths import Home

PROJECT = Path(__file__).resolve().parents[2]
PROGRAMS = Path(sys.executable).parent
QUICK = {"delay": 0, "dynamic": False}


def unused_port():
    with socket.create_server(("127.0.0.1", 0)) as holder:
        return holder.getsockname()[1]


def eventually(check, seconds=60):
    """What `check` gives once that is true."""
    give_up = time.monotonic() + seconds
    while not (result := check()):
        if time.monotonic() > give_up:
            raise AssertionError(f"still false after {seconds} s")
        time.sleep(0.1)
    return result


def is_alive(process):
    with suppress(psutil.NoSuchProcess):
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    return False


class Folder:
    """A home's files."""

    def __init__(self, root):
        self.root = root
        self.home = Home(root)

    def write_sites(self, defaults=QUICK, **sites):
        scratch = self.root / "sites.new"
        scratch.write_text(json.dumps({"defaults": defaults, "sites": sites}, indent=2))
        scratch.replace(self.home.sites_file)

    def feed_bytes(self, name="town", format_name="rss"):
        return Path(self.home.feed_file(name, format_name)).read_bytes()

    def feed(self, name="town", format_name="rss"):
        """As a feed reader sees it."""
        parsed = feedparser.parse(self.feed_bytes(name, format_name), sanitize_html=False)
        assert not parsed.bozo, parsed.bozo_exception
        return parsed

    def titles(self, name="town"):
        return [entry.title for entry in self.feed(name).entries]

    def store(self, name="town"):
        return Path(self.home.store_file(name))


class Workspace(Folder):
    def __init__(self, root):
        super().__init__(root)
        (root / "scrapy.cfg").write_text("[settings]\ndefault = feedspiders.settings\n")
        inherited = {name: value for name, value in os.environ.items() if "proxy" not in name.lower()}
        self.env = inherited | {"FEEDSPIDERS_HOME": str(root)}
        self.env.pop("FEEDSPIDERS_PASSWORD", None)

    def write_settings(self, code):
        (self.root / "mine.py").write_text(f"from feedspiders.settings import *\n{code}\n")
        (self.root / "scrapy.cfg").write_text("[settings]\ndefault = mine\n")

    def write_spider(self, name, code):
        self.home.spiders.mkdir(exist_ok=True)
        (self.home.spiders / f"{name}.py").write_text(code)

    def run(self, program, *args, **options):
        """The finished process, with both its outputs in `.output`."""
        options = {"cwd": self.root, "env": self.env, "timeout": 180} | options
        done = subprocess.run([PROGRAMS / program, *map(str, args)], capture_output=True, text=True, **options)
        done.output = done.stdout + done.stderr
        assert "Traceback" not in done.output, done.output
        return done

    def cli(self, *args):
        return self.run("feedspiders", *args)

    def scrapy_crawl(self, *args):
        return self.run("scrapy", "crawl", "selector2rss", *args)

    def status(self, name="town"):
        return json.loads(self.cli("status", "--json").stdout)[name]

    @contextmanager
    def start(self, program, *args, cwd=None):
        """A process that runs during the block, logging to `.log`. It and its children are gone afterwards."""
        log = self.root / f"{program}-{time.time_ns()}.log"
        with log.open("wb") as sink:
            command = [PROGRAMS / program, *map(str, args)]
            process = psutil.Popen(command, cwd=cwd or self.root, env=self.env, stdout=sink, stderr=sink)
        process.log = log
        try:
            yield process
        finally:
            family = [process]
            with suppress(psutil.Error):
                family += process.children(recursive=True)
                process.terminate()
                process.wait(20)
            for member in family:
                with suppress(psutil.Error):
                    member.kill()
